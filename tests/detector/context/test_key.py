import json

import pytest
from found import amid_filler, finds_all, found, rules
from make import blob, fingerprint, lines

from thoughtleaks import scan_bytes
from thoughtleaks.detector.context import key
from thoughtleaks.detector.context.key import key_before


@pytest.mark.parametrize(
    "template",
    [
        'array(1) {\n  ["thoughtSignature"]=>\n  string(72) "<RANDOM:72>"\n}',
        "Array\n(\n    [thoughtSignature] => <RANDOM:72>\n    [text] => Hi\n)",
        'a:1:{s:16:"thoughtSignature";s:72:"<RANDOM:72>";}',
        '#<Part:0x0001 @thought_signature="<RANDOM:72>", @text=nil>',
        '(genai.Part) {\n ThoughtSignature: (string) (len=72) "<RANDOM:72>"\n}',
        '&Part{ThoughtSignature:(*string)(0xc000123456)("<RANDOM:72>")}',
        "Part{text=Optional.empty, thoughtSignature=Optional[<RANDOM:72>]}",
        'Part { thought_signature: Some(\n    String("<RANDOM:72>"),\n) }',
        '%Part{thought_signature: "<RANDOM:72>"}',
        "<key>thoughtSignature</key>\n<string><RANDOM:72></string>",
        '<input name="thought_signature" value="<RANDOM:72>">',
        "<thought_signature><![CDATA[<RANDOM:72>]]></thought_signature>",
        '$thought_signature\n[1] "<RANDOM:72>"',
        "Thought signature: <RANDOM:72>\n",
        "**Thought Signature:** `<RANDOM:72>`\n",
        "X-Thought-Signature: <RANDOM:72>\r\nHost: a\r\n",
        "parts.0.thought_signature.1=<RANDOM:72>",
        'thought_signatures[2] = "<RANDOM:72>"',
        '{"thought_signature_k3x9": "<RANDOM:72>", "thoughtSignatureBase64": "<RANDOM:72>"}',
        '{"gemini.thought_signature_0_b64": "<RANDOM:72>"}',
        '{"thought_signature": "data:application/octet-stream;base64,<RANDOM:72>"}',
        '# "thought_signature":\n# "<RANDOM:72>"',
        "thought_signature\t<RANDOM:72>\n",
        "https://example.com/?a=1&thought_signature=<OPENAI:71>&b=2",
    ],
)
def test_a_key_is_read_through_what_programs_print(template):
    assert finds_all(template, "thought-signature")


@pytest.mark.parametrize(
    "template",
    [
        'x = 1  # no thought_signature\n"<RANDOM:72>"',
        '// drop the thought_signature.\n    "<RANDOM:72>",',
        '/* thought_signature */ "<RANDOM:72>"',
        '{"thought_signature_hash": "<RANDOM:72>", "thoughtSignatureId": "<RANDOM:72>"}',
        '{"base64url", reasoningSignatureCharSet, "<RANDOM:64>"}',
        'THOUGHT_SIGNATURE_CHARS = "<RANDOM:64>"\nredacted_thinking_alphabet = "<RANDOM:64>"',
        '{"thought_signature": "", "value": "<RANDOM:72>"}',
        '{"thought_signature": 5, "value": "<RANDOM:72>"}',
        '{"a": {"thought_signature": 1}, "string": "<RANDOM:72>"}',
        '{"type": "redacted_thinking", "data_x": "<RANDOM:72>", "metadata": "<RANDOM:72>"}',
        "thought_signature: none\n<RANDOM:72>\n",
        '{"thought": "<RANDOM:72>"}',
    ],
)
def test_what_is_no_key_of_the_value(template):
    assert rules(template) == []


@pytest.mark.parametrize(
    ("key", "printed"),
    [
        ("my_thought_signature", "my_thought_signature"),
        (f"{'long_' * 9}thought_signature", "thought_signature"),
        ("a1B2c3D4e5F6thoughtSignature", "thought_signature"),
    ],
)
def test_a_key_is_printed_only_if_it_is_a_name(key, printed):
    assert [finding.field for finding in scan_bytes(f'{{"{key}": "{blob()}"}}'.encode())] == [printed]


def test_a_string_that_holds_both_key_and_value_is_read_across_a_margin():
    value = blob("RANDOM", 299)
    text = 'log("thought_signature:' + "\nweb-1 says ".join(lines(value, 100)) + '")\n'
    assert found(text) == [("thought-signature", fingerprint(value))]


def key_of(before):
    text = amid_filler(before.encode() + b"VALUE")
    return key_before(text, text.index(b"VALUE"), ())


@pytest.mark.parametrize(
    ("before", "name", "holder", "is_real"),
    [
        ('{"note": "', "note", "string", True),
        ('{\\"note\\": \\"', "note", "string", True),
        ("a:\n  note: ", "note", "nothing", True),
        ("a:\n  note: |\n    ", "note", "block", True),
        ("a:\n  note: >-\r\n    ", "note", "block", True),
        ("note: '\n  ", "note", "string", True),
        ("note:\n  ", "note", "nothing", True),
        ("he said: ", "said", "nothing", False),
        ("run --note ", "note", "nothing", True),
        ('put("note", "', "note", "string", True),
        ('<note lang="en">', "note", "nothing", True),
        ('<a note="', "note", "string", True),
        ("<part thought_signature>", "thought_signature", "nothing", True),
        ('{"a": 1}, {"value": "', "value", "string", True),
        ("x" * 70 + ": ", "x" * 64, "nothing", True),
        ("thought_signature: &anchor ", "thought_signature", "nothing", True),
        ("thought_signature = Buffer.from([", "thought_signature", "nothing", True),
        ("thought_signature = decode(", "decode", "nothing", True),
        ("thought_sig\nnature: ", "thought_signature", "nothing", True),
        ('"no\nte": "', "te", "string", True),
        ('"redacted_cont\nent": "', "redacted_content", "string", True),
    ],
)
def test_what_the_text_before_a_value_says_of_it(before, name, holder, is_real):
    key = key_of(before)
    assert (key.name.decode(), key.holder, key.is_real) == (name, holder, is_real)


@pytest.mark.parametrize(
    "before", ['{"note": "', '{\\"note\\":\\"', "a:\n  note: ", '{"note": [', f'{{"{"n" * 50}": "']
)
def test_a_plain_key_is_read_without_undoing_any_spelling(before, monkeypatch):
    monkeypatch.setattr(key, "View", None)
    assert key_of(before).name.startswith(b"n")


@pytest.mark.parametrize("noise", [10, 150, 700, 3000, 12_000])
def test_a_key_is_read_through_much_padding(noise):
    assert key_of("thought_signature:" + " " * noise).name == b"thought_signature"


@pytest.mark.parametrize(
    ("key", "is_known"),
    [
        ("thought_signature_a_b_c", True),
        ("thought_signature_a_b_c_d", False),
        ("the_very_first_of_all_the_thought_signature_a_b_c_d", False),
        ("thought_signature_url_a", False),
        ("thought_signature_a_url", True),
    ],
)
def test_up_to_three_words_may_follow_a_key_unless_the_first_names_something_else(key, is_known):
    assert bool(key_of(f'"{key}": "').fields) == is_known


def test_a_word_of_one_letter_also_makes_a_sentence():
    assert rules("so I say: <RANDOM>") == ["bare-blob"]


@pytest.mark.parametrize("margin", ["{:6}\t", "{:6}→", "{:05}| ", "L{}: ", "{}: "])
def test_a_line_number_may_stand_between_a_key_and_its_value(margin):
    text = f"{margin.format(85)}  thoughtSignature:\n{margin.format(86)}    '<RANDOM:72>',\n"
    assert finds_all(json.dumps(text, ensure_ascii=False), "thought-signature")


def test_behind_a_call_a_value_is_known_only_by_its_envelope():
    assert rules('cot_id: Final = decode("<RANDOM:72>")  # From claude.') == []
    assert rules('cot_id: Final = decode("<CLAUDE:72>")') == ["unkeyed-blob"]
