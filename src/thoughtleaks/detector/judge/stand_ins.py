"""What stands where a blob would, and is no whole blob."""

from hashlib import sha256

from ..catalog.lookalikes import DUMMIES, LONG_DUMMY, PLACEHOLDER, REDACTION
from ..catalog.sizes import OPAQUE_RUN, SHORTEST_BLOB
from ..lookup import provider_of
from ..placeholder import fingerprint_of
from ..randomness import is_name
from ..read.gaps import ELLIPSIS
from ..records import Value
from ..search import pattern
from ..view import View

_FEWEST_HEX_DIGITS = 12  # Different ones. A placeholder in hex has eight.


def is_cut_short(view: View, value: Value) -> bool:
    """Whether it is the start of an envelope, and then an ellipsis."""
    if value.length >= SHORTEST_BLOB or not provider_of(value):
        return False
    return bool(pattern(ELLIPSIS).match(view.text, view.end))


def is_stand_in(value: Value) -> bool:
    """Whether the value is a provider's dummy, a placeholder, or a name in source code."""
    core = value.core
    if value.form == "hex":
        return len(set(core[:OPAQUE_RUN])) < _FEWEST_HEX_DIGITS
    if value.form != "base64":
        return False
    return is_name(core) or bool(pattern(PLACEHOLDER).match(core)) or _is_dummy(value) or _is_redacted(core)


def _is_dummy(value: Value) -> bool:
    length, digest = LONG_DUMMY
    if value.length == length:
        return sha256(value.core + b"=" * value.padding).hexdigest() == digest
    return value.length in DUMMIES and fingerprint_of(value.core) == DUMMIES[value.length]


def _is_redacted(core: bytes) -> bool:
    """Whether a redactor has left too little of it for a blob."""
    if REDACTION not in core[: 2 * SHORTEST_BLOB]:
        return False
    return len(core.replace(REDACTION, b"").strip(b"A")) < SHORTEST_BLOB
