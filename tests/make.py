"""Makes blobs, and files that hold them, at run time. Nothing here uses the product."""

import base64
import bz2
import csv
import gzip
import hashlib
import html
import io
import json
import lzma
import pprint
import random
import re
import sqlite3
import string
import struct
import sys
import tarfile
import tempfile
import textwrap
import urllib.parse
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

import yaml

STANDARD = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
URL_SAFE = STANDARD[:62] + "-_"
STARTS = {"OPENAI": "gAAAAA" + "Bp", "CLAUDE": "EqQB" + "CkYI", "GEMINI": "CtkE" + "AQzG", "RANDOM": ""}


def blob(kind="CLAUDE", length=448, seed=0):
    rng = seed if isinstance(seed, random.Random) else random.Random(f"{kind}{length}{seed}")
    text = (STARTS[kind] + "".join(rng.choices(URL_SAFE if kind == "OPENAI" else STANDARD, k=length)))[:length]
    padding = rng.randrange(3) if length % 4 == 0 and length > 50 else 0
    return text[: length - padding - 1] + "A" + "=" * padding if padding else text


def run(length):
    return (STANDARD * (length // 64 + 1))[:length]


def core(text):
    return text.replace("-", "+").replace("_", "/").rstrip("=")


def fingerprint(text):
    return hashlib.sha256(core(text).encode()).hexdigest()[:16]


def placeholder(text):
    digits = "".join("ABEFQRUV"[int(digit)] for digit in f"{int(fingerprint(text)[:15], 16):020o}")
    return ("SCRUBBED" + digits).ljust(len(core(text)), "A") + "=" * text.count("=")


def expand(template, seed=0):
    """The template with its markers filled in, and the blobs that it now holds."""
    blobs = []

    def fill(marker):
        blobs.append(blob(marker[1], int(marker[2] or 448), seed if seed else len(blobs)))
        return blobs[-1]

    return re.sub(r"<(OPENAI|CLAUDE|GEMINI|RANDOM)(?::(\d+))?>", fill, template), blobs


def thinking(signature, text="Count the apples."):
    return {"type": "thinking", "thinking": text, "signature": signature}


def transcript(signature):
    return json.dumps({"role": "assistant", "content": [thinking(signature)]}) + "\n"


def reference_cases():
    """Content, whether it is a finding, and whether it is one with --strict."""
    yield json.dumps({"type": "reasoning", "encrypted_content": "gAAAA" + "AB..."}), True, True
    yield json.dumps({"type": "redacted_thinking", "data": "EvwB" + "CkYI...opaque..."}), True, True
    for layout in ("{}", "It read {} and stopped.", "assistant said: {}", '{{"content": "{}"}}', '["a", "{}"]'):
        yield layout.format(run(300)), True, True
    for layout in ('{{"nextPageToken": "{}"}}', "data:image/png;base64,{}"):
        yield layout.format(run(300)), False, True
    for clean in ("The apples are counted. " * 40, run(64), "0123456789abcdef" * 32):
        yield clean, False, False


def leaks(text, secret, size=12):
    secret = secret.rstrip("=")
    return any(secret[at : at + size] in text for at in range(len(secret) - size + 1))


# Spellings: from a JSON text to another way of writing it.


def lines(text, width):
    return [text[at : at + width] for at in range(0, len(text), width)]


def nested(text, depth):
    for _ in range(depth):
        text = json.dumps({"body": text})
    return text


def in_csv(text):
    output = io.StringIO()
    csv.writer(output).writerows([["id", "response"], [1, text]])
    return output.getvalue()


def php(text):
    return text.replace("/", "\\/")


def dotnet(text):
    return text.replace("+", "\\u002B").replace("=", "\\u003d")


def entities(text):
    return "<pre>" + html.escape(text).replace("/", "&#x2F;").replace("+", "&#43;").replace("=", "&equals;") + "</pre>"


def notebook(text):
    return json.dumps({"cells": [{"outputs": [{"text": text.splitlines(keepends=True)}]}]}, indent=1)


def literals(text, width, joiner):
    return "BODY = (\n    " + f"{joiner}\n    ".join(repr(line) for line in lines(text, width)) + "\n)\n"


def printed(text, width, how, export="text"):
    from rich.console import Console
    from rich.panel import Panel
    from rich.table import Table
    from rich.text import Text

    console = Console(file=io.StringIO(), width=width, record=True, force_terminal=True, color_system="standard")
    if how == "object":
        console.print(json.loads(text), overflow="fold")
    elif how == "panel":
        console.print(Panel(Text(text)))
    elif how == "log":
        console.log(text, markup=False)
    else:
        table = Table("n")
        table.add_column("response", overflow="fold")
        table.add_column("cost")
        table.add_row("1", Text(text), "0.02")
        console.print(table)
    if export == "html":
        return console.export_html(inline_styles=True)
    return console.file.getvalue() if export == "ansi" else console.export_text()


SPELLINGS = {
    "plain": lambda text, width: text,
    "indented": lambda text, width: json.dumps(json.loads(text), indent=2).replace("\n", "\r\n"),
    "sorted": lambda text, width: json.dumps(json.loads(text), sort_keys=True, separators=(",", ":")),
    "events": lambda text, width: f"event: delta\ndata: {text}\n\n",
    "nested": lambda text, width: nested(text, 1 + width % 5),
    "php": lambda text, width: php(text),
    "php-nested": lambda text, width: nested(php(text), 2),
    "dotnet": lambda text, width: dotnet(text),
    "dotnet-nested": lambda text, width: json.dumps(text).replace('\\"', "\\u0022").replace("+", "\\u002B"),
    "percent": lambda text, width: "body=" + urllib.parse.quote_plus(text),
    "percent-twice": lambda text, width: urllib.parse.quote(urllib.parse.quote(text, safe=""), safe=""),
    "entities": lambda text, width: entities(text),
    "csv": lambda text, width: in_csv(text),
    "yaml": lambda text, width: yaml.safe_dump(json.loads(text)),
    "yaml-string": lambda text, width: yaml.safe_dump({"body": text}, width=width),
    "yaml-folded": lambda text, width: yaml.safe_dump({"body": php(text)}, width=width, default_style='"'),
    "yaml-dotnet": lambda text, width: yaml.safe_dump({"body": dotnet(text)}, width=width, default_style='"'),
    "repr": lambda text, width: pprint.pformat(json.loads(text), width=width),
    "pprint-string": lambda text, width: pprint.pformat(json.dumps(json.loads(text), indent=1), width=width),
    "adjacent": lambda text, width: literals(text, width, ""),
    "concatenated": lambda text, width: literals(text, width, " +"),
    "wrapped": lambda text, width: "\n".join(lines(text, width)) + "\n",
    "wrapped-crlf": lambda text, width: "\r\n".join(lines(text, width)) + "\r\n",
    "commented": lambda text, width: textwrap.indent("\n".join(lines(text, width)), "# ") + "\n",
    "ci-log": lambda text, width: textwrap.indent("\n".join(lines(text, width)), "2026-03-04T05:06:07.890Z "),
    "notebook": lambda text, width: notebook("\n".join(lines(text, width))),
    "rich": lambda text, width: printed(text, width, "object"),
    "rich-ansi": lambda text, width: printed(text, width, "object", "ansi"),
    "rich-html": lambda text, width: printed(text, width, "object", "html"),
    "rich-notebook": lambda text, width: notebook(printed(text, width, "object", "ansi")),
    "rich-notebook-html": lambda text, width: notebook(printed(text, width, "object", "html")),
    "rich-panel": lambda text, width: printed(text, width, "panel"),
    "rich-panel-ansi": lambda text, width: printed(text, width, "panel", "ansi"),
    "rich-table": lambda text, width: printed(text, width + 20, "table"),
}


# Containers: from bytes to bytes, and back with each format's own library.


def zstd():
    return __import__("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd", fromlist=["zstd"])


def zipped(members, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return output.getvalue()


def tarred(members, layout=tarfile.PAX_FORMAT):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w", format=layout) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size, info.mode, info.mtime, info.uname = len(data), 0o640, 1_700_000_000, "ci"
            archive.addfile(info, io.BytesIO(data))
    return output.getvalue()


def database(*statements):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "runs.db")
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute("pragma secure_delete = off")
            connection.execute("pragma synchronous = off")
            for statement, *values in statements:
                connection.execute(statement, values)
        return path.read_bytes()


def selected(data, *queries):
    """The rows that each query gives in a database."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "runs.db").write_bytes(data)
        with closing(sqlite3.connect(Path(folder, "runs.db"))) as connection:
            return [connection.execute(query).fetchall() for query in queries]


def parquet(columns, **options):
    import pyarrow.parquet

    output = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), output, **options)
    return output.getvalue()


def parquet_table(data):
    import pyarrow.parquet

    return pyarrow.parquet.ParquetFile(io.BytesIO(data), page_checksum_verification=True).read()


def arrow(columns, layout="stream", rows_a_batch=None, **options):
    import pyarrow

    table, output = pyarrow.table(columns), io.BytesIO()
    start = pyarrow.ipc.new_stream if layout == "stream" else pyarrow.ipc.new_file
    with start(output, table.schema, options=pyarrow.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, rows_a_batch)
    return output.getvalue()


def arrow_table(data):
    import pyarrow

    table = (pyarrow.ipc.open_file if data.startswith(b"ARROW1") else pyarrow.ipc.open_stream)(data).read_all()
    table.validate(full=True)
    return table


def workbook(rows):
    import openpyxl

    book, output = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(output)
    return output.getvalue()


def workbook_rows(data):
    import openpyxl

    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(data)).active.values]


def netstring(value):
    if isinstance(value, dict):
        data, mark = b"".join(netstring(item) for pair in value.items() for item in pair), b"}"
    elif isinstance(value, list):
        data, mark = b"".join(map(netstring, value)), b"]"
    elif isinstance(value, str):
        data, mark = value.encode(), b";"
    else:
        data, mark = (b"", b"~") if value is None else (value, b",")
    return b"%d:%s%s" % (len(data), data, mark)


def flow(body, coding=b"identity", websocket=None):
    """One flow of a mitmproxy capture, abridged."""
    headers = [[b"Content-Encoding", coding], [b"Content-Length", b"%d" % len(body)]]
    request = {"content": None, "headers": [[b"Cookie", run(300).encode()]]}
    return netstring({"websocket": websocket, "response": {"content": body, "headers": headers}, "request": request})


def event(payload):
    headers = b"\x0b:event-type\x07\x00\x05chunk\x0d:message-type\x07\x00\x05event"
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))


def payloads(stream):
    while stream:
        total, headers, checksum = struct.unpack_from(">III", stream)
        assert checksum == zlib.crc32(stream[:8])
        assert stream[total - 4 : total] == struct.pack(">I", zlib.crc32(stream[: total - 4]))
        yield stream[12 + headers : total - 4]
        stream = stream[total:]


def invoke_stream(data):
    return event(b'{"p": "abc"}') + event(json.dumps({"bytes": b64(data), "p": "abcdef"}).encode())


def b64(data):
    return base64.b64encode(data).decode()


def cassette(body, coding=None):
    headers = {"content-length": [str(len(body))], **({"content-encoding": [coding]} if coding else {})}
    request = {"body": "{}", "headers": {"content-length": ["2"]}, "method": "POST", "uri": "https://example.com/"}
    interaction = {"request": request, "response": {"body": {"string": body}, "headers": headers}}
    return yaml.safe_dump({"interactions": [interaction], "version": 1}).encode()


def cassette_body(data):
    response = yaml.safe_load(data)["interactions"][0]["response"]
    assert response["headers"]["content-length"] == [str(len(response["body"]["string"]))]
    return response["body"]["string"]


def ruby_cassette(body):
    return f"response:\n  body:\n    string: !binary |-\n      {b64(body)}\n  recorded_at: today\n".encode()


def har(body):
    content = {"size": len(body), "text": b64(body), "encoding": "base64"}
    return json.dumps({"log": {"entries": [{"response": {"content": content}}]}}, indent=1).encode()


def har_body(data):
    content = json.loads(data)["log"]["entries"][0]["response"]["content"]
    assert content["size"] == len(base64.b64decode(content["text"]))
    return base64.b64decode(content["text"], validate=True)


def tar_member(data, name):
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        return archive.extractfile(name).read()


def brotli_cassette(data):
    import brotli

    return cassette(brotli.compress(data, quality=4), "br")


def brotli_body(data):
    import brotli

    return brotli.decompress(cassette_body(data))


# By name: what `within` gains, how to wrap, and how to unwrap if it can be scrubbed.
CONTAINERS = {
    "gzip": (["gzip"], gzip.compress, gzip.decompress),
    "bzip2": (["bzip2"], bz2.compress, bz2.decompress),
    "xz": (["xz"], lambda data: lzma.compress(data, preset=0), lzma.decompress),
    "zstd": (["zstd"], lambda data: zstd().compress(data), lambda data: zstd().decompress(data)),
    "zip": (
        ["zip"],
        lambda data: zipped({"a.txt": b"first", "logs/run": data, "z.txt": b"last"}),
        lambda data: zipfile.ZipFile(io.BytesIO(data)).read("logs/run"),
    ),
    "tar": (
        ["tar"],
        lambda data: tarred({"a.txt": b"first", "logs/run": data, "z.txt": b"last"}),
        lambda data: tar_member(data, "logs/run"),
    ),
    "cassette": (["yaml-binary"], cassette, cassette_body),
    "brotli": (["yaml-binary", "brotli"], brotli_cassette, brotli_body),
    "deflate": (
        ["yaml-binary", "deflate"],
        lambda data: cassette(zlib.compress(data), "deflate"),
        lambda data: zlib.decompress(cassette_body(data)),
    ),
    "ruby": (
        ["yaml-binary"],
        ruby_cassette,
        lambda data: yaml.safe_load(data.replace(b"!binary", b"!!binary"))["response"]["body"]["string"],
    ),
    "har": (["base64"], har, har_body),
    "converse": (["event-stream"], lambda data: event(b"{}") + event(data), lambda data: [*payloads(data)][1]),
    "invoke": (
        ["event-stream", "base64"],
        invoke_stream,
        lambda data: base64.b64decode(json.loads([*payloads(data)][1])["bytes"]),
    ),
    "sqlite": (
        ["sqlite"],
        lambda data: database(("create table runs(n, body)",), ("insert into runs values (1, ?)", data)),
        lambda data: selected(data, "select body from runs")[0][0][0],
    ),
    "parquet": (
        ["parquet"],
        lambda data: parquet({"n": [1], "body": [data]}),
        lambda data: parquet_table(data)["body"][0].as_py(),
    ),
}
