"""Parts of a text near an offset. Each stops at the text's ends."""


def bytes_before(text: bytes, end: int, size: int) -> bytes:
    return text[end - size : end] if end > size else text[:end]


def bytes_after(text: bytes, start: int, size: int) -> bytes:
    return text[start : start + size]


def find_or_end(text: bytes, needle: bytes | int, start: int) -> int:
    found = text.find(needle, start)
    return found if found >= 0 else len(text)
