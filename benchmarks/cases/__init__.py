"""The benchmark's cases, in the order in which they run. Each takes a `Bench` and prints its tables."""

from .daily import checking, fix_growth, refusal, tracking
from .growth import growth
from .histories import growing, history, push
from .large import findings, long_line, one_file, outputs, table, trees
from .scrubbing import scrub
from .small import hook, library

_SCANS = (trees, one_file, long_line, table, findings, outputs, history, growing, push, hook, library, growth)
_FIXES = (scrub, refusal, tracking, checking, fix_growth)
CASES = {case.__name__: case for case in (*_SCANS, *_FIXES)}
