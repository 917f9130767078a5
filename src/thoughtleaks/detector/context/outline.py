"""The objects around a value, told from brackets or indentation without parsing the file.

Each function reads outwards from the value, and gives the text of one object after another. That
text leaves out long strings, which are prose, and the objects nested in it.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..search import either, pattern

_LONGEST_NAME = 64
_MOST_OWN_TOKENS = 4000  # These two bound the work for one value. Outer objects can be huge.
_MOST_OUTER_TOKENS = 60
_OPEN_REACH = 400  # With no bracket to say where the object ends, only what is near counts.

# A string ends at a quote with as many backslashes as the one that began it.
_TRIPLE_QUOTED = b"'''.*?'''|" + b'""".*?"""'
_FORWARDS = either(
    _TRIPLE_QUOTED,
    rb'(\\*)"[^"\\]*(?:(?!\1")\\+.[^"\\]*)*(?:\1"|\\*\Z)',
    rb"(\\*)'[^'\\]*(?:(?!\2')\\+.[^'\\]*)*(?:\2'|\\*\Z)",
)
_BACKWARDS = either(
    _TRIPLE_QUOTED,
    rb'"(\\*)(?!\\)[^"]*(?:"(?!\1(?!\\))[^"]*)*(?:"\1|\Z)',
    rb"'(\\*)(?!\\)[^']*(?:'(?!\2(?!\\))[^']*)*(?:'\2|\Z)",
)
_YAML_KEY = rb"(?m)^([ -]{0,%d})([^ \r\n-][^\n]{0,%d})"

Level = tuple[bytes, bool]  # An object's text on one side of the value, and whether it is all there.


def bracketed(text: bytes, *, backwards: bool, strings: bool) -> Iterator[Level]:
    """`text` starts at the value or, going `backwards`, ends there. `strings` says to trust quotes."""
    tokens = b"(?s)[{}()]|" + (_BACKWARDS if backwards else _FORWARDS) if strings else b"[{}]"
    direction, leaving = (-1, b"{(") if backwards else (1, b"})")
    text = text[::direction]
    kept: list[bytes] = []
    depth, done, budget = 0, 0, _MOST_OWN_TOKENS
    for token in pattern(tokens).finditer(text):
        start, end = token.span()
        is_bracket = end - start == 1 and text[start] in b"{}()"
        if depth == 0:
            kept.append(text[done : start if is_bracket or end - start > _LONGEST_NAME else end])
        done, budget = end, budget - 1
        if is_bracket:
            depth += -1 if text[start] in leaving else 1
        if depth < 0 or budget == 0:
            yield b"".join(kept)[::direction], True
            if budget == 0:
                return
            kept, depth, budget = [], 0, _MOST_OUTER_TOKENS
    kept.append(b"" if depth else text[done : done + _OPEN_REACH])
    yield b"".join(kept)[:_OPEN_REACH][::direction], False


def indented(text: bytes, column: int, *, backwards: bool) -> Iterator[Level]:
    """The same for YAML, where the value's key stands at `column`. `text` holds whole lines."""
    lines = pattern(_YAML_KEY % (column, _LONGEST_NAME)).findall(text)
    direction = -1 if backwards else 1
    kept: list[bytes] = []
    is_open = True  # Going backwards, an item's mapping has begun at its dash.
    for margin, line in lines[::direction]:
        starts_item = b"-" in margin
        if len(margin) > column or (len(margin) == column and not is_open):
            continue
        if len(margin) < column:
            yield b"\n".join(kept[::direction]), True
            kept, column, is_open = [], len(margin), True
        if backwards or not starts_item:
            kept.append(line)
        is_open = not starts_item
    yield b"\n".join(kept[::direction]), False
