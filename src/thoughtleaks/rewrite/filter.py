"""What `track` has git do to a file: `scrub` on its way in, and `restore` on its way out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import cached_property

from ..containers.content import Content
from ..jobs.large_files import divide_for
from ..records import Outcome, Policy, ThoughtleaksError
from ..scrubber import Original, blobs_in, restored, scrubbed
from ..settings.exclusion import Exclusion
from ..sources.git.dialogue import Dialogue
from ..sources.git.filters import Overruled
from ..sources.git.matching import object_id
from ..sources.git.run import answer, common_folder, hash_algorithm
from ..sources.snapshot import digest
from .vault import Vault, VaultError


class Filter:
    """Serves one git command. Each method gives the new content, or None where the file passes as it is."""

    def __init__(
        self, policy: Policy, exclusion: Exclusion, warn: Callable[[str, str], None], stack: ExitStack
    ) -> None:
        """`warn` is given a path and a sentence about it. The helpers that this starts end with `stack`."""
        self._policy, self._exclusion, self._warn = policy, exclusion, warn
        self._vault = Vault(common_folder())
        self._has_saved = False
        stack.callback(self._finish)
        self._overruled = Overruled(stack)
        self._objects = Dialogue(stack, ("cat-file", "--batch-check"), end=b"\n")

    def clean(self, path: str, content: Content) -> Content | None:
        """Raises where git must not go on: if a blob could not be saved, or another filter would be left out."""
        if other := self._overruled.filter_of(path):
            if self._is_as_committed(path, content):
                return None
            raise ThoughtleaksError(_taken_from(other))
        if self._exclusion.covers(path):
            return None
        try:
            blobs = blobs_in(content, path, self._policy, Outcome(), divide=divide_for(content))
            if not blobs or self._is_as_committed(path, content):
                return None
            return scrubbed(content, blobs, path, self._policy, keep=self._save, divide=divide_for(content))
        except VaultError:
            raise
        except ThoughtleaksError as refusal:
            self._warn(path, f"{refusal}; git gets it as it is, and the hooks will refuse it")
            return None

    def smudge(self, path: str, content: Content) -> Content | None:
        if other := self._overruled.filter_of(path):
            self._warn(path, _taken_from(other))
            return None
        if self._exclusion.covers(path):
            return None
        try:
            return self._restored(path, content)
        except ThoughtleaksError as error:
            self._warn(path, f"keeps its placeholders: {error}")
            return None

    def _save(self, originals: Iterable[Original]) -> None:
        """Like git with its loose objects, this does not wait for the disk after each file."""
        self._vault.save(originals, durable=False)
        self._has_saved = True

    def _finish(self) -> None:
        if self._has_saved:
            self._vault.save(())

    def _restored(self, path: str, content: Content) -> Content | None:
        """Only if cleaning the result gives `content` again. Otherwise a checkout would show a change."""
        with ExitStack() as unless_returned:
            whole, count, _ = restored(content, path, self._policy, self._vault.load)
            unless_returned.enter_context(closing(whole))
            if not count:
                return None
            blobs = blobs_in(whole, path, self._policy, Outcome(), divide=divide_for(whole))
            with closing(scrubbed(whole, blobs, path, self._policy, divide=divide_for(whole))) as again:
                if digest(again.chunks()) != digest(content.chunks()):
                    raise ThoughtleaksError("git would see a change; `thoughtleaks restore` puts the blobs back")
            unless_returned.pop_all()
            return whole

    def _is_as_committed(self, path: str, content: Content) -> bool:
        """A commit from before `track` holds real blobs. Were its file cleaned, git would see a change for ever."""
        name = object_id(content, self._algorithm)
        if self._objects.ask(name.encode())[0].endswith(b" missing"):
            return False
        return answer("rev-parse", f":0:{path}", f"HEAD:{path}").split() == [name, name]

    @cached_property
    def _algorithm(self) -> str:
        return hash_algorithm()


def _taken_from(other: str) -> str:
    return f"belongs to the filter `{other}`; stop tracking it with `thoughtleaks track --undo PATTERN`"
