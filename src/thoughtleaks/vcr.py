"""Filters for vcrpy, so that a cassette never holds a blob. The live client still gets the real one."""

from __future__ import annotations

from typing import Any

from .records import Outcome, Policy, ThoughtleaksError

_TEXT = (str, bytes, bytearray)


def before_record_request(request: Any) -> Any:
    """For vcrpy's option of this name. vcrpy also applies it before matching, so replay still works."""
    body = getattr(request, "body", None)
    if isinstance(body, (dict, list)):  # aiohttp's `json=`.
        return _with_body(request, _scrubbed_data(body), request.headers)
    if hasattr(body, "__next__"):  # vcrpy holds a file or an iterator in full, and hands out a new view of it.
        body = b"".join(map(_as_bytes, request.body))
    if not isinstance(body, _TEXT):
        return request
    headers = dict(request.headers)
    scrubbed = _scrubbed(body, headers)
    return request if scrubbed == body else _with_body(request, scrubbed, headers)


def before_record_response(response: Any) -> Any:
    """For vcrpy's option of this name."""
    body = response.get("body") if response else None
    if not body or not isinstance(body.get("string"), _TEXT):
        return response
    headers = dict(response.get("headers", {}))
    return {**response, "body": {**body, "string": _scrubbed(body["string"], headers)}, "headers": headers}


def _as_bytes(chunk: str | bytes | bytearray | int) -> bytes:
    if isinstance(chunk, str):
        return chunk.encode("utf-8", "surrogateescape")
    return bytes([chunk]) if isinstance(chunk, int) else bytes(chunk)


def _with_body(request: Any, body: object, headers: object) -> Any:
    return type(request)(request.method, request.uri, body, headers)


def _scrubbed_data(data: object) -> object:
    import json

    return json.loads(_scrubbed(json.dumps(data, default=str), {}))


def _scrubbed(body: str | bytes | bytearray, headers: dict[str, Any]) -> str | bytes:
    """The body without its blobs. Corrects the length in `headers`."""
    from .scrubber import scrub

    old = _as_bytes(body)
    named = {name.lower(): name for name in headers}
    coding = str(_first(headers.get(named.get("content-encoding", ""), ""))).lower()
    outcome = Outcome()
    new = scrub(old, "", Policy(), outcome, coding=coding or None)
    if coding in ("br", "zstd") and outcome.not_inspected:  # Recording it unread could write a blob.
        raise ThoughtleaksError(outcome.not_inspected[0].reason)
    name = named.get("content-length")
    if name and str(_first(headers[name])) == str(len(old)):
        headers[name] = [str(len(new))] if isinstance(headers[name], list) else str(len(new))
    return new.decode("utf-8", "surrogateescape") if isinstance(body, str) else new


def _first(value: object) -> object:
    value = value[0] if isinstance(value, list) and value else value
    return value.decode("latin-1") if isinstance(value, bytes) else value
