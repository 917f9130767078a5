"""A quick test for a seed that has little of its own to show: is a key or an envelope near it?"""

from __future__ import annotations

import re
from collections.abc import Callable

from .envelopes import provider_of
from .fields import FIELDS
from .seeds import FLOOR

_KEY_ENDS = b"\"'\\:=\x1b<>&%"
_FOLDED = bytes(range(256)).lower().translate(bytes.maketrans(_KEY_ENDS, b'"' * len(_KEY_ENDS)))
# Dropped, so that a key which a line break has split is whole again.
_LAYOUT = b" \t\r\n_-#|" + bytes(range(0x80, 0x100))
# A path or a name in source code, which no key makes a blob.
_NAME = re.compile(rb"(?:[#/_-]{0,2}[A-Z]{0,4}[a-z]{2,14}(?![a-z])\d?(?!\d)){4,40}\\*")


def hint_test(extra_keys: tuple[str, ...]) -> Callable[[bytes, int, int], bool]:
    keys = (*(key for field in FIELDS for key in field.keys.split()), *extra_keys)
    ends = {key.encode().translate(_FOLDED, _LAYOUT + b"*")[-4:].rjust(4, b".") for key in keys if key != "id"}
    # By its end or, should the break fall there, by its start.
    key = re.compile(b'"(?:(?<=(?:' + b"|".join(sorted(ends)) + b')")|signa|encry|redac|thinking)')

    def has_hint(data: bytes, start: int, end: int) -> bool:
        if end - start >= FLOOR and _NAME.fullmatch(data, start, end):
            return False
        noisy = data[start - 1 : start] in b">[" or data[end : end + 1] in b"<\x1b" or data[end - 3 : end] == b"\\" * 3
        reach = 1000 if noisy else 200 if end - start < FLOOR else 80
        nearby = data[max(0, start - reach) : end].translate(_FOLDED, _LAYOUT)
        if key.search(nearby) or b"thought" in nearby or provider_of(data[start : start + 8]):
            return True
        return end - start >= 60 and (b"binary" in nearby or b"base64" in nearby)  # A body's first line.

    return has_hint
