"""Hyperscan, where it is installed and can run. It makes a large job quicker, and must never stop one."""

import ctypes
import os
import sys
from _thread import allocate_lock
from collections.abc import Sequence
from functools import cache
from typing import Any

Expression = tuple[bytes, bool, bool]  # With whether it keeps its case, and whether only its first match counts.
Hit = tuple[int, int]  # Where a match ends, and the index of its expression.

_X86_MACHINES = ("x86_64", "amd64")
_WINDOWS_SSE4_2 = 38  # PF_SSE4_2_INSTRUCTIONS_AVAILABLE.
_FIRST_LEAF, _ECX = 0, 2  # Where glibc keeps the answer to CPUID 1.
_SSE4_2_AND_POPCNT = 1 << 20 | 1 << 23

# One thread at a time may be in Hyperscan. A database has one scratch space, and on free-threaded Python
# threads that wait for the library's own lock hang the interpreter.
_lock = allocate_lock()
if sys.platform != "win32":  # A child must not inherit the lock from a thread that it does not have.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class Database:
    def __init__(self, expressions: Sequence[Expression]) -> None:
        hyperscan = loaded()
        sources, flags = [], []
        for source, keeps_case, once in expressions:
            case = 0 if keeps_case else hyperscan.HS_FLAG_CASELESS
            sources.append(source)
            flags.append(case | hyperscan.HS_FLAG_SINGLEMATCH if once else case)
        with _lock:
            # In this mode it compiles no extra matchers for tiny texts, which would take twice as long as the rest.
            self._database = hyperscan.Database(mode=hyperscan.HS_MODE_VECTORED)
            self._database.compile(sources, ids=list(range(len(sources))), flags=flags)

    def hits(self, text: bytes, spans: Sequence[tuple[int, int]]) -> list[Hit]:
        hits: list[Hit] = []
        with _lock:
            for start, stop in spans:
                self._database.scan([memoryview(text)[start:stop]], _note, 0, (hits, start))
        return hits


def compiled(expressions: Sequence[Expression]) -> Database | None:
    """None if the library refuses them, as it does past its limits of size."""
    try:
        return Database(expressions)
    except loaded().error:
        return None


def _note(index: int, _start: int, end: int, _flags: int, context: tuple[list[Hit], int]) -> None:
    hits, offset = context
    hits.append((offset + end, index))


@cache
def loaded() -> Any:
    """The library, or None."""
    if not _processor_runs_it():
        return None
    try:
        import hyperscan
    except ImportError:  # Some platforms have no wheel.
        return None
    return hyperscan


def _processor_runs_it() -> bool:
    """The x86 builds end the process without SSE4.2 and POPCNT, and QEMU's default model has neither."""
    if sys.platform == "win32":
        return bool(ctypes.windll.kernel32.IsProcessorFeaturePresent(_WINDOWS_SSE4_2))
    if sys.platform == "darwin" or os.uname().machine not in _X86_MACHINES:
        return True
    try:
        return _glibc_features() & _SSE4_2_AND_POPCNT == _SSE4_2_AND_POPCNT
    except (AttributeError, OSError):  # Only glibc has that function, since 2.33.
        return {"sse4_2", "popcnt"} <= _kernel_features()


def _glibc_features() -> int:
    """glibc has asked the processor itself. Under an emulator, the kernel describes the host's instead."""
    leaf = ctypes.CDLL(None)["__x86_get_cpuid_feature_leaf"]
    leaf.restype = ctypes.POINTER(ctypes.c_uint)
    return int(leaf(_FIRST_LEAF)[_ECX])


def _kernel_features() -> set[str]:
    try:
        with open("/proc/cpuinfo", encoding="ascii", errors="replace") as lines:
            return set(next((line for line in lines if line.startswith("flags")), "").split())
    except OSError:
        return set()
