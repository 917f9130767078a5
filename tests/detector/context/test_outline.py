"""A discriminator supports a value only from the value's own object, however that is written."""

import json
import pprint

import pytest
import yaml
from found import found
from make import blob, fingerprint, in_csv, lines, nested

VALUE = blob("RANDOM", 88)
WRITERS = {
    "json": json.dumps,
    "indented": lambda data: json.dumps(data, indent=2),
    "in a string": lambda data: nested(json.dumps(data), 1),
    "in two strings": lambda data: nested(json.dumps(data), 2),
    "csv": lambda data: in_csv(json.dumps(data)),
    "repr": repr,
    "pprint": lambda data: pprint.pformat(data, sort_dicts=False),
    "yaml": lambda data: yaml.safe_dump(data, sort_keys=False),
    "yaml in a string": lambda data: json.dumps({"text": yaml.safe_dump(data, sort_keys=False)}),
    "wrapped": lambda data: "\n".join(lines(json.dumps(data), 67)),
}


def in_order(entries, is_reversed):
    return dict(entries[::-1] if is_reversed else entries)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("is_reversed", [False, True])
def test_what_stands_between_a_value_and_its_discriminator_is_stepped_over(writer, is_reversed):
    for between in ("a", "a } b ) " * 20, "{ a ( b " * 200, "word " * 2000, {"type": "text", "a": {"b": [1]}}):
        if writer == "wrapped" and len(between) > 200:
            continue
        block = in_order([("type", "redacted_thinking"), ("note", between), ("data", VALUE)], is_reversed)
        text = WRITERS[writer]({"content": [{"type": "text"}, block, {"type": "text"}]})
        assert found(text) == [("redacted-thinking", fingerprint(VALUE))], str(between)[:20]


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("is_reversed", [False, True])
def test_the_discriminator_of_another_object_supports_nothing(writer, is_reversed):
    other = {"type": "redacted_thinking"}
    for size in (1, 300):
        own = [("note", "word " * size), ("data", VALUE)]
        neighbours = [other, in_order(own, is_reversed), other]
        child = in_order([("inner", other), *own], is_reversed)
        cousin = in_order([("a", other), ("b", dict(own))], is_reversed)
        for data in (neighbours, child, cousin):
            assert found(WRITERS[writer]({"content": data})) == []
