"""Filters for vcrpy, so that a cassette never holds a blob. The live client still gets the real one."""

from __future__ import annotations

from typing import Any

from .records import Outcome, ThoughtleaksError

_TEXT = (str, bytes, bytearray)
_CODINGS = {"gzip", "x-gzip", "deflate", "br", "zstd", "bzip2", "xz", "lz4"}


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
    old = _as_bytes(body)
    named = {name.lower(): name for name in headers}
    new = _scrubbed_through(old, _codings(headers.get(named.get("content-encoding", ""), "")))
    name = named.get("content-length")
    if name and _values(headers[name])[:1] == [str(len(old))]:
        headers[name] = [str(len(new))] if isinstance(headers[name], list) else str(len(new))
    return new.decode("utf-8", "surrogateescape") if isinstance(body, str) else new


def _scrubbed_through(body: bytes, codings: list[str]) -> bytes:
    """Raises rather than let a compressed body through unread, since it could hold a blob."""
    from .containers.content import starts_like_text
    from .scrubber import scrubbed_bytes

    if not _CODINGS.issuperset(codings) and not starts_like_text(body):
        raise ThoughtleaksError("a body has a Content-Encoding that cannot be opened; ask the server for gzip")
    # The last coding is the outermost. Each layer drops a suffix of the name, which then tells the next one.
    name = ".".join(("body", *codings[:-1], "outermost"))
    outcome = Outcome()
    new = scrubbed_bytes(body, name, outcome, coding=codings[-1] if codings else None)
    if codings and outcome.not_inspected:
        raise ThoughtleaksError(outcome.not_inspected[0].reason)
    return new


def _codings(header: object) -> list[str]:
    """In the order in which they were applied, without those that compress nothing."""
    names = (name.strip() for value in _values(header) for name in value.lower().split(","))
    return [name for name in names if name not in ("", "identity", "none", "utf-8", "binary", "aws-chunked")]


def _values(header: object) -> list[str]:
    values = header if isinstance(header, (list, tuple)) else [header]
    return [value.decode("latin-1") if isinstance(value, bytes) else str(value) for value in values]
