"""What to do about findings in commits."""

from __future__ import annotations

from ..records import Outcome, ThoughtleaksError

_NOT_BY_A_LATER_COMMIT = (
    "A later commit that removes a blob does not keep it from being pushed. Scrub the files in the",
    "commits that added them (`git rebase -i`), and rotate any credential the model saw if they got out.",
)
_ACCEPT = "To accept made-up values, but never as a way past a real blob:"


def after_history(outcome: Outcome) -> tuple[str, ...]:
    first = (
        "If this history was ever shared, rotate every credential that the model saw: deleting a blob",
        "does not unpublish it. To purge the history as well, see docs/cleaning-up.md in thoughtleaks.",
    )
    return (*first, _ACCEPT, _allow(outcome)) if outcome.findings else ()


def after_push(outcome: Outcome) -> tuple[str, ...]:
    return (*_NOT_BY_A_LATER_COMMIT, _ACCEPT, _allow(outcome)) if outcome.findings else ()


def after_receive(outcome: Outcome) -> tuple[str, ...]:
    """The reader is on another machine, where the server's path to the program means nothing."""
    accept = "To accept made-up values, first get this change to the allowlist into the default branch:"
    return (*_NOT_BY_A_LATER_COMMIT, accept, _allow(outcome, "thoughtleaks")) if outcome.findings else ()


def _allow(outcome: Outcome, command: str | None = None) -> str:
    from .shell import MOST_NAMED, program

    fingerprints = sorted({finding.fingerprint for finding in outcome.findings})
    named = " ".join(fingerprints) if len(fingerprints) <= MOST_NAMED else "FINGERPRINT..."
    return f"  {command or program()} allow {named}"


def about_stale_refs(remote: str) -> str:
    from .shell import quoted_path

    return (
        "thoughtleaks: the remote is not as its tracking refs describe it, so older commits were scanned too.\n"
        f"If it already has them, run `git fetch --prune {quoted_path(remote)}` and push again."
    )


def about_broken_settings(error: ThoughtleaksError) -> str:
    from .wording import printable

    return f"thoughtleaks: warning: the default branch's settings are not used in full: {printable(str(error))}"
