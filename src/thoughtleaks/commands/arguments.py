"""The parsers, and so the text of `--help`."""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn

from .. import __version__
from ..records import ThoughtleaksError
from ..report import FORMATS
from ..settings.options import Options


class _Command(NamedTuple):
    summary: str
    operand: str = ""
    about_operand: str = ""
    flags: tuple[tuple[str, str], ...] = ()  # Each with its help.
    status: str = ""
    reads_files: bool = True


_STATUS = "0 clean, 1 findings, 2 something could not be scanned or the call was wrong"
_NO_IGNORE = ("--no-ignore", "in folders, include what git ignores")
_STRICT = ("--strict", "also flag markers and every opaque run")
_DRY_RUN = ("--dry-run", "say what would change, and write nothing")
_OF_REPORTS = (
    ("--warn-only", "exit 0 on findings; errors still exit 2"),
    ("--no-unpack", "open no archive, database or encoded body"),
    _STRICT,
)
_COMMANDS = {
    "scan": _Command(
        "find blobs in files, folders or standard input",
        "PATH",
        "a file, a folder, or - for standard input (default: the current folder)",
        (
            ("--staged", "read git's index: the named paths, or all that the next commit changes"),
            *_OF_REPORTS,
            _NO_IGNORE,
        ),
        _STATUS,
    ),
    "scrub": _Command(
        "replace blobs by placeholders",
        "PATH",
        "a file, a folder, or - to filter standard input; with --commits, a revision",
        (
            ("--staged", "rewrite git's index, and leave the files: the named paths, or all that is staged"),
            ("--commits", "rewrite commits: those that no remote has, or all that the named revisions reach"),
            ("--remove", "leave an empty value instead of a placeholder, for publishing"),
            ("--all", "also replace low-confidence findings"),
            ("--force", "also rewrite files that differ from git's index, and keep no blob in the vault"),
            _DRY_RUN,
            _NO_IGNORE,
        ),
        "1 if a file was changed in place, or if a scan of the output or of the commits would still fail; "
        "2 on an error; otherwise 0",
    ),
    "track": _Command(
        "have git store placeholders for some files, while the disk keeps the blobs",
        "PATTERN",
        "a file, a folder, or a pattern as in .gitattributes (default: list the patterns)",
        (("--undo", "stop tracking these patterns, or all of them"),),
        reads_files=False,
    ),
    "restore": _Command("put blobs back from the vault", "PATH", "a file or a folder", (_DRY_RUN, _NO_IGNORE)),
    "history": _Command(
        "find blobs in every object that git can reach",
        "REV",
        "a revision or a range, such as main..HEAD (default: all refs)",
        (
            ("--pre-push", "as a pre-push hook: scan what is about to be pushed"),
            ("--pre-receive", "as a server's pre-receive hook: scan what is about to be accepted"),
            *_OF_REPORTS,
        ),
        _STATUS,
    ),
    "allow": _Command(
        "accept false alarms and made-up values, in .thoughtleaks-allow",
        "PATH|FINGERPRINT",
        "a file or folder whose low-confidence findings to accept, or one fingerprint",
        (("--force", "also accept a path's high-confidence findings, which will be published"), _STRICT, _NO_IGNORE),
        "1 if high-confidence findings were not accepted; 2 on an error; otherwise 0",
    ),
    "install": _Command(
        "add git hooks for commits and pushes, beside any that are there",
        flags=(
            ("--check", "change nothing, say which ways are guarded, and exit 1 if one is open"),
            ("--undo", "remove the hooks, and restore what was there"),
        ),
        reads_files=False,
    ),
    "rules": _Command("list the rules", reads_files=False),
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
    for name, command in _COMMANDS.items():
        commands.add_parser(name, help=command.summary)
    parser.parse_args(arguments)
    parser.error("the command comes first")


def parse(name: str, arguments: list[str]) -> Options:
    parser = _parser_for(name)
    # Split here, because how `parse_intermixed_args` treats `--` differs between Pythons.
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_intermixed_args(arguments[:end], Options())
    options.paths = [*options.paths, *arguments[end + 1 :]]
    if name in ("scrub", "restore", "allow") and not (options.paths or options.staged or options.commits):
        parser.error(f"name at least one {_COMMANDS[name].operand}")
    if options.pre_push + options.pre_receive + bool(options.repo) > 1:
        parser.error("--pre-push, --pre-receive and --repo do not go together")
    if options.check and options.undo:
        parser.error("--check and --undo do not go together")
    if options.paths and (options.pre_receive or not _COMMANDS[name].operand):
        parser.error("this call takes only options")
    return options


def _parser_for(name: str) -> _Parser:
    command = _COMMANDS[name]
    parser = _Parser(
        prog=f"thoughtleaks {name}",
        description=f"{command.summary[0].upper()}{command.summary[1:]}.",
        epilog=command.status and f"exit status: {command.status}",
        argument_default=argparse.SUPPRESS,
    )
    if command.operand:
        parser.add_argument("paths", nargs="*", default=[], metavar=command.operand, help=command.about_operand)
    for flag, text in command.flags:
        parser.add_argument(flag, action="store_true", help=text)
    _add_own_options(parser, name)
    if command.reads_files:
        _add_settings(parser)
    return parser


def _add_own_options(parser: _Parser, name: str) -> None:
    add = parser.add_argument
    if name in ("scan", "history"):
        add("--format", choices=FORMATS, help="the report's format (default: text)")
        add("--output", metavar="FILE", help="write the report to FILE")
    if name == "history":
        add("--repo", action="append", metavar="PATH", help="scan this repository, under your settings (repeatable)")
    if name == "scrub":
        add("--output", metavar="DIR", help="write clean copies under DIR, or with - one file to standard output")
    if name == "allow":
        add("--reason", metavar="TEXT", help="a comment for the new entries")
    if name == "install":
        add("--global", dest="globally", action="store_true", help="for all of your repositories")


def _add_settings(parser: _Parser) -> None:
    add = parser.add_argument
    add("--exclude", action="append", metavar="GLOB", help="skip a gitignore-style pattern (repeatable)")
    add("--config", metavar="FILE", help="use FILE instead of the nearest config")
    add("--jobs", type=_count, metavar="N", help="processes for a large job (default: one a core)")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)
