"""A result is kept only if nothing of a replaced blob is left anywhere in it."""

import gzip
import json
import random
import urllib.parse

import make
import pytest
from make import b64, blob, fingerprint, lines, placeholder, transcript

from thoughtleaks import ThoughtleaksError, scrub_bytes
from thoughtleaks.containers.content import CHUNK, Content
from thoughtleaks.records import Outcome, Policy
from thoughtleaks.scrubber import blobs_in, scrubbed
from thoughtleaks.scrubber.pieces import Pieces, letters

BLOB = blob()
LEAK = transcript(BLOB)
PIECE = BLOB[100:140]


def scrub(text, **settings):
    content, policy = Content(text.encode()), Policy(**settings)
    return scrubbed(content, blobs_in(content, "a", policy, Outcome()), "a", policy).head.decode()


@pytest.mark.parametrize(
    "left",
    [
        PIECE,
        BLOB[200:216],
        BLOB[-20:],
        make.core(BLOB[100:300]).replace("+", "-").replace("/", "_"),
        "\n".join(f"# {line}" for line in lines(PIECE, 5)),
        json.dumps("\n".join(lines(PIECE, 7))),
        "".join(f"\\u{ord(letter):04x}" for letter in PIECE),
        "".join(f"&#{ord(letter)};" for letter in PIECE),
        urllib.parse.quote("\n".join(lines(PIECE, 9))),
        "".join(f"\x1b[32m{line}\x1b[0m\n" for line in lines(PIECE, 9)),
        "".join(f'<span class="s">{line}</span>' for line in lines(PIECE, 9)),
        make.cassette(gzip.compress(b"it ended with " + PIECE.encode())).decode(),
        json.dumps({"type": "thinking", "signature": BLOB[:40] + "..."}),
    ],
    ids=range(13),
)
def test_a_piece_elsewhere_is_refused(left):
    with pytest.raises(ThoughtleaksError, match=r"a piece of a blob would be left in line \d") as error:
        scrub(LEAK + "\n" * 9 + left)
    assert not make.leaks(str(error.value), BLOB)


@pytest.mark.parametrize(
    ("members", "place"),
    [
        ({"log.gz": gzip.compress(f"\n\n{PIECE}".encode())}, "line 3 of log.gz"),
        ({"log": PIECE.encode("utf-16")}, "line 1 of log"),
        ({"log": b"a\n" * (CHUNK - 10) + PIECE[:30].encode()}, f"line {CHUNK - 9} of log"),
        ({PIECE + ".txt": b"x"}, "the name of a member"),
    ],
)
def test_a_piece_in_another_member_is_refused(members, place):
    with pytest.raises(ThoughtleaksError, match=place):
        scrub_bytes(make.zipped({"a": LEAK, **members}))


def test_a_shared_envelope_is_no_piece():
    short = json.dumps({"type": "thinking", "signature": BLOB[:24] + "..."})
    assert scrub(LEAK + short) == transcript(placeholder(BLOB)) + short


def test_what_an_accepted_value_shares_is_no_piece():
    twin = BLOB[:100] + blob("RANDOM", 300)
    kept = json.dumps({"thoughtSignature": twin}) + "\n"
    for text in (LEAK + kept, kept + LEAK):
        assert scrub(text, allowed={fingerprint(twin)}) == text.replace(BLOB, placeholder(BLOB))
        assert scrub(text, disable={"thought-signature"}) == text.replace(BLOB, placeholder(BLOB))


def test_a_model_name_inside_a_blob_is_no_piece_of_a_body():
    name = b"claude-sonnet-4-5-20250929"
    signature = BLOB[:100] + b64(b" " + name) + BLOB[100:]
    body = json.dumps({"body": b64(b'{"model":"' + name + b'", "role": "assistant"}'), "encoding": "base64"})
    assert signature[104:130] in body
    assert scrub(transcript(signature) + body) == transcript(placeholder(signature)) + body


def test_a_margin_is_no_piece():
    text = "".join(f"2026-03-04T05:06:07.890Z {line}\n" for line in [*lines(LEAK.strip(), 80), *make.STANDARD])
    assert "SCRUBBED" in scrub(text)


def test_the_result_is_scanned_again(monkeypatch):
    monkeypatch.setattr("thoughtleaks.scrubber.blobs.replacement", lambda *_, **__: blob(seed=1).encode())
    with pytest.raises(ThoughtleaksError, match="still there"):
        scrub(LEAK)


def test_a_file_with_a_part_that_cannot_be_read_is_refused():
    damaged = gzip.compress(random.Random(1).randbytes(999))[:500]
    with pytest.raises(ThoughtleaksError, match=r"its gzip data in b\.gz is damaged"):
        scrub_bytes(make.zipped({"a": LEAK, "b.gz": damaged}))
    assert scrub_bytes(damaged) == damaged


@pytest.mark.parametrize("most", [100_000, 20_000, 500])
def test_the_pieces_that_are_kept_are_bounded(most, monkeypatch):
    monkeypatch.setattr("thoughtleaks.scrubber.pieces._MOST_KEPT", most)
    blobs = [blob("CLAUDE", 10_000, seed).encode() for seed in range(10)]
    pieces = Pieces(100_000)
    for number, one in enumerate(blobs):
        pieces.add(str(number), one)
    found = [len(pieces.within(letters(one))) for one in blobs]
    assert min(found) > 0
    assert most / 2 < sum(found) < most * 1.2


@pytest.mark.parametrize("offset", range(17))
@pytest.mark.parametrize("after", [b"", b"words"])
def test_the_shortest_piece_is_found_at_any_offset_and_after_any_amount_of_clean_text(offset, after):
    piece = b"x7QbZ3kPa9LmT2"
    pieces = Pieces(60)
    pieces.add("f", b"envelope" * 2 + piece + b"vRw8YcN4eH")
    assert pieces.within(b"words" * 220_000 * (offset == 0)) == []
    assert pieces.within(b"w" * offset + piece + after)
    assert pieces.within(b"w" * offset + piece[2:] + after) == []
