import gzip
import io
import json
import lzma
import struct
import sys
import tarfile
import zipfile
import zlib

import make
import pytest
from conftest import write
from make import CONTAINERS, blob, fingerprint, placeholder, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes

BLOB = blob()
LEAK = transcript(BLOB).encode()
CLEAN = transcript(placeholder(BLOB)).encode()
PUNCTUATION_AND_LETTERS = (b" .,;!?()*@^|" + make.string.ascii_letters.encode()) * 4
PROSE = "".join(f"line {number * 7919 % 10007} of an ordinary log\n" for number in range(4000)).encode()


def fingerprints(data, name=""):
    return [finding.fingerprint for finding in scan_bytes(data, name=name)]


@pytest.mark.parametrize("outer", CONTAINERS)
@pytest.mark.parametrize("inner", [None, "gzip", "zip", "cassette"])
def test_containers_open_and_close_again(outer, inner):
    stack = [CONTAINERS[name] for name in (outer, inner) if name]
    data = LEAK
    for _, wrap, _ in reversed(stack):
        data = wrap(data)
    (finding,) = scan_bytes(data)
    assert finding.fingerprint == fingerprint(BLOB)
    assert list(finding.within) == [kind for kinds, _, _ in stack for kind in kinds]
    if not stack[0][2]:
        with pytest.raises(ThoughtleaksError, match="cannot be rewritten safely"):
            scrub_bytes(data)
        return
    data = scrub_bytes(data)
    assert scrub_bytes(data) == data
    for _, _, unwrap in stack:
        data = unwrap(data)
    assert data == CLEAN


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_large_container_on_standard_input(scan, name, monkeypatch):
    monkeypatch.setattr("thoughtleaks.containers.content._MOST_IN_MEMORY", 1)
    # Packed, the noise is just longer than the megabyte that is read first.
    noise = make.random.Random(1).randbytes(1_500_000).translate(PUNCTUATION_AND_LETTERS)
    data = CONTAINERS[name][1](noise + b" " + LEAK)
    assert len(data) > 2**20
    assert scan("-", stdin=data).column("fingerprint") == [fingerprint(BLOB)]


def test_positions_and_members():
    (in_text,) = scan_bytes(make.cassette(gzip.compress(b"\n\n" + LEAK)))
    assert (in_text.line, in_text.column, in_text.member) == (12, 9, None)
    (in_archive,) = scan_bytes(gzip.compress(make.tarred({"logs/a.jsonl": b"\n\n" + LEAK})))
    assert (in_archive.line, in_archive.column, in_archive.member) == (3, LEAK.index(BLOB.encode()) + 1, "logs/a.jsonl")


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_give_the_same_finding_and_are_kept(codec, newline):
    def saved(value):
        return ("\ufeff" + '{"é😀": 1, "thoughtSignature": "' + value + '"}' + newline).encode(codec)

    (finding,) = scan_bytes(saved(BLOB))
    assert (finding.line, finding.column, finding.fingerprint) == (1, 32, fingerprint(BLOB))
    assert scrub_bytes(saved(BLOB)) == saved(placeholder(BLOB))


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark(codec):
    assert scrub_bytes(LEAK.decode().encode(codec)) == CLEAN.decode().encode(codec)


def test_utf8_appended_to_a_utf16_log():
    assert fingerprints("started\n".encode("utf-16") + LEAK) == [fingerprint(BLOB)]


def test_invalid_utf16_is_scanned_and_not_rewritten():
    data = LEAK.decode().encode("utf-16") + b"x"
    assert fingerprints(data) == [fingerprint(BLOB)]
    with pytest.raises(ThoughtleaksError, match="damaged"):
        scrub_bytes(data)


def test_gzip_keeps_its_header_and_may_have_several_members():
    output = io.BytesIO()
    with gzip.GzipFile("run.jsonl", "wb", fileobj=output, mtime=12345) as file:
        file.write(LEAK[:200])
    data = output.getvalue() + gzip.compress(LEAK[200:]) + b"\0" * 9
    clean = scrub_bytes(data)
    assert (clean[:20], gzip.decompress(clean)) == (data[:20], CLEAN)


def test_brotli_by_name():
    import brotli

    assert fingerprints(brotli.compress(LEAK), "a.json.br") == fingerprints(LEAK, "a.json.br") == [fingerprint(BLOB)]


class Unseekable(io.BytesIO):
    def seek(self, *_):
        raise OSError


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("layout", ["plain", "streamed", "zip64"])
def test_a_zip_keeps_its_other_members_and_metadata(method, layout, monkeypatch):
    output = Unseekable() if layout == "streamed" else io.BytesIO()
    with monkeypatch.context() as patch:
        if layout == "zip64":
            patch.setattr(zipfile, "ZIP64_LIMIT", 100)
        with zipfile.ZipFile(output, "w") as archive:
            archive.comment = b"kept"
            for name, data in {"a/": b"", "a/é.jsonl": LEAK, "b.txt": PROSE[:999], "c.gz": gzip.compress(LEAK)}.items():
                info = zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6))
                info.comment, info.external_attr = b"note", 0o640 << 16
                archive.writestr(info, data, method)
    old, new = (zipfile.ZipFile(io.BytesIO(data)) for data in (output.getvalue(), scrub_bytes(output.getvalue())))
    assert (new.testzip(), new.comment) == (None, b"kept")
    assert [new.read("a/é.jsonl"), new.read("b.txt"), gzip.decompress(new.read("c.gz"))] == [CLEAN, PROSE[:999], CLEAN]
    for before, after in zip(old.infolist(), new.infolist(), strict=True):
        for name in ("filename", "date_time", "comment", "external_attr", "compress_type"):
            assert getattr(before, name) == getattr(after, name)


def eval_log():
    zstd_zipfile = zipfile if sys.version_info >= (3, 14) else __import__("backports.zstd.zipfile", fromlist=["_"])
    output = io.BytesIO()
    with zstd_zipfile.ZipFile(output, "w", zstd_zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("header.json", b"{}")
        archive.writestr("samples/1.json", LEAK)
    return output.getvalue(), zstd_zipfile


def test_inspect_logs():
    data, library = eval_log()
    assert library.ZipFile(io.BytesIO(scrub_bytes(data))).read("samples/1.json") == CLEAN


@pytest.mark.parametrize("layout", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
def test_a_tar_keeps_its_metadata(layout):
    name = "long/" * 30 + "run.gz"
    data = make.tarred({"../up.jsonl": LEAK, name: gzip.compress(LEAK), "z": b"last"}, layout)
    with tarfile.open(fileobj=io.BytesIO(scrub_bytes(data))) as archive:
        assert [(info.name, info.mode, info.uname) for info in archive] == [
            (n, 0o640, "ci") for n in ("../up.jsonl", name, "z")
        ]
        assert gzip.decompress(archive.extractfile(name).read()) == CLEAN


@pytest.mark.parametrize("name", ["gzip", "xz", "zstd", "zip", "tar", "converse", "brotli"])
def test_what_precedes_the_damage_is_still_scanned(scan, name):
    text = LEAK + make.random.Random(1).randbytes(200_000).hex(" ").encode()
    if name == "brotli":
        write("a.br", __import__("brotli").compress(text, quality=1)[:-50])
    else:
        data = CONTAINERS[name][1](text)
        write("a.bin", data[: len(data.rstrip(b"\0")) * 9 // 10])
    result = scan()
    assert (result.status, result.column("fingerprint")) == (2, [fingerprint(BLOB)])
    assert "damaged" in result.report["errors"][0]["reason"]


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def seven_zip(directory):
    start = struct.pack("<QQI", 5, len(directory), zlib.crc32(directory))
    return b"7z\xbc\xaf\x27\x1c\0\4" + struct.pack("<I", zlib.crc32(start)) + start + b"12345" + directory


def rar4(flags):
    header = struct.pack("<BHH6x", 0x73, flags, 13)
    return b"Rar!\x1a\x07\0" + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header


def rar5(header_type):
    header = bytes([3, header_type, 0, 0])
    return b"Rar!\x1a\x07\1\0" + struct.pack("<I", zlib.crc32(header)) + header


@pytest.mark.parametrize(
    "data",
    [
        seven_zip(b"\x01\x04" * 9),
        rar4(0),
        rar5(1),
        make.zipped({"a": PROSE}).replace(b"\x00\x00\x08\x00", b"\x00\x00\x09\x00"),
    ],
    ids=["7z", "rar4", "rar5", "deflate64"],
)
def test_a_sound_container_that_cannot_be_opened_is_an_error(scan, data):
    write("fixture.bin", data)
    result = scan()
    assert result.status == 2
    assert "`exclude`" in result.column("reason", "errors")[0]
    assert scan("--exclude", "*.bin").status == 0


def test_a_zip_with_another_appended_is_read_in_full(scan):
    write("a.zip", make.zipped({"first": LEAK}) + make.zipped({"second": transcript(blob(seed=1))}))
    assert scan().column("member") == ["first", "second"]


def test_an_lzma_member_without_an_end_mark():
    data = bytearray(make.zipped({"a": LEAK}, zipfile.ZIP_LZMA))
    size_at = data.index(b"PK\x01\x02") + 20
    struct.pack_into("<I", data, size_at, struct.unpack_from("<I", data, size_at)[0] - 1)
    assert zipfile.ZipFile(io.BytesIO(scrub_bytes(bytes(data)))).read("a") == CLEAN


def old_header(name, size, kind=tarfile.REGTYPE):
    info = tarfile.TarInfo(name)
    info.size, info.type = size, kind
    header = bytearray(info.tobuf(tarfile.USTAR_FORMAT))
    header[148:156], header[257:] = b" " * 8, bytes(255)
    header[148:155] = b"%06o\0" % sum(header)
    return bytes(header)


@pytest.mark.parametrize("label", [b"", old_header("Backup of May", 0, b"V")], ids=["unmarked", "labelled"])
def test_a_tar_with_no_ustar_mark(label):
    member = gzip.compress(LEAK)
    clean = scrub_bytes(label + old_header("run.gz", len(member)) + member.ljust(2048, b"\0"))
    assert gzip.decompress(make.tar_member(clean, "run.gz")) == CLEAN
    assert clean.startswith(label)
    assert b"ustar" not in clean


def test_a_size_in_a_tar_extended_header_is_corrected():
    info, member = tarfile.TarInfo("run.gz"), gzip.compress(LEAK)
    info.size, info.pax_headers = len(member), {"size": str(len(member)), "comment": "kept"}
    clean = scrub_bytes(info.tobuf() + member.ljust(2048, b"\0"))
    assert gzip.decompress(make.tar_member(clean, "run.gz")) == CLEAN
    assert b"comment=kept" in clean


def encrypted_zip():
    data = bytearray(make.zipped({"a.txt": PROSE, "b.txt": PROSE}))
    for header, flags in ((b"PK\x03\x04", 6), (b"PK\x01\x02", 8)):
        for at in (data.index(header), data.rindex(header)):
            data[at + flags] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (gzip.compress(PROSE)[:500], "gzip data is damaged"),
        (flipped(gzip.compress(PROSE), -6), "gzip data is damaged"),
        (gzip.compress(PROSE) + b"junk", "gzip data is damaged"),
        (flipped(make.zipped({"a": PROSE}, zipfile.ZIP_STORED), 99), "zip data in a is damaged"),
        (encrypted_zip(), "zip data in a.txt and 1 more is encrypted"),
        (flipped(make.tarred({"a": b"1", "b": b"2"}), 1024 + 5), "tar data is damaged"),
        (flipped(make.event(b"{}") * 2, 60), "event-stream data is damaged"),
        (b"SQLite format 3\0" + PROSE, "sqlite data is damaged"),
        (b"PAR1\x15" + PROSE, "parquet data is damaged"),
        (seven_zip(b"\x01\x04" * 9)[:-1], "7z data is damaged"),
        (seven_zip(b"\x17\x06\x24\x06\xf1\x07\x01"), "7z data is encrypted"),
        (rar4(0x80), "rar data is encrypted"),
        (rar5(4), "rar data is encrypted"),
        (lzma.compress(PROSE) + b"junk" * 9, "xz data is damaged"),
        (make.zipped({"a": PROSE}) + make.zipped({"b": PROSE}), "zip data is damaged"),
        (b"PARE\x15" + PROSE, "parquet data is encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unopened_container_is_an_error_only_if_it_shows_traffic(scan, data, reason):
    write("fixture.bin", data)
    write("claude-session.bin", data)
    ordinary, telling = scan("fixture.bin"), scan("claude-session.bin")
    assert (ordinary.status, telling.status) == (0, 2)
    assert reason in ordinary.column("reason", "not_inspected")[0]
    assert reason in telling.column("reason", "errors")[0]


def test_a_streamed_zip_without_its_directory(scan):
    output = Unseekable()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {"a": PROSE, "b": LEAK, "c": transcript(blob(seed=1))}.items():
            archive.writestr(name, data)
    write("a.zip", output.getvalue().partition(b"PK\x01\x02")[0])
    assert scan().column("member") == ["b", "c"]


def test_a_blob_in_a_damaged_container_is_not_scrubbed():
    data = flipped(make.zipped({"a": json.dumps({"cot_id": BLOB})}, zipfile.ZIP_STORED), -1 - 22 - 47 + 17)
    with pytest.raises(ThoughtleaksError):
        scrub_bytes(data)


def test_no_unpack_opens_only_text_encodings(scan):
    for name, data in {
        "a.gz": gzip.compress(LEAK),
        "b.yaml": make.cassette(LEAK),
        "c": LEAK.decode().encode("utf-16"),
    }.items():
        write(name, data)
    result = scan("--no-unpack")
    assert (result.column("path"), result.column("path", "not_inspected")) == (["c"], ["a.gz", "b.yaml"])


def test_media_is_skipped_and_text_is_scanned_whatever_its_name(scan):
    write("binary.png", b"\x89PNG\0\0" + LEAK)
    write("binary.dat", b"\0\0" + LEAK)
    write("text.png", LEAK)
    assert scan().column("path") == ["binary.dat", "text.png"]


def nested_zips(layers):
    data = LEAK
    for _ in range(layers):
        data = make.zipped({"inner.zip": data})
    return data


@pytest.mark.parametrize(
    ("data", "setting", "enough"),
    [
        (nested_zips(9), "max-layers = 8", "max-layers = 9"),
        (make.zipped({str(n): LEAK for n in range(3)}), "max-members = 2", "max-members = 3"),
        (make.tarred({str(n): LEAK for n in range(3)}), "max-members = 2", "max-members = 3"),
        (gzip.compress(b" " * 30_000_000 + LEAK), "max-unpacked-bytes = 25000000", "max-unpacked-bytes = 31000000"),
    ],
    ids=["layers", "zip members", "tar members", "bytes"],
)
def test_limits_name_their_setting(scan, data, setting, enough):
    write("a.bin", data)
    write(".thoughtleaks.toml", setting)
    assert f"raise `{setting.split()[0]}`" in scan("a.bin").column("reason", "errors")[0]
    write(".thoughtleaks.toml", enough)
    assert scan("a.bin").status == 1


def test_the_library_raises_past_a_limit():
    assert len(scan_bytes(nested_zips(8))) == 1
    with pytest.raises(ThoughtleaksError, match="max-layers"):
        scan_bytes(nested_zips(9))


def test_a_zip_is_refused_by_the_count_that_it_declares():
    end = b"PK\x06\x06" + bytes(28) + struct.pack("<Q", 5_000_000) + bytes(16 + 20) + b"PK\x05\x06" + bytes(18)
    with pytest.raises(ThoughtleaksError, match="max-members"):
        scan_bytes(b"PK\x03\x04" + end)


def test_a_sound_archive_in_a_quoted_cassette_is_an_error(scan):
    write("a.json", json.dumps(make.cassette(seven_zip(b"\x01\x04" * 9)).decode()))
    assert [error["reason"][:17] for error in scan().report["errors"]] == ["7z data at line 1"]


EVENTS = make.event(PROSE[:100]) * 3


@pytest.mark.parametrize("size", range(len(EVENTS) // 3 + 1, len(EVENTS) // 3 * 2, 5))
def test_a_quoted_event_stream_may_end_anywhere(size):
    quoted = json.dumps({"role": "assistant", "content": make.cassette(EVENTS[:size]).decode()})
    assert scan_bytes(quoted.encode()) == []


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (gzip.compress(LEAK)[:10] + b"\xff" * 8 + gzip.compress(LEAK)[18:], "gzip"),
        (flipped(gzip.compress(PROSE[:900]), -6), "gzip"),
        (flipped(EVENTS, len(EVENTS) // 3 - 9)[:-20], "event-stream"),
        (make.zipped({"assistant.txt": PROSE[:9000]})[:900], "zip"),
        (make.parquet({"row": ["text"]})[:-9], "parquet"),
    ],
    ids=["damaged", "wrong checksum", "damaged and cut", "a cut archive", "a cut table"],
)
def test_a_quoted_body_that_was_not_read_to_its_end_is_an_error(body, kind):
    quoted = json.dumps({"role": "assistant", "content": make.cassette(body).decode()})
    with pytest.raises(ThoughtleaksError, match=f"{kind} data"):
        scan_bytes(quoted.encode())
