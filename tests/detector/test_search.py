"""Both ways of searching give the same answers, and a small job never loads the library."""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT
from make import blob
from packaging.requirements import Requirement

from thoughtleaks import detector, scan_bytes
from thoughtleaks.detector import search
from thoughtleaks.detector.prefilter.vocabulary import word_searcher
from thoughtleaks.detector.search import Pattern, Searcher


@pytest.mark.usefixtures("each_search")
@pytest.mark.parametrize(
    ("pattern", "ends"),
    [
        (Pattern((b"ab",)), [2, 6, 10, 15]),
        (Pattern((b"ab",), keeps_case=True), [2, 10]),
        (Pattern((b"ab",), rb"\d|\."), [3, 11]),
        (Pattern((b"ab",), once=True), [2]),
        (Pattern((b"Ab",), keeps_case=True, once=True), [15]),
        (Pattern((b".", b"\0")), [11, 13]),
    ],
)
def test_where_a_pattern_ends(pattern, ends):
    searcher = Searcher([Pattern((b"never",)), pattern])
    assert searcher.ends(b"ab1 AB  ab. \0Ab") == [(end, 1) for end in ends]


@pytest.fixture
def fresh(monkeypatch):
    monkeypatch.setattr(search, "_expected", 0)
    word_searcher.cache_clear()


@pytest.mark.usefixtures("fresh")
def test_the_library_is_used_from_640_kib_on():
    pytest.importorskip("hyperscan")
    assert not search.expect(640 * 1024 - 1)
    assert search.expect(1)


@pytest.mark.usefixtures("fresh")
def test_a_searcher_that_has_little_to_search_is_never_compiled():
    pytest.importorskip("hyperscan")
    search.expect(10**9)
    searcher = Searcher([Pattern((b"a",))])
    assert searcher.ends(b"a".ljust(512 * 1024 - 1)) == [(1, 0)]
    assert searcher._database is None
    assert searcher.ends(b"a") == [(1, 0)]
    assert searcher._database is not None


@pytest.mark.usefixtures("fresh")
def test_each_text_counts_once_towards_loading_the_library():
    text = json.dumps({"id": blob("RANDOM", 60)}).encode()
    assert scan_bytes(text) == []
    assert search._expected == len(text)


@pytest.mark.usefixtures("each_search")
def test_threads_can_share_a_searcher():
    searcher, text = Searcher([Pattern((b"ab",))]), b"ab " * 20_000
    with ThreadPoolExecutor(4) as threads:
        assert {len(ends) for ends in threads.map(searcher.ends, [text] * 16)} == {20_000}


@pytest.mark.usefixtures("fresh")
@pytest.mark.parametrize(("size", "is_large"), [(9, False), (640 * 1024 - 1, False), (640 * 1024, True), (10**9, True)])
def test_only_a_large_job_compiles_ahead_of_its_workers(size, is_large):
    pytest.importorskip("hyperscan")
    detector.prepare(size)
    assert word_searcher.cache_info().currsize == is_large
    assert detector.is_plainly_clean(b"", strict=False) != is_large


@pytest.mark.usefixtures("fresh")
def test_a_small_text_is_plainly_clean_only_without_any_value_and_without_strict():
    assert detector.is_plainly_clean(b"thought_signature = None", strict=False)
    assert not detector.is_plainly_clean(b"thought_signature = None", strict=True)
    assert not detector.is_plainly_clean(b"abcdef...", strict=False)


@pytest.mark.parametrize(("at", "is_binary"), [(0, True), (1, True), (7999, True), (8000, False)])
def test_a_text_is_binary_as_git_decides_it(at, is_binary):
    assert detector.is_binary(b"a" * at + b"\0") == is_binary


def test_every_name_of_the_interface_loads(monkeypatch):
    for name in " ".join(detector._LAZY.values()).split():
        monkeypatch.delitem(vars(sys.modules[detector.__name__]), name, raising=False)
    assert all(getattr(detector, name) is not None for name in detector.__all__)
    assert not hasattr(detector, "Reader")


@pytest.mark.usefixtures("each_search")
def test_a_pattern_that_the_library_refuses_is_searched_for_without_it():
    assert Searcher([Pattern((b"a",), rb"(?=b)")]).ends(b"ac ab") == [(4, 0)]


@pytest.mark.parametrize(
    ("system", "machine", "python", "version", "has_wheel"),
    [
        ("linux", "x86_64", "CPython", "3.10", True),
        ("linux", "aarch64", "CPython", "3.15", True),
        ("darwin", "arm64", "CPython", "3.12", True),
        ("win32", "AMD64", "CPython", "3.12", True),
        ("win32", "ARM64", "CPython", "3.12", False),
        ("linux", "x86_64", "PyPy", "3.11", False),
        ("linux", "x86_64", "CPython", "3.16", False),
        ("freebsd14", "amd64", "CPython", "3.12", False),
        *(
            ("linux", machine, "CPython", "3.12", False)
            for machine in ("i686", "armv7l", "ppc64le", "s390x", "riscv64")
        ),
    ],
)
def test_the_library_is_required_only_where_it_has_a_wheel(system, machine, python, version, has_wheel):
    (line,) = re.findall(r'"(hyperscan.*)",', (ROOT / "pyproject.toml").read_text("utf-8"))
    platform = {"sys_platform": system, "platform_machine": machine, "python_version": version}
    assert Requirement(line).marker.evaluate({**platform, "platform_python_implementation": python}) == has_wheel
