"""A gateway hides a signature in the id of a tool call, since every client sends that back as it is.

Each has a mark of its own between the id and the blob, so only the envelope shows where the blob starts.
"""

from ..catalog.envelopes import FERNET_PROVIDER, HIDDEN_IN_IDS
from ..catalog.sizes import SHORTEST_BLOB
from ..catalog.words import CALL_IDS, ID_WORD
from ..context.key import outer_key
from ..lookup import envelope_after_mark, is_id, names_a_secret, provider_of
from ..randomness import is_name
from ..read.pieces import without_first
from ..records import Judged, Key, Value, Verdict
from ..view import View

_OPENS_A_VALUE = b"\"' \t\n"


def in_id(view: View, keys: list[Key], value: Value) -> Judged | None:
    """The part of the value that is a blob, should the file show model traffic."""
    mark = envelope_after_mark(value.core)
    if mark is None or value.length - mark < SHORTEST_BLOB:
        return None
    name = _id_key(view, keys)
    if not name:
        return None
    blob = without_first(view.text, value, mark)
    provider = provider_of(blob)
    if is_name(blob.core) or (provider == FERNET_PROVIDER and names_a_secret(name)):
        return None
    has_mark = mark > 0 or view.text[view.start - 1] not in _OPENS_A_VALUE
    if has_mark and provider != FERNET_PROVIDER:
        return blob, Verdict(None, *HIDDEN_IN_IDS)
    return blob, Verdict(None, "unkeyed-blob", provider)


def _id_key(view: View, keys: list[Key]) -> bytes:
    for key in keys:
        if is_id(key.name):
            return key.name
    if view.text.startswith(CALL_IDS, view.start):
        return ID_WORD
    if view.text[view.start - 1] in _OPENS_A_VALUE:
        return b""
    outer = outer_key(view)  # The mark has punctuation.
    return outer if is_id(outer) else b""
