"""What `--strict` adds, with no regard for keys or places: markers, and every opaque run."""

from bisect import bisect_right
from collections.abc import Iterator

from ..catalog.lookalikes import PLACEHOLDER
from ..catalog.sizes import OPAQUE_RUN
from ..catalog.words import MARKERS
from ..lookup import one_alphabet
from ..prefilter.runs import long_runs
from ..read.pieces import pieces
from ..records import Judged, Span, Value, Verdict
from ..search import pattern
from ..slices import padding_at
from ..spelling import characters

_RUN = rb"(?<![\w+/=-])[\w+/=-]{%d,}" % OPAQUE_RUN


def with_strict(text: bytes, judged: list[Judged], span: Span) -> list[Judged]:
    """An opaque run that has been judged already gets `long-run` only if no other rule holds."""
    starts = [value.pieces[0][0] for value, _ in judged]
    more: list[Judged] = [(marker, Verdict("reasoning-marker")) for marker in _markers(text)]
    for run in _opaque_runs(text):
        index = bisect_right(starts, run.end - 1) - 1
        value, verdict = judged[index] if index >= 0 else (run, None)
        if isinstance(verdict, Verdict) and value.end > run.pieces[0][0]:
            judged[index] = value, verdict._replace(rule=verdict.rule or "long-run")
        else:
            more.append((run, Verdict("long-run")))
    more = [one for one in more if span[0] <= one[0].pieces[0][0] < span[1]]
    return sorted(judged + more, key=lambda one: one[0].pieces[0])


def _opaque_runs(text: bytes) -> Iterator[Value]:
    """Each with its escapes undone or, where that leaves none, exactly as it stands."""
    for start, end in long_runs(text):
        spelled = [span for span in pieces(text, start, end, end) if _is_opaque(characters(text[slice(*span)]))]
        for first, last in spelled or _literal_runs(text[start:end], start):
            core = one_alphabet(characters(text[first:last])).rstrip(b"=")
            yield Value([(first, last)], last, core, padding_at(text, last))


def _literal_runs(run: bytes, offset: int) -> list[Span]:
    run = pattern(PLACEHOLDER).sub(lambda found: b" " * len(found[0]), run)
    return [(offset + one.start(), offset + one.end()) for one in pattern(_RUN).finditer(run) if _is_opaque(one[0])]


def _is_opaque(run: bytes) -> bool:
    return len(run) >= OPAQUE_RUN and all(pattern(kind).search(run) for kind in (b"[A-Z]", b"[a-z]", b"[0-9]"))


def _markers(text: bytes) -> Iterator[Value]:
    lower = text.lower()
    for marker, companion in MARKERS:
        if pattern(companion).search(lower):
            yield from (Value([one.span()], one.end(), one[0]) for one in pattern(marker).finditer(lower))
