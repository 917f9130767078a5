"""Reads and runs the examples in the manual."""

import os
import re

from conftest import ROOT, run


def sections(page):
    """A page's text by its headings. What stands under the title has an empty one."""
    first, *rest = re.split(r"^## (.*)\n", (ROOT / page).read_text("utf-8"), flags=re.MULTILINE)
    return {"": first, **dict(zip(rest[::2], rest[1::2], strict=True))}


def blocks_in(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def block(page, heading="", number=0, language="sh"):
    return blocks_in(sections(page)[heading], language)[number]


def shell(script, **variables):
    # A Python that has none of this suite's packages must not be asked to measure coverage.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("COVERAGE", "PYTEST"))}
    return run("bash", "-eo", "pipefail", "-c", script, env={**environment, **variables})


def statuses(script):
    """The exit status of each line, where a reader would go on after a failure."""
    return [shell(line).status for line in script.splitlines()]
