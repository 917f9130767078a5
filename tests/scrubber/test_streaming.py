"""A large file is rewritten a step at a time."""

import errno
import gzip
import tracemalloc
from contextlib import closing
from itertools import repeat

import make
import pytest
from make import CONTAINERS, blob, placeholder, transcript

from thoughtleaks import scrub_bytes
from thoughtleaks.containers.content import CHUNK, Content
from thoughtleaks.records import Outcome, Policy
from thoughtleaks.scrubber import blobs_in, scrubbed
from thoughtleaks.scrubber.blobs import Replacing
from thoughtleaks.scrubber.edits import rewritten
from thoughtleaks.scrubber.originals import Originals

BLOB = blob()
FILLER = b'{"text": "' + b"Nothing to see. " * 4000 + b'"}\n'


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr("thoughtleaks.scrubber.edits._STEP", 40_000)
    monkeypatch.setattr("thoughtleaks.scrubber.edits._MARGIN", 20_000)
    monkeypatch.setattr("thoughtleaks.containers.content._MOST_IN_MEMORY", CHUNK)
    monkeypatch.setattr("thoughtleaks.containers.packing._LARGE", CHUNK)


UTF16 = (None, lambda data: data.decode().encode("utf-16"), lambda data: data.decode("utf-16").encode())
WRAPPERS = {**CONTAINERS, "plain": (None, bytes, bytes), "utf-16": UTF16}


@pytest.mark.parametrize("kind", ["plain", "utf-16", "gzip", "zip", "tar"])
def test_rewriting_holds_only_a_part_of_the_file(kind, small_steps, tmp_path):
    _, wrap, unwrap = WRAPPERS[kind]
    text = (FILLER + transcript(BLOB).encode()) * 500
    with closing(Content.kept(iter(make.lines(wrap(text), CHUNK)))) as content, open(tmp_path / "new", "wb") as new:
        blobs = blobs_in(content, "a", Policy(), Outcome())
        tracemalloc.start()
        try:
            with closing(Originals()) as originals:
                new.writelines(rewritten(content, Replacing(originals, remove=False).targets(blobs)))
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert unwrap((tmp_path / "new").read_bytes()) == text.replace(BLOB.encode(), placeholder(BLOB).encode())
    assert peak < len(text) / 2


def test_progress_rises_from_nothing_to_all(small_steps):
    text, fractions = transcript(BLOB).encode() + FILLER * 99, []
    with closing(Content.kept(iter(make.lines(text, CHUNK)))) as content:
        blobs = blobs_in(content, "a", Policy(), Outcome())
        scrubbed(content, blobs, "a", Policy(), progress=fractions.append).close()
    assert (fractions[0], fractions[-1], fractions) == (0, 1, sorted(fractions))
    assert len(set(fractions)) > 10


def test_a_blob_and_a_body_longer_than_a_step(small_steps):
    long = blob("CLAUDE", 200_000)
    body = make.har(gzip.compress(transcript(long).encode(), 0))
    clean = scrub_bytes(FILLER + transcript(long).encode() + body)
    start = FILLER + transcript(placeholder(long)).encode()
    assert clean.startswith(start)
    assert gzip.decompress(make.har_body(clean[len(start) :])) == transcript(placeholder(long)).encode()


def test_a_full_disk_is_not_called_damage(small_steps, monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    data = make.tarred({"a": transcript(BLOB).encode() + b"".join(repeat(FILLER, 60))})
    monkeypatch.setattr("tempfile.TemporaryFile", full)
    with pytest.raises(OSError, match="No space"):
        scrub_bytes(data)
