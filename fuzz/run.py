"""Fuzzes one part of thoughtleaks with atheris: `python fuzz/run.py TARGET [libFuzzer options]`.

The seeds are made here, from the tests' generators, in a temporary folder.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import pkgutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
import make

with atheris.instrument_imports(include=["thoughtleaks"]):
    import thoughtleaks

    for module in pkgutil.walk_packages(thoughtleaks.__path__, "thoughtleaks."):
        importlib.import_module(module.name)

from thoughtleaks.detector.fields import FIELDS
from thoughtleaks.detector.rules import RULES

from thoughtleaks import ThoughtleaksError
from thoughtleaks.containers import parquet
from thoughtleaks.containers.content import Content
from thoughtleaks.records import Outcome, Policy
from thoughtleaks.scanner import scan
from thoughtleaks.scanner.versions import changed_parts
from thoughtleaks.settings import allowlist, schema
from thoughtleaks.sources.git import history, push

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


def parsers(data: bytes) -> None:
    """What reads git's output, a hook's input, the settings and a Parquet footer."""
    history.parse_author(data)
    history.parse_changes(data)
    half = len(data) // 2
    assert sum(map(len, changed_parts(data[:half] * 40, data * 20))) <= 20 * len(data)
    parquet.column_names(Content(data).seekable())
    with contextlib.suppress(ThoughtleaksError):
        push.parse_updates(data)
    with contextlib.suppress(ThoughtleaksError):
        schema.parse(data, "a.toml", required=True)
    with contextlib.suppress(ThoughtleaksError):
        first = allowlist.parse(data.decode(errors="replace"), "a")
        assert allowlist.parse(first.text_with((), None), "a").entries.keys() == first.entries.keys()


def parsers_seeds() -> Iterator[bytes]:
    name = b"1" * 40
    yield b"tree %s\nauthor A <a@example.com> 1700000000 +0130\n\nMessage" % name
    yield b"%s\0::100644 100644 100644 %s %s %s MM\0a\0" % (name, name, name, name)
    yield b"refs/heads/a %s refs/heads/a %s\n" % (name, name)
    yield b'[tool.thoughtleaks]\nexclude = ["a/[b]*"]\ndisable = ["long-run"]\nextra-keys = ["a"]\nmax-layers = 2\n'
    yield b"# Top\n0123456789abcdef # why\n"
    yield make.parquet({"a": [{"b": "c"}]})


TARGETS: dict[str, tuple[Callable[[bytes], None], Callable[[], Iterator[bytes]]]] = {
    "detector": (detector, detector_seeds),
    "containers": (containers, containers_seeds),
    "parsers": (parsers, parsers_seeds),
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
