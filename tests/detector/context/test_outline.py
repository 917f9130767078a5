"""A discriminator supports a value only from the value's own object, however that is written."""

import json
import pprint
import re

import pytest
import yaml
from found import found
from make import blob, fingerprint, in_csv, lines, nested

from thoughtleaks.detector.context import outline
from thoughtleaks.detector.context.key import key_before
from thoughtleaks.detector.view import View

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


def outlines(before, after, key='"signature": "'):
    """What the first way of reading sees of each object around the value, without the key and the punctuation."""
    text = (before + key + VALUE + '"' * key.endswith('"') + after).encode()
    start = text.index(VALUE.encode())
    objects = next(outline.readings(View(text, start, start + len(VALUE)), key_before(text, start, ())))
    return [
        [" ".join(re.findall(r"[a-z]+", half.decode().replace("signature", ""))) for half in one] for one in objects
    ]


@pytest.mark.parametrize("size", [1, 150, 1500, 15_000])
def test_each_object_is_given_once_without_long_strings_and_inner_objects(size):
    long = json.dumps("word " * 13 + "x" * size)
    before = "." * 3000 + f'{{"a": {long}, "b": {{"c": {long}, "d": {{"inner": 1}}, "e": {{"f": {long}, '
    after = f', "g": {long}}}, "h": [{{"inner": 1}}], "i": {long}}}, "j": 1}}' + "." * 3000
    assert outlines(before, after)[:3] == [["f", "g"], ["c d e", "h i"], ["a b", "j"]]


@pytest.mark.parametrize(("size", "is_kept"), [(64, True), (65, False)])
def test_a_string_is_prose_from_65_characters_on(size, is_kept):
    assert outlines(f'{{"a": "{"x" * size}", ', f', "b": "{"y" * size}"}}')[0] == [
        f"a {'x' * size}" if is_kept else "a",
        f"b {'y' * size}" if is_kept else "b",
    ]


@pytest.mark.parametrize(("siblings", "is_seen"), [(28, True), (36, False)])
@pytest.mark.parametrize("sibling", ['"x": 1,' + " " * 20, '"\\n": 1,' + " " * 20])
def test_an_outer_object_is_read_for_about_thirty_strings(siblings, sibling, is_seen):
    text = f'{{"anthropic": {{{sibling * siblings}"y": {{"signature": "{VALUE}"}}}}}}'
    assert len(found(text)) == is_seen


def test_the_own_object_is_read_for_thousands_of_strings():
    def text(siblings):
        return json.dumps({"type": "thinking", **{f"k{n}": 1 for n in range(siblings)}, "signature": VALUE})

    assert (len(found(text(3900))), len(found(text(4100)))) == (1, 0)


@pytest.mark.parametrize(("gap", "is_near"), [(340, True), (410, False)])
@pytest.mark.parametrize("is_reversed", [False, True])
def test_with_no_bracket_only_what_is_near_supports_a_key(gap, is_near, is_reversed):
    parts = ["type=thinking", "." * gap, f"signature={VALUE}"]
    assert len(found(" ".join(parts[::-1] if is_reversed else parts))) == is_near


@pytest.mark.parametrize("is_reversed", [False, True])
def test_a_far_discriminator_counts_up_to_the_next_use_of_the_key(is_reversed):
    def text(inner_key):
        entries = [("type", "thinking"), ("a", "word " * 999), ("b", {inner_key: 1}), ("c", "word " * 2000)]
        return "." * 9001 + json.dumps(in_order([*entries, ("signature", VALUE)], is_reversed)) + "." * 9001

    assert (len(found(text("other"))), len(found(text("signature")))) == (1, 0)


@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize("is_reversed", [False, True])
def test_a_string_that_ends_in_a_backslash_is_closed(depth, is_reversed):
    block = in_order([("type", "thinking"), ("path", "C:\\"), ("note", "} {"), ("signature", VALUE)], is_reversed)
    assert len(found(nested(json.dumps(block), depth))) == 1


@pytest.mark.parametrize("is_reversed", [False, True])
def test_what_a_string_quotes_is_not_supported_by_the_object_around_the_string(is_reversed):
    block = in_order([("type", "thinking"), ("text", f"It sent signature='{VALUE}' back.")], is_reversed)
    assert found(json.dumps(block, separators=(",", ":"))) == []


@pytest.mark.parametrize("wrapper", ['Some(String("%s"))', '{ value: "%s" }', '(string) (len=88) "%s"'])
def test_the_brackets_between_a_key_and_its_value_are_no_objects(wrapper):
    value = wrapper % VALUE
    assert len(found(f'Block {{ type: "thought", signature: {value} }}')) == 1
    assert "Some" in wrapper or found(f'Block {{ type: "thought", inner: Other {{ signature: {value} }} }}') == []


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize("cut", range(2, 8))
def test_a_discriminator_that_a_line_break_splits(cut, is_reversed):
    block = in_order([("type", "thinking"), ("note", "word " * 60), ("signature", VALUE)], is_reversed)
    assert len(found(json.dumps(block).replace("thinking", "thinking"[:cut] + "\n" + "thinking"[cut:]))) == 1


def test_a_wrapped_value_has_its_discriminator_however_far_it_is():
    text = json.dumps({"type": "thinking", "note": "word " * 600, "signature": VALUE})
    assert len(found(text.replace("thinking", "thin\nking").replace(VALUE[:40], VALUE[:40] + "\n"))) == 1


@pytest.mark.parametrize(("levels", "count"), [(2, 1), (4, 0)])
def test_a_bracket_between_key_and_value_is_no_level_of_objects(levels, count):
    inner = "inner: Inner { " * levels + f'signature: Some("{VALUE}")' + " }" * levels
    assert len(found(f'Part {{ kind: "reasoning", {inner} }}')) == count


@pytest.mark.parametrize("strings", range(14))
def test_a_discriminator_counts_after_any_number_of_strings(strings):
    assert len(found(json.dumps({"signature": VALUE, "others": ["a"] * strings, "type": "thinking"}))) == 1
