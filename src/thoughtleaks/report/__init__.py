"""An outcome as text: one module a format, whose `render(outcome, context)` yields the report's pieces."""

from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from typing import NamedTuple

from ..records import Outcome

FORMATS = {"text": "text", "json": "json_report", "sarif": "sarif", "github": "github", "gitlab": "gitlab"}
_PIECES_A_PART = 256


class Audited(NamedTuple):
    """One of the repositories that `history --repo` named."""

    name: str
    outcome: Outcome


class Context(NamedTuple):
    history: bool = False
    colour: bool = False
    advice: tuple[str, ...] = ()  # Lines that say what to do next.
    audited: tuple[Audited, ...] = ()


def render(name: str, outcome: Outcome, context: Context) -> Iterator[str]:
    """The report in parts of moderate size, since a large one would take more memory than its findings do."""
    pieces = iter(import_module(f"{__name__}.{FORMATS[name]}").render(outcome, context))
    while part := list(islice(pieces, _PIECES_A_PART)):
        yield "".join(part)
