"""Makes a clean version of each git object that holds a blob, whether it is in the index or in a commit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from ..containers.content import Content
from ..jobs.git_objects import scanned
from ..progress import Progress, silent
from ..records import Outcome
from ..sources.git.objects import GitObject
from .call import Call
from .store import Store

# Is given the path and the content of a file with blobs, and raises if that file must stay as it is.
Check = Callable[[str, Content], None]


class Scrubbed(NamedTuple):
    source: GitObject
    outcome: Outcome  # Its findings are those that are left.
    fingerprints: Sequence[str] = ()  # One for each blob that was replaced.
    new_id: str = ""  # For a file.
    text: bytes = b""  # For a message or a name.


def scrub_objects(
    call: Call, objects: Sequence[GitObject], progress: Progress = silent, check: Check | None = None
) -> list[Scrubbed]:
    """When this returns, the vault has the blobs and git the new files. Nothing leads to those yet."""
    results = []
    with closing(Store()) as store:
        for source, outcome, change in scanned(objects, partial(_scrubbed, call, progress, check)):
            result = Scrubbed(source, outcome)
            if isinstance(change, tuple):
                clean, fingerprints = change
                with closing(clean):
                    result = _with_content(result._replace(fingerprints=fingerprints), clean, store, call)
            results.append(result)
        if call.keeps_blobs and any(result.fingerprints for result in results):
            call.vault_of(None).save(())  # Waits for the disk, once for all files.
        if not call.options.dry_run:
            store.save()
    return results


def _scrubbed(
    call: Call, progress: Progress, check: Check | None, content: Content, name: str, outcome: Outcome
) -> tuple[Content, list[str]] | None:
    content.seekable()
    blobs = call.blobs_in(content, name, outcome)
    if not blobs:
        return None
    if check:
        check(name, content)
    keep = partial(call.vault_of(None).save, durable=False)
    return call.scrubbed(content, blobs, name, outcome, progress, keep), [blob.finding.fingerprint for blob in blobs]


def _with_content(result: Scrubbed, clean: Content, store: Store, call: Call) -> Scrubbed:
    if result.source.kind != "blob":
        return result._replace(text=b"".join(clean.chunks()))
    if result.source.stored and not call.options.dry_run:
        return result._replace(new_id=store.add_to_lfs(clean))
    return result._replace(new_id=store.add_file(clean))
