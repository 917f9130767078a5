"""What the detector's tests ask of a text."""

import zlib

from make import expand, fingerprint

from thoughtleaks import scan_bytes

_FILLER = b"Nothing to see here.\n"


def found(text, name="", *, anywhere=True):
    """The rule and fingerprint of each finding. With `anywhere`, they must be the same in the middle of a long text."""
    data = text.encode() if isinstance(text, str) else text
    findings = _scanned(data, name)
    if anywhere and isinstance(text, str) and len(data) < 20_000:
        assert _scanned(amid_filler(data), name) == findings, "they depend on the place in the file"
    return findings


def _scanned(data, name):
    return [(finding.rule, finding.fingerprint) for finding in scan_bytes(data, name=name)]


def amid_filler(data):
    """At an offset of some thousands that is the same on every run, and differs from text to text."""
    lines, dashes = divmod(zlib.crc32(data) % 4000, len(_FILLER))
    return b"-" * dashes + b"\n" + _FILLER * (60 + lines) + b"\n" + data + b"\n\n" + _FILLER * 60


def rules(template, name="", *, anywhere=True):
    return [rule for rule, _ in found(expand(template)[0], name, anywhere=anywhere)]


def finds_all(template, rule, *, anywhere=True):
    """Whether the findings are exactly the template's blobs, under that rule."""
    text, blobs = expand(template)
    return bool(blobs) and found(text, anywhere=anywhere) == [(rule, fingerprint(blob)) for blob in blobs]
