"""Reads files and asks programs, and changes nothing."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from ..report.wording import printable
from ..settings.discovery import shown

_LARGEST_SCRIPT = 1024 * 1024  # A larger hook is a compiled program.
_LONGEST_WAIT = 30  # Seconds.


def text_of(path: Path) -> str:
    """A script, or nothing if there is none."""
    if not path.is_file() or path.stat().st_size > _LARGEST_SCRIPT:
        return ""
    return path.read_bytes().decode(sys.getfilesystemencoding(), "surrogateescape")


def output_of(*command: str, folder: Path | None = None) -> str:
    """Nothing, if the program is missing, fails or hangs."""
    try:
        done = subprocess.run(command, input=b"", capture_output=True, cwd=folder, timeout=_LONGEST_WAIT, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace").strip()


def config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def named(path: Path) -> str:
    """For a message."""
    return printable(shown(str(path)))
