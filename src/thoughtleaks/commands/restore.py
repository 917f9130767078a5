"""`thoughtleaks restore`."""

from __future__ import annotations

from ..rewrite.call import Call
from ..rewrite.restoring import restore_in_place
from ..rewrite.summary import summary_of_restoring
from ..settings.options import CLEAN, ERROR, Options, settings_for
from . import console
from .finish import print_errors


def run(options: Options) -> int:
    policy, exclusion = settings_for(options)
    result = restore_in_place(Call(options, policy), exclusion)
    result.outcome.sort()
    print_errors(result.outcome)
    console.lines(summary_of_restoring(result, options))
    return ERROR if result.outcome.errors else CLEAN
