"""pre-commit splits a long list of files over several calls, and `--output` must report them all.

Each call leaves its outcome in a database under the git directory. SQLite also gives the lock that calls need
when they run side by side.
"""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from ..records import Finding, Outcome, Problem, ThoughtleaksError
from ..sources.git.run import answer

_LONGEST_PAUSE = 30  # Seconds between two calls of one run.
_LONGEST_WAIT = 600  # Seconds to wait while other calls write the report.
_COUNTS = ("files", "bytes", "allowed", "excluded")


@contextmanager
def whole_run(outcome: Outcome, output: str, paths: Sequence[str], began: float) -> Iterator[Outcome]:
    """This call's outcome together with those of the run's earlier calls. No other call goes on meanwhile."""
    database = answer("rev-parse", "--git-path", "thoughtleaks-report.sqlite")
    if not database:
        yield outcome
        return
    # On Windows each call's parent is a launcher of its own, so only the pause and the names tell runs apart.
    runner = os.getppid() if os.name == "posix" else 0
    report = ascii(os.path.abspath(output))
    try:
        with closing(sqlite3.connect(database, timeout=_LONGEST_WAIT)) as calls, calls:
            calls.execute("BEGIN EXCLUSIVE")
            calls.execute("CREATE TABLE IF NOT EXISTS calls (report, runner, ended, paths, outcome)")
            query = "SELECT runner, ended, paths, outcome FROM calls WHERE report = ? ORDER BY ended"
            earlier = calls.execute(query, (report,)).fetchall()
            if not (earlier and os.path.exists(output) and _is_same_run(earlier, runner, paths, began)):
                calls.execute("DELETE FROM calls WHERE report = ?", (report,))
                earlier = []
            whole = Outcome()
            for part in (*(_loaded(row[-1]) for row in earlier), outcome):
                whole.add(part)
            yield whole
            row = (report, runner, time.time(), json.dumps(paths), _dumped(outcome))
            calls.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?)", row)
    except sqlite3.Error:
        raise ThoughtleaksError(f"could not keep the report's earlier parts in {database}; delete that file") from None


def _is_same_run(earlier: list[tuple[int, float, str, str]], runner: int, paths: Sequence[str], began: float) -> bool:
    """One run has one parent process, follows call with call, and names each file once."""
    last_runner, last_ended, _, _ = earlier[-1]
    named = {path for _, _, listed, _ in earlier for path in json.loads(listed)}
    return last_runner == runner and began - last_ended < _LONGEST_PAUSE and named.isdisjoint(paths)


def _dumped(outcome: Outcome) -> str:
    counts = [getattr(outcome, name) for name in _COUNTS]
    return json.dumps([outcome.findings, outcome.errors, outcome.not_inspected, counts])


def _loaded(text: str) -> Outcome:
    outcome = Outcome()
    findings, errors, not_inspected, counts = json.loads(text)
    outcome.findings = [found._replace(within=tuple(found.within)) for found in map(Finding._make, findings)]
    outcome.errors = list(map(Problem._make, errors))
    outcome.not_inspected = list(map(Problem._make, not_inspected))
    vars(outcome).update(zip(_COUNTS, counts, strict=True))
    return outcome
