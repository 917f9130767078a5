"""Find and remove the encrypted reasoning blobs that models leave in transcripts."""

from importlib import import_module

TYPE_CHECKING = False  # The command sets its process up before it loads anything, even `typing`.
if TYPE_CHECKING:
    from . import vcr
    from .library import detect, scan_bytes, scrub_bytes
    from .records import Finding, ThoughtleaksError

__version__ = "0.3.0"
__all__ = ["Finding", "ThoughtleaksError", "__version__", "detect", "scan_bytes", "scrub_bytes", "vcr"]


def __getattr__(name: str) -> object:
    """Each public name is loaded on first use."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "vcr":
        return import_module(".vcr", __name__)
    return globals().setdefault(name, getattr(import_module(".library", __name__), name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
