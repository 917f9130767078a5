"""The entry point: picks the command, and turns every failure into a line and an exit status."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

_COMMANDS = ("scan", "scrub", "track", "restore", "history", "allow", "install", "rules")
_FILTER = "filter-process"  # Only git calls this, so the help leaves it out.
_INTERRUPTED = 130


def entry_point() -> int:
    """`main` in a process of its own, which makes few cycles and need not look for them so often."""
    gc.set_threshold(200_000)  # Before the package's imports, which would spend a tenth of their time on that.
    from .settings.options import CLEAN

    # Once glibc has freed a block this large, it reuses the memory of files, which saves a tenth of a large scan.
    bytes(30 * 1024 * 1024)
    status = main()
    if status == CLEAN and sys.argv[1:2] == ["scan"]:
        _end_at_once(status)
    gc.freeze()  # Spares the last collection at exit.
    return status


def _end_at_once(status: int) -> None:
    """A clean scan leaves nothing to tidy, and taking the interpreter apart would be a twentieth of a hook's time."""
    with suppress(OSError):  # Python's own exit reports an output that cannot be written.
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except SystemExit as done:  # argparse, after the help or the version.
        return int(done.code or 0)
    except Exception as error:  # noqa: BLE001 - A traceback might quote a file.
        from .commands import console
        from .parallel import problem_for
        from .report.wording import printable
        from .settings.options import ERROR

        console.err(f"thoughtleaks: error: {printable(problem_for('', error).reason)}")
        return ERROR


def _run(arguments: list[str]) -> int:
    from .settings.options import Options, under_pre_commit

    if arguments == [_FILTER]:
        from .commands.filter_process import run

        return run()
    if not arguments or arguments[0] not in _COMMANDS:
        from .commands.arguments import explain

        explain(arguments)
    command, *rest = arguments
    if under_pre_commit() and command in ("scan", "scrub"):
        rest = _with_files_marked(rest)
    if command == "scan" and not any(word.startswith("-") for word in rest):
        options = Options()
        options.paths = rest
    else:
        from .commands.arguments import parse

        options = parse(command, rest)
    status: int = import_module(f"{__package__}.commands.{command}").run(options)
    return status


def _with_files_marked(arguments: list[str]) -> list[str]:
    """pre-commit passes no `--`, so a staged file named `--help` would otherwise pass the hook.

    The names come last and once each, so an earlier use of the same word is the user's option.
    """
    marked, seen = [], set()
    for word in reversed(arguments):
        is_file = word.startswith("-") and word not in seen and os.path.lexists(word)
        marked.append(os.path.join(os.curdir, word) if is_file else word)
        seen.add(word)
    return marked[::-1]
