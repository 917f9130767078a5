"""Finds blobs by their shape. It reads and writes nothing, and imports nothing that could decode one.

This module is the whole interface: no code outside the detector imports from the modules below it.
A `Finder` gives the `Match`es of a text, and a `Resolver` settles which of a file's are findings.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from .catalog.sizes import HEAD, SHORTEST_BLOB, SUPPORT_REACH
from .prefilter.values import has_any_value
from .search import WORTH_LOADING, expect

if TYPE_CHECKING:
    from .catalog.bodies import HEADER_VALUE
    from .catalog.envelopes import BYTES_PREFIX
    from .catalog.rules import HIGH_RULES, RULES, RULES_BY_ID, Rule
    from .context.body import MESSAGE_REACH, in_message
    from .finder import Finder, Section
    from .judge.resolve import Resolver
    from .lookup import is_catalog_key, is_rare_key
    from .placeholder import fingerprint_of, placeholder_of, replacement, spelled_like
    from .records import Body, Match, Search
    from .traffic import Traffic, shows_traffic

# A clean commit needs none of these, so each is loaded on first use.
_LAZY = {
    ".catalog.bodies": "HEADER_VALUE",
    ".catalog.envelopes": "BYTES_PREFIX",
    ".catalog.rules": "HIGH_RULES RULES RULES_BY_ID Rule",
    ".context.body": "MESSAGE_REACH in_message",
    ".finder": "Finder Section",
    ".lookup": "is_catalog_key is_rare_key",
    ".placeholder": "fingerprint_of placeholder_of replacement spelled_like",
    ".records": "Body Match Search",
    ".judge.resolve": "Resolver",
    ".traffic": "Traffic shows_traffic",
}
__all__ = [
    "BYTES_PREFIX", "HEAD", "HEADER_VALUE", "HIGH_RULES", "MESSAGE_REACH", "RULES", "RULES_BY_ID", "SHORTEST_BLOB",
    "SUPPORT_REACH", "Body", "Finder", "Match", "Resolver", "Rule", "Search", "Section",
    "Traffic", "fingerprint_of", "in_message", "is_binary", "is_catalog_key", "is_plainly_clean", "is_rare_key",
    "placeholder_of", "prepare", "replacement", "shows_traffic", "spelled_like",
]  # fmt: skip
_BINARY_SAMPLE = 8000


def __getattr__(name: str) -> object:
    for module, names in _LAZY.items():
        if name in names.split():
            return globals().setdefault(name, getattr(import_module(module, __name__), name))
    raise AttributeError(name)


def prepare(size: int, meanwhile: Callable[[], object] = object) -> None:
    """Gets ready to search `size` bytes. Processes that are forked afterwards need not do it again."""
    if size >= WORTH_LOADING and expect(size):
        from threading import Thread

        # Hyperscan compiles without holding the interpreter, which can go on importing.
        compiling = Thread(target=import_module(".prefilter.vocabulary", __name__).word_searcher(())[0].compile)
        compiling.start()
        try:
            import_module(".window", __name__)
            meanwhile()
        finally:
            compiling.join()


def is_plainly_clean(text: bytes, *, strict: bool) -> bool:
    """Whether the prefilter would find no candidate, as far as that is quicker to ask than a `Finder`.

    A candidate is a value near a word. Without the search library, the values are the cheaper half to look for,
    and a clean commit then never loads the catalog. The order changes no finding.
    """
    if expect(len(text)) or strict:
        return False
    return not has_any_value(text)


def is_binary(head: bytes) -> bool:
    """As git decides it."""
    return head.find(0, 0, _BINARY_SAMPLE) >= 0
