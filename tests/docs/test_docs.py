"""The commands and examples in the README and the manual, run as they are written."""

import ast
import os
import re
import shlex
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from conftest import ROOT, commit, git, posix, run, try_commit, write
from make import blob, transcript
from manual import block, blocks_in, sections, shell

pytestmark = posix
LEAK = transcript(blob())
PAGES = sorted((*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")))


INSTALL, TEST = block("README.md"), block("README.md", "", 1)


def test_the_readmes_run_command_in_a_fresh_clone(published):
    git("clone", "-q", published, ".")
    result = shell(INSTALL)
    assert (result.status, result.out.split()[:2]) == (0, ["No", "findings"]), result.text


def test_the_readmes_test_command_in_a_fresh_clone(published):
    """CI installs the tests' own packages with this very line, so here pip finds those installed."""
    assert TEST in (ROOT / ".ci" / "run").read_text()
    git("clone", "-q", published, ".")
    venv.create(".venv", symlinks=True)
    write(next(Path(".venv").glob("lib/*/site-packages")) / "outer.pth", sysconfig.get_path("purelib"))
    for script in ("pip", "pytest"):
        write(f".venv/bin/{script}", f'#!/bin/sh\nexec .venv/bin/python -m {script} "$@"\n').chmod(0o755)
    result = shell(TEST, PYTEST_ADDOPTS="-n0 tests/test_imports.py::test_detect_loads_no_decoder")
    assert (result.status, "1 passed" in result.out) == (0, True), result.text


def test_the_readmes_config_for_pre_commit(repo, published, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(published.parent / "pre-commit"))
    config = block("README.md", "Guard a repository", language="yaml")
    write(".pre-commit-config.yaml", config.replace("/path/to/thoughtleaks", published.as_uri()))
    assert shell(block("docs/hooks.md", "pre-commit and prek")).status == 0
    result = try_commit({"session.jsonl": LEAK})
    assert (result.status, "- hook id: thoughtleaks" in result.text, result.text.count("session.jsonl:1:")) == (
        1,
        True,
        1,
    )


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_installed_elsewhere(published, installer, source):
    wanted = f"git+{published.as_uri()}"
    if source == "wheel":
        assert run("pip", "wheel", "-q", "--no-deps", published).status == 0
        (wanted,) = map(str, Path().glob("*.whl"))
    install = "pip --python env/bin/python install" if installer == "pip" else "uv pip install -p env"
    write("a.jsonl", LEAK)
    result = shell(
        f"python -m venv --without-pip env; {install} -q {shlex.quote(wanted)}; env/bin/thoughtleaks scan a.jsonl"
    )
    assert (result.status, result.out[:10]) == (1, "a.jsonl:1:"), result.text
    assert list(Path("env").rglob("thoughtleaks/py.typed"))


def test_a_test_takes_every_command_in_the_manual():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/**/*.py"))
    taken = {block(*ast.literal_eval(f"({given},)")) for given in re.findall(r'\bblock\(("[^=()]*)\)', source)}
    pages = [page for page in PAGES if page.parent.name == "docs" or page.name == "README.md"]
    shown = {commands for page in pages for commands in blocks_in(page.read_text("utf-8"), "sh")}
    assert shown - taken == set()


@pytest.mark.parametrize("command", ["scan", "history", "scrub", "restore", "allow", "track", "install"])
def test_the_reference_names_every_option(cli, command):
    options = set(re.findall(r"--[a-z-]+", cli(command, "--help").out)) - {"--help"}
    assert options <= set(re.findall(r"--[a-z-]+", sections("docs/reference.md")["Commands"]))


def test_the_benchmark(repo, tmp_path):
    commit({"a.jsonl": LEAK})
    os.chdir(tmp_path)
    os.symlink(sys.prefix, ".venv")
    os.symlink(ROOT / "benchmarks", "benchmarks")
    result = shell(block("docs/performance.md"), REPOSITORIES=str(repo), CLONE=str(repo), TMPDIR=str(tmp_path))
    assert (result.status, result.out.count("1.00 x") >= 2) == (0, True), result.text


def test_the_rule_reference_is_current():
    assert run(sys.executable, ROOT / "docs" / "make_rules.py").out == (ROOT / "docs" / "rules.md").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)(?:#([^)]+))?\)", page.read_text("utf-8")):
        headings = re.findall(r"^#+ (.*)", (page.parent / (target or page.name)).read_text("utf-8"), re.MULTILINE)
        assert not anchor or anchor in [heading.lower().replace(" ", "-").replace("`", "") for heading in headings]


def test_the_project_passes_its_own_scan(cli, published):
    os.chdir(published)
    assert (cli("scan").status, cli("history").status, os.path.exists(".thoughtleaks-allow")) == (0, 0, False)
