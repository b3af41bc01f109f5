"""Distinguishes a generated value from one that someone typed.

Entropy cannot: a long identifier has more of it than a short key. Typed values are made of words
or of adjacent keys, so those are measured instead.
"""

import base64
import re
from collections import Counter
from itertools import pairwise

from oracles.leaks.words import word_set

# The commonest half of all letter pairs in identifiers and in English and French prose.
_COMMON_PAIRS = word_set("""
    ab ac ad af ag ai ak al am an ap ar as at au av aw ax ay az ba bc be bi bj bl bm bo bp br bs bt
    bu by ca cc cd ce ch ci ck cl cm co cr cs ct cu cy da db dc dd de df di dl dm dn do dp dr ds dt
    du ea eb ec ed ee ef eg ei ek el em en eo ep eq er es et eu ev ew ex ey ez fa fe ff fi fl fo fr
    fs ft fu fy ga ge gg gh gi gl gn go gr gs gt gu ha he hi ho hr ht hu ia ib ic id ie if ig il im
    in io ip iq ir is it iv ix iz ja je jo ju ka ke ki kl ks kw la lc ld le lf li ll ln lo lp ls lt
    lu lv ly ma mb md me mi ml mm mo mp ms mt mu na nc nd ne nf ng ni nk nl nn no np ns nt nu nv ny
    oa ob oc od of og oi ok ol om on oo op or os ot ou ov ow ox oy pa pd pe pf ph pi pl po pp pr ps
    pt pu py qu ra rb rc rd re rf rg ri rk rl rm rn ro rp rr rs rt ru rv rw ry sa sc sd se sf sg sh
    si sk sl sm sn so sp sr ss st su sw sy ta tb tc td te tf th ti tl tm tn to tp tr ts tt tu tw ty
    ua ub uc ud ue uf ug ui ul um un uo up ur us ut uv va ve vi vo wa we wh wi wn wo wr ws xa xc xe
    xi xp xt ya ye yi yl ym yn yo yp ys yt za ze zo
""")
_ABBREVIATIONS = word_set("""
    aes aws cfg cmd csrf ctx dev gcp hmac html http https jdbc json jwk jwt kms md mfa msg pbkdf
    pem pkcs pwd rsa sdk sha smtp sql src ssh ssl sso tls tmp totp txt url utf uuid xml
""")
_VOWELS = frozenset("aeiouy")
_KEY_ROWS = ("abcdefghijklmnopqrstuvwxyz", "01234567890", "qwertyuiop", "azertyuiop", "asdfghjkl")
_NEIGHBOURS = frozenset(row[i : i + 2] for row in _KEY_ROWS for i in range(len(row) - 1))

_CHUNK = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_HEX = re.compile(r"(?:0x)?[0-9a-fA-F-]{16,}")
_SAMPLE_SIZE = 256


def looks_random(value: str) -> bool:
    """Check whether a value of no known format seems to come from a generator."""
    if is_patterned(value) or not any(character.isalpha() for character in value):
        return False
    return _HEX.fullmatch(value) is not None or wordiness(value) < 0.55


def wordiness(value: str) -> float:
    """Measure the share of a value that reads as words. A number counts for half."""
    chunks = _CHUNK.findall(value[:_SAMPLE_SIZE])
    size = sum(len(chunk) for chunk in chunks)
    if size == 0:
        return 1.0
    words = sum(len(chunk) for chunk in chunks if _is_word(chunk.lower()))
    numbers = sum(len(chunk) for chunk in chunks if chunk.isdigit() and len(chunk) > 1)
    return (words + numbers / 2) / size


def is_patterned(value: str) -> bool:
    """Check whether a value mostly counts up, walks along the keyboard or repeats itself."""
    sample = value[:_SAMPLE_SIZE].lower()
    triples = [sample[i : i + 3] for i in range(len(sample) - 2)]
    if not triples or _counts_in_bytes(value[:_SAMPLE_SIZE]):
        return True
    predictable = sum(_is_predictable(*triple) for triple in triples)
    return predictable > 0.6 * len(triples) or len(set(triples)) < 0.6 * len(triples)


def _counts_in_bytes(value: str) -> bool:
    """Check for hex or base64 whose bytes mostly go up or down by one step, as test keys do."""
    digits = re.sub(r"0x|\\x|[:,-]", "", value)
    try:
        is_hex = _HEX.fullmatch(digits)
        data = bytes.fromhex(digits) if is_hex else base64.urlsafe_b64decode(f"{value}==")
    except ValueError:
        return False
    steps = Counter((second - first) % 256 for first, second in pairwise(data))
    return len(data) >= 8 and max(steps.values()) > 0.6 * len(data)


def _is_predictable(first: str, second: str, third: str) -> bool:
    # The last test is for two interleaved sequences, as in `a1b2c3`.
    return second == third or second + third in _NEIGHBOURS or first + third in _NEIGHBOURS


def _is_word(chunk: str) -> bool:
    if chunk in _ABBREVIATIONS:
        return True
    if len(chunk) < 3 or _VOWELS.isdisjoint(chunk):
        return False
    odd_pairs = sum(chunk[i : i + 2] not in _COMMON_PAIRS for i in range(len(chunk) - 1))
    return odd_pairs <= len(chunk) // 6
