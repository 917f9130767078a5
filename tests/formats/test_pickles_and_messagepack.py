import collections
import dataclasses
import io
import pickle

import make
import msgpack
import pytest
from conftest import write
from make import b64, blob, fingerprint, placeholder, thinking, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes

BLOBS = [blob("RANDOM", 72, seed) for seed in range(3)]  # Only their keys can show what they are.
RAW = make.random.Random(0).randbytes(300)
each_protocol = pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))


@dataclasses.dataclass
class Block:
    type: str
    signature: str


@dataclasses.dataclass
class Model:
    """It saves its state as pydantic's models do."""

    signature: str

    def __getstate__(self):
        return {"__dict__": self.__dict__, "__pydantic_extra__": None}

    def __setstate__(self, state):
        self.__dict__.update(state["__dict__"])


def fingerprints(data, name=""):
    return [finding.fingerprint for finding in scan_bytes(data, name=name)]


OBJECTS = {
    "memoised keys": lambda values: [{"thought_signature": value} for value in values],
    "instances": lambda values: [Block("thinking", value) for value in values],
    "parent key": lambda values: [{"reasoningText": Model(value)} for value in values],
    "ordered": lambda values: [collections.OrderedDict(thinking(value)) for value in values],
    "tuples": lambda values: {"thought_signatures": tuple(values), 1: 2.5, (1, 2): 10**30, "é\n\\": {None}},
    "text bytes": lambda values: [transcript(value).encode() + "é".encode() for value in values],
    "frames": lambda values: [
        {"thought_signature": value, "text": f"{at} " * 40_000} for at, value in enumerate(values)
    ],
    "msgpack": lambda values: {"messages": ("msgpack", msgpack.packb(list(map(thinking, values))))},
}


@each_protocol
@pytest.mark.parametrize("name", OBJECTS)
def test_pickles(name, protocol):
    data = pickle.dumps(OBJECTS[name](BLOBS), protocol)
    assert fingerprints(data) == list(map(fingerprint, BLOBS))
    assert pickle.loads(scrub_bytes(data)) == OBJECTS[name](list(map(placeholder, BLOBS)))
    assert pickle.loads(scrub_bytes(data, remove=True)) == OBJECTS[name](["", "", ""])


@each_protocol
@pytest.mark.parametrize("kind", [bytes, bytearray])
def test_raw_bytes_in_a_pickle(protocol, kind):
    data = pickle.dumps(
        [{"thought_signature": kind(RAW), "data": bytes(range(99))}, {"thought_signature": RAW[::-1]}], protocol
    )
    assert fingerprints(data) == [fingerprint(b64(RAW)), fingerprint(b64(RAW[::-1]))]
    first, _ = pickle.loads(scrub_bytes(data))
    assert (b64(first["thought_signature"]), first["data"]) == (placeholder(b64(RAW)), bytes(range(99)))
    assert pickle.loads(scrub_bytes(data, remove=True))[1] == {"thought_signature": b""}


@each_protocol
def test_several_pickles_in_one_file(protocol):
    data = b"".join(pickle.dumps(thinking(value), protocol) for value in BLOBS)
    assert [finding.line for finding in scan_bytes(data)] == [1, 2, 3]
    file = io.BytesIO(scrub_bytes(data, remove=True))
    assert [pickle.load(file) for _ in BLOBS] == [thinking("")] * 3


@pytest.mark.parametrize("string", [b"S'caf\\xe9'\n", b"U\4caf\xe9"])
def test_the_strings_of_python_2(string):
    data = b"(dp0\nS'thought_signature'\np1\nS'%s'\np2\nsI1\n%ss." % (BLOBS[0].encode(), string)
    expected = {"thought_signature": placeholder(BLOBS[0]), 1: "café"}
    assert pickle.loads(scrub_bytes(data), encoding="latin-1") == expected


def test_a_pickle_is_never_loaded(here):
    class Opens:
        def __reduce__(self):
            return open, ("loaded", "w")

    assert fingerprints(scrub_bytes(pickle.dumps([Opens(), thinking(BLOBS[0])]))) == []
    assert list(here.iterdir()) == []


def test_objects_that_are_shared_deep_or_hold_themselves():
    shared, deep = ["x" * 99], thinking(BLOBS[1])
    for _ in range(60):
        shared = [shared, shared]
    for _ in range(200):
        deep = [deep]
    loop = {"note": BLOBS[0], "thought_signature": BLOBS[0]}
    loop["self"] = loop
    assert set(fingerprints(pickle.dumps({"a": loop, "b": deep, "c": shared}))) == set(map(fingerprint, BLOBS[:2]))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (pickle.dumps({"a": 1}) + b"\0\0\0\0" + transcript(blob()).encode(), "cannot be scrubbed"),
        (
            b"\x80\3cjoblib\nNumpyArrayWrapper\n)\x81}b\xff\0" + transcript(blob()).encode(),
            "cannot be scrubbed",
        ),
        (b"\x80\3cnumpy\nfrombuffer\n" + pickle.dumps(transcript(blob()).encode(), 3)[2:-1] + b"\x85R.", "array"),
    ],
    ids=["torch", "joblib", "numpy"],
)
def test_raw_data_is_searched_and_not_rewritten(data, reason):
    assert fingerprints(data) == [fingerprint(blob())]
    with pytest.raises(ThoughtleaksError, match=reason):
        scrub_bytes(data)


def test_a_pickle_that_is_cut_short(scan):
    write("a.pkl", pickle.dumps(list(map(thinking, BLOBS)))[:-40])
    result = scan()
    assert (result.status, result.column("fingerprint")) == (2, list(map(fingerprint, BLOBS[:2])))


@pytest.mark.parametrize("text", ["(dp is short for it)\n", "class Runs {\n}\n", "", "Ǆ is a letter", "ܐܒ"])
def test_a_text_that_begins_like_one_of_these_is_a_text(text):
    findings = scan_bytes((text + transcript(blob())).encode(), name="a.pkl")
    assert [finding.within for finding in findings] == [()]


def checkpoint(values):
    """As LangGraph packs messages: an extension type whose data is the class and its fields, packed again."""
    fields = [{"content": [thinking(value)], "at": msgpack.Timestamp(1, 2), "n": [-1, 2**40, 0.5]} for value in values]
    messages = [msgpack.ExtType(5, msgpack.packb(["messages.ai", "AIMessage", one, "validate"])) for one in fields]
    return msgpack.packb({"v": 4, "channel_values": {"messages": messages}, "ok": True})


DOCUMENTS = {
    "checkpoint": checkpoint,
    "stream": lambda values: b"".join(msgpack.packb(thinking(value)) for value in values),
    "array": lambda values: msgpack.packb([{1: None, "thought_signature": value.encode()} for value in values]),
    "large": lambda values: msgpack.packb([{"text": "word " * 300_000, **thinking(value)} for value in values]),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_messagepack(name):
    data = DOCUMENTS[name](BLOBS)
    assert fingerprints(data) == list(map(fingerprint, BLOBS))
    assert scrub_bytes(data) == DOCUMENTS[name](list(map(placeholder, BLOBS)))
    assert scrub_bytes(data, remove=True) == DOCUMENTS[name](["", "", ""])


def test_a_checkpoint_in_a_database():
    data = make.database(
        ("create table checkpoints(checkpoint)",), ("insert into checkpoints values (?)", checkpoint(BLOBS))
    )
    assert [finding.within for finding in scan_bytes(data)] == [("sqlite", "msgpack")] * 3
    assert make.selected(scrub_bytes(data, remove=True), "select * from checkpoints") == [[(checkpoint([""] * 3),)]]


def test_random_bytes_are_taken_for_neither():
    rng = make.random.Random(0)
    values = [rng.randbytes(60) for _ in range(1000)]
    data = pickle.dumps([{"thought_signature": value} for value in values])
    assert {finding.within for finding in scan_bytes(data)} == {("pickle",)}
    assert len(scan_bytes(data)) >= len(values) - 1  # About one in 20,000 begins with some other container's mark.


def test_messagepack_keeps_the_bytes_of_other_values():
    def document(value):
        return msgpack.packb({"score": float("nan"), "half": 0.5, **thinking(value)}, use_single_float=True)

    assert scrub_bytes(document(BLOBS[0]), remove=True) == document("")


def test_messagepack_of_the_first_version_has_bytes_among_its_texts():
    data = msgpack.packb({"body": make.gzip.compress(transcript(BLOBS[0]).encode())}, use_bin_type=False)
    body = msgpack.unpackb(scrub_bytes(data), raw=True)[b"body"]
    assert make.gzip.decompress(body).decode() == transcript(placeholder(BLOBS[0]))


def test_extensions_within_extensions_cannot_overflow_the_stack():
    def nested(depth):
        value = thinking(BLOBS[0])
        for _ in range(depth):
            value = {"a": msgpack.ExtType(5, msgpack.packb(value))}
        return msgpack.packb(value)

    assert fingerprints(nested(20)) == [fingerprint(BLOBS[0])]
    assert placeholder(BLOBS[0]).encode() in scrub_bytes(nested(20))
    with pytest.raises(ThoughtleaksError, match="max-layers"):
        scan_bytes(nested(2000))
