import json
import random
import re
from hashlib import sha256

import pytest
from conftest import write
from found import found, rules
from make import STANDARD, b64, blob, expand, fingerprint, placeholder, reference_cases, thinking

from thoughtleaks import detect, scan_bytes
from thoughtleaks.detector.catalog import lookalikes
from thoughtleaks.detector.catalog.rules import RULES
from thoughtleaks.detector.judge import stand_ins


@pytest.mark.parametrize(("rule", "example"), [(rule, example) for rule in RULES for example in rule.examples])
def test_a_rule_finds_its_examples(rule, example):
    assert detect(expand(example)[0], strict=rule.strict_only) == f"{rule.id}: {rule.summary}"


@pytest.mark.parametrize(("rule", "miss"), [(rule, miss) for rule in RULES for miss in rule.near_misses])
def test_a_rule_leaves_its_near_misses(rule, miss):
    assert detect(expand(miss)[0], strict=rule.strict_only) is None


def test_every_entry_has_examples_and_a_known_rule():
    assert all(rule.examples and rule.near_misses for rule in RULES)


@pytest.mark.parametrize(("content", "default", "strict"), list(reference_cases()))
def test_reference_cases(cli, content, default, strict):
    write("case.txt", content)
    assert (bool(detect(content)), bool(detect(content.encode(), strict=True))) == (default, strict)
    assert (cli("scan", "case.txt").status, cli("scan", "--strict", "case.txt").status) == (default, strict)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ('ENCRYPTED_CONTENT = "<OPENAI>"  # from OpenAI', ["encrypted-reasoning"]),
        ('{ "Type" : "Thinking" ,\t"Signature"\n:\n"<RANDOM>" }', ["thinking-signature"]),
        ('part["thought_signature"] = "<RANDOM>"', ["thought-signature"]),
        ('json.put("thoughtSignature", "<RANDOM>");', ["thought-signature"]),
        ('["type"]=>\n string(8) "thinking"\n ["signature"]=>\n string(72) "<RANDOM:72>"', ["thinking-signature"]),
        ('["thoughtSignature":"App\\Part":private]=>\n string(72) "<RANDOM:72>"', ["thought-signature"]),
        ('Map.of("type", "thinking", "signature", "<RANDOM:72>")', ["thinking-signature"]),
        ('{"type": 1, "modes": ["a", "thinking"], "signature": "<RANDOM:72>"}', []),
        ('{:type "thinking", :signature "<RANDOM:72>"}', ["thinking-signature"]),
        ('Thinking {thinking = "Hm.", signature = Just "<RANDOM:72>"}', ["thinking-signature"]),
        ("Thought signature:\n```text\n<RANDOM:72>\n```\n", ["thought-signature"]),
        ("thought_signature = <<~SIG\n  <RANDOM:72>\nSIG\n", ["thought-signature"]),
        ("<tr><td>thoughtSignature</td><td><RANDOM:72></td></tr>", ["thought-signature"]),
        ('<entry key="thoughtSignature"><RANDOM:72></entry>', ["thought-signature"]),
        ("--\nCOPY t (id, thought_signature) FROM stdin;\n1\t<RANDOM:72>\n\\.\n2\t<RANDOM:72>", ["thought-signature"]),
        ("The encrypted content <CLAUDE:200> could not be verified.", ["encrypted-reasoning"]),
        ("aws sts decode --encoded-message <RANDOM>", []),
        ("example.com. IN DNSKEY 257 3 8 <RANDOM>", []),
        ("type: thinking\n-----BEGIN PGP SIGNATURE-----\n\n<RANDOM:64>\n", []),
        ('redacted_data = decode("<CLAUDE>")', ["unkeyed-blob"]),
        ('redacted_data = redact(\n    "<RANDOM:72>")', []),
        ('Part{ThoughtSignature: []byte("<RANDOM>")}', ["thought-signature"]),
        ('thought_signature: Some("<RANDOM>".to_string()),', ["thought-signature"]),
        ("{:type => 'thinking', :signature => '<RANDOM>'}", ["thinking-signature"]),
        ('THOUGHT_SIGNATURE: Final[str] = base64.b64decode("<GEMINI>")', ["unkeyed-blob"]),
        ('expect(part.thoughtSignature).toBe("<GEMINI:72>")', ["unkeyed-blob"]),
        ('check(thought_signature, token="<RANDOM>")', []),
        ("thought_signature: &id001 <RANDOM>\n", ["thought-signature"]),
        ('RedactedThinkingBlockParam{Data: "<RANDOM>"}', ["redacted-thinking"]),
        ("ThinkingPart(content='''it's a }''', signature='<RANDOM>')", ["thinking-signature"]),
        ("[ThinkingPart(content='a'), Webhook(signature='<RANDOM:88>')]", []),
        ('{"key": "0.message_content.signature", "value": {"stringValue": "<RANDOM>"}}', ["thinking-signature"]),
        ('{"encryptedValue": "{\\"signature\\": \\"<RANDOM>\\"}"}', ["thinking-signature"]),
        ('{"type": "thinking", "thinking": "It sent {\\"signature\\": \\"<RANDOM:88>\\"} back."}', []),
        ('{"type": "thinking", "thinking": "a\\\\", "b": "}", "signature": "<RANDOM:88>"}', ["thinking-signature"]),
        ('{"type": "thinking", "thinking": "Set signature = \'<RANDOM:88>\' first."}', []),
        ('{"context_signature": "<RANDOM:88>", "text_signature": "<RANDOM:88>"}', []),
        (
            'text,part.thought_signature,id\n"a,b",<RANDOM:72>,<RANDOM:72>\n"a\nb","<RANDOM:72>",1\n',
            ["thought-signature"] * 2,
        ),
        ("role\tencrypted_content\r\nassistant\t<RANDOM:139>\r\n", ["encrypted-reasoning"]),
        ("sep=;\rThought Signature; id\r<RANDOM:72>; 1\r<RANDOM:72>; 2\r", ["thought-signature"] * 2),
        ("user;signature\nassistant;<RANDOM:88>\n", []),
        ("const part = {thoughtSignature: `<RANDOM>`};", ["thought-signature"]),
        ("<thoughtSignature><RANDOM></thoughtSignature>", ["thought-signature"]),
        ('<think signature="<RANDOM>">Hm.</think>', ["thinking-signature"]),
        ("{'reasoningContent': {'redactedContent': b'<RANDOM>'}}", ["redacted-thinking"]),
        ('{"key": "tool_call.reasoning_signature", "value": {"stringValue": "<RANDOM>"}}', ["thought-signature"]),
        ('{"signature": "claude#<RANDOM>"}', ["thinking-signature"]),
        ('{"type": "redacted_thinking", "data": "openrouter.reasoning:<RANDOM>"}', ["redacted-thinking"]),
        ('{"type": "reasoning", "encrypted_content": "<RANDOM>.<RANDOM:99>"}', ["encrypted-reasoning"]),
        ('{"type": "reasoning", "encrypted_content": "litellm_enc:<RANDOM:88>;<OPENAI>"}', ["encrypted-reasoning"]),
        ('{"type": "reasoning", "encrypted_content": "<CLAUDE>\\n<CLAUDE>\\n<CLAUDE>"}', ["encrypted-reasoning"] * 3),
        ('{"thought_signatures": ["<RANDOM:72>", null, "<RANDOM>", "<RANDOM:52>"]}', ["thought-signature"] * 3),
        ("thought_signatures:\n- <RANDOM:72>\n- null\n- <RANDOM:99>\nimage: <RANDOM>\n", ["thought-signature"] * 2),
        (
            "__gemini_function_call_thought_signatures__:\n  a1: <RANDOM:72>\n  b2: <RANDOM:72>\nid: <RANDOM:72>\n",
            ["thought-signature"] * 2,
        ),
        ('{"thought_signatures": ["<RANDOM:72>"], "ids": ["<RANDOM:72>"]}', ["thought-signature"]),
        ("- data: <RANDOM>\n  type: redacted_thinking\n", ["redacted-thinking"]),
        ("- data: <RANDOM>\n  mimeType: audio/wav\n- type: redacted_thinking\n", []),
        ("- type: thinking\n  thinking: Hm.\n- event: push\n  signature: <RANDOM:88>\n", []),
        ("reasoningText:\n  text: Hm.\n  signature: <RANDOM:88>\n", ["thinking-signature"]),
        ('{"type": "tool_use", "name": "verify", "input": {"signature": "<RANDOM:88>"}}', []),
        ('{"thinking": {"type": "enabled"}, "messages": [{"input": {"signature": "<RANDOM:88>"}}]}', []),
        ('{"type": "thinking", "thinking": "a } b", "signature": "<RANDOM:88>"}', ["thinking-signature"]),
        ('{"signature": "<RANDOM:88>", "thinking": "a { b", "type": "thinking"}', ["thinking-signature"]),
        ('{"model": "claude", "hook": {"signature": "<RANDOM>"}}', ["bare-blob"]),
        ('{"model": "claude", "data": "<CLAUDE:100>"}', ["unkeyed-blob"]),
        ('{"attachments": {"9f2c": "<CLAUDE>"}}', []),
        ("id: <RANDOM:63>\n<RANDOM>\n", ["bare-blob"]),
        ("claude: <RANDOM:63>\n<CLAUDE>\n", ["unkeyed-blob"]),
        ("token: <RANDOM:301>\n<RANDOM:301>\n<RANDOM:301>\n", []),
        ("data: <RANDOM:301>\n<RANDOM:301>\n<RANDOM:301>\n", ["bare-blob"] * 3),
        ('{"thought_signature": null, "value": "<RANDOM:88>"}', []),
        ('{"type": "thinking", "signature": "<CLAUDE:8>\u2026"}', ["truncated-blob"]),
        ('{"type": "thinking", "signature": "<CLAUDE:30>\\u2026"}', ["truncated-blob"]),
        ('{"type": "reasoning", "encrypted_content": "<OPENAI:6>..."}', ["truncated-blob"]),
        ('{"type": "thinking", "signature": "<CLAUDE:5>..."}', []),
        ('{"type": "thinking", "signature": "<CLAUDE:99>..."}', ["thinking-signature"]),
        ('{"token": "<OPENAI:20>..."}', []),
        ('{"thoughtSignature": "<OPENAI:6>...=="}', ["truncated-blob"]),
        ('{"thoughtSignature": "<CLAUDE:30>"}', []),
    ],
)
def test_shapes(template, expected):
    assert rules(template, anywhere=not template.startswith(("text,", "sep="))) == expected  # Those are CSV files.


@pytest.mark.parametrize(
    "value",
    [
        b64(b"skip_thought_signature_validator"),
        b64(b64(b"skip_thought_signature_validator").encode()),
        b64(b64(b"context_engineering_is_the_way_to_go").encode()),
        "x" * 300,
        "this_is_a_Fake_signature_for_the_unit_tests_and_nothing_else",
        "REDACTED" * 8 + "abc",
        placeholder(blob()),
        blob("RANDOM", 49),
    ],
)
def test_stand_ins_are_not_findings(value):
    assert found(json.dumps({"thoughtSignature": value})) == []


def test_a_placeholder_is_never_part_of_a_run():
    value = blob()
    assert detect(f"call_a1{placeholder(value)}", strict=True) is None
    assert found(json.dumps({"cot_id": placeholder(value) + value})) == [("encrypted-reasoning", fingerprint(value))]
    assert found(json.dumps({"thought_signatures": [placeholder(value), blob("RANDOM", 72)]})) == [
        ("thought-signature", fingerprint(blob("RANDOM", 72)))
    ]


@pytest.mark.parametrize("distance", [300, 16_000, 200_000])
@pytest.mark.parametrize("sort", [False, True])
def test_the_discriminator_may_be_far_on_either_side(distance, sort):
    value = blob("RANDOM", 99)
    block = {"part_kind": "thinking", "content": "if (a) { b } " * (distance // 13), "signature": value}
    text = json.dumps(dict(reversed(block.items())) if sort else block)
    assert found(text) == [("thinking-signature", fingerprint(value))]


@pytest.mark.parametrize(
    "mask", ["...", "\u2026", "****", "[REDACTED]", "<AWS_KEY>", "... [40 characters truncated] ..."]
)
@pytest.mark.parametrize("kept", [10, 200])
def test_what_is_left_around_a_mask_is_one_blob(mask, kept):
    value = blob()
    text = json.dumps(thinking(value[:kept] + mask + value[260:]), ensure_ascii=False)
    assert found(text) == [("thinking-signature", fingerprint(value[:kept] + value[260:]))]


def test_a_finding_describes_the_blob_and_does_not_hold_it():
    value = blob("GEMINI", 2_900_000)
    url_safe = value.replace("+", "-").replace("/", "_")
    first, second = scan_bytes(f'\n{{"é": 1, "thoughtSignature": "{value}"}}\nid={url_safe}'.encode(), name="a")
    assert first[:9] == (
        "a",
        2,
        31,
        "thought-signature",
        "high",
        "google",
        "thoughtSignature",
        len(value),
        fingerprint(value),
    )
    assert (second.line, second.column, second.rule, second.fingerprint) == (3, 4, first.rule, first.fingerprint)
    assert len(repr(first)) < 300


def test_strict_flags_every_text_with_a_marker_or_an_opaque_run():
    rng = random.Random(1)
    noise = ["", " ", "\n", '"', "\\", "\\n", "=", "==", "%", "%2", "&", "#", ";", ".", "token=", ";base64,", "\0", "é"]
    noise += ['"type":"reasoning"', '"TYPE": "Redacted_Thinking"', '"data"', "Encrypted_Content", "reasoning.", "MII"]
    noise += ["encrypted_", "reasoning", "!!binary |\n ", "\x1b[", "__thought__", '"thought_signature": "']
    flagged = 0
    for _ in range(1500):
        alphabet = rng.choice([STANDARD, STANDARD + "=-_", "aB3", "abcdef0123", "A" * 50 + "b1"])
        pieces = [rng.choice(noise) for _ in range(6)] + [
            "".join(rng.choices(alphabet, k=rng.choice([9, 255, 256, 400])))
        ]
        text = "".join(rng.sample(pieces, len(pieces)))
        lower = text.lower().replace('": "', '":"')
        runs = re.findall(r"[A-Za-z0-9+/=_-]{256,}", text)
        if (
            any(all(re.search(kind, found) for kind in ("[A-Z]", "[a-z]", "[0-9]")) for found in runs)
            or ('"type":"reasoning"' in lower and "encrypted_content" in lower)
            or ('"type":"redacted_thinking"' in lower and '"data"' in lower)
            or "reasoning.encrypted_content" in lower
            or "encrypted_reasoning" in lower
        ):
            flagged += 1
            assert detect(text, strict=True), text
    assert flagged > 500


def test_strict_reports_a_blob_once(scan):
    write("a.json", json.dumps(thinking(blob())))
    assert scan("--strict").column("rule") == ["thinking-signature"]


def test_a_blob_as_long_as_a_dummy_is_a_finding():
    for length in (*lookalikes.DUMMIES, lookalikes.LONG_DUMMY[0]):
        for value in (blob("GEMINI", length, seed) for seed in range(20)):
            assert found(json.dumps({"thoughtSignature": value})) == [("thought-signature", fingerprint(value))]


def test_a_long_dummy_is_known_by_its_digest(monkeypatch):
    dummy = blob("GEMINI", 422) + "=="
    text = json.dumps({"thoughtSignature": dummy})
    assert found(text)
    monkeypatch.setattr(stand_ins, "LONG_DUMMY", (len(dummy), sha256(dummy.encode()).hexdigest()))
    assert found(text) == []


@pytest.mark.parametrize(
    ("template", "provider"),
    [
        ('{"type": "thinking", "signature": "<RANDOM>"}', "anthropic"),
        ('{"type": "thinking", "signature": "<OPENAI>"}', "openai"),
        ('{"thoughtSignature": "<CLAUDE>"}', "google"),
        ('{"cot_id": "<GEMINI>"}', "google"),
        ('{"cot_id": "<RANDOM>"}', None),
    ],
)
def test_the_provider_is_that_of_the_field_or_else_of_the_envelope(template, provider):
    assert [finding.provider for finding in scan_bytes(expand(template)[0].encode())] == [provider]


@pytest.mark.parametrize(("rest", "is_a_blob"), [(49, False), (50, True)])
def test_what_a_redactor_has_left_is_a_blob_from_fifty_characters_on(rest, is_a_blob):
    value = "x" + blob("RANDOM", 99)[: rest - 2] + "REDACTED" + "x"
    assert len(found(json.dumps({"thoughtSignature": value}))) == is_a_blob


def test_wrapped_lines_make_no_opaque_run():
    assert found("data: |\n" + "".join(f"  x{blob('RANDOM', 199, seed)}\n" for seed in range(3)) + "# !!binary") == []
    assert detect("data: |\n" + "".join(f"  H{blob('RANDOM', 255, seed)}\n" for seed in range(3)))


@pytest.mark.parametrize(("size", "padding", "is_a_blob"), [(48, "==", True), (48, "=", False), (50, "", True)])
def test_the_padding_counts_towards_the_shortest_blob(size, padding, is_a_blob):
    assert len(found(json.dumps({"thoughtSignature": "x" + blob("RANDOM", 99)[: size - 1] + padding}))) == is_a_blob


@pytest.mark.parametrize(("size", "rule"), [(49, "truncated-blob"), (50, "thought-signature")])
def test_a_value_before_an_ellipsis_is_cut_only_if_it_is_too_short_for_a_blob(size, rule):
    assert rules(json.dumps({"thoughtSignature": blob("GEMINI")[:size] + "..."})) == [rule]


def test_a_body_under_a_telling_key_is_not_opened_even_if_it_is_no_blob():
    body = b64(json.dumps(thinking(blob("RANDOM", 52))).encode())
    assert len(found(json.dumps({"thoughtSignature": "REDACTED" + "A" * 48, "other": body}))) == 1
    assert found(json.dumps({"thoughtSignature": "7b22" + "61" * 150})) == []


@pytest.mark.parametrize(
    ("prefix", "is_printed"),
    [("a" * 31, True), ("a" * 32, False), ("a1" + "b" * 16 + "_", False)],
    ids=["48", "49", "digit"],
)
def test_a_key_is_reported_only_if_it_is_plainly_a_name(prefix, is_printed):
    key = prefix + "Thought_signature"
    (finding,) = scan_bytes(f'{{"{key}": "{blob()}"}}'.encode())
    assert finding.field == (key if is_printed else "thought_signature")


def test_raw_bytes_with_no_support_are_no_opaque_run():
    assert rules(f"claude\n\nsignature={random.Random(0).randbytes(900)!r}") == []


def test_a_telling_key_overrules_the_support_of_a_shorter_key_in_it():
    assert rules('{"type": "web_search_result", "reasoning_encrypted_content": "<RANDOM>"}') == ["encrypted-reasoning"]
