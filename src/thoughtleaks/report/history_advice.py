"""What to do about findings in commits. A coding agent will paste any command, so none may let a real blob out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..jobs.remedies import Elsewhere, Remedy
from ..records import Finding, Outcome, ThoughtleaksError
from ..settings.options import Options
from ..sources.git.push import ENTIRE_BRANCH
from .shell import MOST_NAMED, from_anywhere, program, quoted
from .wording import counted, printable

_NOT_BY_A_LATER_COMMIT = "A later commit that removes a blob does not keep it from being pushed."
_ACCEPT = "If you know that no model wrote the low-confidence values, accept them"
_ON_A_SERVER = "thoughtleaks"  # The reader is on another machine, where the server's path to it means nothing.


def after_history(outcome: Outcome) -> tuple[str, ...]:
    return (
        "If this history was ever shared, rotate every credential that the model saw: deleting a blob",
        "does not unpublish it. `thoughtleaks scrub --commits` takes blobs out of the commits that you have",
        "not pushed. To purge the rest, see docs/cleaning-up.md in thoughtleaks.",
        *_accepting(outcome.findings, f"{_ACCEPT}:", program()),
    )


def after_push(remedy: Remedy, options: Options, *, with_entire: bool) -> tuple[str, ...]:
    lines = []
    if with_entire:
        lines.append(f"The branch {ENTIRE_BRANCH} was checked too, because entire's hook sends it with each push.")
    for elsewhere in remedy.elsewhere:
        lines += _about(elsewhere)
    if remedy.own:
        lines.append(_NOT_BY_A_LATER_COMMIT)
        lines.append("Put placeholders into your commits, and push again. Your files and staged work stay as they are:")
        lines.append(_scrubbing(remedy, program(), _settings(options)))
    findings = [*remedy.own, *(finding for elsewhere in remedy.elsewhere for finding in elsewhere.findings)]
    return *lines, *_accepting(findings, f"{_ACCEPT} instead:", program())


def after_receive(remedy: Remedy) -> tuple[str, ...]:
    return (
        _NOT_BY_A_LATER_COMMIT,
        "If these commits came from another remote, leave them out of the push. If they are yours, put",
        "placeholders into them, and push again:",
        _scrubbing(remedy, _ON_A_SERVER, ()),
        *_accepting(remedy.own, f"{_ACCEPT}, in a change to the default branch:", _ON_A_SERVER),
    )


def about_no_answer(reason: str) -> str:
    return f"thoughtleaks: the remote could not be asked what it holds ({reason}), so older commits count as new."


def about_broken_settings(error: ThoughtleaksError) -> str:
    return f"thoughtleaks: warning: the default branch's settings are not used in full: {printable(str(error))}"


def _about(elsewhere: Elsewhere) -> Iterator[str]:
    remote, findings = printable(elsewhere.remote), counted(len(elsewhere.findings), "finding")
    if elsewhere.is_receiver:
        yield f"{findings} in commits that {remote} had at the last fetch. Do not rewrite those. Let git read from it"
        yield "without a prompt, through ssh-agent or a credential helper, and push again."
    else:
        yield f"{findings} in commits from another remote, {remote}. This push would publish those in a second place."
        yield "They are not yours to rewrite: have them purged there, or push your work on a base without them."


def _scrubbing(remedy: Remedy, command: str, settings: Sequence[str]) -> str:
    words = ["scrub", "--commits", *remedy.revisions, *settings]
    if any(finding.confidence == "low" for finding in remedy.own):
        words.append("--all")
    line = " ".join((command, *map(quoted, words)))
    return f"  {from_anywhere(line) if settings else line}"  # Only the settings have paths.


def _settings(options: Options) -> list[str]:
    """The hook's own options, so that scrubbing leaves the files that it leaves."""
    words = [f"--exclude={pattern}" for pattern in options.exclude or ()]
    if options.config:
        words.append(f"--config={options.config}")
    return words


def _accepting(findings: list[Finding], introduction: str, command: str) -> tuple[str, ...]:
    """An allowlist knows no repository, so a value that is of high confidence in any of them is not offered."""
    high = {finding.fingerprint for finding in findings if finding.confidence == "high"}
    low = sorted({finding.fingerprint for finding in findings} - high)
    if not low:
        return ()
    return introduction, f"  {command} allow {' '.join(low[:MOST_NAMED])}"
