"""Names get printed, and a name can hold a blob: a file saved under a tool call's id, for one."""

from __future__ import annotations

import re
from functools import lru_cache

from ..detector.seeds import FLOOR, looks_random


@lru_cache(maxsize=64)
def without_blobs(name: str) -> str:
    data = name.encode(errors="replace")
    if not any(map(looks_random, re.findall(rb"[\w+/=%%-]{%d,}" % FLOOR, data))):
        return name
    from ..detector.verdict import reason_for

    if not reason_for(data, strict=False):
        return name
    return re.sub(r"[\w+/=%-]{12,}", "[withheld]", name)
