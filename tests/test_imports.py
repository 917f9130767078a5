"""The layout's promises: imports run downward, the detector cannot decode, and a clean run loads little."""

import ast
import sys
from importlib.util import resolve_name

import pytest
from conftest import ROOT, run, write
from make import blob, transcript

PACKAGE = ROOT / "src" / "thoughtleaks"
# A module may import from its own line and from those after it.
LAYERS = [
    "__main__",
    "cli",
    "commands",
    "report sources",
    "__init__",
    "library vcr",
    "settings",
    "scrubber",
    "scanner",
    "containers",
    "records",
    "detector",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
DETECTOR_MAY_IMPORT = {
    "__future__",
    "_thread",
    "bisect",
    "hyperscan",
    "importlib",
    "string",
    "collections",
    "functools",
    "hashlib",
    "itertools",
    "operator",
    "re",
    "typing",
}
DETECTOR_MAY_NOT_CALL = {"open", "print", "eval", "exec", "__import__", "fromhex"}
NETWORK = {"socket", "ssl", "http", "urllib.request", "ftplib", "smtplib", "requests", "httpx", "asyncio"}
MODULES = {path.relative_to(PACKAGE).with_suffix("").parts: path for path in sorted(PACKAGE.rglob("*.py"))}


def nodes(parts):
    return ast.walk(ast.parse(MODULES[parts].read_text("utf-8")))


def imports(parts):
    for node in nodes(parts):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(("thoughtleaks", *parts[:-1])))
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("parts", MODULES, ids=".".join)
def test_imports_run_downward_and_never_to_the_network(parts):
    for name in imports(parts):
        top, _, rest = name.partition(".")
        assert not any(f"{name}.".startswith(f"{module}.") for module in NETWORK)
        if top == "thoughtleaks":
            assert LEVEL.get(rest.partition(".")[0], LEVEL["__init__"]) >= LEVEL[parts[0]], name
        elif parts[0] == "detector":
            assert top in DETECTOR_MAY_IMPORT


@pytest.mark.parametrize("parts", [parts for parts in MODULES if parts[0] == "detector"], ids=".".join)
def test_the_detector_does_no_io_and_no_decoding(parts):
    calls = [node for node in nodes(parts) if isinstance(node, ast.Call)]
    names = {getattr(call.func, "id", None) or getattr(call.func, "attr", None) for call in calls}
    assert not names & DETECTOR_MAY_NOT_CALL
    assert not {name for name in imports(parts) if name.startswith("hashlib")} - {"hashlib.sha256"}


def loaded_by(statement):
    script = f"import sys; before = set(sys.modules); {statement}; print(*set(sys.modules) - before)"
    result = run(sys.executable, "-c", script)
    assert result.err == ""
    return set(result.out.split())


def test_a_clean_commit_loads_little(repo):
    write("a.py", "print('Waiting...')\n")
    write("pyproject.toml", "[project]\nname = 'other'\n")
    loaded = loaded_by("from thoughtleaks.cli import main; main(['scan', 'a.py', 'pyproject.toml'])")
    costly = (
        "argparse hashlib json subprocess multiprocessing tomllib tomli pathspec identify tqdm pathlib dataclasses zlib"
    )
    assert "thoughtleaks.scanner" in loaded
    assert not loaded & {*costly.split(), "thoughtleaks.scanner.walk", "thoughtleaks.report"}


def test_detect_loads_no_decoder():
    loaded = loaded_by(f"import thoughtleaks; assert thoughtleaks.detect({transcript(blob())!r})")
    assert not loaded & {"base64", "binascii", "zlib", "gzip", "bz2", "lzma", "json", "struct", "ssl", "pickle"}
