"""Pieces of a replaced blob are overwritten, and a result is kept only if none is left anywhere in it."""

import gzip
import io
import json
import random
import re
import urllib.parse
import zipfile

import make
import pytest
from make import b64, blob, fingerprint, lines, placeholder, transcript

from thoughtleaks import ThoughtleaksError, scrub_bytes
from thoughtleaks.containers.content import CHUNK, Content
from thoughtleaks.records import Outcome, Policy
from thoughtleaks.scrubber import blobs_in, scrubbed
from thoughtleaks.scrubber.escapes import letters
from thoughtleaks.scrubber.originals import Original, Originals
from thoughtleaks.scrubber.pieces import Pieces, _is_telling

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
        "".join(f"%{ord(letter):02X}" for letter in PIECE),
        "".join(f"\\x{ord(letter):02x}" for letter in PIECE),
        urllib.parse.quote("\n".join(lines(PIECE, 9))),
        "".join(f"\x1b[32m{line}\x1b[0m\n" for line in lines(PIECE, 9)),
        "".join(f'<span class="s">{line}</span>' for line in lines(PIECE, 9)),
        json.dumps({"type": "thinking", "signature": BLOB[:40] + "..."}),
        make.php(json.dumps(BLOB[20:200])),
    ],
    ids=range(15),
)
@pytest.mark.parametrize("distance", [0, 40_000])
def test_a_piece_elsewhere_is_overwritten(left, distance):
    left = "\n" * distance + left
    clean = scrub(LEAK + left)
    assert clean.startswith(transcript(placeholder(BLOB)))
    assert len(clean) == len(LEAK + left)
    assert not make.leaks(letters(clean.encode()).decode(), letters(BLOB.encode()).decode(), size=5)


def filled(piece):
    return re.sub("[A-Za-z0-9]", "A", piece)


def test_only_a_pieces_letters_change():
    after = next(at for at in range(150, 400) if BLOB[at] == "t")
    piece = BLOB[after - 40 : after]
    assert scrub(f'{LEAK}["{piece}", true]').endswith(f'["{filled(piece)}", true]')


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (gzip.compress, gzip.decompress),
        (lambda data: make.cassette(gzip.compress(data)), lambda data: gzip.decompress(make.cassette_body(data))),
        (lambda data: data.decode().encode("utf-16"), lambda data: data.decode("utf-16").encode()),
        (lambda data: b"a\n" * (CHUNK - 15) + data, lambda data: data.lstrip(b"a\n")),
    ],
    ids=["gzip", "body", "utf-16", "across chunks"],
)
def test_a_piece_in_another_member_is_overwritten(wrap, unwrap):
    clean = scrub_bytes(make.zipped({"a": LEAK, "log": wrap(f"it ended with {PIECE}.".encode())}))
    assert unwrap(zipfile.ZipFile(io.BytesIO(clean)).read("log")) == f"it ended with {filled(PIECE)}.".encode()


@pytest.mark.parametrize(
    ("members", "place"),
    [({"log.bin": b"\0\1" + PIECE.encode()}, "log.bin, which cannot"), ({PIECE + ".txt": b"x"}, "name of a member")],
)
def test_a_piece_that_cannot_be_overwritten_is_refused(members, place):
    with pytest.raises(ThoughtleaksError, match=place) as error:
        scrub_bytes(make.zipped({"a": LEAK, **members}))
    assert not make.leaks(str(error.value), BLOB)


def test_the_alphabet_is_no_piece():
    constant = f'DIGITS = "{make.STANDARD}"'
    assert scrub(transcript(make.run(300)) + constant).endswith(constant)


def test_a_shared_envelope_is_no_piece():
    short = json.dumps({"type": "thinking", "signature": BLOB[:24] + "..."})
    assert scrub(LEAK + short) == transcript(placeholder(BLOB)) + short


def test_what_an_accepted_value_shares_is_no_piece():
    twin = BLOB[:100] + blob("RANDOM", 300)
    kept = json.dumps({"thoughtSignature": twin}) + "\n"
    for text in (LEAK + kept, kept + LEAK):
        assert scrub(text, allowed={fingerprint(twin)}) == text.replace(BLOB, placeholder(BLOB))
        assert scrub(text, disable={"thought-signature"}) == text.replace(BLOB, placeholder(BLOB))


def test_a_piece_is_overwritten_though_it_was_accepted_as_a_bare_run():
    piece = BLOB[50:400]
    assert scrub(f"{LEAK}It read {piece}.", allowed={fingerprint(piece)}).endswith(f"It read {filled(piece)}.")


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
    monkeypatch.setattr("thoughtleaks.scrubber.blobs.placeholder_of", lambda *_: blob(seed=1).encode())
    with pytest.raises(ThoughtleaksError, match="still there"):
        scrub(LEAK)


def test_a_file_with_a_part_that_cannot_be_read_is_refused():
    damaged = gzip.compress(random.Random(1).randbytes(999))[:500]
    with pytest.raises(ThoughtleaksError, match=r"its gzip data in b\.gz is damaged"):
        scrub_bytes(make.zipped({"a": LEAK, "b.gz": damaged}))
    assert scrub_bytes(damaged) == damaged


def pieces_of(*blobs):
    originals = Originals()
    for number, one in enumerate(blobs):
        originals.add(Original(str(number), "base64", one.encode()))
    return Pieces(originals)


def test_later_blobs_take_less_memory_and_their_longer_pieces_are_still_found(monkeypatch):
    monkeypatch.setattr("thoughtleaks.scrubber.pieces._INDEXED_IN_FULL", 10_000)
    blobs = [blob("CLAUDE", 10_000, seed) for seed in range(10)]
    pieces = pieces_of(*blobs)
    assert len(pieces._index) < 100_000 / 8 / 2
    assert all(pieces.within(one[5000:5100].encode()) for one in blobs)


@pytest.mark.parametrize("offset", range(17))
@pytest.mark.parametrize("after", [b"", b"words"])
def test_the_shortest_piece_is_found_at_any_offset(offset, after):
    piece = b"x7QbZ3kPa9LmT2"
    pieces = pieces_of("envelope" * 2 + "y" * offset + piece.decode() + "vRw8YcN4eH")
    assert pieces.within(b"w" * (offset * 3 % 17) + piece + after)
    assert pieces.within(b"w" * offset + piece[1:] + after) == []


@pytest.mark.parametrize("between", [b" The apples are counted.\\n", b"q" * 37], ids=["words", "one long run"])
def test_among_few_blobs_every_piece_is_found_however_far_into_a_file(between):
    whole = letters(blob("CLAUDE", 40_000).encode())
    pieces = pieces_of(whole.decode())
    quotes = [whole[at : at + 14] for at in range(100, 32_100, 32)]
    quotes = [quote for quote in quotes if _is_telling(quote)]
    found = pieces.within(between.join(quotes), 10**8)
    assert len(quotes) > 990
    assert len({piece[0].start for piece in found}) == len(quotes)


@pytest.mark.parametrize(
    ("searched", "length", "most_missed"),
    [(10**6, 14, 30), (10**6, 20, 4), (10**6, 32, 0), (10**8, 64, 10)],
)
def test_among_many_blobs_hardly_any_piece_is_missed(searched, length, most_missed, monkeypatch):
    monkeypatch.setattr("thoughtleaks.scrubber.pieces._FEW_LETTERS", 0)
    monkeypatch.setattr("thoughtleaks.scrubber.pieces._MANY_LETTERS", 0)
    whole = letters(blob("CLAUDE", 40_000).encode())
    pieces = pieces_of(whole.decode())
    quotes = (b"It read %s and stopped." % whole[at : at + length] for at in range(100, 32_100, 32))
    assert sum(not pieces.within(quote, searched) for quote in quotes) <= most_missed


@pytest.mark.parametrize("at", [0, 7000, 20_000])
def test_among_many_blobs_a_piece_is_found_in_a_long_run(at, monkeypatch):
    monkeypatch.setattr("thoughtleaks.scrubber.pieces._FEW_LETTERS", 0)
    picture = blob("RANDOM", 20_001)
    whole = blob("CLAUDE", 3000)
    piece = whole[100:1400] if at == 7000 else whole[100:130]
    assert pieces_of(whole).within((picture[:at] + piece + picture[at:]).encode(), 10**6)
