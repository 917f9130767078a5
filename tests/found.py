"""What the detector's tests ask of a text."""

from make import expand, fingerprint

from thoughtleaks import scan_bytes


def found(text, name=""):
    data = text.encode() if isinstance(text, str) else text
    return [(finding.rule, finding.fingerprint) for finding in scan_bytes(data, name=name)]


def rules(template, name=""):
    return [rule for rule, _ in found(expand(template)[0], name)]


def finds_all(template, rule):
    """Whether the findings are exactly the template's blobs, under that rule."""
    text, blobs = expand(template)
    return bool(blobs) and found(text) == [(rule, fingerprint(blob)) for blob in blobs]
