"""The benchmark's cases, in the order in which they run. Each takes a `Bench` and prints its tables."""

from .growth import growth
from .histories import growing, history, push
from .large import findings, long_line, one_file, outputs, table, trees
from .scrubbing import scrub
from .small import hook, library

_ALL = (trees, one_file, long_line, table, findings, outputs, scrub, history, growing, push, hook, library, growth)
CASES = {case.__name__: case for case in _ALL}
