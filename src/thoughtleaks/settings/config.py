"""`.thoughtleaks.toml`, or `[tool.thoughtleaks]` in pyproject.toml."""

import os
from collections.abc import Callable
from typing import NamedTuple

from ..records import Policy
from .discovery import read_bytes, upwards

_OWN_FILE = ".thoughtleaks.toml"


class Config(NamedTuple):
    folder: str = ""
    exclude: tuple[str, ...] = ()
    policy: Policy = Policy()


def load(named: str | None) -> Config:
    """The named config or the nearest one. TOML is parsed only if there may be something in it."""
    if named is not None:
        return _parsed(os.path.abspath(named), read_bytes(named), required=True) or Config()
    for folder in upwards(os.getcwd()):
        if config := in_folder(folder, _on_disk):
            return config
    return Config()


def in_folder(folder: str, read: Callable[[str], bytes | None]) -> Config | None:
    """The config of one folder, wherever `read` gets its files from. It gives None for one that is not there."""
    if (data := read(path := os.path.join(folder, _OWN_FILE))) is not None:
        return _parsed(path, data, required=True) or Config()
    data = read(path := os.path.join(folder, "pyproject.toml"))
    if data and b"thoughtleaks" in data.replace(b"\0", b"").lower():
        return _parsed(path, data, required=False)
    return None


def _on_disk(path: str) -> bytes | None:
    """A broken link in place of our own file is an error, and not an absent config."""
    is_there = os.path.lexists if path.endswith(_OWN_FILE) else os.path.isfile
    return read_bytes(path) if is_there(path) else None


def _parsed(path: str, data: bytes, *, required: bool) -> Config | None:
    from .schema import parse

    settings = parse(data, path, required=required)
    return settings and Config(os.path.dirname(path), *settings)
