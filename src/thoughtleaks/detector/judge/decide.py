"""The one decision: given a value and its keys, which rule is it under?"""

from ..catalog.lookalikes import KNOWN_FORMATS
from ..catalog.sizes import SHORTEST_BLOB
from ..context.body import body_at
from ..context.continuation import Parts
from ..context.support import Support
from ..lookup import is_telling
from ..records import Judged, Key, Search, Value
from ..view import View
from .by_key import by_key
from .by_looks import by_looks
from .in_id import in_id
from .stand_ins import is_cut_short, is_stand_in


class Judge:
    """Decides for the values of one text."""

    def __init__(self, text: bytes, search: Search) -> None:
        self._text, self._search = text, search
        self._support, self._parts = Support(text), Parts(text)

    def decide(self, keys: list[Key], value: Value) -> Judged | None:
        """`keys` are the value's own key and, if it is in a collection, that one's. The first step to answer wins."""
        view = View(self._text, value.pieces[0][0], value.end)
        may_be_blob = value.length >= SHORTEST_BLOB and not is_stand_in(value)
        may_be_keyed = may_be_blob or is_cut_short(view, value)
        if may_be_keyed and (verdict := by_key(keys, value, self._support)):
            return value, verdict
        if _needs_a_key(keys, value):
            return None
        if blob := in_id(view, keys, value):
            return blob
        if body := body_at(view, keys[0], value):
            return value, body
        if may_be_blob and not _is_known_format(value):
            return value, by_looks(view, keys[-1], value, self._search, self._parts)
        return None


def _needs_a_key(keys: list[Key], value: Value) -> bool:
    """Only a key makes a blob of raw bytes, and a key that only holds blobs holds no body."""
    return value.form in ("literal", "numbers") or any(is_telling(key.fields) for key in keys)


def _is_known_format(value: Value) -> bool:
    return value.form == "hex" or value.core.startswith(KNOWN_FORMATS)
