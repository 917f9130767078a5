import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from thoughtleaks import search_library
from thoughtleaks.cli import main
from thoughtleaks.detector import search

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(sys.executable).parent
# With the last, every hook that a test starts would compile the package again.
_UNWANTED = ("NO_COLOR", "FORCE_COLOR", "PYTHONDONTWRITEBYTECODE")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def report(self):
        return json.loads(self.out)

    def column(self, name, table="findings"):
        return [row[name] for row in self.report[table]]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """Each test has a folder of its own, and nothing from the user's git or a calling hook."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "PRE_COMMIT", "GITHUB_")) or name in _UNWANTED:
            monkeypatch.delenv(name)
    identity = {"NAME": "Test", "EMAIL": "test@example.com"}
    for role in ("AUTHOR", "COMMITTER"):
        for part, value in identity.items():
            monkeypatch.setenv(f"GIT_{role}_{part}", value)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    # Otherwise each commit, fetch and push starts another git, to see whether the repository needs packing.
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'maintenance.auto=false' 'receive.autogc=false'")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")  # A test's remotes are folders.
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def cli(capsysbinary, monkeypatch):
    def call(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main([str(argument) for argument in arguments])
        return Result(status, *(stream.decode(errors="replace") for stream in capsysbinary.readouterr()))

    return call


@pytest.fixture
def scan(cli):
    return lambda *arguments, **options: cli("scan", "--format", "json", *arguments, **options)


@pytest.fixture
def repo(here):
    git("init", "-q", "-b", "main")
    return here


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """This checkout as a git repository to install from, and a pre-commit cache that all workers share."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    from filelock import FileLock

    source = shared / "published"
    with FileLock(shared / "published.lock"):
        if not source.exists():
            import shutil

            ignored = shutil.ignore_patterns(".git", ".venv*", "__pycache__", ".*_cache", ".coverage*", "dist")
            shutil.copytree(ROOT, source, ignore=ignored)
            environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
            identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
            for words in (("init", "-q", "-b", "main"), ("add", "-A"), ("commit", "-qm", "Snapshot"), ("tag", "v0")):
                subprocess.run(["git", *identity, *words], cwd=source, env=environment, check=True)
    return source


def run(*command, stdin=b"", **options):
    done = subprocess.run([str(word) for word in command], input=stdin, capture_output=True, check=False, **options)
    return Result(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))


def git(*arguments, **options):
    result = run("git", *arguments, **options)
    assert result.status == 0, result.text
    return result.out.strip()


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def commit(files=None, message="Change"):
    """Commits the given files, without any hook. None as content removes one."""
    for name, content in (files or {}).items():
        Path(name).unlink() if content is None else write(name, content)
    git("add", "-A")
    git("commit", "-q", "--allow-empty", "--no-verify", "-m", message)
    return git("rev-parse", "HEAD")


posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files, signals or a shell")


@pytest.fixture
def install(repo, published, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(published.parent / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(published.parent / "prek"))

    def with_hooks(*ids, runner="pre-commit"):
        hooks = [{"id": name} for name in ids]
        commit(
            {
                ".pre-commit-config.yaml": json.dumps(
                    {"repos": [{"repo": published.as_uri(), "rev": "v0", "hooks": hooks}]}
                )
            }
        )
        assert run(runner, "install", "-t", "pre-commit", "-t", "pre-push").status == 0

    return with_hooks


def try_commit(files):
    for name, content in files.items():
        write(name, content)
    git("add", "-A")
    return run("git", "commit", "-m", "Change")


@pytest.fixture(params=["re", "hyperscan"])
def each_search(request, monkeypatch):
    """Runs a test with each of the two libraries that the detector searches with."""
    use_search_library(monkeypatch, request.param == "hyperscan")


def use_search_library(monkeypatch, is_used):
    """From the first byte on, or not at all, whatever earlier tests have compiled."""
    if is_used and not search_library.loaded():
        pytest.skip("Hyperscan does not run here")
    monkeypatch.setattr(search, "WORTH_LOADING", 0)
    monkeypatch.setattr(search, "_WORTH_COMPILING", 0)
    monkeypatch.setattr(search, "_has_library", lambda: is_used)
    monkeypatch.setattr(search.Searcher, "ends", _ENDS if is_used else _ends_with_re)


_ENDS = search.Searcher.ends


def _ends_with_re(searcher, text, spans=()):
    return sorted(searcher._with_re(text, spans or [(0, len(text))]))
