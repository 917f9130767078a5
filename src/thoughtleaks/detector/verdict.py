"""The detector on its own: one text in, one sentence out."""

from __future__ import annotations

from .ledger import Ledger
from .marks import Search
from .rules import HIGH_RULES, RULES_BY_ID
from .seeds import is_binary
from .traffic import Traffic
from .windows import find_marks


def reason_for(data: bytes, *, strict: bool) -> str | None:
    """The most confident finding's rule and summary. The inline comment is for files, not for this."""
    traffic, ledger = Traffic(), Ledger()
    for mark in find_marks((data,), Search(traffic, strict, binary=is_binary(data))):
        ledger.add(mark, traffic)
        if mark.rule in HIGH_RULES:
            break
    rules = [mark.rule for mark in ledger.close() if mark.rule]
    if not rules:
        return None
    rule = RULES_BY_ID[min(rules, key=list(RULES_BY_ID).index)]
    return f"{rule.id}: {rule.summary}"
