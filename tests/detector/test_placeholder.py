"""The placeholder is written as its blob was, and what stands between the blob's characters stays."""

import html
import json
import urllib.parse

import pytest
from make import blob, lines, placeholder

from thoughtleaks import scrub_bytes

VALUE = "+/".join(lines(blob("RANDOM", 199), 40))


def item(value):
    return f'{{"thoughtSignature": "{value}"}}'


def scrubbed(text, **options):
    return scrub_bytes(text.encode(), **options).decode()


@pytest.mark.parametrize(
    ("plus", "undo"),
    [
        ("\\u002b", lambda text: json.dumps(json.loads(text))),
        ("%2B", urllib.parse.unquote),
        ("%252B", lambda text: urllib.parse.unquote(urllib.parse.unquote(text))),
        ("&#x002B;", html.unescape),
        ("&#43;", html.unescape),
        ("&plus;", html.unescape),
        ("&amp;#043;", lambda text: html.unescape(html.unescape(text))),
    ],
)
def test_an_escape_becomes_one_of_the_same_length_for_the_placeholders_letter(plus, undo):
    text = item(VALUE.replace("+", plus))
    assert undo(scrubbed(text)) == item(placeholder(VALUE))
    assert len(scrubbed(text)) == len(text)


@pytest.mark.parametrize(("gap", "left"), [("\n", "\n"), ("\r\n  ", "\r\n  "), ("\\n", "")])
def test_removing_keeps_real_line_breaks(gap, left):
    assert scrubbed(item(gap.join(lines(VALUE, 60))), remove=True) == item(left * 3)


@pytest.mark.parametrize("indent", [None, 1])
def test_removing_a_list_of_numbers_leaves_an_empty_one_with_as_many_lines(indent):
    text = json.dumps({"thoughtSignature": list(range(90, 190))}, indent=indent)
    clean = scrubbed(text, remove=True)
    assert json.loads(clean) == {"thoughtSignature": []}
    assert clean.count("\n") == text.count("\n")


@pytest.mark.parametrize("prefix", ["call_1", "call\\u005f1", "call\\u005f1\\u002Da"])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_the_id_before_a_hidden_signature_stays(prefix, gap):
    def text(value):
        return f'{{"id": "{prefix}__thought__{gap.join(lines(value, 70))}"}}'

    assert scrubbed(text(VALUE)) == text(placeholder(VALUE))
