"""Bytes in, spans out. Nothing in this package does I/O or can decode a blob."""

from .seeds import is_binary

__all__ = ["is_binary", "is_catalog_key"]


def is_catalog_key(key: str) -> bool:
    """Whether some field of the catalog has this key."""
    from .keys import fields_of

    return bool(fields_of(key.encode(errors="replace")))
