"""An outcome as text: one module a format, each with `render(outcome, context)`."""

from __future__ import annotations

from typing import NamedTuple

from ..records import Outcome

FORMATS = {"text": "text", "json": "json_report", "sarif": "sarif", "github": "github", "gitlab": "gitlab"}


class Context(NamedTuple):
    history: bool = False
    colour: bool = False
    advice: tuple[str, ...] = ()  # Lines that say what to do next.


def render(name: str, outcome: Outcome, context: Context) -> str:
    from importlib import import_module

    text: str = import_module(f"{__name__}.{FORMATS[name]}").render(outcome, context)
    return text
