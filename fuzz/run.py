"""Fuzzes one part of thoughtleaks with atheris: `python fuzz/run.py TARGET [libFuzzer options]`.

The seeds are made here, from the tests' generators, in a temporary folder.
"""

from __future__ import annotations

import contextlib
import gzip
import importlib
import json
import pickle
import pkgutil
import sys
import tempfile
from collections import OrderedDict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import atheris
import lz4.frame
import msgpack
import pyarrow

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
import make

with atheris.instrument_imports(include=["thoughtleaks"]):
    import thoughtleaks

    for module in pkgutil.walk_packages(thoughtleaks.__path__, "thoughtleaks."):
        importlib.import_module(module.name)

from thoughtleaks import ThoughtleaksError
from thoughtleaks.containers.content import Content
from thoughtleaks.detector.catalog.fields import FIELDS
from thoughtleaks.detector.catalog.rules import RULES
from thoughtleaks.records import Outcome, Policy
from thoughtleaks.scanner import scan
from thoughtleaks.settings import allowlist, schema
from thoughtleaks.sources.git import origins

POLICY = Policy(max_unpacked_bytes=2_000_000)


def detector(data: bytes) -> None:
    if thoughtleaks.detect(data):
        assert thoughtleaks.detect(data, strict=True)
    containers(data)


def detector_seeds() -> Iterator[bytes]:
    examples = [make.expand(text.replace("M>", "M:120>"))[0] for entry in (*FIELDS, *RULES) for text in entry.examples]
    yield from (text.encode() for text in examples)
    yield from (spell(make.transcript(make.blob(length=160)), 60).encode() for spell in make.SPELLINGS.values())
    yield f"thought_signature={bytes(range(100, 200))!r}".encode()


def containers(data: bytes) -> None:
    """Nothing but our own error is raised, and what has been scrubbed is clean and stays as it is."""
    outcome = Outcome()
    scan(Content(data), "", POLICY, outcome)
    assert all(finding.line > 0 and finding.column > 0 and finding.length > 0 for finding in outcome.findings)
    if outcome.findings and not outcome.errors:
        with contextlib.suppress(ThoughtleaksError):
            clean = thoughtleaks.scrub_bytes(data)
            assert thoughtleaks.scrub_bytes(clean) == clean


def containers_seeds() -> Iterator[bytes]:
    leak = json.dumps({"thoughtSignature": make.blob(length=72)}).encode()
    yield from (wrap(leak) for _, wrap, _ in make.CONTAINERS.values())
    yield from (make.zipped({"a": leak, "b": b"text"}, method) for method in (0, 12, 14))
    yield from (leak.decode().encode(codec) for codec in ("utf-16", "utf-32"))
    rows = [("insert into t values (?)", make.transcript(make.blob(length=size))) for size in (72, 1500)]
    yield make.database(("pragma page_size = 512",), ("create table t(a)",), *rows, ("delete from t where 1",))


def lz4_seeds() -> Iterator[bytes]:
    text = make.transcript(make.blob(length=72)).encode() * 3
    for checks in (False, True):
        yield lz4.frame.compress(text, block_checksum=checks, content_checksum=checks, store_size=checks) * 2


def parsers(data: bytes) -> None:
    """What reads a commit's author and the settings."""
    origins.parse_author(data)
    with contextlib.suppress(ThoughtleaksError):
        schema.parse(data, "a.toml", required=True)
    with contextlib.suppress(ThoughtleaksError):
        first = allowlist.of(data, "a")
        assert allowlist.of(first.text_with((), None).encode(), "a").entries.keys() == first.entries.keys()


def parsers_seeds() -> Iterator[bytes]:
    name = b"1" * 40
    yield b"tree %s\nauthor A <a@example.com> 1700000000 +0130\n\nMessage" % name
    yield b'[tool.thoughtleaks]\nexclude = ["a/[b]*"]\ndisable = ["long-run"]\nextra-keys = ["a"]\nmax-layers = 2\n'
    yield b"# Top\n0123456789abcdef # why\n"


def rows() -> list[dict[str, Any]]:
    blob = make.blob(length=72)
    return [{"turn": [make.thinking(blob)], "thought_signature": bytes(range(100, 160)), "ok": True}, {"turn": None}]


def table() -> pyarrow.Table:
    texts = pyarrow.array(["none", make.transcript(make.blob(length=72))])
    extra = pyarrow.array([[("a", "b")], None], pyarrow.map_(pyarrow.string(), pyarrow.string()))
    return pyarrow.Table.from_pylist(rows()).append_column("kind", texts.dictionary_encode()).append_column("x", extra)


def parquet_seeds() -> Iterator[bytes]:
    yield make.parquet(table(), compression="none", write_page_index=True)
    for codec in ("none", "snappy", "zstd", "lz4", "gzip", "brotli"):
        yield make.parquet(table(), compression=codec, store_schema=False, data_page_version="2.0")
    for encoding in ("PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"):
        options = {"compression": "none", "use_dictionary": False, "column_encoding": encoding, "store_schema": False}
        yield make.parquet({"thoughtSignature": ["a", make.blob(length=72)]}, **options)
    variant = {"metadata": b"\1\1\0\x10thoughtSignature", "value": b"\2\1\0\0\x3d\xf1" + make.blob(length=60).encode()}
    yield make.parquet({"v": [variant]}, compression="none", store_schema=False, write_statistics=False)


def arrow_seeds() -> Iterator[bytes]:
    yield from (make.arrow(table(), form, compression=codec) for form in ("stream", "file") for codec in (None, "zstd"))
    texts = pyarrow.array(["a", make.blob(length=72)])
    for column in (
        texts.cast(pyarrow.string_view()),
        pyarrow.RunEndEncodedArray.from_arrays([1, 2], texts),
        pyarrow.ListViewArray.from_arrays([0, 1], [1, 1], texts),
        pyarrow.UnionArray.from_sparse(pyarrow.array([0, 0], "int8"), [texts]),
    ):
        yield make.arrow({"thoughtSignature": column})


def pickle_seeds() -> Iterator[bytes]:
    yield from (pickle.dumps([*rows(), OrderedDict(rows()[0]), {1}], protocol) for protocol in range(6))


def msgpack_seeds() -> Iterator[bytes]:
    yield msgpack.packb(rows())
    yield msgpack.packb({"messages": [msgpack.ExtType(5, msgpack.packb(["a", rows()[0], -1, 2.5]))]})


def capture_seeds() -> Iterator[bytes]:
    leak = make.transcript(make.blob(length=72)).encode()
    yield make.flow(leak) + make.flow(gzip.compress(leak), b"gzip", websocket={"messages": [[leak]]})


def sqlite_seeds() -> Iterator[bytes]:
    row = ("insert into t values (1, ?)", make.transcript(make.blob(length=72)))
    for shape in (
        "table t(n, a unique)",
        "table t(n primary key, a) without rowid",
        "virtual table t using fts5(n, a)",
    ):
        yield make.database(("pragma page_size = 512",), (f"create {shape}",), row)


def spreadsheet(sheet: bytes) -> None:
    """The archive is made here, since its checksums would keep nearly every change from the sheet's reader."""
    shared = "<sst><si><t>thought_signature</t></si></sst>"
    members = {"[Content_Types].xml": "", "xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": shared}
    containers(make.zipped(members, 0))


def spreadsheet_seeds() -> Iterator[bytes]:
    blob = make.blob(length=72)
    cell = f'<c r="A2" t="inlineStr"><is><r><t>{blob[:50]}</t></r><r><t>{blob[50:]}</t></r></is></c>'
    yield f'<sheetData><row r="1"><c t="s"><v>0</v></c></row><row>{cell}</row></sheetData>'.encode()
    cells = (f"<table-row><table-cell><p>{text}</p></table-cell></table-row>" for text in ("thoughtSignature", blob))
    yield f"<table>{''.join(cells)}</table>".encode()


TARGETS: dict[str, tuple[Callable[[bytes], None], Callable[[], Iterator[bytes]]]] = {
    "detector": (detector, detector_seeds),
    "containers": (containers, containers_seeds),
    "lz4": (containers, lz4_seeds),
    "parsers": (parsers, parsers_seeds),
    "parquet": (containers, parquet_seeds),
    "arrow": (containers, arrow_seeds),
    "pickle": (containers, pickle_seeds),
    "msgpack": (containers, msgpack_seeds),
    "capture": (containers, capture_seeds),
    "sqlite": (containers, sqlite_seeds),
    "spreadsheet": (spreadsheet, spreadsheet_seeds),
}


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"name a target: {', '.join(TARGETS)}")
    target, seeds = TARGETS[sys.argv[1]]
    folder = Path(tempfile.mkdtemp(prefix="thoughtleaks-fuzz-"))
    for number, seed in enumerate(seeds()):
        (folder / str(number)).write_bytes(seed)
    # A failing input may hold a blob, so it is kept out of the checkout.
    atheris.Setup([sys.argv[0], "-timeout=10", f"-artifact_prefix={folder}-", *sys.argv[2:], str(folder)], target)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
