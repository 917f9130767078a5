"""Whether the text beside a blob may be the rest of it, which a placeholder would leave behind."""

from __future__ import annotations

import re
import string
from collections.abc import Iterator
from itertools import takewhile

from ..detector import is_catalog_key
from .escapes import BASE64, Unit, unescaped, units

REACH = 600  # Bytes on each side of a blob.
_SHORTEST_REST = 12
_LONGEST_ID = 47
_LONGEST_MASK = 160

_QUOTES = (b'"', b"'", b"`")
_RUN = re.compile(rb"[\w+/-]{%d,}" % _SHORTEST_REST)
_WORD = re.compile(rb"[a-z]{3,}")
_ID = re.compile(rb"[a-z]{2,12}[_-]")  # As in `call_…` and `chatcmpl-…`.
_SUFFIX = re.compile(rb"[.|:#;,&~][\w+/-]+")  # A router's, or the next cell.
_MASK = re.compile(rb"(?i)\.\.\.|\xe2\x80\xa6|\\u2026|\*\*\*|truncat|omitt|elided|snip|redact|\bcut\b|clipped")
_ENDS_WITH_KEY = re.compile(rb"(?:[:=]\s*|[\"'`])\Z")
_KEY = re.compile(rb"[A-Za-z]\w*(?=[\\\"']*\s*[:=])")
_JOINER = re.compile(rb"\s*(?:[.+&~]{1,2}|\|\||<>)[\s\\_]*[\"']")
_NEXT_STRING = re.compile(rb"\\*[\"'][\s,+\[\]-]*b?\\*[\"']")
_FIRST_IN_CHUNK = re.compile(rb"(: ?\\*[\"'])[\"'][\s,+]*b?[\"']\Z")  # The chunk before ended with the opening quote.
_PADDING_BELOW = re.compile(rb"\W{0,8}\n[^=\n]{0,80}(?<!\w)={1,2}\\*[\"'](?!\w)")
_ANOTHER_CELL = re.compile(rb"[,;](?! )|\t| +\|[^\n]*\|")
_ENDS_A_MEMBER = re.compile(rb'"\s*(?:}|,\s*"\w+":)')
_NO_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)


def may_go_on(before: bytes, written: bytes, after: bytes, *, is_chunk: bool) -> bool:
    """`before` and `after` stop short of other blobs. `is_chunk` says that a stream goes on after them."""
    if _is_a_whole_string(before, after):
        return False
    before, after = _readable(before), _readable(after)
    if _follows_mask(before):
        return True
    tail = _readable(written[-REACH:])
    if tail.endswith(b"=") or after.startswith(b"="):  # Padding ends a blob.
        return False
    if suffix := _SUFFIX.match(after):
        after = after[suffix.end() :]
    before = _FIRST_IN_CHUNK.sub(rb"\1", before)
    quote = _quote_at_end(before.rstrip(BASE64))
    if not quote:
        return _goes_on_unquoted((before + tail).rpartition(b"\n")[2], after)
    return _goes_on_quoted(quote, after, is_chunk=is_chunk)


def _goes_on_quoted(quote: bytes, after: bytes, *, is_chunk: bool) -> bool:
    closing = re.search(rb"(?<!\\)" + re.escape(quote), after)
    if not closing:
        return is_chunk or _goes_on_in_string(after)
    if closing.start():
        return _goes_on_in_string(after[: closing.start()])
    return _starts_with_rest(_JOINER, after[closing.end() :])


def _is_a_whole_string(before: bytes, after: bytes) -> bool:
    """As nearly every blob is: the value of a key in JSON, followed by the end of its object or the next key."""
    opens = before.endswith((b'":"', b'": "')) and not before.endswith((b'\\":"', b'\\": "'))
    return opens and bool(_ENDS_A_MEMBER.match(after))


def rest_after_a_mask(after: bytes) -> list[Unit]:
    """The random run that follows a truncation mark at the start of `after`, with its further lines."""
    rest: list[Unit] = []
    for run in _runs(after):
        gap = _readable(after[rest[-1].end if rest else 0 : run[0].start])
        characters = b"".join(unit.characters for unit in run)
        if rest:
            is_next_line = gap.isspace() and b"\n" in gap
            if not (is_next_line and _looks_random(characters)):
                break
            rest += run
        elif run[0].start > REACH:
            break
        elif _rests(characters) and _is_only_a_mask(gap):
            rest += run
    return rest


def _runs(text: bytes) -> Iterator[list[Unit]]:
    run: list[Unit] = []
    for unit in units(text):
        if run and _readable(text[run[-1].end : unit.start]):
            yield run
            run = []
        run.append(unit)
    if run:
        yield run


def has_padding_below(after: bytes) -> bool:
    """Whether the next line has nothing but padding before the value's closing quote."""
    return bool(_PADDING_BELOW.match(_readable(after)))


def _readable(text: bytes) -> bytes:
    text = unescaped(text)
    return re.sub(rb"\\+(?=[/\n])", b"", text) if b"\\" in text else text


def _quote_at_end(text: bytes) -> bytes:
    """With its backslashes, which tell the quotes of a string from those of a string around it."""
    return text[len(text[:-1].rstrip(b"\\")) :] if text.endswith(_QUOTES) else b""


def _rests(text: bytes) -> list[re.Match[bytes]]:
    """The runs that are neither words nor an id with a prefix."""
    return [run for run in _RUN.finditer(text) if _looks_random(run[0]) and not _is_id(run[0])]


def _looks_random(run: bytes) -> bool:
    return run.lower() != run != run.upper() and 2 * sum(map(len, _WORD.findall(run))) <= len(run)


def _is_id(run: bytes) -> bool:
    return len(run) <= _LONGEST_ID and bool(_ID.match(run))


def _starts_with_rest(gap: re.Pattern[bytes], text: bytes) -> bool:
    found = gap.match(text)
    return found is not None and any(run.start() == found.end() for run in _rests(text))


def _is_mask(gap: bytes) -> bool:
    """Such as `... [40 characters truncated] ...`."""
    return len(gap) <= _LONGEST_MASK and bool(_MASK.search(gap)) and not _ENDS_WITH_KEY.search(gap)


def _is_only_a_mask(gap: bytes) -> bool:
    """A quote or a further word would make the run after it something else, such as an id."""
    return _is_mask(gap) and not any(quote in gap for quote in _QUOTES) and not gap.rstrip()[-1:].isalnum()


def _follows_mask(before: bytes) -> bool:
    return not before.endswith(_QUOTES) and any(_is_mask(before[run.end() :]) for run in _rests(before)[-1:])


def _goes_on_in_string(inside: bytes) -> bool:
    """`inside` is what stands between a blob and the quote that should have closed it."""
    next_string = _NEXT_STRING.match(inside)
    if next_string and not inside[next_string.end() :].strip(BASE64 + b"="):
        return next_string.end() < len(inside)  # A stream's next chunk ends the value, however soon.
    return any(not _is_a_parameter(inside, run) for run in _rests(inside))


def _is_a_parameter(text: bytes, run: re.Match[bytes]) -> bool:
    """As in `request=… took 3 s`."""
    has_more_after = bool(text[run.end() :].strip(b"="))
    return len(run[0]) <= _LONGEST_ID and text.endswith(b"=", 0, run.start()) and has_more_after


def _goes_on_unquoted(line: bytes, after: bytes) -> bool:
    """`line` is the blob's last line, up to its end."""
    if not (rests := _rests(after)):
        return False
    run, gap = rests[0], after[: rests[0].start()]
    if not gap or _is_mask(gap) or _starts_with_rest(_NEXT_STRING, after):
        return True
    line_end, newline, lead = gap.partition(b"\n")
    if not newline or b"\n" in lead or re.search(rb"[\w\"',;]", line_end):
        return False
    return _goes_on_in_the_next_line(line, lead, run)


def _goes_on_in_the_next_line(line: bytes, lead: bytes, run: re.Match[bytes]) -> bool:
    """`lead` is what that line has before `run`."""
    # What both lines start with is a margin, whatever it looks like, unless it is the key of another blob.
    margin = _margin(line, lead)
    if _KEY.search(lead, margin) or any(is_catalog_key(key.decode()) for key in _KEY.findall(lead)):
        return False
    if lead.lstrip() == b"- " or (lead[margin:] and lead[-1] in b".,(\"'"):  # A list's item, a URL or a string.
        return False
    is_alone = not _WORD.search(lead, margin) and not _ANOTHER_CELL.match(run.string, run.end())
    return is_alone or len(run[0]) > _LONGEST_ID


def _margin(line: bytes, other: bytes) -> int:
    """The length of the whole words that two lines start with. Digits may differ, as in a time."""
    pairs = zip(line.translate(_NO_DIGITS), other.translate(_NO_DIGITS), strict=False)
    alike = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    return len(other[:alike].rstrip(string.ascii_letters.encode() + b"_"))
