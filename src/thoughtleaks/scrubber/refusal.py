"""How the scrubber says no."""

from __future__ import annotations

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from ..containers.content import UnopenedError
from ..records import ThoughtleaksError

_CANNOT_BE_SCRUBBED = "cannot be scrubbed: "


def refusal(reason: str) -> ThoughtleaksError:
    return ThoughtleaksError(_CANNOT_BE_SCRUBBED + reason)


@contextmanager
def worded_for_restoring() -> Iterator[None]:
    """Restoring rewrites a file by the same steps, and so meets the same refusals."""
    try:
        yield
    except ThoughtleaksError as error:
        error.args = (str(error).replace(_CANNOT_BE_SCRUBBED, "cannot be restored: "),)
        raise


@contextmanager
def failures_refused(kind: str) -> Iterator[None]:
    """Turns a container's failure into a refusal. A library's message may quote data, so it is dropped."""
    try:
        yield
    except (ThoughtleaksError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL, errno.EOVERFLOW):
            raise  # A full disk is no fault of the data.
        reason = str(error) if isinstance(error, UnopenedError) else "is damaged"
        raise refusal(f"its {kind} data {reason}") from None
