"""The objects around a value, told from brackets or indentation without parsing the file.

An object's outline is its text without long strings, which are prose, and without the objects in it.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import islice, zip_longest

from ..catalog.sizes import KEY_REACH, SUPPORT_REACH
from ..records import Key, Span
from ..search import pattern
from ..slices import bytes_after, bytes_before
from ..spelling import last_cell, plain, unwrapped

_RADII = (1024, 8192, SUPPORT_REACH)  # Most objects are small, so the search widens step by step.
_LONGEST_NAME = 64
_LONGEST_YAML_KEY = 200  # With its indentation, and the end of the line before it.
_MOST_OWN_TOKENS = 4000  # These two bound the work for one value. Outer objects can be huge.
_MOST_OUTER_TOKENS = 32
_OPEN_REACH = 400  # With no bracket to say where the object ends, only what is near counts.

# A token is a bracket or a string, which ends at a quote with as many backslashes as the one that began it.
# Short strings with no escape stay in the outline as they are, so a dozen of them can be passed in one step.
_NEXT_TOKEN = b"(?s)%s(?:%s%s){0,12}(?P<token>[{}()]|'''.*?'''|\"\"\".*?\"\"\"|%s|%s|\\\\+|\\Z)"
_BETWEEN = rb"""[^{}()"'\\]*(?:\\+[nrt][^{}()"'\\]*)*"""
_FORWARDS = _NEXT_TOKEN % (
    _BETWEEN,
    rb"""(\\*["'])[^"'\\]{1,%d}\1""" % _LONGEST_NAME,
    _BETWEEN,
    rb'(\\*)"[^"\\]*(?:(?!\3")\\+[^\\][^"\\]*)*(?:\3"|)',
    rb"(\\*)'[^'\\]*(?:(?!\4')\\+[^\\][^'\\]*)*(?:\4'|)",
)
_BACKWARDS = _NEXT_TOKEN % (
    rb"""[^{}()"']*""",
    rb"""(["']\\*)[^"'\\]{1,%d}\1(?!\\)""" % _LONGEST_NAME,
    rb"""[^{}()"']*""",
    rb'"(\\*)(?!\\)[^"]*(?:"(?!\3(?!\\))[^"]*)*(?:"\3|\Z)',
    rb"'(\\*)(?!\\)[^']*(?:'(?!\4(?!\\))[^']*)*(?:'\4|\Z)",
)
_YAML_KEY = rb"\n([ -]{0,%d})([^ \r\n-][^\n]{0,%d})"
_IS_YAML = rb"[\w$.-]+:|[\"'#]"  # A key, the end of a quoted text, or a comment.
# The line of a YAML key, read backwards from its value. JavaScript's would follow a comma or a bracket.
_YAML_LINE = rb"\s*(?:[^\n]{0,24}? )??:[\w.-]+([ -]*)(?:\Z|(\n|n\\)\s*[^,{(\s])"

_BARE_QUOTE = rb'"(?!\\)( ?[:\[])?\W{0,4}(\w*)'  # Read backwards, with the key of the string that it opens.
_NOT_QUOTES = bytes(set(range(256)) - set(b"\"'`"))
# Between a key and its value. A formatter may move the whole string to the next line, which is no noise.
_NOISE = rb"\n(?![ *#/]* \\?[\"'][\w+/-])|[\x1b<&%]|\\u00"
# A line break in another place than those where JSON has them.
_BROKEN_WORD = rb"\n(?<![,{}\[\]]\n)(?![ \t]*[}\]])|\n(?<=\\n\",\n)"

_Half = tuple[bytes, bool]  # An object's outline on one side of the value, and whether it is all there.
_Reading = Callable[[bytes, bytes], tuple[Iterator[_Half], Iterator[_Half]]]


def readings(text: bytes, key: Key, value: Span) -> Iterator[Iterator[tuple[bytes, bytes]]]:
    """Ways to read the objects around a value. Each gives their outlines before and after it, innermost first."""
    start, end = value
    name = text.rfind(key.name, max(0, start - KEY_REACH), start)
    written_key = b"".join(text[name:start].partition(b":")[:2]) if name >= 0 else key.name
    objects = partial(_objects, text, value, written_key)
    backwards = bytes_before(text, start, _LONGEST_YAML_KEY)[::-1] if key.separator.startswith(b":") else None
    if backwards and (line := pattern(_YAML_LINE).match(backwards)):
        yield objects(partial(_as_yaml, len(line[1]), line[2] == b"n\\"), _RADII)
        return
    yield objects(partial(_as_written, key, True), _RADII)
    # Undoing spellings is slow, so it goes only as far as the key, the value or the lines around them call for.
    is_plain = name >= 0 and not pattern(_NOISE).search(text, name, start + 1) and text.find(b"\n", start, end) < 0
    is_json = is_plain and key.separator.endswith((b':"', b' "'))
    if not is_json or pattern(_BROKEN_WORD).search(text, start - KEY_REACH, end + KEY_REACH):
        yield objects(partial(_as_seen, key, True), (KEY_REACH,) if is_plain else _RADII)
        yield objects(partial(_as_seen, key, False), (KEY_REACH,))  # An apostrophe in prose looks like a quote.


def _objects(
    text: bytes, value: Span, key: bytes, read: _Reading, radii: tuple[int, ...]
) -> Iterator[tuple[bytes, bytes]]:
    start, end = value
    given = 0
    for radius in radii:
        low, high = max(0, start - radius), min(len(text), end + radius)
        if radius == SUPPORT_REACH:  # Stopping at the key's other uses keeps the work linear.
            low = max(low, text.rfind(key, low, max(0, start - radii[0])))
            following = text.find(key, end + radii[0], high)
            high = high if following < 0 else following
        halves = zip_longest(*read(text[low:start], text[end:high]), fillvalue=(b"", True))
        for (before, has_start), (after, has_end) in islice(halves, given, None):
            is_whole = (has_start or low == 0) and (has_end or high == len(text))
            if not is_whole and radius != radii[-1]:
                break
            given += 1
            yield before, after
        else:
            return


def _as_written(key: Key, strings: bool, before: bytes, after: bytes) -> tuple[Iterator[_Half], Iterator[_Half]]:
    opening = key.separator.rstrip(_NOT_QUOTES) if key.holder == "string" else b""
    if opening.endswith(b'""'):  # CSV doubles every quote.
        before, after = before.replace(b'""', b'"'), after.replace(b'""', b'"')
    if opening:  # Step out of the value's own string.
        before, after = before.rpartition(opening[-1:])[0].rstrip(b"\\"), after.partition(opening[-1:])[2]
        # An escaped backslash at the end of a string would seem to escape its quote.
        backslash = b"\\\\" * (len(opening) - len(opening[:-1].rstrip(b"\\")))
        before, after = before.replace(backslash, b""), after.replace(backslash, b"")
    if not opening.endswith(b'"') or opening.endswith(b'\\"'):
        before, after = _inside_string(before, after)
    return _bracketed(before, backwards=True, strings=strings), _bracketed(after, backwards=False, strings=strings)


def _inside_string(before: bytes, after: bytes) -> tuple[bytes, bytes]:
    """What a string quotes belongs to no object around the string. Only JSON that fills it is under its key."""
    quote = pattern(_BARE_QUOTE).search(before[::-1])
    if quote and not quote[1]:  # It closes another string, so the value is in none.
        return before, after
    if quote:
        before = before[len(before) - quote.start() :]
        before = b"{{" + quote[2][::-1] * before.startswith(b"{") + b"{" + before
    closing = pattern(rb'"(?<!\\")[,}\]]').search(after)
    return before, after[: closing.start()] + b"}}}" if quote and closing else after


def _as_seen(key: Key, strings: bool, before: bytes, after: bytes) -> tuple[Iterator[_Half], Iterator[_Half]]:
    return _as_written(key, strings, *seen(before, after))


@lru_cache(maxsize=len(_RADII))
def seen(before: bytes, after: bytes) -> tuple[bytes, bytes]:
    return unwrapped(last_cell(plain(before))), unwrapped(plain(after))


def _as_yaml(column: int, in_string: bool, before: bytes, after: bytes) -> tuple[Iterator[_Half], Iterator[_Half]]:
    is_cut = len(before) in _RADII  # Then its first line would seem to have no indentation.
    if in_string:
        before, after = plain(before), plain(after)
    before = before.partition(b"\n")[2] if is_cut else before
    return _indented(before, column, backwards=True), _indented(after.partition(b"\n")[2], column, backwards=False)


def _bracketed(text: bytes, *, backwards: bool, strings: bool) -> Iterator[_Half]:
    """`text` starts at the value or, going `backwards`, ends there. `strings` says to trust quotes."""
    tokens = (_BACKWARDS if backwards else _FORWARDS) if strings else b"(?P<token>[{}])"
    direction, leaving = (-1, b"{(") if backwards else (1, b"})")
    text = text[::direction]
    kept: list[bytes] = []
    depth, done, budget = 0, 0, _MOST_OWN_TOKENS
    for token in pattern(tokens).finditer(text):
        start, end = token.span("token")
        is_bracket = end - start == 1 and text[start] in b"{}()"
        if depth == 0:
            kept.append(text[done : start if is_bracket or end - start > _LONGEST_NAME else end])
        done, budget = end, budget - 1 - text.count(b'"', done, start) // 2
        if is_bracket:
            depth += -1 if text[start] in leaving else 1
        if depth < 0 or budget <= 0:
            yield b"".join(kept)[::direction], True
            if budget <= 0:
                return
            kept, depth, budget = [], 0, _MOST_OUTER_TOKENS
    kept.append(b"" if depth else bytes_after(text, done, _OPEN_REACH))
    yield b"".join(kept)[:_OPEN_REACH][::direction], False


def _indented(text: bytes, column: int, *, backwards: bool) -> Iterator[_Half]:
    """The same for YAML, where the value's key stands at `column`. `text` holds whole lines."""
    lines = pattern(_YAML_KEY % (column, _LONGEST_NAME)).findall(b"\n" + text)
    direction = -1 if backwards else 1
    kept: list[bytes] = []
    is_open = True  # Going backwards, an item's mapping has begun at its dash.
    for margin, line in lines[::direction]:
        starts_item = b"-" in margin
        if len(margin) > column or (len(margin) == column and not is_open):
            continue
        if not pattern(_IS_YAML).match(line):
            yield b"\n".join(kept[::direction]), True
            return
        if len(margin) < column:
            yield b"\n".join(kept[::direction]), True
            kept, column, is_open = [], len(margin), True
        if backwards or not starts_item:
            kept.append(line)
        is_open = not starts_item
    yield b"\n".join(kept[::direction]), False
