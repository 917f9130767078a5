"""A gateway hides a signature in the id of a tool call, since every client sends that back as it is.

Each has a mark of its own between the id and the blob, so only the envelope shows where the blob starts.
"""

from ..catalog.envelopes import FERNET, FERNET_PROVIDER, HIDDEN_IN_IDS
from ..catalog.sizes import SHORTEST_BLOB
from ..context.key import outer_key
from ..lookup import envelope_after_mark, is_id, names_a_secret, provider_of
from ..randomness import is_name
from ..read.pieces import without_first
from ..records import Judged, Key, Value, Verdict
from ..view import View

_OPENS_A_VALUE = b"\"' \t\n"


def in_id(view: View, keys: list[Key], value: Value) -> Judged | None:
    """The part of the value that is a blob, should the file show model traffic."""
    if value.length < SHORTEST_BLOB or not (name := _id_key(view, keys)):
        return None
    mark = envelope_after_mark(value.core)
    if mark is None or value.length - mark < SHORTEST_BLOB:
        return None
    blob = without_first(view.text, value, mark)
    if is_name(blob.core) or (blob.core.startswith(FERNET) and names_a_secret(name)):
        return None
    provider = provider_of(blob)
    is_whole_id = mark == 0 and any(key.name == name for key in keys)
    if provider == FERNET_PROVIDER or (provider and is_whole_id):
        return blob, Verdict(None, "unkeyed-blob", provider)
    return blob, Verdict(None, *HIDDEN_IN_IDS)


def _id_key(view: View, keys: list[Key]) -> bytes | None:
    for key in keys:
        if is_id(key.name):
            return key.name
    if view.text[view.start - 1] in _OPENS_A_VALUE:
        return None
    outer = outer_key(view)  # The mark has punctuation.
    return outer if is_id(outer) else None
