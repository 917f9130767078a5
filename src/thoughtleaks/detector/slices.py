"""Parts of a text near an offset. Each stops at the text's ends."""


def bytes_before(text: bytes, end: int, size: int) -> bytes:
    return text[end - size : end] if end > size else text[:end]


def bytes_after(text: bytes, start: int, size: int) -> bytes:
    return text[start : start + size]


def padding_at(text: bytes, start: int) -> int:
    """How many of base64's two padding characters stand at `start`."""
    after = bytes_after(text, start, 2)
    return len(after) - len(after.lstrip(b"="))


def find_or_end(text: bytes, needle: bytes | int, start: int) -> int:
    found = text.find(needle, start)
    return found if found >= 0 else len(text)
