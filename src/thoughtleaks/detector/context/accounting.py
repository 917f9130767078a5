"""Whether the file says what a run is, so that it is no blob that has lost its key."""

from functools import cache, lru_cache

from ..catalog.lookalikes import DECLARATIONS, ENCRYPTED_FILES, MEDIA_TYPES, SCHEMES, TABLE_FILES, VAGUE_KEYS
from ..catalog.words import REASONING_WORDS
from ..lookup import all_fields, is_naming, names, normal
from ..records import Key
from ..search import Pattern, Searcher, either, pattern
from ..slices import bytes_before
from ..view import View
from .key import outer_key

_DECLARATIONS = Searcher([Pattern(DECLARATIONS, once=True)])
_NEAR = 120
_LONGEST_URL = 4096
_MEDIA_TYPE = b"(?i)" + either(*MEDIA_TYPES)
_IN_URL = rb"(?:://|\?\w+=)[^\s\"'<>]*\Z"
_KEY_OF_KEY = rb"""(?x)
    (?<![\w-]) ([\w-]+) \W*
    (?: [:=] \s* [{\[\n] | =\  )   # `"input_audio": {`, or `icon = `,
    [\W\d]* [\w.-]+ \W* \Z         # and then `"data": `, or `decode(`.
"""
_IN_LIST = rb"(?:[\[,(]\s*\w?\\*[\"']|\n *- [\"']?)\Z"
_CLOSED_LIST = rb"\[[^\[\]]*\]"
_LAST_WORD = rb"(?<!\w)(\w*)[^\w.]*\Z"  # Of the same sentence.


def is_named(view: View, key: Key, more_words: str) -> bool:
    """Whether the run's key, place or neighbour says what it is. That holds in model traffic too."""
    if key.is_real and is_naming(key.name, more_words):
        return True
    if normal(key.name) in names(SCHEMES):
        return True
    before = view.lead()[-_NEAR:]
    if before.rstrip().endswith(b";base64,") or is_naming(outer_key(view), more_words):
        return True
    key_of_key = pattern(_KEY_OF_KEY).search(before)
    if key_of_key and is_naming(key_of_key[1], more_words):
        return True
    own_object = before.rpartition(b"}")[2] + view.after(_NEAR).partition(b"}")[0]
    return bool(pattern(_MEDIA_TYPE).search(own_object)) or _is_in_pem_or_url(view, before)


def _is_in_pem_or_url(view: View, before: bytes) -> bool:
    far = bytes_before(view.text, view.start, _LONGEST_URL)
    if far.rfind(b"-----BEGIN ") > far.rfind(b"-----END "):
        return True
    return before[-1:] not in b" \n\"'" and bool(pattern(_IN_URL).search(far.rpartition(b" ")[2]))


def has_real_key(view: View, key: Key, file_name: str) -> bool:
    """Whether the run stands under any key, element or header that says something."""
    if key.is_real and (not _is_vague(key.name) or key.parent.startswith(b"<")):
        return True
    if not _is_vague(outer_key(view)):
        return True
    if view.start > 0 and file_name.lower().endswith(TABLE_FILES):
        return True
    return bool(pattern(_IN_LIST).search(view.lead())) and _list_has_real_key(view)


def _list_has_real_key(view: View) -> bool:
    before = pattern(_CLOSED_LIST).sub(b"", view.lead())
    opening = max(before.rfind(b"["), before.rfind(b":\n"), before.rfind(b":\r\n"))
    if opening < 0:  # If the list starts out of sight, its first items speak for it.
        return view.start > len(view.lead())
    word = pattern(_LAST_WORD).search(before, 0, opening)
    return word is not None and not _is_vague(word[1])


def _is_vague(name: bytes) -> bool:
    return not name or normal(name).removesuffix(b"s") in names(VAGUE_KEYS)


def declares_ciphertext(text: bytes, file_name: str) -> bool:
    """Whether the file says that it is encrypted, or that it holds attachments."""
    name = file_name.lower()
    if name.endswith(ENCRYPTED_FILES) or any(word.decode() in name for word in DECLARATIONS):
        return True
    return _has_declaration(text)


@lru_cache(maxsize=1)
def _has_declaration(text: bytes) -> bool:
    return bool(_DECLARATIONS.ends(text))


def is_near_reasoning(view: View) -> bool:
    """Whether a word for reasoning, or a key that only holds blobs, stands near the run."""
    near = normal(view.lead() + b"." + view.after(_NEAR))
    return any(word in near for word in _reasoning_words())


@cache
def _reasoning_words() -> tuple[bytes, ...]:
    telling = " ".join(field.keys for field in all_fields(()) if field.alone == "always")
    return names(f"{REASONING_WORDS} {telling.replace('*', '')}")
