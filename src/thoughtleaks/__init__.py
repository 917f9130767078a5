"""Find and remove the encrypted reasoning blobs that models leave in transcripts."""

from . import vcr
from .library import detect, scan_bytes, scrub_bytes
from .records import Finding, ThoughtleaksError

__version__ = "0.2.0"
__all__ = ["Finding", "ThoughtleaksError", "__version__", "detect", "scan_bytes", "scrub_bytes", "vcr"]
