import gzip
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from make import blob, fingerprint, transcript

import thoughtleaks
from thoughtleaks import parallel
from thoughtleaks.jobs import paths as scan_job

BLOB = blob()
LEAK = transcript(BLOB)
COMMAND = (sys.executable, "-m", "thoughtleaks")


def test_the_json_report(scan):
    write("tests/a.jsonl", "\n" + LEAK)
    write("clean.txt", "hello")
    write("empty", "")
    result = scan("./tests/", "clean.txt", "empty", "tests/a.jsonl", "gone")
    finding = {
        "path": "tests/a.jsonl",
        "line": 2,
        "column": LEAK.index(BLOB) + 1,
        "rule": "thinking-signature",
        "confidence": "high",
        "provider": "anthropic",
        "field": "signature",
        "length": 448,
        "fingerprint": fingerprint(BLOB),
        "within": [],
        "member": None,
    }
    assert result.report == {
        "version": 1,
        "findings": [finding],
        "not_inspected": [],
        "errors": [{"path": "gone", "reason": "No such file or directory"}],
        "summary": {
            "files": 3,
            "bytes": len(LEAK) + 6,
            "findings": 1,
            "allowed": 0,
            "excluded": 0,
            "ignored": 0,
            "links": 0,
        },
    }
    assert (result.status, result.err) == (2, "gone: error: No such file or directory\n")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("scan clean", 0),
        ("scan", 1),
        ("scan clean --strict -- leak", 1),
        ("scan --warn-only", 0),
        ("scan --warn-only leak gone", 2),
        ("scan --exclude le*", 0),
        ("scan --exclude le* leak", 0),
        ("scan --output leak leak", 2),
        ("scan --output no/folder clean", 2),
        ("scan --format xml", 2),
        ("scan --jobs 0", 2),
        ("scan --warn", 2),
        ("scan --help", 0),
        ("scrub", 2),
        ("allow", 2),
        ("rules extra", 2),
        ("install extra", 2),
        ("install -- extra", 2),
        ("history --pre-push --pre-receive", 2),
        ("history --pre-receive main", 2),
        ("--strict scan", 2),
        ("inspect", 2),
        ("", 2),
    ],
)
def test_exit_status(cli, arguments, status):
    write("leak", LEAK)
    write("clean", "hello")
    assert cli(*arguments.split()).status == status
    assert Path("leak").read_text() == LEAK


def test_version_and_rules(cli):
    assert run(*COMMAND, "--version").out.strip() == f"thoughtleaks {thoughtleaks.__version__}"
    assert len(cli("rules").out.splitlines()) == 10


def test_standard_input_and_output_file(cli):
    result = cli("scan", "-", "--format", "json", "--output", "report.json", stdin=LEAK.encode())
    assert (result.status, result.out) == (1, "")
    assert json.loads(Path("report.json").read_text())["findings"][0]["path"] == "-"
    assert "scrub -" in cli("scan", "-", stdin=LEAK.encode()).out


@pytest.mark.parametrize("skipped", [0, 1])
def test_a_large_file_on_standard_input(skipped):
    path = write("a.gz", b"x" * skipped + gzip.compress(("filler\n" * 400_000 + LEAK).encode(), 0))
    with path.open("rb") as file:
        file.seek(skipped)
        done = subprocess.run([*COMMAND, "scan", "-", "--format", "json"], stdin=file, capture_output=True, check=False)
    report = json.loads(done.stdout)
    assert [(found["line"], found["within"]) for found in report["findings"]] == [(400_001, ["gzip"])]
    assert report["summary"]["bytes"] == path.stat().st_size - skipped


def test_a_clean_hook_run_prints_nothing(cli, monkeypatch):
    write("a", "hello")
    assert cli("scan", "a").text == ""
    assert cli("scan").out == "No findings in 1 file.\n"
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert cli("scan").text == ""


def test_a_walk_skips_what_git_ignores(scan, repo):
    commit({".gitignore": "*.log\nout/\n", "src/kept.txt": ""})
    for name in ("a.log", "out/b", "src/c.log", "src/d", "tracked.log", "inner/e.tmp", "inner/f", ".git/g"):
        write(name, LEAK)
    git("add", "-f", "tracked.log")
    git("init", "-q", "inner")
    write("inner/.gitignore", "*.tmp")
    assert scan().column("path") == ["inner/f", "src/d", "tracked.log"]
    assert scan("src").column("path") == ["src/d"]
    assert scan("a.log", "out").column("path") == ["a.log", "out/b"]
    assert len(scan("--no-ignore").column("path")) == 7


def test_without_git_nothing_is_skipped(scan, repo, monkeypatch):
    write(".gitignore", "a")
    write("a", LEAK)
    monkeypatch.setenv("PATH", "")
    assert scan().column("path") == ["a"]


@posix
def test_odd_files(scan, here):
    names = ["new\nline", "\x1b[31m", "-dash", "é 日本", *(["raw\udcff"] if sys.platform == "linux" else [])]
    for name in names:
        write(name, b"\xff\0\xfe " + LEAK.encode())
    os.symlink("loop", "loop")
    os.symlink(".", "again")
    os.mkfifo("fifo")
    result = scan()
    assert (result.status, result.column("path")) == (1, sorted(names))
    assert result.column("path", "not_inspected") == ["fifo"]
    assert scan("loop", "fifo", "").column("path", "errors") == ["", "fifo", "loop"]


@pytest.mark.parametrize("call", ["open", "scandir"])
def test_what_cannot_be_read_is_named(scan, monkeypatch, call):
    write("a", LEAK)
    write("locked/locked", "hello")
    real = getattr(os, call)

    def refuse(path, *more, **options):
        if "locked" in str(path):
            raise PermissionError(13, "Permission denied")
        return real(path, *more, **options)

    monkeypatch.setattr(os, call, refuse)
    result = scan()
    assert (result.status, result.column("path"), result.column("reason", "errors")) == (
        2,
        ["a"],
        ["Permission denied"],
    )


@pytest.mark.parametrize("error", [ValueError(BLOB), MemoryError()], ids=["bug", "memory"])
def test_an_unexpected_failure_is_an_error_that_quotes_nothing(cli, monkeypatch, error):
    def fail(*_):
        raise error

    write("a", LEAK)
    monkeypatch.setattr(scan_job, "scan", fail)
    monkeypatch.setattr("thoughtleaks.jobs.standard_input.scan", fail)
    result = cli("scan", "a", "-")
    assert (result.status, result.err.count(": error: ")) == (2, 2)
    assert BLOB[:12] not in result.text


@posix
def test_process_substitution():
    write("a", LEAK)
    assert run("bash", "-c", '"$@" scan <(cat a)', "-", *COMMAND).status == 1


@posix
def test_closed_and_full_streams():
    write("a", LEAK)
    read_end, write_end = os.pipe()
    os.close(read_end)
    done = subprocess.run([*COMMAND, "scan"], stdout=write_end, stderr=subprocess.PIPE, check=False)
    os.close(write_end)
    assert (done.returncode, done.stderr) == (1, b"")
    assert run("sh", "-c", '"$@" scan - <&- >&-', "-", *COMMAND).status == 2
    if os.path.exists("/dev/full"):
        assert run("sh", "-c", '"$@" scan >/dev/full 2>/dev/full', "-", *COMMAND).status == 2


@posix
def test_ctrl_c():
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "scan", "-"], preexec_fn=restore, **pipes) as process:
        process.stdin.write(b"words " * 100_000)  # Returns only once the command is reading.
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        process.stdin.close()
        assert (process.wait(), process.stderr.read()) == (130, b"")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_a_legacy_encoding_on_standard_output(encoding):
    write("é日本.json", LEAK)
    environment = {**os.environ, "PYTHONIOENCODING": encoding, "LC_ALL": "C"}
    text, report = (run(*COMMAND, "scan", "--format", name, env=environment) for name in ("text", "json"))
    assert (text.status, text.err, report.column("path")) == (1, "", ["é日本.json"])


@pytest.fixture
def large_job(monkeypatch):
    monkeypatch.setattr(parallel, "_LARGE_JOB", 1000)
    for number in range(40):
        write(f"{number % 3}/{number}.jsonl", transcript(blob(seed=number)) * (number % 4))


@pytest.mark.parametrize("method", ["spawn", parallel.START_METHOD])
def test_the_report_is_the_same_for_any_number_of_workers(scan, large_job, monkeypatch, method):
    monkeypatch.setattr(parallel, "START_METHOD", method)
    alone = scan("--jobs", 1)
    assert len(alone.report["findings"]) == 60
    assert alone == scan("--jobs", 2) == scan()


@pytest.mark.skipif(parallel.START_METHOD != "fork", reason="the fault reaches the worker by fork")
def test_a_worker_that_dies_is_an_error(cli, large_job, monkeypatch):
    monkeypatch.setattr(scan_job, "scan", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    result = cli("scan", "--jobs", 2, "--warn-only")
    assert (result.status, result.out) == (2, "")
    assert "a worker process died" in result.err


def test_a_long_scan_on_a_terminal_has_a_progress_bar(cli, large_job, monkeypatch):
    monkeypatch.setattr("thoughtleaks.progress._PATIENCE", -1)
    assert "%|" not in cli("scan", "--jobs", 1).err
    monkeypatch.setattr("thoughtleaks.progress._has_a_terminal", lambda: True)
    assert "%|" in cli("scan", "--jobs", 1).err


def test_the_library_from_threads():
    texts = [transcript(blob(seed=seed)).encode() for seed in range(64)]
    with ThreadPoolExecutor(8) as pool:
        found = [finding.fingerprint for (finding,) in pool.map(thoughtleaks.scan_bytes, texts)]
    assert found == [fingerprint(blob(seed=seed)) for seed in range(64)]
    assert thoughtleaks.detect("lone \ud800 " + LEAK)
