"""What resembles a blob and is not: runs that the file accounts for, and stand-in values."""

from __future__ import annotations

from collections import Counter
from hashlib import sha256

from .fingerprint import PLACEHOLDER, fingerprint_of
from .keys import Place, place_of
from .seeds import FLOOR, LOWER, PLACEHOLDER_START, UPPER, is_mixed, looks_random
from .spelling import either, one_alphabet, pattern, plain

# Base64 of well-known first bytes, in the core's alphabet.
_FORMATS = (
    b"MII", b"MIG", b"LS0tLS", b"AAAAB3NzaC", b"AAAAC3NzaC", b"AAAAE2VjZH", b"b3BlbnNzaC", b"U2FsdGVkX1",  # keys
    b"eyJ", b"PD94bW", b"PHNhbW", b"PHN2Zy",  # JSON and XML
    b"iVBORw0", b"/9j/", b"R0lGOD", b"UklGR", b"SUkqA", b"AAABAA", b"JVBERi",  # images and documents
    b"SUQz", b"T2dnUw", b"ZkxhQ", b"GkXfo", b"d09GR", b"d09GM", b"AAEAAA", b"T1RUTw",  # sound, video and fonts
    b"H4sI", b"UEsDB", b"QlpoO", b"/Td6WF", b"KLUv/", b"eJw", b"eJx", b"eJy", b"eJz", b"eNo", b"eNp", b"eNq", b"eNr",
    b"AGFzbQ", b"f0VMR", b"TVqQ", b"rO0AB", b"gASV", b"gAWV", b"k05VTVBZ",  # programs and serialised objects
    b"AQEB", b"AQIC", b"FwoGZXIv", b"IQoJb3Jp",  # cloud tokens
)  # fmt: skip

_MEDIA_WORDS = frozenset(
    b"image images img icon logo photo picture thumbnail avatar screenshot png jpeg jpg gif webp svg pdf "
    b"audio sound voice speech pcm wav mp3 video font embedding embeddings vector inline".split()
)
# A key holding one of these words says what its value is.
_TELLING_WORDS = _MEDIA_WORDS | frozenset(
    b"token key cert certificate pem der rsa dss ecdsa csr crl ocsp pkcs x5c modulus jwt jwe jwk jws "
    b"saml assertion attestation authenticator proof credential secret password passphrase cookie session bearer "
    b"authorization auth ticket handle cursor iterator continuation marker nonce salt seed hash digest checksum "
    b"integrity fingerprint hmac sig cipher ciphertext encrypted sealed enc transaction tx xdr bytecode wasm bdata "
    b"id url uri href src link policy license licence n d p q dp dq qi".split()
)
# As the end of a word too: `x509cert`, `apikey`, `accesstoken`.
_TELLING_ENDS = (b"token", b"key", b"cert", b"certificate", b"hash", b"secret", b"cookie")
_REASONING_WORDS = (b"reasoning", b"thinking", b"thought")
_MEDIA_TYPE = b"(?i)" + either(
    rb"\b(?:image|audio|video|font)\\*/[a-z]",
    rb"application\\*/(?:pdf|zip|gzip|wasm|pkcs|x-)",
    rb"format\W{2,9}(?:mp3|wav|pcm|png|jpe?g|pdf)",
    rb"audio[._]delta",
    rb"(?:file|mime|media)_?type\W{1,4}[:=]\W{1,4}(?!text|application)\w",
)
_IN_WORDS = LOWER + b"_-/"
_IN_URL = rb"(?:://|\?\w+=)[^\s\"'<>]*\Z"

# Gemini's documented dummies, encoded twice, and the one that LangChain sends. The rest are too short.
_DUMMIES = frozenset({"0a7d1af6887c3a0e", "117dd3ce82dd234e"})
_LANGCHAIN_DUMMY = "95961e890e24085525fd6971146dd82dc41b406e594bb3f048b599dfe3f44eeb"


def is_stand_in(text: bytes, core: bytes, padding: int) -> bool:
    """Whether the value of a reasoning key is a dummy, a placeholder or a name in source code."""
    if len(core) > 420 and not text.startswith(PLACEHOLDER_START) and looks_random(text[:64]):
        return False
    if not is_mixed(text) or (text.startswith(PLACEHOLDER_START) and pattern(PLACEHOLDER).match(text)):
        return True
    if len(core) <= 64 and fingerprint_of(core) in _DUMMIES:
        return True
    if len(core) + padding == 420 and sha256(core + b"=" * padding).hexdigest() == _LANGCHAIN_DUMMY:
        return True
    if b"REDACTED" in text[:128] and len(text.replace(b"REDACTED", b"").strip(b"A")) < FLOOR:
        return True
    return _is_words(text)


def _is_words(text: bytes) -> bool:
    sample = text[:100]
    if len(sample.translate(None, _IN_WORDS)) > len(sample) * 0.3:
        return False
    words = pattern(rb"[A-Z]?(?<![a-z])[a-z]{2,14}(?![a-z])|[A-Z]{4,14}(?=[_-])|[_/-]").findall(sample)
    return sum(map(len, words)) >= len(sample) * 0.8 and len(words) < len(sample) / 2


def is_known_format(core: bytes) -> bool:
    return core.startswith(_FORMATS) or core[5:11] == b"GZ0eXB"  # The last is MP4's `ftyp`.


def is_not_random(text: bytes) -> bool:
    """Whether a long run is too regular for ciphertext: encoded text, numbers, a path or a name."""
    sample = text[:1024]
    expected = len(sample) / 64
    # Chi-squared over the alphabet. For ciphertext it is near 63, and above 180 once in 10**12.
    skew = sum(count * count for count in Counter(one_alphabet(sample)).values()) / expected - len(sample)
    is_ascii = not sample[:256:4].translate(None, UPPER + b"abcdef")  # Where base64 keeps a byte's top bit.
    return skew > 180 or is_ascii or b"A" * 12 in text


def is_accounted_for(data: bytes, start: int, end: int, place: Place) -> bool:
    """Whether the run's place, key or neighbour says what it is."""
    lead = place.lead
    if lead.endswith(b";base64,") or _key_tells(place):
        return True
    # The run may be only the end of a value: `"NextToken": "a1==:RUN"`.
    value = pattern(rb"[\"'][^\s\"']+\Z").search(lead)
    if value and _key_tells(place_of(lead[: value.start() + 1], ())):
        return True
    if pattern(_MEDIA_TYPE).search(lead[-120:].rpartition(b"}")[2]):
        return True
    if pattern(_MEDIA_TYPE).search(plain(data[end : end + 100]).partition(b"}")[0]):
        return True
    far = data[max(0, start - 4096) : start]
    if far.rfind(b"-----BEGIN ") > far.rfind(b"-----END "):
        return True
    return lead[-1:] not in b" \n\"'" and bool(pattern(_IN_URL).search(far[far.rfind(b" ") + 1 :]))


def names_signature(place: Place) -> bool:
    """A signature accounts for a run only outside model traffic."""
    return any(word.startswith(b"signature") for word in _words(place.key))


def _key_tells(place: Place) -> bool:
    key = place.key.lower()
    if any(word in key for word in _REASONING_WORDS):
        return False
    words = _words(place.key)
    if not place.separator.strip():  # Prose, unless it is one of these.
        return key in (b"bearer", b"basic") or key.startswith((b"ssh-", b"ecdsa-"))
    if b"." in place.separator or key == b"signature":
        return False
    if any(word in _TELLING_WORDS or word.rstrip(b"s") in _TELLING_WORDS for word in words):
        return len(words[-1]) > 1 or len(words) == 1
    if key.endswith(_TELLING_ENDS) or key.replace(b"_", b"").endswith((b"userdata", b"b64json")):
        return True
    # `"input_audio": {"data": `, `encryptedData:\n  name: `, `icon = decode(`.
    parent = pattern(rb"([\w-]+)\W*(?:[:=]\s*[{\[\n]|= )[\W\d]*[\w.-]+\W*\Z").search(place.lead[-100:])
    return parent is not None and not (_MEDIA_WORDS | {b"encrypted", b"certificate"}).isdisjoint(_words(parent[1]))


def _words(key: bytes) -> list[bytes]:
    return [word.lower() for word in pattern(rb"x5c|[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(key[-80:])]
