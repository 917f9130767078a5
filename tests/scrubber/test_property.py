"""For random blobs, spellings, neighbours and formats: scrub refuses, or a reader sees only the blobs replaced.

Restoring then gives that reader the first data, and scrubbing again gives the same bytes.
"""

import ast
import csv
import html
import io
import json
import random
import urllib.parse

import make
import pytest
import yaml
from make import CONTAINERS, blob, lines, placeholder
from round_trip import Trip

from thoughtleaks import ThoughtleaksError, scrub_bytes

ROUNDS = 30


def inner(text):
    return json.loads(text)["body"]


def unlined(text, margin=0):
    return json.loads("".join(line[margin:] for line in text.splitlines()))


def chunked(text, rng):
    cuts = sorted(rng.sample(range(len(text)), 2))
    return json.dumps([text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)])


def recorded(text, rng):
    message = {"body": {"string": text}, "headers": {"Content-Length": [len(text.encode())]}}
    return yaml.safe_dump({"response": message}, width=rng.randrange(40, 200))


def replayed(text):
    message = yaml.safe_load(text)["response"]
    assert message["headers"]["Content-Length"] == [len(message["body"]["string"].encode())]
    return json.loads(message["body"]["string"])


def spelled(name):
    return lambda text, rng: make.SPELLINGS[name](text, rng.randrange(60, 140))


# By name: how to write a JSON text, and how the format's own reader gets the data back.
FORMATS = {
    "plain": (spelled("plain"), json.loads),
    "indented": (spelled("indented"), json.loads),
    "php": (spelled("php"), json.loads),
    "dotnet": (spelled("dotnet"), json.loads),
    "php-nested": (spelled("php-nested"), lambda text: json.loads(inner(inner(text)))),
    "percent": (spelled("percent"), lambda text: json.loads(urllib.parse.parse_qs(text)["body"][0])),
    "entities": (spelled("entities"), lambda text: json.loads(html.unescape(text[5:-6]))),
    "csv": (spelled("csv"), lambda text: json.loads([*csv.reader(io.StringIO(text))][1][1])),
    "yaml": (spelled("yaml"), yaml.safe_load),
    "yaml-folded": (spelled("yaml-folded"), lambda text: json.loads(yaml.safe_load(text)["body"])),
    "repr": (spelled("repr"), ast.literal_eval),
    "adjacent": (spelled("adjacent"), lambda text: json.loads(ast.literal_eval(text[7:]))),
    "wrapped": (spelled("wrapped"), unlined),
    "margin": (
        lambda text, rng: "".join(f"web_1 | {line}\n" for line in lines(text, 90)),
        lambda text: unlined(text, 8),
    ),
    "chunks": (chunked, lambda text: json.loads("".join(json.loads(text)))),
    "recorded": (recorded, replayed),
    "recorded-php": (lambda text, rng: recorded(make.php(text), rng), replayed),
}
WRAPPERS = [None, None, None, "gzip", "zstd", "zip", "tar", "har", "cassette", "converse"]


def document(rng, values):
    """The same `rng` gives the same document, whatever the values of its blobs."""
    items = []
    for kind, value in values:
        item = {
            "CLAUDE": make.thinking(value),
            "OPENAI": {"type": "reasoning", "encrypted_content": value},
            "GEMINI": {"text": "Four.", "thoughtSignature": value},
        }[kind]
        neighbours = {"id": "call_" + blob("RANDOM", 24, rng), "nextPageToken": blob("RANDOM", 80, rng), "n": 3}
        items.append({**item, **dict(rng.sample([*neighbours.items()], rng.randrange(4)))})
    return {"role": "assistant", "content": items}


def sample(name, seed, wrappers):
    """A file, its blobs, and its format's own reader."""
    rng = random.Random(f"{name}{seed}")
    kinds = rng.choices(["CLAUDE", "OPENAI", "GEMINI"], k=rng.randrange(1, 4))
    blobs = [(kind, blob(kind, 4 * rng.randrange(25, 400), rng)) for kind in kinds]
    (write, read), wrapper = FORMATS[name], rng.choice(wrappers)
    _, wrap, unwrap = CONTAINERS[wrapper] if wrapper else (None, bytes, bytes)
    data = wrap(write(json.dumps(document(random.Random(seed), blobs)), rng).encode())
    return data, blobs, lambda data: read(unwrap(data).decode())


def outcome(name, seed, remove):
    data, blobs, read = sample(name, seed, WRAPPERS)
    try:
        clean = scrub_bytes(data, remove=remove)
    except ThoughtleaksError:
        return "refused"
    expected = document(random.Random(seed), [(kind, "" if remove else placeholder(value)) for kind, value in blobs])
    seen = read(clean)
    for item in seen["content"]:  # An empty value with no quotes is null in YAML.
        item.update({key: "" for key, value in item.items() if value is None})
    return "clean" if seen == expected else f"harmed by seed {seed}"


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("remove", [False, True])
def test_only_the_blobs_change(name, remove):
    outcomes = [outcome(name, seed, remove) for seed in range(ROUNDS)]
    assert set(outcomes) <= {"clean", "refused"}
    assert outcomes.count("clean") >= ROUNDS * 0.7


@pytest.mark.parametrize("name", FORMATS)
def test_restoring_undoes_a_scrub_and_a_scrub_undoes_that(name):
    restored = 0
    for seed in range(ROUNDS):
        (data, blobs, read), trip = sample(name, seed, [None, None, None, *CONTAINERS]), Trip()
        try:
            clean = trip.scrub(data)
        except ThoughtleaksError:
            continue
        back = trip.restore(clean)
        assert (seed, read(back), trip.blobs, trip.lacking) == (seed, read(data), len(blobs), 0)
        assert (seed, trip.scrub(back)) == (seed, clean)
        restored += 1
    assert restored >= ROUNDS * 0.7
