"""Recognises values that look like secrets but are not."""

import base64
import hashlib
import re

from oracles.leaks.leak import fingerprint
from oracles.leaks.secrets.entropy import is_patterned

# Published for anyone to use. A token is listed without its prefix.
_DOCUMENTED = frozenset(
    {
        "731fa294d036e54f",  # Telegram's API reference
        "153a182586451358",  # Stripe's API reference
        "74e11884b07b1d51",  # Stripe's API reference
        "c1c45784935eda01",  # Stripe's API reference
        "7e498f91828a193c",  # GitHub's OAuth guide
        "8c029ad8efa12979",  # GitHub's OAuth guide
        "86007eb367696d32",  # GitHub's OAuth guide
        "b7c9c3b56f40df2b",  # Google's API key guide
        "f5e95c9954635b65",  # reCAPTCHA's test secret
        "0b5dd075ccdd03c4",  # Telegram's bot guide
        "97663138e6669921",  # Telegram's bot guide
        "0011cc25eb432071",  # Azure's storage emulator
        "aa6547439583c3a2",  # Azure's Cosmos DB emulator
        "6c96130f130ab0d6",  # the OAuth 2.0 RFCs
        "00cf4c781dc37003",  # the OAuth 2.0 RFCs
        "e9974c507d2a8021",  # the OAuth 2.0 RFCs
        "b8e148545b13c78b",  # the OAuth 2.0 RFCs
        "ca7459e2b26776de",  # the OAuth 2.0 RFCs
        "cf4d418ed3de92d7",  # the HTTP Basic RFC
        "60a09e4357868c1e",  # Hardhat's first account
        "5cc1e9113bbaa704",  # Django REST framework's guide
        "986c0dc956dc822b",  # a stock UUID
        "203fa897acf2b02d",  # a stock UUID
        "a3a9e1ed9732cab2",  # a stock UUID
        "c7aa09cd25da8b6a",  # Swagger's UUID
        "30a5154b77ab8b2d",  # the UUID RFC
    }
)
_STOCK_DIGESTS = frozenset(
    hashlib.new(algorithm, word, usedforsecurity=False).hexdigest()
    for algorithm in ("md5", "sha1", "sha256")
    for word in (b"", b"abc", b"hello", b"password", b"test")
)

_PLACEHOLDER = re.compile(
    r"""
    (?i: example | exemple | sample | placeholder | redacted | dummy | change.?(?:me|this|it)
       | replace | insert | foobar | deadbeef | not.?(?:a.?)?real | invalid | votre | x{5} )
    # Four letters turn up by chance in a long key, so these count only as whole words.
    | (?<![a-z]) (?:your|fake|mock|todo|here) (?![a-z])
    | (?:Your|Fake|Mock) (?![a-z]) | YOUR | FAKE | MOCK | TODO
    | \*{3} | \.{3} | … | • | 0{10}
    """,
    re.VERBOSE,
)
_TEMPLATE = re.compile(
    r"""
    \$\{[\w{] | \$\(\w+[ )] | \{\{[ .\w] | \{%[ -] | <%= | \#\{[\w@.]+ | %\(\w+\)s | \\\(\w+
    | \{[a-z_][\w.]{2,}[}\[(!:] | \{[A-Z_]{3,}\} | \{\d?\}$ | %[sv]\b.*%[sdv]\b | <[\w-]{3,}>
    | ^\$[A-Z_][A-Z0-9_]*$ | ^\$[a-z_]\w{0,23}$ | ^\$env:
    | ^%\w+%$ | ^<.*>$ | ^\[.*\]$ | ^@\w+@$ | ^__\w+__$
    """,
    re.VERBOSE,
)
_NOT_A_SECRET = re.compile(
    r"""
    # Digests and ciphertexts.
      \$(?:[1256y]|2[abxy]|argon2\w*|apr1|scrypt|pbkdf2[\w-]*)\$ | \$ANSIBLE_VAULT
    | (?:pbkdf2|argon2|bcrypt|scrypt|sha\d+|md5|SCRAM-SHA)[\w-]{0,12}[$:] | sha\d+[-=/]
    | \{(?:S?SHA\d*|MD5|bcrypt|cipher)\} | ENC[\[(] | encrypted: | AQICAH | Ag[\w+/]{170}
    | gAAAAA | AQECAH
    # Keys that are made to be published, and account ids.
    | pk[_.-] | pub[_-] | public[_-] | sb_publishable_ | phc_ | rzp_ | ssh-(?:rsa|ed25519|dss)
    | ecdsa-sha2 | age1 | AAAA[BC]3Nza | MIIBIj | MIGfMA | MFkwEw | MCowBQ | LS0tLS1 | -----
    | AC[0-9a-f]{32}$ | 0x[0-9a-fA-F]{40}$ | pub[0-9a-f]{32}$ | (?:test|live)_[A-Z0-9]{32}$
    | (?:price|prod|cus|acct|pi|pm|sub|ch|card|tok)_(?:[13]\w+|[A-Za-z0-9]{14}|[A-Za-z0-9]{24})$
    | bc1[qp][a-z0-9]{38,58}$ | Qm[A-Za-z0-9]{44}$ | baf[yk][a-z2-7]{55}$
    # Images, fonts and archives in base64.
    | iVBORw0K | /9j/ | R0lGOD | UklGR | PHN2Zy | d09G[MR] | JVBERi | H4sIA | UEsDB
    # Where a secret is, rather than what it is.
    | [a-z][a-z0-9+.-]{1,20}:// | arn: | urn: | data: | vault: | projects/ | \.{1,2}/ | ~/
    | (?:ssm|kms|awskms|gcpkms|secretsmanager|env|file|keyring|ref): | @Microsoft\.KeyVault
    | (?:kv|secrets?)/ | \*[a-z]+(?:[_-][a-z]+)+\d*$
    | /[a-z]+/ | [A-Z]:\\ | .*\.(?:json|ya?ml|pem|key|txt|png|jpe?g|html|js|py|com|net|org)$
    # Style sheets' variables and command-line options.
    | --[a-z]+-
    # Versions and dependencies, of packages named `auth` or `js-tokens`.
    | [v^~]?\d+\.\d+\.\d | github: | npm: | workspace:
    # Regular expressions and dates.
    | \^.*\$$ | .*\[(?:a-z|A-Z|0-9|\^) | .*\(\?[:=!P] | .*\\[dwsS][+*{]
    | .*\[\\[dws] | .*\(\.[+*]\??\)
    | \d{4}-\d\d-\d\d | \d{8}T\d{4}
    """,
    re.VERBOSE,
)
_STOCK_PASSWORD = re.compile(r"passw|secret|motdepasse|hunter2|letmein|qwerty|azerty|^test|^admin")
_LEET = str.maketrans("@4310$5", "aaeioss")


def is_made_up(value: str) -> bool:
    """Check whether a value is a placeholder, or an example from a provider's documentation."""
    if _PLACEHOLDER.search(value) or is_patterned(value) or value in _STOCK_DIGESTS:
        return True
    forms = (value, value.rpartition("_")[2], value.removeprefix("AIza"))
    return any(fingerprint(form) in _DOCUMENTED for form in forms)


def is_harmless(value: str) -> bool:
    """Check whether a value of no known format is made up, a template, a digest or public."""
    if _TEMPLATE.search(value[:256]) or _NOT_A_SECRET.match(value) or is_made_up(value):
        return True
    # Kubernetes manifests and Basic headers hold their placeholders in base64.
    decoded = decode_base64(value)
    return decoded is not None and (is_made_up(decoded) or is_stock_password(decoded))


def is_stock_password(value: str) -> bool:
    """Check whether a value is a spelling of "password" or the like."""
    lowered = value.lower()
    return any(_STOCK_PASSWORD.search(form) for form in (lowered, lowered.translate(_LEET)))


def decode_base64(value: str) -> str | None:
    """Decode base64 in either alphabet. Return `None` unless it holds printable text."""
    padded = value.rstrip("=") + "=" * (-len(value.rstrip("=")) % 4)
    try:
        decoded = base64.b64decode(padded, altchars=b"-_", validate=True).decode()
    except ValueError:
        return None
    return decoded if "".join(decoded.split()).isprintable() else None
