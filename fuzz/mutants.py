"""Measures the detector's tests: how many of a random sample of Cosmic Ray's mutants do they kill?

    pip install -e '.[test]' cosmic-ray
    python fuzz/mutants.py --seed 1 --count 120
    python fuzz/mutants.py --seed 1 --count 120 --only 17 42   # Two of them again, after adding tests.

The sample is uniform over every mutant of the detector, except those in annotations and under `TYPE_CHECKING`.
The same seed draws the same sample from the same source. The mutants run one at a time, on a copy of the
checkout. A survivor takes as long as the tests do, and is printed with its changed line. POSIX only.
"""

import argparse
import ast
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

ROOT = Path(__file__).resolve().parent.parent
DETECTOR = Path("src/thoughtleaks/detector")
# A mutant that makes one test take this many seconds is in an endless loop. The slowest test takes about two.
PYTEST_OPTIONS = "-x -n0 --tb=no --assert=plain -o faulthandler_timeout=10 -o faulthandler_exit_on_timeout=true"
SLOW_FILES = ("test_fields.py", "test_finder.py")
MOST_MEMORY = 3 * 1024**3  # A mutant may turn a product into a power.


class Mutant(NamedTuple):
    path: Path  # Within the detector.
    line: int
    operator: str
    occurrence: int


def type_spans(source: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Where the code stands that only a type checker reads."""
    for node in ast.walk(ast.parse(source)):
        parts = [getattr(node, "annotation", None), getattr(node, "returns", None)]
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            parts.append(node)
        yield from (((one.lineno, one.col_offset), (one.end_lineno, one.end_col_offset)) for one in parts if one)


def all_mutants(detector: Path) -> Iterator[Mutant]:
    operators = {name: get_operator(name)() for name in sorted(operator_names()) if not get_operator(name).arguments()}
    for path in sorted(detector.rglob("*.py")):
        source = path.read_text("utf-8")
        nodes, skipped = list(ast_nodes(get_ast(source))), list(type_spans(source))
        for name, operator in operators.items():
            starts = [start for node in nodes for start, _ in operator.mutation_positions(node)]
            for occurrence, start in enumerate(starts):
                if not any(first <= start < last for first, last in skipped):
                    yield Mutant(path.relative_to(detector), start[0], name, occurrence)


def nearest_first(copy: Path, path: Path, tests: list[str]) -> list[str]:
    """The test files, beginning with the one that mirrors `path` and then the quick ones in its folder."""
    mirror = Path("tests/detector") / path.with_name(f"test_{path.stem}")
    files = [file.relative_to(copy) for folder in tests for file in sorted((copy / folder).rglob("test_*.py"))]
    files.sort(
        key=lambda file: (not str(file).startswith(str(mirror)), file.name in SLOW_FILES, file.parent != mirror.parent)
    )
    return [str(file) for file in files]


def run_tests(copy: Path, files: list[str], timeout: float) -> str:
    try:
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *PYTEST_OPTIONS.split(), *files],
            cwd=copy,
            env={**os.environ, "PYTHONPATH": str(copy / "src")},
            capture_output=True,
            timeout=timeout,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY)),
        )
    except subprocess.TimeoutExpired:
        return "timed out"
    if b"Timeout (" in done.stderr:
        return "timed out"
    return "killed" if done.returncode else "survived"


def try_mutant(copy: Path, mutant: Mutant, tests: list[str], timeout: float) -> tuple[str, str]:
    """The outcome, and the first line that the mutant changed."""
    file = copy / DETECTOR / mutant.path
    source = file.read_text("utf-8")
    mutated = mutate_code(source, get_operator(mutant.operator)(), mutant.occurrence)
    changed = next(new for old, new in zip(source.splitlines(), mutated.splitlines(), strict=False) if old != new)
    try:
        put(file, mutated)
        return run_tests(copy, nearest_first(copy, mutant.path, tests), timeout), changed.strip()
    finally:
        put(file, source)


def put(file: Path, source: str) -> None:
    """Python would take its cached bytecode for a file of the same size that was written in the same second."""
    file.write_text(source, "utf-8")
    for cached in file.parent.glob(f"__pycache__/{file.stem}.*"):
        cached.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--only", type=int, nargs="+", metavar="NUMBER", help="run only these of the sample")
    parser.add_argument("--tests", nargs="+", default=["tests/detector"], metavar="FOLDER")
    parser.add_argument("--timeout", type=float, default=60, help="seconds, after which a mutant counts as killed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "checkout"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", ".venv*", "__pycache__", ".*_cache"))
        if run_tests(copy, options.tests, options.timeout) != "survived":
            sys.exit("The tests must pass in time before anything is mutated.")
        mutants = list(all_mutants(copy / DETECTOR))
        outcomes = []
        for number, mutant in enumerate(random.Random(options.seed).sample(mutants, options.count)):
            if not options.only or number in options.only:
                outcome, changed = try_mutant(copy, mutant, options.tests, options.timeout)
                outcomes.append(outcome)
                print(
                    f"{number:3} {outcome:9} {mutant.path}:{mutant.line} {mutant.operator}\n    {changed}", flush=True
                )
    killed = len(outcomes) - outcomes.count("survived")
    print(
        f"{killed} of {len(outcomes)} killed ({outcomes.count('timed out')} by the timeout), of {len(mutants)} in all."
    )


if __name__ == "__main__":
    main()
