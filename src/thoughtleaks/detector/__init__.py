"""Finds blobs by their shape. It reads and writes nothing, and imports nothing that could decode one.

This module is the whole interface: no code outside the detector imports from the modules below it.
A `Finder` gives the `Match`es of a text, and a `Resolver` settles which of a file's are findings.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from .catalog.sizes import SUPPORT_REACH
from .finder import Finder, Section
from .lookup import fields_of, is_rare
from .prefilter.words import word_searcher
from .records import Body, Match, Search
from .search import WORTH_LOADING, expect
from .traffic import Traffic, shows_traffic

if TYPE_CHECKING:
    from .catalog.rules import HIGH_RULES, RULES, RULES_BY_ID, Rule
    from .context.body import HEADER_VALUE, MESSAGE_REACH, in_message
    from .placeholder import fingerprint_of, replacement
    from .resolve import Resolver

__all__ = [
    "HEADER_VALUE",
    "HIGH_RULES",
    "MESSAGE_REACH",
    "RULES",
    "RULES_BY_ID",
    "SUPPORT_REACH",
    "Body",
    "Finder",
    "Match",
    "Resolver",
    "Rule",
    "Search",
    "Section",
    "Traffic",
    "fingerprint_of",
    "in_message",
    "is_binary",
    "is_catalog_key",
    "is_rare_key",
    "prepare",
    "replacement",
    "shows_traffic",
]  # fmt: skip

# Only a finding needs these, so they are loaded on first use, which keeps a clean commit quick.
_LAZY = {
    ".catalog.rules": ("HIGH_RULES", "RULES", "RULES_BY_ID", "Rule"),
    ".context.body": ("HEADER_VALUE", "MESSAGE_REACH", "in_message"),
    ".placeholder": ("fingerprint_of", "replacement"),
    ".resolve": ("Resolver",),
}
_BINARY_SAMPLE = 8000


def __getattr__(name: str) -> object:
    for module, names in _LAZY.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(module, __name__), name))
    raise AttributeError(name)


def prepare(size: int) -> None:
    """Gets ready to search `size` bytes. Processes that are forked afterwards need not do it again."""
    if size >= WORTH_LOADING and expect(size):
        word_searcher(())[0].database()
        import_module(".window", __name__)


def is_binary(head: bytes) -> bool:
    """As git decides it."""
    return head.find(b"\0", 0, _BINARY_SAMPLE) >= 0


def is_catalog_key(key: str) -> bool:
    """Whether some field of the catalog has this key."""
    return bool(fields_of(key.encode(errors="replace")))


def is_rare_key(key: str) -> bool:
    """Whether a column of this name is reason enough to expect blobs."""
    return is_rare(fields_of(key.encode(errors="replace")))
