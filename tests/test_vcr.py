"""The real clients talk to a mock on loopback, are recorded by vcrpy, and replay without it."""

import gzip
import io
import json
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import brotli
import pytest
import vcr
import yaml
from conftest import commit, run, write
from make import b64, blob, core, leaks, placeholder, thinking, transcript, zstd

import thoughtleaks.vcr

BLOBS = {"anthropic": blob("CLAUDE"), "openai": blob("OPENAI"), "google": blob("GEMINI")}
ANSWERS = {
    "messages": {"id": "m", "type": "message", "role": "assistant", "content": [thinking(BLOBS["anthropic"])]},
    "responses": {"output": [{"type": "reasoning", "id": "r", "summary": [], "encrypted_content": BLOBS["openai"]}]},
    "mock:generateContent": {
        "candidates": [
            {"content": {"role": "model", "parts": [{"text": "Four.", "thoughtSignature": BLOBS["google"]}]}}
        ]
    },
}
FILTERS = {name: getattr(thoughtleaks.vcr, name) for name in ("before_record_request", "before_record_response")}
QUESTION = {"role": "user", "content": "How many?"}


@contextmanager
def mock(compress=False, accepts=bool):
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            body = json.dumps(ANSWERS[self.path.rpartition("/")[2]]).encode()
            body = gzip.compress(body) if compress else body
            self.send_response(200 if accepts(received[-1]) else 400)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            if compress:
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


def anthropic(url):
    from anthropic import Anthropic

    with Anthropic(api_key="none", base_url=url, max_retries=0) as client:
        first = client.messages.create(model="mock", max_tokens=9, messages=[QUESTION])
        turns = [QUESTION, {"role": "assistant", "content": first.content}, QUESTION]
        return client.messages.create(model="mock", max_tokens=9, messages=turns).content[0].signature


def openai(url):
    from openai import OpenAI

    with OpenAI(api_key="none", base_url=url, max_retries=0) as client:
        first = client.responses.create(model="mock", input=[QUESTION])
        return (
            client.responses.create(model="mock", input=[QUESTION, *first.output, QUESTION]).output[0].encrypted_content
        )


def google(url):
    from google.genai import Client

    with Client(api_key="none", http_options={"base_url": url}) as client:
        chat = client.chats.create(model="mock")
        chat.send_message("How many?")
        return b64(chat.send_message("And now?").candidates[0].content.parts[0].thought_signature)


def resume_with_anthropic(url, saved):
    from anthropic import Anthropic

    with Anthropic(api_key="none", base_url=url, max_retries=0) as client:
        turns = [QUESTION, {"role": "assistant", "content": saved["content"]}, QUESTION]
        client.messages.create(model="mock", max_tokens=9, messages=turns)


def resume_with_openai(url, saved):
    from openai import OpenAI

    with OpenAI(api_key="none", base_url=url, max_retries=0) as client:
        client.responses.create(model="mock", input=[QUESTION, *saved["output"], QUESTION])


def resume_with_google(url, saved):
    from google.genai import Client, types

    with Client(api_key="none", http_options={"base_url": url}) as client:
        turn = types.Content.model_validate_json(json.dumps(saved["candidates"][0]["content"]))
        client.models.generate_content(model="mock", contents=["How many?", turn, "And now?"])


@pytest.mark.parametrize(
    ("resume", "answer"),
    [
        (resume_with_anthropic, "messages"),
        (resume_with_openai, "responses"),
        (resume_with_google, "mock:generateContent"),
    ],
)
def test_a_client_resumes_from_the_restored_file(cli, repo, monkeypatch, resume, answer):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    real = BLOBS[resume.__name__.removeprefix("resume_with_")]
    commit({"session.json": json.dumps(ANSWERS[answer])})
    assert cli("scrub", "session.json").status == 1
    # Google's client sends a blob back in the other alphabet.
    sent = real.replace("+", "-").replace("/", "_") if resume is resume_with_google else real
    with mock(accepts=lambda request: f'"{sent}"' in request) as (url, received):
        with pytest.raises(Exception, match="400"):
            resume(url, json.loads(Path("session.json").read_text()))
        assert cli("restore", "session.json").status == 0
        resume(url, json.loads(Path("session.json").read_text()))
    assert len(received) == 2


def same_length(one, other):
    assert one.headers.get("Content-Length") == other.headers.get("Content-Length")


@pytest.mark.parametrize("converse", [anthropic, openai, google])
@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("filtered", [False, True])
def test_record_scrub_and_replay(cli, converse, compress, filtered, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    real = BLOBS[converse.__name__]
    recorder = vcr.VCR(match_on=["method", "uri", "body", "length"], **(FILTERS if filtered else {}))
    recorder.register_matcher("length", same_length)
    with mock(compress) as (url, received), recorder.use_cassette("c.yaml"):
        assert converse(url) == real
    assert core(real) in core(received[1])
    assert cli("scrub", "--force", "c.yaml").status == (0 if filtered else 1)
    assert not leaks(core(Path("c.yaml").read_text()), core(real))
    for interaction in yaml.safe_load(Path("c.yaml").read_text())["interactions"]:
        headers = {name.lower(): value for name, value in interaction["response"]["headers"].items()}
        assert headers["content-length"] == [str(len(interaction["response"]["body"]["string"]))]
    with recorder.use_cassette("c.yaml", record_mode="none") as cassette:
        assert converse(url) == placeholder(real)
        assert cassette.all_played


def test_with_pytest_recording():
    with mock(compress=True) as (url, _):
        write(
            "test_recorded.py",
            "import pytest, thoughtleaks.vcr as v, urllib.request as r\n"
            "@pytest.mark.vcr(before_record_request=v.before_record_request,\n"
            "    before_record_response=v.before_record_response)\n"
            f"def test_it(): assert r.build_opener(r.ProxyHandler({{}})).open('{url}/messages', b'{{}}').read()\n",
        )
        assert run("pytest", "-q", "--record-mode=once", "-p", "no:xdist").status == 0
    (cassette,) = Path().rglob("*.yaml")
    body = yaml.safe_load(cassette.read_text())["interactions"][0]["response"]["body"]["string"]
    assert placeholder(BLOBS["anthropic"]) in gzip.decompress(body).decode()


LEAK = transcript(blob())


@pytest.mark.parametrize(
    "body",
    [LEAK, LEAK.encode(), io.BytesIO(LEAK.encode()), iter([LEAK[:99], LEAK[99:].encode()]), json.loads(LEAK)],
    ids=range(5),
)
def test_every_kind_of_request_body(body):
    request = vcr.request.Request("POST", "https://example.com/", body, {"Content-Length": str(len(LEAK))})
    recorded = thoughtleaks.vcr.before_record_request(request)
    assert placeholder(blob()) in str(recorded.body)
    assert blob()[:90] in str(request._body) or blob()[99:] in str(request._body)


def test_nothing_to_filter():
    request = vcr.request.Request("GET", "https://example.com/", None, {})
    assert thoughtleaks.vcr.before_record_request(request) is request
    for response in (None, {"body": {"string": None}}, {"body": {"string": "hello"}, "headers": {}}):
        assert thoughtleaks.vcr.before_record_response(response) == response


def raw_deflate(data):
    return zlib.compress(data)[2:-4]


def filtered(body, coding):
    headers = {"Content-Encoding": [coding], "Content-Length": [str(len(body))]}
    response = thoughtleaks.vcr.before_record_response({"body": {"string": body}, "headers": headers})
    assert response["headers"]["Content-Length"] == [str(len(response["body"]["string"]))]
    return response["body"]["string"]


@pytest.mark.parametrize(
    ("coding", "pack", "unpack"),
    [
        ("br", brotli.compress, brotli.decompress),
        ("zstd", zstd().compress, zstd().decompress),
        ("Deflate", zlib.compress, zlib.decompress),
        ("deflate", raw_deflate, lambda data: zlib.decompress(data, -15)),
        (
            "br, gzip",
            lambda data: gzip.compress(brotli.compress(data)),
            lambda data: brotli.decompress(gzip.decompress(data)),
        ),
        (
            "gzip, br",
            lambda data: brotli.compress(gzip.compress(data)),
            lambda data: gzip.decompress(brotli.decompress(data)),
        ),
    ],
)
def test_every_content_encoding_is_opened(coding, pack, unpack):
    assert unpack(filtered(pack(LEAK.encode()), coding)) == transcript(placeholder(blob())).encode()


@pytest.mark.parametrize("coding", ["br", "gzip", "deflate", "zstd", "identity", "gzip, br"])
def test_a_body_that_is_already_unpacked(coding):
    picture = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    assert filtered(picture, coding) == picture
    assert filtered(LEAK.encode(), coding) == transcript(placeholder(blob())).encode()


@pytest.mark.parametrize(
    ("coding", "body"), [("gzip", gzip.compress(bytes(range(256)))[:-20]), ("compress", b"\x1f\x9d\x90abc")]
)
def test_a_body_that_cannot_be_read_is_not_recorded(coding, body):
    with pytest.raises(thoughtleaks.ThoughtleaksError):
        filtered(body, coding)
