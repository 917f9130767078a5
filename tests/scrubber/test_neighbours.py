"""What stands beside a blob: the rest of it is never left, and an ordinary neighbour is no reason to refuse."""

import json

import pytest
from make import b64, blob, placeholder

from thoughtleaks import ThoughtleaksError, scrub_bytes
from thoughtleaks.scrubber.neighbours import may_go_on

HEAD, REST, OTHER = blob("GEMINI", 301), blob("RANDOM", 61), blob("RANDOM", 90, seed=1)
SHORT = "".join(filter(str.isalnum, blob("RANDOM", 40, seed=2)))[:24]


def filled(layout):
    return layout.replace("<R>", REST).replace("<O>", OTHER).replace("<S>", SHORT)


def goes_on(layout, head=HEAD):
    before, after = filled(layout).encode().split(b"<B>")
    return may_go_on(before, head.encode(), after, is_chunk=False)


@pytest.mark.parametrize(
    "layout",
    [
        r'["{\"thoughtSignature\": \"<B>", "<R>\"}"]',
        r'["{\"thoughtSignature\": \"<B>",  "x9Z=\"}"]',
        r'[{"at": 1, "chunk": "{\"thoughtSignature\": \"<B>"}, {"at": 2, "chunk": "<S>\"}"}]',
        r'["{\u0022thoughtSignature\u0022: \u0022<B>", "<R>\u0022}"]',
        """b'{"thoughtSignature": "<B>', b'<R>"}'""",
        r'["{\"thoughtSignature\": \"", "<B>", "<R>\"}"]',
        '["thought_signature: <B>", "<R>"]',
        '{"thoughtSignature": "<B>... [40 characters truncated] ...<S>"}',
        '{"thoughtSignature": "<B>\n[output cut: 40 bytes]\n<R>"}',
        "thought_signature=<B>...<40 more>...<R> done",
        'thought_signature: "<R> … 40 characters omitted … <B>"',
        '{"thoughtSignature": "<B>\r\n3d\r\n<R>"}',
        '$thought_signature = "<B>" .\n  "<R>";',
        "web_1 | thought_signature: <B>\nweb_1 | <S>\n",
        "May 1 10:00:01 app[12]: thought_signature: <B>\nMay 1 10:00:02 app[12]: <R>\n",
        "INFO:root:thought_signature: <B>\nINFO:root:<S>\n",
        "thought_signature: <B>\n  (continued) <R>\n",
    ],
)
def test_what_may_be_the_rest_of_a_blob(layout):
    assert goes_on(layout)
    try:
        clean = scrub_bytes(filled(layout).replace("<B>", HEAD).encode()).decode()
    except ThoughtleaksError:
        return
    assert REST[12:30] not in clean
    assert SHORT not in clean


@pytest.mark.parametrize(
    "layout",
    [
        '{"thoughtSignature": "<B>", "nextPageToken": "<O>"}',
        r'{"body": "{\"thoughtSignature\": \"<B>\"}", "token": "<O>"}',
        '{"thoughtSignature": "<B>"}\n{"id": "<S>"}',
        '{"thoughtSignature": "<B>.<O>"}',
        '{"thoughtSignature": "<B>... (truncated)", "id": "<S>"}',
        '{"thoughtSignature": "<B>...\nrequest=<S> took 3 s',
        '{"id": "<S>", "text": "Wait...", "thoughtSignature": "<B>"}',
        "id=<S> waiting... thought_signature=<B>",
        "thought_signature=<B> token=<O>",
        "thought_signature=<B>... token=<O>",
        "thought_signature: <B>\ntoken: <O>\n",
        "thought_signature: <B>\nthought_id: <O>\n",
        "12:00 app: thought_signature: <B>\n12:01 app: Authorization: Bearer <O>\n",
        "thought_signature: <B>\ncall_<S>\nDone\n",
        "thought_signature: <B>\nSee https://example.com/<O>\n",
        "thought_signature: <B>\nContentBlockDeltaEvent\n",
        "id,thought_signature\n1,<B>\n<S>,\n",
        "thought_signature,id\n<B>,<S>\n",
        'thought_signature,id\n"<B>","<S>"\n',
        "| id | thought_signature |\n|---|---|\n| 1 | <B> |\n| <S> | none |\n",
    ],
)
def test_an_ordinary_neighbour_stays(layout):
    assert not goes_on(layout)
    text = filled(layout).replace("<B>", HEAD)
    assert scrub_bytes(text.encode()).decode() == text.replace(HEAD, placeholder(HEAD))


def test_padding_ends_a_blob():
    assert not goes_on("thought_signature: <B>\n<R>\n", HEAD[:-2] + "==")


def test_an_allowed_blob_under_the_same_key_is_no_rest():
    assert not goes_on("thought_signature: <B>\nthought_signature: <R>\n")


def test_a_body_that_ends_inside_a_blob_is_refused():
    cut = json.dumps({"role": "model", "thoughtSignature": HEAD}).encode()[:-2]
    with pytest.raises(ThoughtleaksError, match="rest of the blob"):
        scrub_bytes(json.dumps({"body": b64(cut), "encoding": "base64"}).encode())
    assert placeholder(HEAD).encode() in scrub_bytes(cut)
