"""Infers from an English or French name whether its value is a secret."""

from enum import Enum, auto
from functools import lru_cache

from oracles.leaks.words import PROVIDERS, word_set, words_of


class Meaning(Enum):
    PASSWORD = auto()
    SECRET = auto()
    KEY = auto()
    """A key or token that could be either an id or a credential."""
    UNKNOWN_KEY = auto()
    """The key of something that we know nothing about, such as a `widget_key`."""


# Every name that has a meaning contains one of these.
STEMS = word_set("key token secret pass pwd pw auth cred bearer psk _pat mdp jeton cle clé pepper")

_PASSWORDS = word_set("pass passe pwd pw mdp psk passcode")
_PASSWORD_ENDINGS = ("password", "passwords", "passwd", "passphrase", "motdepasse", "requirepass")
# Prefixes of a password's short names, as in `dbpass`. This keeps `bypass` out.
_ACCOUNTS = word_set("admin app db ftp ldap mail my mysql pg proxy redis root smtp sql ssh user")
_SECRETS = word_set("auth authorization bearer credential credentials creds pat pepper secrete")
_SECRET_ENDINGS = ("secret", "secrets")
_KEY_ENDINGS = ("key", "keys", "token", "tokens", "jeton")
_FRENCH_KEYS = word_set("cle clef")
_FRENCH = _FRENCH_KEYS | word_set("de du jeton mdp passe")

# With one of these, a key or a token unlocks something.
_UNLOCKING = word_set("""
    acces access account admin aes api app application bot chiffrement client consumer crypto
    decryption deploy encrypt encryption fernet hmac jwt licence license master oauth paiement
    payment personal priv private privee refresh service session shared sign signature signing
    subscription webhook
""")
# With one of these, it unlocks something whatever else the name says.
_DECISIVE = _SECRETS | word_set("api azure private secret slack")
# With one of these, it identifies something.
_IDENTIFYING = word_set("""
    anti antiforgery asset bucket build cache cancel cancellation column commit composite
    continuation contract correlation csrf cursor dedup dedupe device dkim doc entity etag event
    field file foreign git gpg hash host i18n idempotence idempotency image index issue item job
    lock lookup map marker message mint next node object page pagination paging partition pgp
    previous primaire primary program project query range record recv request restore resume routing
    row s3 search shard site sort storage sync task trace translation unique upload verification
    verify websocket xsrf apt limit peer pin pinned
""")
_KEYED = word_set("""
    article block category channel chunk content customer document experiment feature flag folder
    group kms layout locale member menu metric order org parent post product report resource room
    route schema segment sheet slot spreadsheet stream table tag team tenant thread topic
    transaction variant widget
""")
# With one of these, nothing is secret.
_NOT_SECRET = word_set("""
    anon chiffre dummy empreinte encrypted example exemple fake hache hashed invalid mock
    placeholder pub public publique publishable sample sealed verifying
""")
# The same in several words: the keys that Web Push and Algolia hand to browsers.
_PUBLIC_PHRASES = ("applicationserverkey", "searchonly")
# Before the keyword, one of these makes the value a digest: `md5_password`.
_DIGESTS = word_set("checksum digest hash md sha")
# After the keyword, one of these makes the value metadata about a secret: `token_url`, `key_id`.
_ABOUT = word_set("""
    address alg algorithm algorithms alias alphabet arn characters chars charset checksum code
    commit digest dir domain enc endpoint etag expr field file fingerprint format guid hash header
    hint id identifier ids label length md message methods name names nonce param path pattern
    policy prefix re ref regex regexp revision salt sha sid state suffix template thumbprint type
    types uid uri url user username uuid version
    background bg class classname css font icon icone image img logo selector style svg
    audience created date expires expiry issuer jti kid owner route scope specials subject symbols
    timestamp updated
""")
# French puts such a word first: `nom_du_secret`, `id_cle_api`.
_ABOUT_IN_FRENCH = word_set("""
    alias chemin condensat entete fichier format id identifiant libelle motif nom prefixe ref
    reference somme type url version
""")

# After the keyword, these do not change the meaning: `auth_string`, `token_prod`.
_VARIANTS = PROVIDERS | word_set("""
    b backup base dev fallback live new old prod production secondary staging str string value
""")


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Meaning | None:
    words = words_of(name)
    if not _NOT_SECRET.isdisjoint(words) or any(text in "".join(words) for text in _PUBLIC_PHRASES):
        return None
    if words and words[0] in _ABOUT_IN_FRENCH and not _FRENCH.isdisjoint(words):
        return None
    for position in reversed(range(len(words))):
        if words[position] in _ABOUT:
            return None
        if found := _meaning_at(words, position):
            is_digest = not _DIGESTS.isdisjoint(words[:position])
            return None if is_digest and words[position] not in _KEY_ENDINGS else found
    return None


def has_unknown_suffix(name: str) -> bool:
    """Check whether the name continues after its keyword, and so may name something else."""
    words = words_of(name)
    # French puts the owner last, as in `jeton_facturation`.
    if not words or not _FRENCH.isdisjoint(words):
        return False
    is_qualifier = words[-1] in _VARIANTS | _ACCOUNTS | _UNLOCKING
    return not is_qualifier and _meaning_at(words, len(words) - 1) is None


def _meaning_at(words: tuple[str, ...], position: int) -> Meaning | None:
    word = words[position]
    is_head = _VARIANTS.issuperset(words[position + 1 :])
    if word == "pass" and not (is_head or words[position + 1] in _ACCOUNTS):
        return None
    if word in _PASSWORDS or word.endswith(_PASSWORD_ENDINGS):
        return Meaning.PASSWORD
    if any(word.removesuffix(short) in _ACCOUNTS for short in _PASSWORDS if word.endswith(short)):
        return Meaning.PASSWORD
    if word.endswith(_SECRET_ENDINGS):
        return Meaning.SECRET
    if word in _SECRETS:
        # An `auth_request` belongs to authentication, and is no credential.
        return Meaning.SECRET if is_head or word not in {"auth", "authorization"} else None
    ending = next((ending for ending in _KEY_ENDINGS if word.endswith(ending)), None)
    if ending is None and word not in _FRENCH_KEYS:
        return None
    # `apikey` is two words run together, and `monkey` is not.
    if ending and word != ending:
        is_qualified = word.removesuffix(ending) in _UNLOCKING | _DECISIVE | PROVIDERS
        return Meaning.SECRET if is_qualified else None
    # The nearest qualifier wins: a `project_access_token` unlocks, an `app_cache_key` does not.
    previous = words[position - 1] if position else ""
    if previous in _UNLOCKING or previous in PROVIDERS or not _DECISIVE.isdisjoint(words):
        return Meaning.SECRET
    is_token = word.startswith(("token", "jeton"))
    # The key of a team or a channel is an id, but its token is a credential.
    if not (_IDENTIFYING if is_token else _IDENTIFYING | _KEYED).isdisjoint(words):
        return None
    if not _UNLOCKING.isdisjoint(words):
        return Meaning.SECRET
    is_known = is_token or not PROVIDERS.isdisjoint(words)
    return Meaning.KEY if is_known else Meaning.UNKNOWN_KEY
