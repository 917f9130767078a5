"""What a config may hold, and the message for each way of getting it wrong."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..detector import RULES_BY_ID
from ..records import Policy, ThoughtleaksError
from .discovery import decoded, shown
from .exclusion import matcher

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_FIELD_NAME = r"[_-]*[A-Za-z][\w-]{0,47}"


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_count(value: object) -> bool:
    return type(value) is int and value > 0


_KEYS: dict[str, tuple[Callable[[object], bool], str]] = {
    "exclude": (_is_strings, "a list of patterns"),
    "disable": (_is_strings, "a list of rule ids"),
    "extra-keys": (_is_strings, "a list of field names"),
    "strict": (lambda value: isinstance(value, bool), "true or false"),
    "max-unpacked-bytes": (_is_count, "a whole number above 0"),
    "max-layers": (_is_count, "a whole number above 0"),
    "max-members": (_is_count, "a whole number above 0"),
}


class _Mistake(Exception):
    def __init__(self, word: str, message: str) -> None:
        super().__init__(message)
        self.word = word  # Where to look for it in the file.


def parse(data: bytes, path: str, *, required: bool) -> tuple[tuple[str, ...], Policy] | None:
    """The patterns to exclude and the policy. None for a pyproject.toml that has no such table."""
    text = decoded(data, path)
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        where = re.search(r" \(at line (\d+), column \d+\)$", str(error))
        line = where[1] if where else text.rstrip().count("\n") + 1
        raise ThoughtleaksError(f"{shown(path)}:{line}: not valid TOML: {str(error).partition(' (at ')[0]}") from None
    try:
        table = _table(document, path, required=required)
        return None if table is None else _settings(table)
    except _Mistake as mistake:
        raise ThoughtleaksError(f"{shown(path)}:{_line_of(mistake.word, text)}: {mistake}") from None


def _line_of(word: str, text: str) -> int:
    """Its first use outside a comment, from the line of our table on. The TOML parser tells no positions."""
    table_start = max(0, text.find("tool.thoughtleaks"))
    pattern = re.compile(rf"^[^#\n]*?(?<![\w-]){re.escape(word)}(?![\w-])", re.MULTILINE)
    found = pattern.search(text, text.rfind("\n", 0, table_start) + 1)
    return text.count("\n", 0, found.end() if found else table_start) + 1


def _table(document: dict[str, Any], path: str, *, required: bool) -> dict[str, Any] | None:
    tools = document.get("tool")
    names = [name for name in tools if name.lower() == "thoughtleaks"] if isinstance(tools, dict) else []
    if not names:
        if os.path.basename(path) != "pyproject.toml":
            return document
        return {} if required else None
    table = document["tool"][names[0]]
    if not isinstance(table, dict):
        raise _Mistake(names[0], "`tool.thoughtleaks` must be a table")
    return table


def _settings(table: dict[str, Any]) -> tuple[tuple[str, ...], Policy]:
    for key, value in table.items():
        if key not in _KEYS:
            raise _Mistake(key, f"unknown key `{key}`; did you mean `{_nearest(key, _KEYS)}`?")
        is_valid, expected = _KEYS[key]
        if not is_valid(value):
            raise _Mistake(key, f"`{key}` must be {expected}")
    values = {key.replace("-", "_"): value for key, value in table.items()}
    exclude = tuple(values.pop("exclude", ()))
    disable, extra_keys = values.pop("disable", ()), values.pop("extra_keys", ())
    _check_lists(exclude, disable, extra_keys)
    return exclude, Policy(disable=frozenset(disable), extra_keys=tuple(extra_keys), **values)


def _check_lists(exclude: Sequence[str], disable: Sequence[str], extra_keys: Sequence[str]) -> None:
    for rule in disable:
        if rule not in RULES_BY_ID:
            raise _Mistake(rule, f"unknown rule `{rule}`; did you mean `{_nearest(rule, RULES_BY_ID)}`?")
    for key in extra_keys:
        if not re.fullmatch(_FIELD_NAME, key, re.ASCII):
            advice = "give only the last key, in letters, digits, `_` and `-`"
            raise _Mistake(key, f"`{key}` is not a field's name: {advice}")
    try:
        if exclude:
            matcher(exclude)
    except ThoughtleaksError as error:
        raise _Mistake("exclude", str(error)) from None


def _nearest(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    return get_close_matches(word.lower(), list(known), 1, cutoff=0)[0]
