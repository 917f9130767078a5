"""Asks a program a question that changes nothing."""

from __future__ import annotations

import subprocess
from pathlib import Path

_LONGEST_WAIT = 30  # Seconds.


def output_of(*command: str, folder: Path | None = None) -> str:
    """Nothing, if the program is missing, fails or hangs."""
    try:
        done = subprocess.run(command, input=b"", capture_output=True, cwd=folder, timeout=_LONGEST_WAIT, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace").strip()
