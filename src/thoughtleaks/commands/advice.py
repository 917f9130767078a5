"""What to do next, as commands that apply to these findings and are safe to paste."""

from __future__ import annotations

from collections.abc import Iterator

from ..records import Outcome
from ..sources.files import STDIN
from ..sources.git.restore import Index
from .options import Options, under_pre_commit
from .shell import MOST_NAMED, program, quoted_path, quoted_paths


def after_scan(outcome: Outcome, options: Options) -> tuple[str, ...]:
    return tuple(_after_scan(outcome, options))


def _after_scan(outcome: Outcome, options: Options) -> Iterator[str]:
    blobs = {finding.path for finding in outcome.findings if finding.confidence == "high"}
    scrubbable = sorted(blobs - outcome.unscrubbable)
    scrub = f"{program()} scrub" + (f" --config {quoted_path(options.config)}" if options.config else "")
    is_hook = under_pre_commit() or options.staged
    if STDIN in options.paths and STDIN in scrubbable:
        scrubbable.remove(STDIN)
        yield from ("To replace the blobs by placeholders, pipe the text through:", f"  {scrub} -")
    if len(scrubbable) > MOST_NAMED and not is_hook:
        yield "To replace the blobs by placeholders (add --force for files that git could not restore):"
        yield f"  {scrub} {quoted_paths(options.paths or ['.'])}"
    elif scrubbable:
        safe = list(filter(Index().can_restore, scrubbable))
        if safe:
            yield "To replace the blobs by placeholders:"
            yield f"  {scrub} {quoted_paths(safe)}"
        if unsafe := sorted(set(scrubbable) - set(safe)):
            yield "To replace the blobs in files that git could not restore (or keep them, with --output DIR):"
            yield f"  {scrub} --force {quoted_paths(unsafe)}"
        if is_hook:
            globs = any(char in path for path in scrubbable for char in "*?[\\")
            yield from (
                "Then stage the result:",
                f"  git {'--literal-pathspecs ' * globs}add {quoted_paths(scrubbable)}",
            )
    if outcome.unscrubbable:
        yield "To be cleaned by hand or removed, because they cannot be rewritten safely:"
        yield f"  # {quoted_paths(sorted(outcome.unscrubbable)[:MOST_NAMED])}"
    yield from _allowing(outcome, options)


def _allowing(outcome: Outcome, options: Options) -> Iterator[str]:
    fingerprints = sorted({finding.fingerprint for finding in outcome.findings})
    yield "To accept what you know to be harmless:"
    if len(fingerprints) <= 8 or STDIN in options.paths:
        yield f"  {program()} allow {' '.join(fingerprints[:MOST_NAMED])}"
    else:
        paths = sorted({finding.path for finding in outcome.findings})
        named = paths if len(paths) <= MOST_NAMED or under_pre_commit() else options.paths or ["."]
        yield f"  {program()} allow{' --strict' * options.strict} {quoted_paths(named)}"
