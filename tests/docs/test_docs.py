"""The commands and examples in the README and the manual, run as they are written."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from conftest import ROOT, commit, git, posix, run, write
from make import blob, cassette, transcript
from make import run as opaque
from manual import blocks, shell

pytestmark = posix
LEAK = transcript(blob())
PAGES = sorted((*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")))


INSTALL, TEST, GUARD, ADOPT = blocks("README.md", "sh")


def test_the_readmes_run_command_in_a_fresh_clone(published):
    git("clone", "-q", published, ".")
    result = shell(INSTALL)
    assert (result.status, result.out.split()[:2]) == (0, ["No", "findings"]), result.text


def test_the_readmes_test_command_in_a_fresh_clone(published):
    git("clone", "-q", published, ".")
    result = shell(TEST, PYTEST_ADDOPTS="-n0 -k test_version_and_rules", PIP_COMPILE="0")
    assert (result.status, "1 passed" in result.out) == (0, True), result.text
    assert TEST in (ROOT / ".ci" / "run").read_text()


def test_the_readmes_hook_and_its_output(repo, published, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(published.parent / "pre-commit"))
    (config,), (output,) = blocks("README.md", "yaml"), blocks("README.md", "text")
    write(".pre-commit-config.yaml", config.replace("/path/to/thoughtleaks", published.as_uri()))
    assert shell(GUARD).status == 0
    write("session.jsonl", LEAK)
    git("add", ".")
    result = run("git", "commit", "-m", "Add a session")
    assert result.status == 1
    assert output in result.text


def test_the_readmes_adoption_and_settings(cli, repo):
    (settings,) = blocks("README.md", "toml")
    commit({"pyproject.toml": settings, "old.yaml": cassette(LEAK.encode()), "odd.txt": opaque(300), "vendor/a": LEAK})
    assert [shell(line).status for line in ADOPT.splitlines()] == [1, 0, 1]
    assert (cli("scan").status, Path("vendor/a").read_text()) == (0, LEAK)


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


def test_the_manuals_settings(cli):
    write(".thoughtleaks.toml", blocks("docs/configuration.md", "toml")[0])
    write(".thoughtleaks-allow", blocks("docs/configuration.md", "text")[0])
    write("a.jsonl", LEAK)
    assert cli("scan").out == "No findings in 3 files, 1 allowed.\n"


def test_the_manuals_audit(here):
    for name, changes in (("tools", [{"a": "hello"}]), ("app", [{"a": LEAK}, {"a": None}])):
        git("init", "-q", here.parent / name)
        os.chdir(here.parent / name)
        list(map(commit, changes))
    os.chdir(here)
    result = shell(blocks("docs/audits.md", "sh")[1], URL=str(here.parent / "app"))
    assert (result.status, result.out[:12]) == (1, "app.git/a:1:")
    assert blocks("docs/audits.md", "text")[0] in result.out


def test_the_rule_reference_is_current():
    assert run(sys.executable, ROOT / "docs" / "make_rules.py").out == (ROOT / "docs" / "rules.md").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]+)(?:#([^)]+))?\)", page.read_text("utf-8")):
        headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_project_passes_its_own_scan(cli, published):
    os.chdir(published)
    assert (cli("scan").status, cli("history").status, os.path.exists(".thoughtleaks-allow")) == (0, 0, False)
