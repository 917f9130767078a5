import bz2
import gzip
import json
import lzma
import random
import zlib

import brotli
import lz4.frame
import make
import pytest
from conftest import write
from make import blob, placeholder, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes
from thoughtleaks.containers.kinds import kind_of

LEAK = transcript(blob()).encode()
CLEAN = transcript(placeholder(blob())).encode()
NOISE = random.Random(1).randbytes(150_000).hex(" ").encode()
ICON = b"\0\0\1\0\1\0\x10\x10" + bytes([200, 30, 30, 255]) * 256
LIBRARIES = {"gzip": gzip, "bzip2": bz2, "xz": lzma, "zstd": make.zstd(), "lz4": lz4.frame}


def deflated(data, bits):
    packer = zlib.compressobj(wbits=bits)
    return packer.compress(data) + packer.flush()


@pytest.mark.parametrize("kind", LIBRARIES)
@pytest.mark.parametrize("padding", [b"", bytes(4), bytes(70_000)], ids=len)
def test_every_stream_of_a_file_is_read(kind, padding):
    library = LIBRARIES[kind]
    noise = NOISE[:105_000]  # Packed, it is longer than one step of the decoder's input.
    data = library.compress(noise + LEAK[:200]) + padding + library.compress(LEAK[200:]) + padding
    assert [finding.within for finding in scan_bytes(data)] == [(kind,)]
    assert library.decompress(scrub_bytes(data)) == noise + CLEAN


@pytest.mark.parametrize("kind", LIBRARIES)
def test_a_large_stream_is_rewritten_in_chunks(kind, monkeypatch):
    monkeypatch.setattr("thoughtleaks.containers.packing._LARGE", 1000)
    library, filler = LIBRARIES[kind], b"an ordinary line\n" * 150_000
    assert library.decompress(scrub_bytes(library.compress(LEAK + filler + LEAK))) == CLEAN + filler + CLEAN


@pytest.mark.parametrize("large", [1000, 10**9])
def test_zstd_keeps_the_size_in_its_header(large, monkeypatch):
    monkeypatch.setattr("thoughtleaks.containers.packing._LARGE", large)
    zstd = make.zstd()
    assert zstd.get_frame_info(scrub_bytes(zstd.compress(LEAK + NOISE))).decompressed_size == len(LEAK + NOISE)


@pytest.mark.parametrize("kind", ["zstd", "lz4"])
def test_a_skippable_frame_comes_first(kind):
    data = b"\x53\x2a\x4d\x18\3\0\0\0abc" + LIBRARIES[kind].compress(LEAK)
    assert [finding.within for finding in scan_bytes(data)] == [(kind,)]


def test_a_long_zstd_window_is_read_until_it_would_fill_the_memory(monkeypatch):
    zstd = make.zstd()
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 30})
    data = packer.compress(LEAK + NOISE) + packer.flush()
    assert zstd.decompress(scrub_bytes(data)) == CLEAN + NOISE
    monkeypatch.setattr("thoughtleaks.containers.unpacking._LONGEST_WINDOW", 100_000)
    with pytest.raises(ThoughtleaksError, match="--long"):
        scan_bytes(data)


@pytest.mark.parametrize("bits", [*range(9, 16), -15, -9])
def test_deflate_keeps_its_wrapper_and_window(bits):
    clean = scrub_bytes(make.cassette(deflated(LEAK, bits), "deflate"))
    assert zlib.decompress(make.cassette_body(clean), bits) == CLEAN


@pytest.mark.parametrize("level", [1, 3, 6, 9])
def test_zlib_by_its_first_bytes(level):
    assert zlib.decompress(scrub_bytes(zlib.compress(LEAK, level))) == CLEAN


def test_a_git_object_is_scanned_and_never_rewritten():
    data = zlib.compress(b"blob %d\0" % len(LEAK) + LEAK)
    assert len(scan_bytes(data)) == 1
    with pytest.raises(ThoughtleaksError):
        scrub_bytes(data)


@pytest.mark.parametrize(
    "data", [b"x^2 + y^2\n" * 40, b"x\x9c" + ICON, zlib.compress(ICON) + ICON], ids=["text", "binary", "disk image"]
)
def test_what_only_starts_like_zlib_is_no_container(data):
    assert kind_of(data, "", None) is None


@pytest.mark.parametrize("coding", ["br", "deflate", "gzip", "zstd"])
@pytest.mark.parametrize("body", [ICON, b"\x89PNG\r\n\x1a\n" + ICON, b'{"a": "' + b"s" * 999, LEAK], ids=len)
def test_a_body_that_is_already_unpacked_is_no_damage(scan, coding, body):
    write("claude.yaml", make.cassette(body, coding))
    report = scan().report
    assert (report["errors"], report["not_inspected"], len(report["findings"])) == ([], [], body == LEAK)


def test_a_stream_that_also_reads_as_messagepack_is_what_its_name_or_header_says():
    letters = (b" .,;!?()*@^|" + make.string.ascii_letters.encode()) * 4
    data = brotli.compress(random.Random(1).randbytes(1_500_000).translate(letters), quality=4)
    assert kind_of(data, "a.br", None) == kind_of(data, "", "br") == "brotli"


@pytest.mark.parametrize("coding", ["br", "deflate"])
def test_random_bytes_are_not_taken_for_a_stream(coding):
    rng = random.Random(coding)
    assert sum(kind_of(rng.randbytes(2000), "", coding) is not None for _ in range(1000)) <= 2


@pytest.mark.parametrize(("coding", "pack"), [("br", brotli.compress), ("deflate", lambda data: deflated(data, -15))])
def test_a_cut_body_is_damage(scan, coding, pack):
    write("a.yaml", make.cassette(pack(LEAK + NOISE[:9000])[:-40], coding))
    result = scan()
    assert (result.status, len(result.report["findings"])) == (2, 1)


def cassette_start(body, size=1500):
    """What a coding agent's tool shows of a cassette."""
    return make.cassette(gzip.compress(body + NOISE[:9000])).decode()[:size]


@pytest.mark.parametrize("size", range(1500, 1590, 7))
@pytest.mark.parametrize("ending", ["", "...", "\n[Output truncated: 40 more lines]"])
def test_a_transcript_that_quotes_the_start_of_a_cassette_is_scanned_and_scrubbed(size, ending):
    quoted = json.dumps({"content": cassette_start(b"", size) + ending, "id": blob("RANDOM", 40)}).encode() + b"\n"
    assert [finding.line for finding in scan_bytes(quoted + LEAK)] == [2]
    assert scrub_bytes(quoted + LEAK) == quoted + CLEAN


def test_a_blob_in_the_quoted_start_of_a_cassette_is_found_and_not_scrubbed():
    quoted = json.dumps({"content": cassette_start(LEAK, 2500)}).encode()
    assert [finding.within for finding in scan_bytes(quoted)] == [("yaml-binary", "gzip")]
    with pytest.raises(ThoughtleaksError, match="its gzip data is damaged"):
        scrub_bytes(quoted)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (cassette_start(b""), 13),
        (json.dumps(cassette_start(b"") + " [...] " + cassette_start(b"", 3000)[2000:]), 2),
    ],
    ids=["not quoted", "more of it follows"],
)
def test_any_other_cut_body_in_model_traffic_is_an_error_that_names_its_line(text, line):
    with pytest.raises(ThoughtleaksError, match=f"gzip data at line {line} is damaged or cut short"):
        scan_bytes(f"# assistant\n{text}".encode())
