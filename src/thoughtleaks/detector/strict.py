"""The two rules of `--strict`, which take no account of a run's key or place."""

from __future__ import annotations

from collections.abc import Iterator

from .fingerprint import PLACEHOLDER
from .marks import Mark
from .seeds import DIGITS, OPAQUE_RUN, is_mixed
from .spelling import characters, one_alphabet, pattern
from .stretches import stretches

_RUN = rb"(?<![\w+/=-])[\w+/=-]{%d,}" % OPAQUE_RUN
_ALWAYS = rb"reasoning\.encrypted_content|encrypted_reasoning"
# A pair, and what the text must also hold for it to count.
_PAIRS = {
    rb'"type\\*": ?\\*"reasoning\\*"': rb"encrypted_content",
    rb'"type\\*": ?\\*"redacted_thinking\\*"': rb'"data\\*"',
}


def long_runs(data: bytes, mask: bytes, start: int, stop: int) -> Iterator[Mark]:
    """Every opaque run, with its escapes undone or, where that finds none, exactly as it stands."""
    while 0 <= (start := mask.find(b"a" * OPAQUE_RUN, start)) < stop:
        end = mask.find(b" ", start)
        seed = start, end if end >= 0 else len(mask)
        start = seed[1]
        spelled = [span for span in stretches(data, *seed, seed[1]) if _is_opaque(characters(data[slice(*span)]))]
        for begin, end in spelled or _literal_runs(data[seed[0] : seed[1]], seed[0]):
            padding = len(data[end : end + 2]) - len(data[end : end + 2].lstrip(b"="))
            mark = Mark([(begin, end)], end, one_alphabet(characters(data[begin:end])).rstrip(b"="), padding)
            mark.rule = "long-run"
            yield mark


def _literal_runs(text: bytes, offset: int) -> list[tuple[int, int]]:
    text = pattern(PLACEHOLDER).sub(lambda found: b" " * len(found[0]), text)
    return [(offset + run.start(), offset + run.end()) for run in pattern(_RUN).finditer(text) if _is_opaque(run[0])]


def _is_opaque(text: bytes) -> bool:
    return len(text) >= OPAQUE_RUN and is_mixed(text) and any(digit in text for digit in DIGITS)


class Markers:
    """The markers of one text. A pair gets its rule once its companion has been seen, anywhere."""

    def __init__(self) -> None:
        self._waiting: dict[bytes, list[Mark]] = {companion: [] for companion in _PAIRS.values()}
        self._seen: set[bytes] = set()

    def find(self, data: bytes, start: int, stop: int) -> Iterator[Mark]:
        lower = data.lower()
        self._seen.update(companion for companion in self._waiting if pattern(companion).search(lower))
        for marker, companion in (*_PAIRS.items(), (_ALWAYS, b"")):
            for found in pattern(marker).finditer(lower, start):
                if found.start() >= stop:
                    break
                mark = Mark([found.span()], found.end(), found[0])
                self._waiting.setdefault(companion, []).append(mark)
                yield mark
        for companion in (*self._seen, b""):
            for mark in self._waiting.get(companion, ()):
                mark.rule = "reasoning-marker"
            self._waiting[companion] = []
