"""What to do next, as commands that apply to these findings and are safe to paste."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator

from ..records import Outcome
from ..scanner.names import without_blobs
from ..settings.allowlist import FINGERPRINT
from ..sources.files import STDIN
from ..sources.git.index import Index
from .options import Options, under_pre_commit

_MOST_NAMED = 40


def after_scan(outcome: Outcome, options: Options) -> tuple[str, ...]:
    return tuple(_after_scan(outcome, options))


def _after_scan(outcome: Outcome, options: Options) -> Iterator[str]:
    blobs = {finding.path for finding in outcome.findings if finding.confidence == "high"}
    scrubbable = sorted(blobs - outcome.unscrubbable)
    scrub = f"{_program()} scrub" + (f" --config {_path(options.config)}" if options.config else "")
    is_hook = under_pre_commit() or options.staged
    if STDIN in options.paths and STDIN in scrubbable:
        scrubbable.remove(STDIN)
        yield from ("To replace the blobs by placeholders, pipe the text through:", f"  {scrub} -")
    if len(scrubbable) > _MOST_NAMED and not is_hook:
        yield "To replace the blobs by placeholders (add --force for files that git could not restore):"
        yield f"  {scrub} {_paths(options.paths or ['.'])}"
    elif scrubbable:
        safe = list(filter(Index().can_restore, scrubbable))
        if safe:
            yield "To replace the blobs by placeholders:"
            yield f"  {scrub} {_paths(safe)}"
        if unsafe := sorted(set(scrubbable) - set(safe)):
            yield "To replace the blobs in files that git could not restore (or keep them, with --output DIR):"
            yield f"  {scrub} --force {_paths(unsafe)}"
        if is_hook:
            globs = any(char in path for path in scrubbable for char in "*?[\\")
            yield from ("Then stage the result:", f"  git {'--literal-pathspecs ' * globs}add {_paths(scrubbable)}")
    if outcome.unscrubbable:
        yield "To be cleaned by hand or removed, because they cannot be rewritten safely:"
        yield f"  # {_paths(sorted(outcome.unscrubbable)[:_MOST_NAMED])}"
    yield from _allowing(outcome, options)


def _allowing(outcome: Outcome, options: Options) -> Iterator[str]:
    fingerprints = sorted({finding.fingerprint for finding in outcome.findings})
    yield "To accept what you know to be harmless:"
    if len(fingerprints) <= 8 or STDIN in options.paths:
        yield f"  {_program()} allow {' '.join(fingerprints[:_MOST_NAMED])}"
    else:
        paths = sorted({finding.path for finding in outcome.findings})
        named = paths if len(paths) <= _MOST_NAMED or under_pre_commit() else options.paths or ["."]
        yield f"  {_program()} allow{' --strict' * options.strict} {_paths(named)}"


def after_history(outcome: Outcome, *, pre_push: bool) -> tuple[str, ...]:
    fingerprints = [finding.fingerprint for finding in outcome.findings]
    allow = f"  {_program()} allow {' '.join(fingerprints) if len(fingerprints) <= _MOST_NAMED else 'FINGERPRINT...'}"
    if pre_push:
        first = (
            "A later commit that removes a blob does not keep it from being pushed. Scrub the files in the",
            "commits that added them (`git rebase -i`), and rotate any credential the model saw if they got out.",
        )
    else:
        first = (
            "If this history was ever shared, rotate every credential that the model saw: deleting a blob",
            "does not unpublish it. To purge the history as well, see docs/cleaning-up.md in thoughtleaks.",
        )
    return (*first, "To accept what you know to be harmless:", allow)


def _program() -> str:
    """pre-commit installs the hook where the user's shell will not find it."""
    own = os.path.dirname(sys.executable)
    folders = os.environ.get("PATH", "").split(os.pathsep)
    if under_pre_commit() and folders[0] == own:
        del folders[0]
    if shutil.which("thoughtleaks", path=os.pathsep.join(folders)):
        return "thoughtleaks"
    script = shutil.which("thoughtleaks", path=own)
    return _quoted(script) if script else f"{_quoted(sys.executable)} -m thoughtleaks"


def _paths(paths: Iterable[str]) -> str:
    return " ".join(map(_path, paths))


def _path(path: str) -> str:
    """Never mistaken for an option, for standard input or for a fingerprint."""
    is_ambiguous = path.startswith(("-", ":")) or re.fullmatch(FINGERPRINT, path)
    return _quoted(("./" if is_ambiguous else "") + without_blobs(path))


def _quoted(word: str) -> str:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if word.isprintable() and "##[" not in word and word.encode(encoding, "replace").decode(encoding) == word:
        return shlex.quote(word)
    # bash, zsh and POSIX.1-2024 read this form, which keeps control characters off the terminal.
    safe = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ./_-")
    return "$'" + "".join(chr(byte) if byte in safe else f"\\{byte:03o}" for byte in os.fsencode(word)) + "'"
