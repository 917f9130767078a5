"""The layout's promises: imports run downward, the detector cannot decode, and a clean run loads little."""

import ast
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from conftest import ROOT, git, run, write
from make import blob, transcript

PACKAGE = ROOT / "src" / "thoughtleaks"
# A module may import from its own line and from those after it.
LAYERS = [
    "__main__",
    "cli",
    "commands",
    "rewrite",
    "guard",
    "report",
    "jobs",
    "parallel",
    "progress",
    "sources",
    "__init__",
    "library vcr",
    "settings",
    "scrubber",
    "scanner",
    "containers formats",
    "records",
    "detector",
    "search_library",
]
# Here a module or folder may import only from the lines after its own.
DETECTOR_LAYERS = [
    "__init__",
    "finder",
    "window",
    "reader",
    "judge",
    "context placeholder",
    "read",
    "view",
    "prefilter spelling",
    "lookup position randomness traffic",
    "records search slices",
    "catalog",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
DETECTOR_LEVEL = {name: level for level, names in enumerate(DETECTOR_LAYERS) for name in names.split()}
DETECTOR_MAY_IMPORT = {
    "__future__",
    "bisect",
    "importlib",
    "collections",
    "functools",
    "hashlib",
    "itertools",
    "re",
    "threading",
    "typing",
}
DETECTOR_MAY_NOT_CALL = {"open", "print", "eval", "exec", "__import__", "fromhex"}
NETWORK = {"socket", "ssl", "http", "urllib.request", "ftplib", "smtplib", "requests", "httpx", "asyncio"}
MODULES = {path.relative_to(PACKAGE).with_suffix("").parts: path for path in sorted(PACKAGE.rglob("*.py"))}
DETECTOR = [parts for parts in MODULES if parts[0] == "detector"]


@cache
def nodes(parts):
    kinds = (ast.Import, ast.ImportFrom, ast.Call, ast.FunctionDef)
    return [node for node in ast.walk(ast.parse(MODULES[parts].read_text("utf-8"))) if isinstance(node, kinds)]


def imports(parts, among=None):
    for node in nodes(parts) if among is None else among:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(("thoughtleaks", *parts[:-1])))
            yield from (f"{module}.{alias.name}" for alias in node.names)


def module_of(name):
    """The module of the package that a dotted name is, or is defined in."""
    path = tuple(name.split(".")[1:])
    return next(parts for parts in ((*path, "__init__"), path, (*path[:-1], "__init__"), path[:-1]) if parts in MODULES)


def own_imports(parts):
    """Those inside functions and under `TYPE_CHECKING` count too."""
    return {module_of(name) for name in imports(parts) if name.partition(".")[0] == "thoughtleaks"}


@pytest.mark.parametrize("parts", MODULES, ids=".".join)
def test_imports_run_downward_and_never_to_the_network(parts):
    for name in imports(parts):
        top, _, rest = name.partition(".")
        assert not any(f"{name}.".startswith(f"{module}.") for module in NETWORK)
        if top == "thoughtleaks":
            assert LEVEL.get(rest.partition(".")[0], LEVEL["__init__"]) >= LEVEL[parts[0]], name
        elif parts[0] == "detector":
            assert top in DETECTOR_MAY_IMPORT


def test_there_is_no_import_cycle():
    order = TopologicalSorter({parts: own_imports(parts) for parts in MODULES}).static_order()
    assert set(order) == set(MODULES)  # A cycle raises an error that names its modules.


@pytest.mark.parametrize("parts", DETECTOR, ids=".".join)
def test_imports_run_downward_inside_the_detector(parts):
    level = DETECTOR_LEVEL[parts[1]]
    others = [other[1] for other in own_imports(parts) if other in DETECTOR and other[1] != parts[1]]
    assert not [other for other in others if DETECTOR_LEVEL[other] <= level]


def test_the_detector_is_used_only_through_its_interface():
    outside = [parts for parts in MODULES if parts not in DETECTOR]
    used = {(parts, other) for parts in outside for other in own_imports(parts) if other in DETECTOR}
    assert used
    assert not {(parts, other) for parts, other in used if other != ("detector", "__init__")}


def test_few_modules_lie_loose_in_the_package():
    assert len([parts for parts in MODULES if len(parts) == 1]) <= 10


def test_the_detector_uses_all_that_it_may_import():
    used = {name.partition(".")[0] for parts in DETECTOR for name in imports(parts)}
    assert not DETECTOR_MAY_IMPORT - used


@pytest.mark.parametrize("parts", DETECTOR, ids=".".join)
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


# What people wait for every day: a commit, a refusal, a small folder, a clean history, the library, the filter.
STARTS = [
    "main(['scan', 'a.py'])",
    "main(['scan', '--staged', 'a.py'])",
    "main(['scan', 'leak.jsonl'])",
    "main(['scan', '.'])",
    "main(['scan', '--format=json', 'a.py'])",
    "main(['scan', '--format=json', '.'])",
    "main(['history'])",
    "main(['scrub', 'a.py'])",
    "main(['scan', '--config=own.toml', '-'])",
    "import thoughtleaks; thoughtleaks.detect('words'); thoughtleaks.vcr",
    "import thoughtleaks.commands.filter_process",
]
NOT_EVERYWHERE = ("fcntl", "hyperscan", "thoughtleaks.formats.parquet")  # The last needs cramjam.


def loaded_for(name):
    """The module that must be loaded for a dotted name."""
    if name.startswith("thoughtleaks."):
        return ".".join(("thoughtleaks", *module_of(name))).removesuffix(".__init__")
    return name.rpartition(".")[0] or name


def test_every_import_in_a_function_spares_some_start(repo):
    write("a.py", "print('Waiting...')\n")
    write("leak.jsonl", transcript(blob()))
    git("add", ".")
    write("own.toml", "strict = false\n")
    loads = [loaded_by(f"from thoughtleaks.cli import main; {start}") for start in STARTS]
    needless, checked = [], 0
    for parts in MODULES:
        importer = ".".join(("thoughtleaks", *parts)).removesuffix(".__init__")
        functions = (node for node in nodes(parts) if isinstance(node, ast.FunctionDef))
        for name in imports(parts, [node for function in functions for node in ast.walk(function)]):
            module = loaded_for(name)
            checked += 1
            is_spared = any(importer in loaded and module not in loaded for loaded in loads)
            if not is_spared and not module.startswith(NOT_EVERYWHERE):
                needless.append((importer, module))
    assert needless == []
    assert checked > 0


def test_detect_loads_no_decoder():
    loaded = loaded_by(f"import thoughtleaks; assert thoughtleaks.detect({transcript(blob())!r})")
    assert not loaded & {"base64", "binascii", "zlib", "gzip", "bz2", "lzma", "json", "struct", "ssl", "pickle"}
