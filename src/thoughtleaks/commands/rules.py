"""`thoughtleaks rules`."""

from __future__ import annotations

from ..detector import RULES
from ..settings.options import CLEAN, Options
from . import console


def run(options: Options) -> int:
    width = max(len(rule.id) for rule in RULES)
    for rule in RULES:
        console.out(f"{rule.id:{width}}  {rule.confidence:4}  {rule.summary}{' (--strict only)' * rule.strict_only}\n")
    return CLEAN
