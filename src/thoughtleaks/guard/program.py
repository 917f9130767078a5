"""How a hook or a filter finds the `thoughtleaks` command, and whether what it finds would start."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import sysconfig
from functools import cache

from ..records import ThoughtleaksError
from ..report.wording import printable
from .reading import output_of

NAME = "thoughtleaks"

# A first line with a space in it, or that of a Windows program, does not tell.
_HAS_ITS_PYTHON = """{ read -r line <"$program"; case $line in *' '*) ;; '#!/'*) [ -x "${line#??}" ] ;; esac; }"""
_RECORDED = re.compile(
    r"""
    \b(?:recorded|program)=              # The second name is that of version 0.2.
    ((?:'[^']*' | "'" | [\w@%+=:,./-])+) # One word, as `shlex.quote` writes it.
    ;
    """,
    re.VERBOSE,
)


def find_program(remedy: str, path: str | None = None) -> str:
    """One line of shell code that sets `$program`, or else exits 2 with a message that names the command `remedy`.

    The full path comes first, because editors and git clients run hooks without the user's PATH. In a container or
    after an upgrade, that path or the Python that it names may be gone, and then PATH is all there is.
    """
    complaint = "thoughtleaks: %s is gone, and PATH has no other. Install it again, then run `%s`.\\n"
    fail = f"""printf '{complaint}' "$recorded" {shlex.quote(remedy)} >&2; exit 2"""
    return (
        f'recorded={shlex.quote(path or this_program())}; program="$recorded"; '
        f'[ -x "$program" ] && {_HAS_ITS_PYTHON} || program=$(command -v {NAME}) || {{ {fail}; }}'
    )


def recorded_in(script: str) -> str:
    """The path that `find_program` put into a script, or nothing."""
    paths = (shlex.split(word)[0] for word in _RECORDED.findall(script))
    return next((path for path in paths if NAME in path), "")


def why_the_recorded_one_fails(script: str) -> str:
    program = recorded_in(script)
    falls_back = f"command -v {NAME}" in script
    if falls_back and not _is_there(program) and shutil.which(NAME):
        program = NAME
    return why_it_fails(program)


def why_it_fails(program: str) -> str:
    found = shutil.which(program)
    if not found:
        return f"calls {printable(program)}, which is {'gone' if '/' in program else 'not on PATH'}"
    if not _starts(found, os.path.getmtime(found)):
        return f"calls {printable(found)}, which does not start"
    return ""


@cache
def _starts(program: str, _changed_at: float) -> bool:
    """It may be there and still be broken, as after an upgrade of Python."""
    return output_of(program, "--version").startswith(NAME)


def _is_there(path: str) -> bool:
    """The test that `find_program` makes before it turns to PATH."""
    if not shutil.which(path):
        return False
    with open(path, "rb") as file:
        line = file.readline().strip()
    return b" " in line or not line.startswith(b"#!/") or os.access(line[2:], os.X_OK)


def this_program() -> str:
    """The script, and not `python -m`, which would import from the repository that is being checked."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    if os.path.basename(sys.argv[0]).startswith(NAME):
        folders.insert(0, os.path.dirname(os.path.abspath(sys.argv[0])))
    found = shutil.which(NAME, path=os.pathsep.join(folders))
    if not found:
        raise ThoughtleaksError("git needs the `thoughtleaks` command; install the package with pip or uv first")
    return os.path.abspath(found).replace(os.sep, "/")
