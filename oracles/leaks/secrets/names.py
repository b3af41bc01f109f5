"""What a name says about the value that it is given, in English or French."""

import re
from enum import Enum, auto
from functools import lru_cache


class Meaning(Enum):
    PASSWORD = auto()
    SECRET = auto()
    KEY = auto()
    """Some key or token, which may as well identify something as unlock it."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Every name that has a meaning contains one of these.
STEMS = _words("key token secret pass pwd pw auth cred bearer psk _pat mdp jeton cle clé")

_PASSWORDS = _words("pass passe pwd pw mdp psk passcode")
_PASSWORD_ENDINGS = ("password", "passwords", "passwd", "passphrase", "motdepasse", "requirepass")
_SECRETS = _words("auth authorization bearer credential credentials creds pat secrete")
_SECRET_ENDINGS = ("secret", "secrets")
_KEY_ENDINGS = ("key", "keys", "token", "tokens", "jeton")
_FRENCH_KEYS = _words("cle clef")

# With one of these, a key or a token unlocks something.
_UNLOCKING = _words("""
    api access acces account admin aes app application bot chiffrement client consumer crypto
    decryption deploy encrypt encryption fernet hmac jwt licence license master oauth personal
    priv private privee refresh service session shared sign signature signing subscription webhook
""")
# With one of these, it does so whatever else the name says.
_DECISIVE = _SECRETS | _words("api azure private secret slack")
# With one of these, it identifies something.
_IDENTIFYING = _words("""
    anti antiforgery asset bucket build cache cancel cancellation column commit composite
    continuation contract correlation csrf cursor dedup dedupe device dkim doc entity etag event
    field file foreign git gpg hash host i18n idempotence idempotency image index issue item job
    lock lookup map marker message next node object page pagination paging partition pgp previous
    primary project query range record recv request restore resume routing row s3 search shard
    site sort storage sync task trace translation unique upload verification verify websocket xsrf
""")
# With one of these, nothing is secret.
_OPEN = _words("""
    anon dummy encrypted example exemple fake hashed invalid mock placeholder pub public publique
    publishable sample sealed
""")
# After the telling word, one of these makes the name about a secret: `token_url`, `key_id`.
_ABOUT = _words("""
    address alg algorithm alias alphabet arn chars characters charset checksum code commit digest
    dir domain endpoint etag field file fingerprint format guid hash header hint id identifier ids
    label length md5 message name names nonce param path pattern policy prefix re ref regex
    revision salt sha sha1 sha256 sha512 sid suffix template thumbprint type uid uri url user
    username uuid version
""")

_WORD = re.compile(r"(?i:sha\d+|md5|s3|i18n)|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_UNACCENTED = str.maketrans("éèÉÈ", "eeEE")


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning | None:
    words = [word.lower() for word in _WORD.findall(name.translate(_UNACCENTED))]
    if not _OPEN.isdisjoint(words):
        return None
    for position in reversed(range(len(words))):
        if words[position] in _ABOUT:
            return None
        if found := _meaning_of(words, position):
            return found
    return None


def _meaning_of(words: list[str], position: int) -> Meaning | None:
    word = words[position]
    if word in _PASSWORDS or word.endswith(_PASSWORD_ENDINGS):
        return Meaning.PASSWORD
    if word in _SECRETS or word.endswith(_SECRET_ENDINGS):
        return Meaning.SECRET
    ending = next((ending for ending in _KEY_ENDINGS if word.endswith(ending)), None)
    if ending is None and word not in _FRENCH_KEYS:
        return None
    # `apikey` is two words run together, and `monkey` is not.
    if ending and word != ending:
        is_qualified = word.removesuffix(ending) in _UNLOCKING | _DECISIVE
        return Meaning.SECRET if is_qualified else None
    # The nearest qualifier wins: a `project_access_token` unlocks, an `app_cache_key` does not.
    if (position > 0 and words[position - 1] in _UNLOCKING) or not _DECISIVE.isdisjoint(words):
        return Meaning.SECRET
    if not _IDENTIFYING.isdisjoint(words):
        return None
    return Meaning.KEY if _UNLOCKING.isdisjoint(words) else Meaning.SECRET
