"""Standard output and standard error, whatever their encoding and whoever has closed them."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from ..records import Outcome, ThoughtleaksError, reason_of
from ..settings.options import Options


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def is_silent(outcome: Outcome, options: Options) -> bool:
    """Whether a hook has nothing to say."""
    return outcome.is_clean() and options.format == "text" and options.output is None


def wants_colour() -> bool:
    if not is_terminal(sys.stdout) or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    # The old Windows console shows the codes as they are; terminals that obey them set one of these.
    return os.name != "nt" or "WT_SESSION" in os.environ or "TERM" in os.environ


def out(data: str | bytes, encoding: str | None = None) -> None:
    _write(sys.stdout, data, encoding)


def lines(texts: Iterable[str]) -> None:
    out("".join(f"{text}\n" for text in texts))


def err(line: str) -> None:
    try:
        _write(sys.stderr, line + "\n", None)
    except ThoughtleaksError:
        return  # There is nowhere left to say so, and the exit status still tells.


def _write(stream: TextIO | None, data: str | bytes, encoding: str | None) -> None:
    if stream is None:
        return
    try:
        if isinstance(data, str):
            data = data.encode(encoding or stream.encoding or "utf-8", "backslashreplace")
        if not hasattr(stream, "buffer"):  # Redirected by a program that calls `main`.
            stream.write(data.decode(errors="replace"))
            return
        view = memoryview(data)
        while view:  # An unbuffered stream may take only a part.
            view = view[stream.buffer.write(view) :]
        stream.flush()
    except OSError as error:
        # Otherwise Python would try again at exit, and print the failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # The second is Windows' closed pipe.
            raise ThoughtleaksError(f"could not write the output: {reason_of(error)}") from None
