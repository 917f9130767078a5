import pytest
from found import finds_all, found, rules
from make import blob, fingerprint, lines

from thoughtleaks import scan_bytes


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
