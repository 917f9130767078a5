"""Times thoughtleaks beside its peers, and prints ratios and peak memory.

Every ratio compares medians from the same run, in which the commands take turns. A peer that is
not on PATH is left out. A command that fails is marked, and the run then exits with 1. Needs a
POSIX system, and thoughtleaks installed with its test extra beside this Python.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from bench import Bench
from cases import CASES
from programs import OURS, PEERS


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)} (default: all)")
    folders = {
        "--folder": "time a scan of this folder; if it holds only folders, such as repositories, also of each one",
        "--repository": "time an audit of this repository's history",
        "--source": "make the inputs from this folder's text files (default: the installed packages, which are easy)",
    }
    for name, text in folders.items():
        parser.add_argument(name, type=Path, action="append", default=[], metavar="PATH", help=text)
    parser.add_argument("--releases", type=str.split, default=[], help="'NAME==1.0 NAME==1.1', to commit in order")
    parser.add_argument("--without", choices=PEERS, action="append", default=[], help="leave out a peer (repeatable)")
    parser.add_argument("--scale", type=float, default=1, help="the inputs' size, where 1 is 500 MB for most")
    parser.add_argument("--runs", type=int, default=3, help="how often each long command is timed (default: 3)")
    work = Path(tempfile.gettempdir(), "thoughtleaks-benchmark")
    parser.add_argument("--work", type=Path, default=work, help="where the inputs are made and kept")
    options = parser.parse_args()
    for path in (*options.folder, *options.repository, *options.source):
        if not path.is_dir():
            parser.error(f"no such folder: {path}")
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    if options.scale <= 0 or options.runs <= 0:
        parser.error("--scale and --runs must be above zero")
    if not shutil.which(OURS):
        parser.error(f"thoughtleaks is not installed beside {sys.executable}")
    return options


def main() -> int:
    options = parse()
    os.environ["PATH"] += os.pathsep + str(Path(OURS).parent)  # pre-commit and some peers are installed there too.
    if absent := [peer for peer in PEERS if peer not in options.without and not shutil.which(peer)]:
        print(f"not on PATH, and left out: {', '.join(absent)}", file=sys.stderr)
    bench = Bench(options)
    for path in options.folder:
        bench.folder(f"Folder {path}", path)
        entries = sorted(path.iterdir())
        if len(entries) > 1 and all(entry.is_dir() and entry.name != ".git" for entry in entries):
            bench.each_folder(entries)
    for path in options.repository:
        bench.repository(f"History of {path}", path)
    for name in options.cases or (() if options.folder or options.repository else CASES):
        CASES[name](bench)
    return int(bench.failed)


if __name__ == "__main__":
    sys.exit(main())
