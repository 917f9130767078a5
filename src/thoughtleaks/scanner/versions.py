"""Scans the versions of a file one after another, so that what one has settled need not be judged again."""

from __future__ import annotations

from ..containers.content import Content
from ..records import Outcome, Policy
from . import scan


class Versions:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def scan(self, content: Content, path: str, outcome: Outcome) -> bool:
        """Scans one object into `outcome`.

        True means that it is the text scanned before it with more appended, that it holds all of that one's
        findings too, and that `outcome` got only the additional ones.
        """
        scan(content, path, self._policy, outcome)
        return False
