"""What can happen, one thing after another, when git runs its hooks on a commit or a push that holds a blob."""

from __future__ import annotations

from typing import NamedTuple

LFS, ENTIRE = "Git LFS", "entire"


class Check(NamedTuple):
    """thoughtleaks is reached, and git refuses."""

    where: str


class Miss(NamedTuple):
    """Something that was meant to reach thoughtleaks, and would let a blob through."""

    why: str
    remedy: str = ""  # If it is not the usual one for this repository.


class Upload(NamedTuple):
    """A tool sends content by itself, whatever becomes of git's push."""

    tool: str
    where: str


Step = Check | Miss | Upload
