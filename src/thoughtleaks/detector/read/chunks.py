"""A recorder may encode each chunk of a stream on its own. They are still one body."""

from collections.abc import Iterator

from ..catalog import bodies
from ..catalog.sizes import LONGEST_RUN, SHORTEST_BLOB
from ..lookup import has_envelope
from ..records import Key, Value
from ..search import either, pattern
from ..slices import bytes_before
from ..spelling import QUOTE
from .pieces import piece_end
from .wrapping import read_value

SPELLS_TEXT = either(bodies.BASE64_TEXT, bodies.HEX_TEXT)
_TEXT_SAMPLE = 40  # As many characters as that needs.
_KEY_REACH = 300
_CHUNK_REACH = 400  # Bytes from one chunk to the key of the next.
_SAME_STREAM = rb"[^\]:]*(?::[^\]:]*){0,4}"  # A chunk's object may hold its time, but no headers.
_NEXT_ITEM = either(
    rb"""\\*["'],(?:\s|\\+n)*\\*["'](?![\w-]*\\*["']:)""",  # In a list of strings,
    rb'"\s*\],\s*\[\s*[\d.]+,\s*"',  # in a list of pairs with a time,
    rb"""["']?\r?\n *- (?:!!binary \|\s+)?["']?""",  # and in YAML.
)
_ENDS_A_CHUNK = rb"""\\*["'](?!:)|\r?\n|\Z"""


def chunks_from(text: bytes, key: Key, first: Value, *, is_text: bool) -> Iterator[Value]:
    """The later chunks are the next items of a list, or the next values of the same key."""
    key, start = Key(key.name, holder=key.holder), first.pieces[0][0]
    before = bytes_before(text, start, _KEY_REACH)
    written_key = before[before.rfind(key.name) :] if key.name and key.name in before else b""
    chunk = _whole(text, start, key) if _may_go_on(text, key, first) else first
    yield chunk
    while following := _next_start(text, chunk.end, written_key):
        chunk = _whole(text, following, key)
        if not _is_more_of_the_stream(text, chunk, is_text=is_text):
            return
        yield chunk


def _may_go_on(text: bytes, key: Key, value: Value) -> bool:
    """Values that are no bodies are cut at a limit, and do not trust a quote that has no known key."""
    if value.end - value.pieces[0][0] > LONGEST_RUN // 2:
        return True
    return key.holder == "string" and not value.padding and not pattern(rb"(?:\\+n)?" + QUOTE).match(text, value.end)


def _whole(text: bytes, start: int, key: Key) -> Value:
    return read_value(text, (start, piece_end(text, start, len(text))), key, len(text))


def _next_start(text: bytes, end: int, written_key: bytes) -> int | None:
    if item := pattern(_NEXT_ITEM).match(text, end):
        return item.end()
    next_key = text.find(written_key, end, end + _CHUNK_REACH) if written_key else -1
    if next_key >= 0 and pattern(_SAME_STREAM).fullmatch(text, end, next_key):
        return next_key + len(written_key)
    return None


def _is_more_of_the_stream(text: bytes, chunk: Value, *, is_text: bool) -> bool:
    """Otherwise it is a blob, another stream or a word."""
    core = chunk.core
    if not core or core.startswith(bodies.GZIP_STARTS) or not pattern(_ENDS_A_CHUNK).match(text, chunk.end):
        return False
    if len(core) < SHORTEST_BLOB:
        return (len(core) + chunk.padding) % 2 == 0
    if has_envelope(core):
        return False
    last_groups = core[len(core) // 4 * 4 - _TEXT_SAMPLE :]
    return not is_text or any(pattern(SPELLS_TEXT).match(part) for part in (core, last_groups))
