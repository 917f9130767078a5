"""What a scan looks for and how far it goes, whether the config, a flag or a default decided."""

from __future__ import annotations

from typing import NamedTuple


class Policy(NamedTuple):
    strict: bool = False
    unpack: bool = True
    disable: frozenset[str] = frozenset()
    extra_keys: tuple[str, ...] = ()
    allowed: frozenset[str] = frozenset()
    max_unpacked_bytes: int = 2 * 1024**3
    max_layers: int = 8
    max_members: int = 100_000
