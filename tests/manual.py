"""Reads and runs the examples in the manual."""

import os
import re

from conftest import ROOT, run


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


def shell(script, **variables):
    # A Python that has none of this suite's packages must not be asked to measure coverage.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("COVERAGE", "PYTEST"))}
    return run("bash", "-eo", "pipefail", "-c", script, env={**environment, **variables})
