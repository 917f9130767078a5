"""`.thoughtleaks.toml`, or `[tool.thoughtleaks]` in pyproject.toml."""

from __future__ import annotations

import os
from typing import NamedTuple

from ..records import Policy
from .discovery import read_bytes, upwards


class Config(NamedTuple):
    folder: str = ""
    exclude: tuple[str, ...] = ()
    policy: Policy = Policy()


def load(named: str | None) -> Config:
    """The named config or the nearest one. TOML is parsed only if there may be something in it."""
    if named is not None:
        return _parsed(os.path.abspath(named), read_bytes(named), required=True) or Config()
    for folder in upwards(os.getcwd()):
        if os.path.lexists(path := os.path.join(folder, ".thoughtleaks.toml")):
            return _parsed(path, read_bytes(path), required=True) or Config()
        if os.path.isfile(path := os.path.join(folder, "pyproject.toml")):
            data = read_bytes(path)
            if b"thoughtleaks" in data.replace(b"\0", b"").lower() and (config := _parsed(path, data, required=False)):
                return config
    return Config()


def _parsed(path: str, data: bytes, *, required: bool) -> Config | None:
    from .schema import parse

    settings = parse(data, path, required=required)
    return settings and Config(os.path.dirname(path), *settings)
