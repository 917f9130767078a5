"""The command seldom looks for cycles, so a file must be freed without that."""

import gc

from make import blob, transcript

from thoughtleaks import scan_bytes
from thoughtleaks.scanner.walk import Walk


def walks():
    return sum(type(one) is Walk for one in gc.get_objects())


def test_a_finished_walk_is_freed_at_once():
    gc.disable()
    try:
        before = walks()
        assert scan_bytes(transcript(blob()).encode())
        assert walks() == before
    finally:
        gc.enable()
