"""Polly.js finds a recorded request by its `_id`, a hash of the request, so a changed request needs a new one.

The hash is the MD5 of the method, URL, headers and body as JSON with sorted keys (`_identify` in
@pollyjs/core). Its option `matchRequestsBy` leaves some of those out, and the recording does not say
which, so the usual choices are tried until one gives the recorded id.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from hashlib import md5
from itertools import combinations, product
from typing import Any, NamedTuple

from .refusal import refusal

LARGEST_RECORDING = 32 * 1024 * 1024
_MOST_NAMED_HEADERS = 3  # That a configuration is taken to leave out, or to keep.
_MOST_HEADERS = 40
_CANNOT_BE_MENDED = (
    "Polly.js would no longer find a changed request, and its id cannot be worked out; "
    "record again with `matchRequestsBy: {headers: false}`, then scrub"
)


class _Matching(NamedTuple):
    left_out: frozenset[str]  # Of the request's four parts.
    headers_left_out: frozenset[str]


def is_recording(head: bytes) -> bool:
    return bool(re.match(rb'\s*\{\s*"log":\s*\{\s*"_recordingName"', head))


def with_new_ids(old: bytes, new: bytes) -> bytes:
    """`new` is the recording `old` after scrubbing."""
    try:
        entries = zip(*(json.loads(text)["log"]["entries"] for text in (old, new)), strict=True)
        requests = [(one["_id"], _parts(one["request"]), _parts(other["request"])) for one, other in entries]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):  # Polly could not read it either.
        return new
    ids: dict[bytes, bytes] = {}
    known: list[_Matching] = []
    for recorded, before, after in requests:
        if before != after:
            matching = _matching_of(recorded, before, known)
            known = [matching]
            ids[recorded.encode()] = _id_of(after, matching, {}).encode()
    return re.sub(rb'("_id":\s*")([\da-f]{32})', lambda found: found[1] + ids.get(found[2], found[2]), new)


def _parts(request: Any) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    for header in request["headers"]:
        name, value = header["name"].lower(), header["value"]
        headers[name] = [*headers.get(name, ()), value] if header.get("_fromType") == "array" else value
    address, mark, query = request["url"].partition("#")[0].partition("?")
    url = address + mark + "&".join(sorted(query.split("&"), key=lambda pair: pair.partition("=")[0]))
    parts = {"headers": headers, "method": request["method"].upper(), "url": url}
    if body := request.get("postData", {}).get("text"):
        parts["body"] = body
    return parts


def _matching_of(recorded: str, parts: dict[str, Any], likely: list[_Matching]) -> _Matching:
    started: dict[bool, Any] = {}
    for choices in (likely, _matchings(list(parts["headers"]))):
        for matching in choices:
            if _id_of(parts, matching, started) == recorded:
                return matching
    raise refusal(_CANNOT_BE_MENDED)


def _matchings(headers: list[str]) -> Iterator[_Matching]:
    names = ("headers", "body", "url", "method")
    for size in range(len(names) + 1):
        yield from (_Matching(frozenset(some), frozenset()) for some in combinations(names, size))
    for size, left_out in product(range(_MOST_NAMED_HEADERS + 1), ((), ("body",))):
        for some in combinations(headers[:_MOST_HEADERS], size):
            yield _Matching(frozenset(left_out), frozenset(some))
            yield _Matching(frozenset(left_out), frozenset(headers).difference(some))


def _id_of(parts: dict[str, Any], matching: _Matching, started: dict[bool, Any]) -> str:
    """The body sorts first and may be long, so `started` keeps the hash of this request up to its end."""
    kept = {name: value for name, value in parts.items() if name not in matching.left_out}
    if "headers" in kept:
        kept["headers"] = {name: one for name, one in kept["headers"].items() if name not in matching.headers_left_out}
    body = kept.pop("body", None)
    if bool(body) not in started:
        started[bool(body)] = md5(b'{"body":' + _as_json(body) if body else b"{", usedforsecurity=False)
    digest = started[bool(body)].copy()
    if body and kept:
        digest.update(b",")
    digest.update(_as_json(kept).removeprefix(b"{"))
    return str(digest.hexdigest())


def _as_json(value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return text.encode(errors="backslashreplace")
