import gzip
import json
import shutil
import zlib

import brotli
import make
import pytest
from conftest import BIN, run, write
from make import blob, fingerprint, flow, placeholder, transcript

from thoughtleaks import scan_bytes, scrub_bytes

BLOB = blob()
LEAK = transcript(BLOB).encode()
MITMDUMP = shutil.which("mitmdump", path=BIN) or shutil.which("mitmdump")


@pytest.mark.parametrize(
    ("coding", "pack", "within"),
    [
        (b"gzip", gzip.compress, ["gzip"]),
        (b"BR", brotli.compress, ["brotli"]),
        (b"deflate", lambda data: zlib.compress(data)[2:-4], ["deflate"]),
        (b"zstd", make.zstd().compress, ["zstd"]),
        (b"br", bytes, []),
    ],
)
def test_a_body_is_unpacked_as_its_header_says(coding, pack, within):
    (finding,) = scan_bytes(flow(b"{}") + flow(pack(LEAK), coding))
    assert (finding.fingerprint, list(finding.within)) == (fingerprint(BLOB), ["mitmproxy", *within])


def test_sizes_and_the_content_length_are_corrected():
    def capture(value):
        text = transcript(value).encode()
        return flow(text) + flow(b"", websocket={"messages": [[text, None]]})

    assert scrub_bytes(capture(BLOB)) == capture(placeholder(BLOB))
    assert scrub_bytes(capture(BLOB), remove=True) == capture("")


def test_a_capture_that_is_cut_short(scan):
    write("a.flow", flow(gzip.compress(LEAK), b"gzip") + flow(b"{}")[:-9])
    result = scan()
    assert (result.status, result.column("fingerprint")) == (2, [fingerprint(BLOB)])


@pytest.mark.parametrize("start", [b"12:30:start,5: ", b"10:15:02 ", b"2026-01-02 "])
def test_a_log_that_starts_with_a_time_is_a_text(start):
    assert [finding.within for finding in scan_bytes(start + LEAK)] == [()]


ADDON = """
import json
from mitmproxy import ctx, io
from mitmproxy.test import tflow

def running():
    if not ctx.options.rfile:
        with open("a.flow", "wb") as file:
            for coding in ("gzip", "br", "deflate", "zstd", "identity"):
                flow = tflow.tflow(resp=True)
                flow.response.headers["content-encoding"] = coding
                flow.response.content = open("body", "rb").read()
                io.FlowWriter(file).add(flow)
        ctx.master.shutdown()

def response(flow):
    is_framed = int(flow.response.headers["content-length"]) == len(flow.response.raw_content)
    with open("read", "a") as file:
        print(json.dumps([flow.response.text, is_framed]), file=file)
"""


@pytest.mark.skipif(not MITMDUMP, reason="needs mitmproxy")
def test_mitmproxy_reads_its_capture_again(cli, scan, here):
    mitmdump = (MITMDUMP, "--no-server", "--quiet", "--set", "confdir=settings", "--scripts", write("addon.py", ADDON))
    write("body", LEAK)
    assert run(*mitmdump, timeout=60).status == 0
    assert scan("a.flow").column("fingerprint") == [fingerprint(BLOB)] * 5
    assert cli("scrub", "--force", "a.flow").status == 1
    assert run(*mitmdump, "--rfile", "a.flow", timeout=60).status == 0
    bodies = list(map(json.loads, (here / "read").read_text().splitlines()))
    assert bodies == [[transcript(placeholder(BLOB)), True]] * 5
