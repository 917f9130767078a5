"""A file that is scanned in sections gives the findings that it gives whole."""

import json
import random
import sys
from contextlib import closing
from pathlib import Path

import make
import pytest
from conftest import write
from make import blob, transcript

from thoughtleaks import parallel, scan_bytes
from thoughtleaks.cli import main
from thoughtleaks.containers.content import CHUNK
from thoughtleaks.records import Policy
from thoughtleaks.scanner.sections import SectionWalk, can_be_divided, joined
from thoughtleaks.sources import files


def divided(data, count, policy=Policy()):  # noqa: B008
    path = str(write("a", data))
    sections = []
    for number in range(count):
        with closing(files.read(path, len(data))[0]) as content:
            sections.append(SectionWalk(path, policy).scan_section(content, number, count))
    if None in sections:
        return None
    outcome = joined(sections).outcome
    outcome.sort()
    return outcome.findings


def session(rng, separator):
    copied = blob("RANDOM", 448, rng)
    records = [
        json.dumps({"token": copied}),
        json.dumps({"é": "word " * 99, "encrypted_content": blob("RANDOM", 448, rng)}),
    ]
    records += [json.dumps({"text": "é word " * rng.randrange(9000)}) for _ in range(60)]
    records += [
        json.dumps({"thoughtSignature": copied}),
        json.dumps({"x": make.b64(transcript(blob(seed=rng)).encode())}),
    ]
    rng.shuffle(records)
    return separator.join(records).encode()


@pytest.mark.parametrize("separator", ["\n", "\r\n", ", "])
@pytest.mark.parametrize("seed", range(3))
def test_a_text_gives_the_same_findings_in_any_number_of_sections(separator, seed):
    data = session(random.Random(seed), separator)
    whole = scan_bytes(data, name="a")
    assert len(whole) == 4
    assert divided(data, 2) == divided(data, 7) == whole


def test_a_heading_reaches_every_section():
    data = ("n,thought_signature\n" + "1234,\n" * 200_000 + f"1,{blob('RANDOM', 72)}\n").encode()
    assert [finding.line for finding in divided(data, 3)] == [200_002]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"thought_signatures": [None] * 300_000 + [blob("RANDOM", 72)]}, indent=1),
        "thought_signature: |\n" + "".join(f"  {line}\n" for line in make.lines(blob(length=900_000), 76)),
    ],
    ids=["list", "value"],
)
def test_what_crosses_a_cut_is_left_to_a_scan_of_the_whole(text):
    assert divided(text.encode(), 2) is None


@pytest.mark.parametrize("kind", ["zip", "parquet"])
def test_the_parts_of_a_container_are_divided(kind):
    lines = [transcript(blob(seed=seed)) for seed in range(5)]
    data = make.zipped(dict(zip("abcde", lines, strict=True))) if kind == "zip" else make.parquet({"row": lines})
    assert can_be_divided(data, "a", Policy()) and not can_be_divided(data, "a", Policy(unpack=False))
    assert divided(data, 3) == scan_bytes(data, name="a")
    assert divided(data[:-9], 3) is None
    assert divided(data, 3, Policy(max_unpacked_bytes=99)) is None


def count_divided_runs(monkeypatch):
    """Makes any file large enough to be divided. The list gets an item for each that is."""
    runs = []
    monkeypatch.setattr("thoughtleaks.parallel.LARGE_FILE", 1000)
    monkeypatch.setattr("thoughtleaks.parallel._LARGE_JOB", 1000)
    monkeypatch.setattr("thoughtleaks.jobs.large_files.joined", lambda sections: runs.append(1) or joined(sections))
    return runs


@pytest.mark.parametrize("has_plain_blob", [False, True])
def test_the_command_divides_a_large_file(scan, monkeypatch, has_plain_blob):
    short = blob("RANDOM", 72)
    more = f'\n{{"thoughtSignature": "{short}"}}\n'.encode() * has_plain_blob
    write("a", f"id={short}\n".encode() + session(random.Random(1), "\n") + more)
    write("b.gz", make.gzip.compress(random.Random(1).randbytes(900_000)))
    alone = scan("--jobs", 1)
    assert len(alone.column("path")) == 4 + 2 * has_plain_blob
    divided_runs = count_divided_runs(monkeypatch)
    assert (scan("--jobs", 3), divided_runs) == (alone, [1])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells the path of standard input")
@pytest.mark.parametrize("is_deleted", [False, True])
def test_the_command_divides_a_file_on_standard_input_that_has_a_path(scan, monkeypatch, capsysbinary, is_deleted):
    path = write("a.enc", session(random.Random(1), "\n") + b"\n" * CHUNK)
    piped = scan("-", stdin=path.read_bytes())
    assert piped.column("path") == ["-"] * 4
    divided_runs = count_divided_runs(monkeypatch)
    with path.open() as file:
        if is_deleted:
            path.unlink()
            write("a.enc (deleted)", "Linux gives this name for the open file.")
        monkeypatch.setattr(sys, "stdin", file)
        assert main(["scan", "--format=json", "--jobs=3", "-"]) == 1
    assert (capsysbinary.readouterr().out.decode(), divided_runs) == (piped.out, [] if is_deleted else [1])


@pytest.mark.skipif(sys.platform == "win32", reason="there, workers cannot read a nameless file")
@pytest.mark.parametrize("method", ["spawn", parallel.START_METHOD])
@pytest.mark.parametrize("kind", ["text", "quoting", "parquet"])
def test_a_scrub_on_all_cores_writes_the_same(cli, monkeypatch, method, kind):
    data = session(random.Random(1), "\n") + b"\n" + transcript(blob()).encode()
    if kind == "quoting":
        data = blob()[100:200].encode() + b"\n" + data
    write("a", make.parquet({"row": data.decode().splitlines()}) if kind == "parquet" else data)
    assert cli("scrub", "--jobs", 1, "--output", "alone", "a").status == 0
    divided_runs = count_divided_runs(monkeypatch)
    monkeypatch.setattr(parallel, "START_METHOD", method)
    monkeypatch.setattr("thoughtleaks.scrubber.originals._MOST_IN_MEMORY", 0)
    assert cli("scrub", "--jobs", 2, "--output", "together", "a").status == 0
    assert len(divided_runs) == (1 if kind == "quoting" else 2)
    assert Path("together/a").read_bytes() == Path("alone/a").read_bytes()
