"""Each key in each form, and each kind of support at each distance. All cases derive from the catalog."""

import json
import random
import re
import sys

import pytest
import yaml
from conftest import ROOT, run, write
from found import found
from make import STARTS, blob, expand, fingerprint

from thoughtleaks import scan_bytes
from thoughtleaks.detector.catalog.fields import FIELDS
from thoughtleaks.detector.catalog.rules import RULES_BY_ID
from thoughtleaks.detector.catalog.words import COMMON_KEYS

SHORT = blob("RANDOM", 72)
RAW = random.Random(1).randbytes(60)
# It is wider than the two narrow steps in which objects are read.
PROSE = 'if (a) { b\'s } else "c" ' * 400
KEYS = [(field, key.lstrip("*")) for field in FIELDS for key in field.keys.split() if key != "__thought__"]
SUPPORTS = [
    (field, kind, name)
    for field in FIELDS
    for kind in ("types", "beside", "under")
    for name in getattr(field, kind).split()
]


def named(case):
    return case if isinstance(case, str) else None


def enveloped(value):
    return STARTS["OPENAI"] + value[8:]


def expected(field, value):
    return fingerprint(enveloped(value) if field.needs_envelope else value)


def supported(field, key, value, kind=None, name=None, between=None, *, after=False):
    """An object in which `key` has one kind of the field's support. A weak one also gets model traffic."""
    value = enveloped(value) if field.needs_envelope else value
    kind = kind or next((kind for kind in ("types", "beside", "under") if getattr(field, kind)), None)
    name = name or (kind and getattr(field, kind).split()[0])
    members = [
        *{"types": [("type", name)], "beside": [(one, "a") for one in str(name).split("+")]}.get(kind, []),
        ("note", between),
        (key, value),
    ]
    inner = dict(reversed(members) if after else members)
    return {"by": "claude" if field.weak else "a", name if kind == "under" else "item": inner}


@pytest.mark.parametrize(("rule", "example"), [(field.rule, text) for field in FIELDS for text in field.examples])
def test_a_field_finds_its_examples_once(rule, example):
    text, (value,) = expand(example)
    assert found(text) == [(rule, fingerprint(value))]


def test_every_field_has_examples_and_a_high_rule():
    assert all(field.examples and RULES_BY_ID[field.rule].confidence == "high" for field in FIELDS)


@pytest.mark.parametrize(("field", "key"), KEYS, ids=named)
def test_each_key_in_each_letter_case(field, key):
    camel = re.sub("_(.)", lambda letter: letter[1].upper(), key)
    for written in (key, key.upper(), camel, key.replace("_", "-"), f"{key}_2"):
        for value in (SHORT, blob("RANDOM")) if written[-1] != "2" or key not in COMMON_KEYS else (blob("RANDOM"),):
            (finding,) = scan_bytes(json.dumps(supported(field, written, value)).encode())
            assert (finding.rule, finding.field, finding.fingerprint) == (field.rule, written, expected(field, value))


@pytest.mark.parametrize(("field", "key"), [(field, key) for field, key in KEYS if not field.needs_envelope], ids=named)
def test_each_key_with_each_form_of_value(field, key):
    texts = [json.dumps(supported(field, key, value)) for value in (RAW.hex(), list(RAW))]
    texts += [repr(supported(field, key, RAW)), yaml.safe_dump(supported(field, key, RAW))]
    texts.append(json.dumps(supported(field, key, list(RAW)), indent=2))
    for text in texts:
        assert [rule for rule, _ in found(text)] == [field.rule], text[:200]


@pytest.mark.parametrize(("field", "kind", "name"), SUPPORTS, ids=named)
def test_each_support_near_far_and_after(field, kind, name):
    key = field.keys.split()[0].lstrip("*")
    for between in ("a", PROSE):
        for after in (False, True):
            data = supported(field, key, SHORT, kind, name, between, after=after)
            for text in (
                json.dumps(data),
                repr(data),
                yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False),
                json.dumps(json.dumps(data)),
            ):
                assert found(text, anywhere=between == "a") == [(field.rule, expected(field, SHORT))], (
                    after,
                    text[:80],
                )


@pytest.mark.parametrize(("field", "key"), KEYS, ids=named)
def test_what_each_key_is_alone(field, key):
    """The entries of one key share its values, so the most eager of them decides."""
    entries = {one.alone for one, other in KEYS if other == key or (f"*{other}" in one.keys and key.endswith(other))}

    def is_found(start, model):
        findings = scan_bytes(json.dumps({"by": model, "item": {key: blob(start, 72)}}).encode())
        return any(finding.field == key for finding in findings)

    assert is_found("RANDOM", "a") == ("always" in entries or (key == "reasoning" and "in traffic" in entries))
    assert is_found("RANDOM", "claude") == bool(entries & {"always", "in traffic"})
    assert is_found("CLAUDE", "claude") == bool(entries - {"never"})


@pytest.mark.parametrize("field", [field for field in FIELDS if field.types], ids=lambda field: field.types[:20])
def test_how_far_out_each_discriminator_counts(field):
    key = field.keys.split()[0].lstrip("*")
    inner = {key: SHORT}
    for depth in range(4):
        text = json.dumps({"by": "claude" * field.weak, "a": {"type": field.types.split()[0], **inner}})
        by_type = [one for one in scan_bytes(text.encode()) if one.rule == field.rule]
        assert bool(by_type) == (depth <= field.depth) or field.alone == "in traffic"
        inner = {"b": inner}


def test_the_contributors_example_is_one_row():
    (row,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text("utf-8"))
    script = f"from thoughtleaks.detector.catalog import fields\nField = fields.Field\nfields.FIELDS += ({row},)\n"
    write("add.py", script + "from thoughtleaks.cli import main\nmain(['scan', '--format', 'json', 'cases'])")
    write("cases/far.json", json.dumps({"type": "acme_plan", "text": "word " * 20_000, "sealed": SHORT}))
    write("cases/raw.log", repr({"type": "acme_plan", "sealed": RAW}))
    write("cases/table.csv", "type,sealed\n" + "other,\n" * 9000 + f"acme_plan,{SHORT}\nother,{blob('RANDOM', 88)}\n")
    result = run(sys.executable, "add.py")
    assert result.column("path") == ["cases/far.json", "cases/raw.log", "cases/table.csv"]
    assert set(result.column("provider")) == {"acme"}
