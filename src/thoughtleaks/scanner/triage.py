"""The first look at a file or a member, after which most need no other."""

from __future__ import annotations

from ..containers.content import Content
from ..containers.kinds import is_media
from ..detector.seeds import deserves_a_look, is_binary
from ..records import Policy


def needs_no_walk(content: Content, name: str, kind: str | None, policy: Policy) -> bool:
    """Whether a first look settles it: media, or a text with nothing like a blob."""
    if kind:
        return False
    if is_binary(content.head) and is_media(name):
        return True
    return content.rest is None and not policy.strict and not deserves_a_look(content.head, policy.extra_keys)
