"""A quick test for a seed that has little of its own to show: is a key or an envelope near it?"""

from __future__ import annotations

import re
from collections.abc import Callable

from .envelopes import provider_of
from .fields import FIELDS

_LOWER = bytes(range(256)).lower()
# Dropped, so that a key which a line break has split is whole again.
_LAYOUT = b" \t\r\n_-#|" + bytes(range(0x80, 0x100))


def hint_test(extra_keys: tuple[str, ...]) -> Callable[[bytes, int, int], bool]:
    keys = (*(key for field in FIELDS for key in field.keys.split()), *extra_keys)
    ends = {key.encode().translate(_LOWER, _LAYOUT + b"*")[-5:] for key in keys if key != "id"}
    key_end = re.compile(b"(?:" + b"|".join(sorted(ends)) + rb")[\"'\\:=\x1b<>&%]|thought|thinking|binary|base64")

    def has_hint(data: bytes, start: int, end: int) -> bool:
        noisy = data[start - 1 : start] in b">[" or data[end : end + 1] in b"<\x1b" or b"\\" in data[start:end]
        nearby = data[max(0, start - (1000 if noisy else 200)) : end].translate(_LOWER, _LAYOUT)
        return bool(key_end.search(nearby) or provider_of(data[start : start + 8]))

    return has_hint
