"""The command lines of thoughtleaks and of its peers. Every peer is kept offline."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from timing import Command

HERE = Path(__file__).resolve().parent
OURS = str(Path(sys.executable).with_name("thoughtleaks"))
PEERS = ("kingfisher", "gitleaks", "rg", "detect-secrets-hook")

# Kingfisher's status for findings. gitleaks is told to use it too, since its own 1 also means failure.
_FOUND = 200
_ONE_PATTERN = r'(?i:encrypted_?content|signature)\\*"\s*:\s*\\*"[A-Za-z0-9+/=_-]{80}'
_PRINT_OBJECTS = "git rev-list --objects --all --no-object-names | git cat-file --batch --buffer"

GIT_PRINTING = Command("git printing the same objects", ["sh", "-c", _PRINT_OBJECTS], exits=(0,))
BARE_PYTHON = Command("python -c pass", [sys.executable, "-c", "pass"])


def ours(*words: str | Path, name: str = "", **more: Any) -> Command:
    return Command(name or f"thoughtleaks {words[0]}", [OURS, *words], **more)


def piped(path: Path, command: Command) -> Command:
    """The command reading from a pipe. Unlike a redirected file, a pipe has no size and cannot be read twice."""
    words = ["sh", "-c", 'cat "$0" | "$@"', path, *command.words]
    return command._replace(name=f"{command.name}, from a pipe", words=words)


def kingfisher(path: str | Path, report: Path, *, history: bool = False) -> Command:
    offline = ["--no-update-check", "scan", "--no-validate"]
    rules = ["--load-builtins=false", "--rules-path", HERE / "kingfisher-reasoning.yml"]
    # By default it skips files over 256 MB, and reads the history of any repository that it meets.
    scope = ["--max-file-size", "0", "--git-history", "full" if history else "none"]
    output = ["--no-dedup", "--redact", "-q", "-f", "json", "-o", report]
    return Command("Kingfisher", ["kingfisher", *offline, *rules, *scope, *output, path], exits=(0, _FOUND))


def gitleaks(*words: str | Path, report: Path) -> Command:
    rules = ["-c", HERE / "gitleaks-reasoning.toml"]
    output = ["--redact", "--no-banner", f"--exit-code={_FOUND}", "-f", "json", "-r", report]
    return Command("gitleaks", ["gitleaks", *words, *rules, *output], exits=(0, _FOUND))


def scanners(path: str | Path, report: Path) -> list[Command]:
    """Each program on a file or a folder. ripgrep with one pattern shows what merely searching the bytes costs."""
    return [
        ours("scan", "--format=json", "--no-ignore", path),
        kingfisher(path, report),
        gitleaks("dir", path, report=report),
        Command("ripgrep", ["rg", "--no-config", "-a", "-uu", "-c", "-e", _ONE_PATTERN, path]),
    ]


def history_scanners(report: Path) -> list[Command]:
    """Each program on the history of the current repository."""
    peers = [kingfisher(".", report, history=True), gitleaks("git", ".", report=report)]
    return [ours("history", "--format=json"), *peers, GIT_PRINTING]
