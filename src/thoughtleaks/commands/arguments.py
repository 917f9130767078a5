"""The parsers, and so the text of `--help`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from .. import __version__
from ..records import ThoughtleaksError
from ..report import FORMATS
from ..settings.options import Options

_SUMMARIES = {
    "scan": "find blobs in files, folders or standard input",
    "scrub": "replace blobs by placeholders",
    "history": "find blobs in every object that git can reach",
    "allow": "accept present findings, in .thoughtleaks-allow",
    "install": "add git hooks for commits and pushes, beside any that are there",
    "rules": "list the rules",
}
_STATUS = "exit status: 0 clean, 1 findings, 2 something could not be scanned or the call was wrong"
_EPILOGUES = {
    "scan": _STATUS,
    "history": _STATUS,
    "scrub": "exit status: 1 if a file was changed in place, or would be; 2 on an error; otherwise 0",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # With a width, argparse does not import shutil, and with it three compressors, to find one.
        super().__init__(formatter_class=partial(argparse.HelpFormatter, width=100), allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise ThoughtleaksError(f"{message}; see `{self.prog} --help`")


def explain(arguments: Sequence[str]) -> NoReturn:
    """Answers a call that names no command: with the help, the version or an error."""
    parser = _Parser(
        prog="thoughtleaks",
        description="Find and remove the encrypted reasoning blobs that models leave in transcripts, "
        "cassettes, notebooks and logs.",
        epilog="`thoughtleaks COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"thoughtleaks {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _SUMMARIES.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(arguments)
    parser.error("the command comes first")


def parse(command: str, arguments: list[str]) -> Options:
    summary = _SUMMARIES[command]
    parser = _Parser(
        prog=f"thoughtleaks {command}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=_EPILOGUES.get(command),
        argument_default=argparse.SUPPRESS,
    )
    if command == "install":
        parser.add_argument("--global", dest="globally", action="store_true", help="for all of your repositories")
        parser.add_argument("--undo", action="store_true", help="remove the hooks, and restore what was there")
        parser.add_argument("--check", action="store_true", help="change nothing, and say which ways are guarded")
    elif command != "rules":
        _add_own(parser, command)
        _add_shared(parser)
    # Split here, because how `parse_intermixed_args` treats `--` differs between Pythons.
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_intermixed_args(arguments[:end], Options())
    options.paths = [*options.paths, *arguments[end + 1 :]]
    if command in ("scrub", "allow") and not (options.paths or options.staged or options.commits):
        parser.error("name at least one path" + (" or fingerprint" if command == "allow" else ", or `-`"))
    if options.pre_push + options.pre_receive + bool(options.repo) > 1:
        parser.error("--pre-push, --pre-receive and --repo do not go together")
    if options.paths and (options.pre_receive or command == "install"):
        parser.error("this call takes only options")
    return options


def _add_own(parser: argparse.ArgumentParser, command: str) -> None:
    def flag(name: str, text: str) -> None:
        parser.add_argument(name, action="store_true", help=text)

    def positional(metavar: str, text: str) -> None:
        parser.add_argument("paths", nargs="*", default=[], metavar=metavar, help=text)

    if command == "scan":
        positional("PATH", "a file, a folder, or - for standard input (default: the current folder)")
        flag("--staged", "read git's index: the named paths, or all that the next commit changes")
    elif command == "history":
        positional("REV", "a revision or a range, such as main..HEAD (default: all refs)")
        flag("--pre-push", "as a pre-push hook: scan what is about to be pushed")
        flag("--pre-receive", "as a server's pre-receive hook: scan what is about to be accepted")
        parser.add_argument(
            "--repo", action="append", metavar="PATH", help="scan this repository, under your own settings (repeatable)"
        )
    elif command == "scrub":
        positional("PATH", "a file, a folder, or - to filter standard input")
        flag("--dry-run", "say what would change, and write nothing")
        parser.add_argument("--output", metavar="DIR", help="write clean copies under DIR, and leave the originals")
        flag("--force", "also rewrite files that differ from git's index, and keep no original")
        flag("--staged", "rewrite git's index, and leave the files: the named paths, or all that is staged")
        flag("--remove", "leave an empty value instead of a placeholder, for publishing")
        flag("--all", "also replace low-confidence findings")
        flag("--commits", "rewrite commits: those that no remote has, or all that the named revisions reach")
    else:
        positional("PATH|FINGERPRINT", "a file or folder whose findings to accept, or one fingerprint")
        parser.add_argument("--reason", metavar="TEXT", help="a comment for the new entries")
    if command in ("scan", "history"):
        parser.add_argument("--format", choices=FORMATS, help="the report's format (default: text)")
        parser.add_argument("--output", metavar="FILE", help="write the report to FILE")
        flag("--warn-only", "exit 0 on findings; errors still exit 2")
        flag("--no-unpack", "open no archive, database or encoded body")
    if command != "scrub":
        flag("--strict", "also flag markers and every opaque run")
    if command != "history":
        flag("--no-ignore", "in folders, include what git ignores")


def _add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exclude", action="append", metavar="GLOB", help="skip a gitignore-style pattern (repeatable)"
    )
    parser.add_argument("--config", metavar="FILE", help="use FILE instead of the nearest config")
    parser.add_argument("--jobs", type=_count, metavar="N", help="processes for a large job (default: one a core)")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)
