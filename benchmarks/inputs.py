"""Builds the benchmark's inputs. Each is made once in the work folder and then reused."""

from __future__ import annotations

import base64
import itertools
import json
import random
import shutil
import subprocess
import sys
import sysconfig
import uuid
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

MB = 1_000_000
SOURCE = {".py", ".pyi", ".c", ".h", ".hpp", ".js", ".ts", ".rs", ".go", ".json", ".md", ".rst", ".txt", ".html"}


def made(path: Path, build: Callable[[Path], object]) -> Path:
    if not path.exists():
        print(f"making {path.name}", file=sys.stderr)
        partial = path.with_name(path.name + ".partial")
        shutil.rmtree(partial) if partial.is_dir() else partial.unlink(missing_ok=True)
        build(partial)
        partial.rename(path)
    return path


def git(repository: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0")
    subprocess.run(["git", *identity, "-C", repository, *arguments], check=True, stdout=subprocess.DEVNULL)


def source_files(folders: list[Path]) -> list[Path]:
    """The source files of the given folders, or of the packages installed beside this Python."""
    folders = folders or [Path(sysconfig.get_path(name)) for name in ("purelib", "stdlib")]
    files = {path for folder in folders for path in folder.rglob("*") if path.suffix in SOURCE and path.is_file()}
    return random.Random(0).sample(sorted(files), len(files))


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


def transcript_lines(files: list[Path], seed: int, *, mixed: bool = False) -> Iterator[str]:
    """A coding agent's session: about 20 KB of tool results, then a blob of one provider or of any of three."""
    rng = random.Random(seed)
    texts = [text for path in files[:2000] if len(text := path.read_text("utf-8", "replace")) > 5000]

    def record(role: str, *content: object) -> str:
        ids = {name: str(uuid.UUID(int=rng.getrandbits(128))) for name in ("uuid", "parentUuid", "sessionId")}
        return json.dumps({**ids, "message": {"role": role, "content": content}}, separators=(",", ":")) + "\n"

    def excerpt(size: int) -> str:
        text = rng.choice(texts)
        start = rng.randrange(len(text) - size)
        return text[start : start + size]

    while True:
        for _ in range(4):
            yield record("user", {"type": "tool_result", "content": excerpt(3900)})
        value, text = blob(rng, rng.randrange(200, 1500)), excerpt(600)
        blocks = [
            {"type": "thinking", "thinking": text, "signature": value},
            {"type": "reasoning", "summary": [text], "encrypted_content": "gAAAAA" + "Bp" + value[8:]},
            {"text": text, "thoughtSignature": value},
        ]
        yield record("assistant", rng.choice(blocks) if mixed else blocks[0], {"type": "text", "text": "Done."})


def write_until(target: Path, lines: Iterator[str], size: int) -> None:
    with target.open("w", encoding="utf-8", newline="") as file:
        while size > 0:
            size -= file.write(next(lines))


def transcripts(target: Path, files: list[Path], size: int, *, mixed: bool) -> None:
    target.mkdir()
    lines = transcript_lines(files, 1, mixed=mixed)
    for number in range(max(1, size // (2 * MB))):
        write_until(target / f"{number}.jsonl", lines, min(size, 2 * MB))


def releases(target: Path, requirements: list[str]) -> None:
    """A repository with one commit for each release of a package, in the order given."""
    target.mkdir()
    git(target, "init", "-q")
    wheels = target / ".git" / "wheels"
    for requirement in requirements:
        download = ("download", "-q", "--no-deps", "--only-binary", ":all:", "-d", wheels, requirement)
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        git(target, "rm", "-rq", "--ignore-unmatch", ".")
        with zipfile.ZipFile(next(wheels.iterdir())) as wheel:
            wheel.extractall(target)
        shutil.rmtree(wheels)
        git(target, "add", "-A")
        git(target, "commit", "-qm", requirement)
    git(target, "gc", "-q")


def edits(target: Path, files: list[Path], commits: int, size: int) -> None:
    """A repository in which each commit inserts a line into real files, `size` bytes of them in all."""
    target.mkdir()
    git(target, "init", "-q", "-b", "main")
    rng = random.Random(2)
    texts = [path.read_bytes() for path in files[:500]]
    with subprocess.Popen(["git", "-C", target, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        write = importer.stdin.write  # type: ignore[union-attr]
        written = 0
        for commit in range(1, commits + 1):
            write(b"commit refs/heads/main\ncommitter b <b@example.com> %d +0000\ndata 4\nedit\n" % commit)
            while written < size * commit // commits:
                number = rng.randrange(len(texts))
                at = texts[number].find(b"\n", rng.randrange(len(texts[number]) + 1)) + 1
                text = texts[number] = texts[number][:at] + b"# edit %d\n" % written + texts[number][at:]
                write(b"M 644 inline %d%s\ndata %d\n%s\n" % (number, files[number].suffix.encode(), len(text), text))
                written += len(text)
    git(target, "repack", "-adfq")


def awkward(kind: str) -> Iterator[str]:
    rng = random.Random(3)
    pieces: dict[str, Callable[[], str]] = {
        "one endless run": lambda: base64.b64encode(rng.randbytes(3000)).decode(),
        "keys with no value": lambda: '"encrypted_content": , "signature": ""\n' * 100,
        "a wall of backslashes": lambda: "\\" * 4000,
        "findings": lambda: json.dumps({"thoughtSignature": blob(rng, 60)}) + "\n",
    }
    return iter(pieces[kind], None)
