"""Whether a file shows model traffic."""

from .catalog.words import TRAFFIC_WORDS
from .search import Pattern, Searcher

TRAFFIC = Pattern(tuple(TRAFFIC_WORDS.encode().split()), once=True)
_WORDS = Searcher([TRAFFIC])


class Traffic:
    """The answer so far for one file and the bodies in it. The prefilter gives it as it passes the words."""

    is_known = False


def shows_traffic(text: bytes) -> bool:
    return bool(_WORDS.ends(text))
