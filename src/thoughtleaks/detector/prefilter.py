"""The one shortcut: which places are worth reading? No candidate, no finding.

A blob is a long run, or starts with an envelope, or stands after a word of the catalog. So the
prefilter looks for those three, and most files have none of them.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from .catalog.bodies import HEX_CONTAINER, HEX_TEXT
from .catalog.sizes import KEY_REACH, OPAQUE_RUN, SHORTEST_BLOB, SHORTEST_BYTES, SHORTEST_PIECE
from .randomness import BASE64, looks_random
from .records import Candidate, Span
from .search import either, pattern
from .words import Words

RUN_BYTES = BASE64 + b"=\\%&#;"  # Padding and escapes are written with these.
_IN_RUN, _OUTSIDE = b"a", b" "
_MASK = bytes(_IN_RUN[0] if byte in RUN_BYTES else _OUTSIDE[0] for byte in range(256))
_SEPARATOR = 16  # Bytes between a word and its value, where nothing is spelled oddly.
_STRIDE = 8  # A long run shows in every eighth byte, and so few are quick to search.
_HEX_BODY, _HEX_BODY_REACH = rb"(?<!\w)(?:0x)?" + either(HEX_TEXT, HEX_CONTAINER), 64

_CUT, _OTHER_ELLIPSES = rb"\.\.\.(?<=[\w+/-]{6}\.\.\.)", ("\u2026".encode(), b"\\u2026")
_FEWEST_DIGITS = 12  # The shortest raw blob has about thirty, however it is written.
_HIGH_BYTE = rb"\\(?:x[89a-f]|[23][0-7][0-7])"
# An item may have its index before it, as in the JSON of a Uint8Array.
BYTE_ITEM = rb'(?:\\*"\d+\\*": ?)?(0x[\da-fA-F]{1,2}|-?\d{1,3})(?![\w.])'
ITEM_GAP = rb"(?:[,\s]|- |\\+[nrt])+"
_OPENS_A_LIST = rb"[\[{(<:](?:(?<!:)|(?=\r?\n *- ))"  # A bracket, or the colon before a YAML list.
_THREE_NUMBERS = _OPENS_A_LIST + rb"(?=(?:[\s\\\"nrt:,-]*\d[\da-fA-Fx]*\b){3})"
_NUMBERS = _OPENS_A_LIST + rb"(?:\s|- |\\+[nrt])*(?=(?:" + BYTE_ITEM + ITEM_GAP + rb"){%d})" % (SHORTEST_BYTES - 1)


def has_any_value(text: bytes) -> bool:
    """Without the search library it is quicker to ask first whether anything could be a word's value."""
    has_cut = bool(pattern(_CUT).search(text)) or any(ellipsis in text for ellipsis in _OTHER_ELLIPSES)
    return has_cut or any(_runs(text, 0, len(text), SHORTEST_PIECE)) or any(_raw_bytes(text, 0, len(text)))


def long_runs(text: bytes, *, all_hex: bool) -> list[Candidate]:
    """With `all_hex`, also those in one letter case that do not start as a body does."""
    sample = text[::_STRIDE]
    mask, needle = sample.translate(_MASK), _IN_RUN * (OPAQUE_RUN // _STRIDE)
    found: list[Candidate] = []
    last = 0
    while (first := mask.find(needle, last)) >= 0:
        last = mask.find(_OUTSIDE, first) % (len(mask) + 1)
        for run in _runs(text, max(0, (first - 1) * _STRIDE), last * _STRIDE, OPAQUE_RUN):
            letters = sample[run.start // _STRIDE + 1 : run.end // _STRIDE]
            is_mixed = not (letters.islower() or letters.isupper() or letters.isdigit())
            if is_mixed or all_hex or pattern(_HEX_BODY).search(text, run.start, run.start + _HEX_BODY_REACH):
                found.append(run)
    return found


def candidates(text: bytes, runs: list[Candidate], words: Words, places: list[Span]) -> list[Candidate]:
    """The long `runs`, with what stands after the `words` and in the other `places`, in order."""
    found = [*runs]
    starts = [run.start for run in runs]

    def is_answered(word: int, reach: int) -> bool:
        """Whether a long run holds the word, or starts so soon after it that it is the word's value."""
        index = bisect_right(starts, word + reach)
        if index == 0 or runs[index - 1].end - word <= reach:
            return False
        return reach < 0 or text.find(b"\\", starts[index - 1], starts[index - 1] + _SEPARATOR) < 0  # Or raw bytes.

    keys = [word for word in words.keys + words.common_keys if not is_answered(word, _SEPARATOR)]
    declarations = [word for word in words.declarations if not is_answered(word, _SEPARATOR)]
    after_keys = _merged([*places, *((word - _SEPARATOR, word + KEY_REACH) for word in keys)])
    for start, end in _merged([*after_keys, *((word, word + KEY_REACH) for word in declarations)]):
        found += _runs(text, _run_start(text, max(0, start)), end, SHORTEST_PIECE)
    for start, end in after_keys:
        found += _raw_bytes(text, max(0, start), end)
    found += [
        Candidate(_run_start(text, word - 1), word, "base64") for word in words.starts if not is_answered(word, -1)
    ]
    return sorted(found)


def _run_start(text: bytes, at: int) -> int:
    before = text[max(0, at - OPAQUE_RUN) : at]
    return at - len(before) + len(before.rstrip(RUN_BYTES))


def _runs(text: bytes, start: int, stop: int, shortest: int) -> Iterator[Candidate]:
    place = text[start:stop]
    if shortest < OPAQUE_RUN and b"\\"[0] in place:  # The lines of a text in a string are no one run.
        place = place.replace(b"\\n", b"  ").replace(b'\\"', b"  ")
    mask = place.translate(_MASK)
    needle, last = _IN_RUN * shortest, 0
    while (first := mask.find(needle, last)) >= 0:
        last = mask.find(_OUTSIDE, first) % (len(mask) + 1)
        # Most short runs are names. One that has escapes is left for the reader to take apart.
        is_short = last - first < SHORTEST_BLOB - 2 and last < len(mask)
        if not is_short or looks_random(run := place[first:last]) or run.translate(None, BASE64):
            yield Candidate(start + first, start + last, "base64")


def _raw_bytes(text: bytes, start: int, stop: int) -> Iterator[Candidate]:
    place = text[start:stop]
    if len(place) - len(place.translate(None, b"0123456789")) < _FEWEST_DIGITS:
        return
    for escape in pattern(_HIGH_BYTE).finditer(text, start, stop):
        yield Candidate(*escape.span(), "literal")
    for opening in pattern(_THREE_NUMBERS).finditer(text, start, stop):
        if numbers := pattern(_NUMBERS).match(text, opening.start()):
            yield Candidate(numbers.end(), numbers.end() + 1, "numbers")


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
