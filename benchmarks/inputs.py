"""Builds files and folders to scan. Their text is quoted from real files, since invented text is too easy."""

from __future__ import annotations

import base64
import itertools
import json
import random
import sys
import sysconfig
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import MB

_TOOL_RESULT = 3900  # Characters. Four of these and the model's answer come to about 20 KB.
_QUOTED_FILES = 2000


def installed_packages() -> list[Path]:
    return [Path(sysconfig.get_path(name)) for name in ("purelib", "stdlib")]


def _files(folder: Path) -> Iterator[Path]:
    paths = (path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts)
    return (path for path in paths if path.is_file() and not path.is_symlink())


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in _files(folder))


def text_files(folders: list[Path]) -> list[Path]:
    """All of them, in a fixed random order. Lock files, notebooks and recordings cost a scanner more than code."""

    def is_text(path: Path) -> bool:
        with path.open("rb") as file:
            start = file.read(8000)
        return bool(start) and b"\0" not in start

    files = sorted({path for folder in folders for path in _files(folder) if is_text(path)})
    if not files:
        sys.exit("the source folders hold no text file")
    return random.Random(0).sample(files, len(files))


def tree(target: Path, files: list[Path], size: int) -> None:
    """Copies of real files, 100 a folder, repeated if they are too few."""
    for number, path in enumerate(itertools.cycle(files)):
        copy = target / f"{number // 100:04}" / f"{number}{path.suffix}"
        copy.parent.mkdir(parents=True, exist_ok=True)
        size -= copy.write_bytes(path.read_bytes())
        if size <= 0:
            return


def blob(rng: random.Random, size: int) -> str:
    return "EqQB" + "CkYI" + base64.b64encode(rng.randbytes(size)).decode()


def transcript_lines(files: list[Path], *, mixed: bool = False, tool_results: int = 4) -> Iterator[str]:
    """A coding agent's session: tool results, then a line with a blob of one provider or of any of three."""
    rng = random.Random(1)
    texts = [text for path in files[:_QUOTED_FILES] if len(text := path.read_text("utf-8", "replace")) > _TOOL_RESULT]
    if not texts:
        sys.exit("the source folders hold no file that is long enough to quote")

    def record(role: str, *content: object) -> str:
        ids = {name: str(uuid.UUID(int=rng.getrandbits(128))) for name in ("uuid", "parentUuid", "sessionId")}
        return json.dumps({**ids, "message": {"role": role, "content": content}}, separators=(",", ":")) + "\n"

    def excerpt(size: int) -> str:
        text = rng.choice(texts)
        start = rng.randrange(len(text) - size)
        return text[start : start + size]

    while True:
        for _ in range(tool_results):
            yield record("user", {"type": "tool_result", "content": excerpt(_TOOL_RESULT)})
        value, text = blob(rng, rng.randrange(200, 1500)), excerpt(600)
        blocks = [
            {"type": "thinking", "thinking": text, "signature": value},
            {"type": "reasoning", "summary": [text], "encrypted_content": "gAAAAA" + "Bp" + value[8:]},
            {"text": text, "thoughtSignature": value},
        ]
        yield record("assistant", rng.choice(blocks) if mixed else blocks[0], {"type": "text", "text": "Done."})


def until(pieces: Iterator[str], size: int) -> Iterator[str]:
    """Whole pieces, until they have `size` characters in all."""
    while size > 0:
        yield (piece := next(pieces))
        size -= len(piece)


def write_until(target: Path, pieces: Iterator[str], size: int) -> None:
    with target.open("w", encoding="utf-8", newline="") as file:
        file.writelines(until(pieces, size))


def transcripts(target: Path, files: list[Path], size: int, *, mixed: bool) -> None:
    target.mkdir()
    lines = transcript_lines(files, mixed=mixed)
    for number in range(max(1, size // (2 * MB))):
        write_until(target / f"{number}.jsonl", lines, min(size, 2 * MB))


def parquet_table(target: Path, files: list[Path], size: int, group_rows: int | None) -> None:
    """A transcript with a row for each message. pyarrow's default is one row group for up to a million rows."""
    import pyarrow.parquet

    records = map(json.loads, until(transcript_lines(files), size))
    rows = [{**record, "message": json.dumps(record["message"])} for record in records]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), target, row_group_size=group_rows)


def awkward(kind: str) -> Iterator[str]:
    rng = random.Random(3)
    pieces: dict[str, Callable[[], str]] = {
        "one endless run": lambda: base64.b64encode(rng.randbytes(3000)).decode(),
        "keys with no value": lambda: '"encrypted_content": , "signature": ""\n' * 100,
        "a wall of backslashes": lambda: "\\" * 4000,
        "findings": lambda: json.dumps({"thoughtSignature": blob(rng, 60)}) + "\n",
    }
    return iter(pieces[kind], None)
