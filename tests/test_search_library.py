"""Hyperscan never decides whether the product runs."""

import io
import os
import shutil
import sys
import threading

import pytest
from conftest import posix, run, write
from make import blob, transcript

from thoughtleaks import search_library

on_x86_linux = pytest.mark.skipif(sys.platform != "linux" or os.uname().machine != "x86_64", reason="needs x86 Linux")


def scan_a_large_job(*interpreter, first=""):
    write("a.jsonl", "Some plain words.\n" * 40_000 + transcript(blob()))
    script = f"import sys\n{first}\nfrom thoughtleaks.cli import main\nsys.exit(main(['scan', 'a.jsonl']))"
    result = run(*interpreter, sys.executable, "-c", script)
    return result.status, "thinking-signature" in result.text


def test_a_large_job_runs_without_the_library():
    assert scan_a_large_job(first="sys.modules['hyperscan'] = None") == (1, True)


@on_x86_linux
@pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="needs qemu-user")
def test_a_large_job_runs_on_a_processor_without_sse4_2():
    assert scan_a_large_job("qemu-x86_64", "-cpu", "qemu64") == (1, True)


@on_x86_linux
@pytest.mark.parametrize(
    ("flags", "runs"), [("sse2 popcnt sse4_2", True), ("sse2 sse4_2", False), ("sse2 popcnt", False)]
)
def test_without_glibc_the_kernel_tells_the_features(flags, runs, monkeypatch):
    monkeypatch.setattr(search_library.ctypes, "CDLL", lambda name: open("/no/such/library"))  # noqa: SIM115
    cpuinfo = io.StringIO(f"processor\t: 0\nflags\t\t: {flags}\n")
    monkeypatch.setattr(search_library, "open", lambda *_, **__: cpuinfo, raising=False)
    assert search_library._processor_runs_it() == runs


@posix
def test_a_child_can_search_although_a_thread_was_searching_at_the_fork():
    if not search_library.loaded():
        pytest.skip("Hyperscan does not run here")
    database, text = search_library.Database([(b"ab", True, False)]), b"ab " * 300_000
    searching = threading.Thread(target=database.hits, args=(text, [(0, len(text))]))
    searching.start()
    if not (child := os.fork()):
        os._exit(search_library._lock.locked() or database.hits(b"ab", [(0, 2)]) != [(2, 0)])
    searching.join()
    assert os.waitpid(child, 0)[1] == 0
