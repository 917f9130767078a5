"""A file's next version is mostly its last one, and what was clean there needs no second look."""

from __future__ import annotations

from collections.abc import Iterator

from ..containers.content import Content
from ..containers.kinds import kind_of
from ..detector.seeds import CONTEXT, deserves_a_look, is_binary
from ..records import Policy

_PROBE = 256
_REACH = 64 * 1024  # How far an insertion or a deletion may have moved the rest.


class Versions:
    """Remembers the last text in which nothing is a finding, or could become one by a distant edit."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._path = ""
        self._text = b""

    def is_clean(self, content: Content, path: str) -> bool:
        """False means only that it needs a scan of its own."""
        text = content.head
        if (
            content.rest
            or len(text) < 2 * CONTEXT
            or self._policy.strict
            or is_binary(text)
            or kind_of(text, path, None)
        ):
            return False
        if not (path == self._path and self._edits_are_inert(text)) and not self._is_inert(text, is_part=False):
            return False
        self._path, self._text = path, text
        return True

    def _edits_are_inert(self, text: bytes) -> bool:
        """A column's heading and a list's key reach values at any distance, so no part can speak for them."""
        from ..detector.columns import Columns
        from ..detector.keys import may_name_collection

        return not Columns(text, self._policy.extra_keys).name_a_field and all(
            not may_name_collection(part) and self._is_inert(part, is_part=True)
            for part in changed_parts(self._text, text)
        )

    def _is_inert(self, text: bytes, *, is_part: bool) -> bool:
        if not deserves_a_look(text, self._policy.extra_keys):
            return True
        from .walk import is_inert

        return is_inert(text, self._policy, is_part=is_part)


def changed_parts(old: bytes, new: bytes) -> Iterator[bytes]:
    """Parts of `new` such that any other place in it stands in `old` too, with CONTEXT on both sides."""
    was = memoryview(old)
    at = old_at = 0
    low = high = -1  # The part that is being gathered. Changes that are close share one.
    while True:
        same = _common_length(was[old_at:], new, at)
        at, old_at = at + same, old_at + same
        if at == len(new) and old_at == len(old):
            break
        if at - CONTEXT > high or high < 0:
            if high >= 0:
                yield new[low:high]
            low = max(0, at - CONTEXT)
        at, old_at = _next_match(old, old_at, new, at)
        high = at + CONTEXT
    if high >= 0:
        yield new[low:high]


def _common_length(old: memoryview, new: bytes, start: int) -> int:
    """At most 256 short. Each step is one `memcmp`."""
    if len(old) == len(new) - start and new.endswith(old):
        return len(old)
    same, step = 0, 4096
    while step >= 256:
        if same + step <= len(old) and new.startswith(old[same : same + step], start + same):
            same, step = same + step, step * 2
        else:
            step //= 4
    return same


def _next_match(old: bytes, old_at: int, new: bytes, at: int) -> tuple[int, int]:
    """A later place from which the two agree again. Any such place will do: it need not be the right one."""
    skip = 2 * _PROBE
    while len(probe := new[at + skip : at + skip + _PROBE]) == _PROBE:
        found = old.find(probe, old_at, old_at + skip + _REACH)
        if found >= 0:
            return at + skip, found
        skip *= 2
    return len(new), len(old)
