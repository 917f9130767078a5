"""What `--strict` adds, with no regard for keys or places: markers, and every opaque run."""

from collections.abc import Iterator

from .catalog.sizes import OPAQUE_RUN
from .catalog.words import MARKERS
from .prefilter.runs import long_runs
from .read.pieces import PLACEHOLDER, pieces
from .read.spelling import characters, one_alphabet
from .records import Span, Value
from .search import pattern

_RUN = rb"(?<![\w+/=-])[\w+/=-]{%d,}" % OPAQUE_RUN


def opaque_runs(text: bytes) -> Iterator[Value]:
    """Each with its escapes undone or, where that leaves none, exactly as it stands."""
    for start, end in long_runs(text):
        spelled = [span for span in pieces(text, start, end, end) if _is_opaque(characters(text[slice(*span)]))]
        for first, last in spelled or _literal_runs(text[start:end], start):
            padding = len(text[last : last + 2]) - len(text[last : last + 2].lstrip(b"="))
            yield Value([(first, last)], last, one_alphabet(characters(text[first:last])).rstrip(b"="), padding)


def _literal_runs(run: bytes, offset: int) -> list[Span]:
    run = pattern(PLACEHOLDER).sub(lambda found: b" " * len(found[0]), run)
    return [(offset + one.start(), offset + one.end()) for one in pattern(_RUN).finditer(run) if _is_opaque(one[0])]


def _is_opaque(run: bytes) -> bool:
    return len(run) >= OPAQUE_RUN and all(pattern(kind).search(run) for kind in (b"[A-Z]", b"[a-z]", b"[0-9]"))


def markers(text: bytes) -> Iterator[Value]:
    lower = text.lower()
    for marker, companion in MARKERS:
        if pattern(companion).search(lower):
            yield from (Value([one.span()], one.end(), one[0]) for one in pattern(marker).finditer(lower))
