"""For random blobs, spellings, neighbours and formats: scrub refuses, or a reader sees only the blobs replaced."""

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

from thoughtleaks import ThoughtleaksError, scrub_bytes

ROUNDS = 50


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


def outcome(name, seed, remove):
    rng = random.Random(f"{name}{seed}")
    kinds = rng.choices(["CLAUDE", "OPENAI", "GEMINI"], k=rng.randrange(1, 4))
    blobs = [(kind, blob(kind, 4 * rng.randrange(25, 400), rng)) for kind in kinds]
    (write, read), wrapper = FORMATS[name], rng.choice(WRAPPERS)
    _, wrap, unwrap = CONTAINERS[wrapper] if wrapper else (None, bytes, bytes)
    data = wrap(write(json.dumps(document(random.Random(seed), blobs)), rng).encode())
    try:
        clean = scrub_bytes(data, remove=remove)
    except ThoughtleaksError:
        return "refused"
    expected = document(random.Random(seed), [(kind, "" if remove else placeholder(value)) for kind, value in blobs])
    seen = read(unwrap(clean).decode())
    for item in seen["content"]:  # An empty value with no quotes is null in YAML.
        item.update({key: "" for key, value in item.items() if value is None})
    return "clean" if seen == expected else f"harmed by seed {seed} in {wrapper}"


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("remove", [False, True])
def test_only_the_blobs_change(name, remove):
    outcomes = [outcome(name, seed, remove) for seed in range(ROUNDS)]
    assert set(outcomes) <= {"clean", "refused"}
    assert outcomes.count("clean") >= ROUNDS * 0.7
