"""The filter's side of git's long-running filter protocol (gitattributes(5), and gitprotocol-common(5) for packets)."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import IO, NamedTuple

from ..containers.content import Content
from ..records import ThoughtleaksError

_LENGTH = 4  # A packet starts with its whole length, in so many hex digits.
_MOST_DATA = 65516
_FLUSH = b"0000"  # Ends a list of packets.


class Request(NamedTuple):
    command: str  # clean or smudge.
    path: str
    content: Content  # Repeatable, and valid until the next request.


class Connection:
    def __init__(self, from_git: IO[bytes], to_git: IO[bytes]) -> None:
        self._from_git, self._to_git = from_git, to_git

    def requests(self) -> Iterator[Request]:
        """Each must be answered with `give` or `fail`. They end when git closes the pipe."""
        self._greet()
        while fields := dict(line.partition("=")[::2] for line in self._lines()):
            with closing(Content.kept(self._packets())) as content:
                yield Request(fields["command"], fields["pathname"], content)

    def give(self, content: Content) -> None:
        self._say("status=success")
        self._send(content.chunks())
        self._say()  # The status stays.

    def fail(self) -> None:
        self._say("status=error")

    def _greet(self) -> None:
        if not {"git-filter-client", "version=2"}.issubset(self._lines()):
            raise ThoughtleaksError("this command is for git to run; see `thoughtleaks track --help`")
        self._say("git-filter-server", "version=2")
        self._lines()  # Every git that has this protocol offers both capabilities.
        self._say("capability=clean", "capability=smudge")

    def _lines(self) -> list[str]:
        return [os.fsdecode(packet).removesuffix("\n") for packet in self._packets()]

    def _packets(self) -> Iterator[bytes]:
        while (length := self._from_git.read(_LENGTH)) not in (_FLUSH, b""):
            yield self._from_git.read(int(length, 16) - _LENGTH)

    def _say(self, *lines: str) -> None:
        self._send(f"{line}\n".encode() for line in lines)
        self._to_git.flush()

    def _send(self, chunks: Iterable[bytes]) -> None:
        for chunk in chunks:
            for start in range(0, len(chunk), _MOST_DATA):
                data = chunk[start : start + _MOST_DATA]
                self._to_git.write(b"%04x%b" % (len(data) + _LENGTH, data))
        self._to_git.write(_FLUSH)
