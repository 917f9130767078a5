"""Whether the file says what a run is, so that it is no blob that has lost its key."""

from functools import lru_cache

from ..catalog.lookalikes import DECLARATIONS, ENCRYPTED_FILES, MEDIA_TYPES, SCHEMES, TABLE_FILES, VAGUE_KEYS
from ..catalog.sizes import OPAQUE_RUN, SUPPORT_REACH
from ..catalog.words import REASONING_WORDS
from ..lookup import all_fields, is_naming, names, normal
from ..records import Key, Span
from ..search import Pattern, Searcher, either, pattern
from ..slices import bytes_after, bytes_before
from ..spelling import plain, plain_before

_DECLARATIONS = Searcher([Pattern(DECLARATIONS, once=True)])
_NEAR = 120
_LONGEST_URL = 4096
_MEDIA_TYPE = b"(?i)" + either(*MEDIA_TYPES)
_IN_URL = rb"(?:://|\?\w+=)[^\s\"'<>]*\Z"
# The run is only the end of a value: `"NextToken": "a1==:`.
_KEY_OF_LONGER_VALUE = rb"([\w-]+)[\\\"']*\s*[:=]\s*\\*[\"'][^\s\"']+\Z"
# The key's own key: `"input_audio": {"data": `, or `icon = decode(`.
_KEY_OF_KEY = rb"([\w-]+)\W*(?:[:=]\s*[{\[\n]|= )[\W\d]*[\w.-]+\W*\Z"
_ENDS_IN_A_RUN = rb"(?<![\w+/-])[\w+/-]{40,}\W{0,20}\n\W{0,40}\Z"
_RUN_AND_SPACE = rb" (?<=[\w+/]{40} )\Z"
_DATA_URI = rb'"data:[\w/+.-]+;base64,'
_LIST_OPENS = rb"(?s).*?(?:\[|\n\r?:)[^\w.]*(\w*)"  # Read backwards, with the word before it in its sentence.
_IN_LIST = rb"(?:[\[,(]\s*\w?\\*[\"']|\n *- [\"']?)\Z"


def is_named(text: bytes, key: Key, value: Span, more_words: str) -> bool:
    """Whether the run's key, place or neighbour says what it is. That holds in model traffic too."""
    if (key.is_real and is_naming(key.name, more_words)) or normal(key.name) in names(SCHEMES):
        return True
    start, end = value
    before = plain_before(text, start)[-_NEAR:]
    if before.endswith(b";base64,") or _goes_on_a_data_uri(text, start, before):
        return True
    outer_keys = (pattern(source).search(before) for source in (_KEY_OF_LONGER_VALUE, _KEY_OF_KEY))
    if any(outer and is_naming(outer[1], more_words) for outer in outer_keys):
        return True
    own_object = before.rpartition(b"}")[2] + plain(bytes_after(text, end, _NEAR)).partition(b"}")[0]
    if pattern(_MEDIA_TYPE).search(own_object):
        return True
    far = bytes_before(text, start, _LONGEST_URL)
    if far.rfind(b"-----BEGIN ") > far.rfind(b"-----END "):
        return True
    return before[-1:] not in b" \n\"'" and bool(pattern(_IN_URL).search(far[far.rfind(b" ") + 1 :]))


def _goes_on_a_data_uri(text: bytes, start: int, before: bytes) -> bool:
    """A formatter may have put a space for each line break in an attribute's picture."""
    quote = text.rfind(b'"', max(0, start - SUPPORT_REACH), start) if pattern(_RUN_AND_SPACE).search(before) else -1
    return quote >= 0 and bool(pattern(_DATA_URI).match(text, quote))


def continues_a_run(text: bytes, first: Span) -> bool:
    """Whether a piece is a later line of wrapped text, such as sound. An envelope there is chance."""
    last_line = pattern(_ENDS_IN_A_RUN).search(plain_before(text, first[0]))
    return last_line is not None and first[1] - first[0] < min(OPAQUE_RUN, 2 * len(last_line[0]))


def has_real_key(text: bytes, key: Key, start: int, name: str) -> bool:
    """Whether the run stands under any key, element or header that says something."""
    if key.is_real and (not _is_vague(key.name) or key.parent.startswith(b"<")):
        return True
    if start > 0 and name.lower().endswith(TABLE_FILES):
        return True
    before = plain_before(text, start)
    if not pattern(_IN_LIST).search(before):
        return False
    # An item is under the key of its list. If the list starts out of sight, its first items speak for it.
    opening = pattern(_LIST_OPENS).match(pattern(rb"\[[^\[\]]*\]").sub(b"", before)[::-1])
    return bool(opening[1]) and not _is_vague(opening[1][::-1]) if opening else start > len(before)


def _is_vague(name: bytes) -> bool:
    return normal(name).removesuffix(b"s") in names(VAGUE_KEYS)


def declares_ciphertext(text: bytes, name: str) -> bool:
    """Whether the file says that it is encrypted, or that it holds attachments."""
    name = name.lower()
    return (
        name.endswith(ENCRYPTED_FILES) or any(word.decode() in name for word in DECLARATIONS) or _has_declaration(text)
    )


@lru_cache(maxsize=1)
def _has_declaration(text: bytes) -> bool:
    return bool(_DECLARATIONS.ends(text))


def is_near_reasoning(text: bytes, value: Span) -> bool:
    """Whether a word for reasoning, or a key that only holds blobs, stands near the run."""
    near = normal(plain_before(text, value[0]) + b"." + plain(bytes_after(text, value[1], _NEAR)))
    telling = " ".join(field.keys for field in all_fields(()) if field.alone == "always").replace("*", "")
    return any(word in near for word in names(f"{REASONING_WORDS} {telling}"))
