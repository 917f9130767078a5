"""Every field known to hold a blob. A new one is one entry here, with its examples."""

from __future__ import annotations

from typing import Literal, NamedTuple

# What must hold, where none of the field's signs stands near the value.
Otherwise = Literal["nothing", "traffic", "envelope and traffic", "never"]


class Field(NamedTuple):
    """Names are space-separated, and match in any letter case, with or without `_` and `-`."""

    rule: str
    provider: str | None
    keys: str  # A leading * also matches longer keys that end so.
    examples: tuple[str, ...]
    types: str = ""  # Sign: the `type` of the value's object...
    depth: int = 0  # ...or of one up to this many levels above it.
    beside: str = ""  # Sign: another key of the same object.
    under: str = ""  # Sign: a parent key or constructor.
    weak: bool = False  # The signs are common, and need an envelope or model traffic too.
    otherwise: Otherwise = "never"


# Of the entries for one key, the first whose sign is found wins; then the first `otherwise`.
FIELDS = (
    Field(
        "encrypted-tool-result", "anthropic", "*encrypted_content",
        ('{"url": "u", "pageAge": null, "encryptedContent": "<CLAUDE>"}',),
        types="web_search_result", beside="page_age",
    ),
    Field(
        "encrypted-tool-result", "anthropic", "*encrypted_index *encrypted_stdout",
        (
            '{"type": "web_search_result_location", "encrypted_index": "<CLAUDE:200>"}',
            '{"type": "encrypted_code_execution_result", "encrypted_stdout": "<RANDOM>"}',
        ),
        types="web_search_result_location encrypted_code_execution_result", beside="cited_text", otherwise="traffic",
    ),
    Field(
        "encrypted-reasoning", None,
        "*reasoning_encrypted_content *encrypted_reasoning *encrypted_thinking *reasoning_opaque cot_id",
        (
            '{"openai": {"reasoningEncryptedContent": "<OPENAI>"}}',
            '{"data": {"reasoningOpaque": "<RANDOM>"}}',
            '{"cot_id": "<RANDOM>"}',
            '{"data": "litellm_encrypted_reasoning:litellm_turn_settings:e30=;<OPENAI>"}',
        ),
        otherwise="nothing",
    ),
    Field(
        "encrypted-reasoning", None, "*encrypted_content",
        (
            '{"encrypted_content": "<RANDOM:139>", "type": "compaction"}',
            '{"type": "advisor_redacted_result", "encrypted_content": "<CLAUDE>"}',
            '{"type": "encrypted_content", "encrypted_content": "<RANDOM>"}',
            "message:\n  role: ROLE_ASSISTANT\n  encrypted_content: <RANDOM:283>\n",
            'delta {\n  encrypted_content: "<RANDOM>"\n}',
            '{"choices": [{"message": {"encrypted_content": "<RANDOM>"}}]}',
            '{"providerMetadata": {"xai": {"encryptedContent": "<RANDOM>"}}}',
            '{"encrypted_content": "litellm_enc:bW9kZWw=;<OPENAI>"}',
            '{"llm.output_messages.0.message_content.encrypted_content": "<OPENAI>"}',
        ),
        types="reasoning compaction compaction_summary compaction_delta context_compaction encrypted_content "
        "advisor_redacted_result",
        beside="role reasoning_content", under="delta message_content xai choices outputs", otherwise="traffic",
    ),
    Field(
        "encrypted-reasoning", None, "*encrypted_value *protected_data",
        (
            '{"role": "reasoning", "encryptedValue": "<RANDOM>"}',
            '{"type": "function", "encrypted_value": "<RANDOM>"}',
            '{"type": "text_reasoning", "protected_data": "<RANDOM>"}',
            '{"encryptedValue": "<CLAUDE>"}',
        ),
        types="function", beside="entity_id role", otherwise="traffic",
    ),
    Field(
        "encrypted-reasoning", None, "data",
        ('{"type": "reasoning.encrypted", "data": "<RANDOM>", "format": "xai-responses-v1"}',),
        types="reasoning.encrypted",
    ),
    Field(
        "encrypted-reasoning", None, "content",
        (
            '{"type": "encrypted", "content": "<OPENAI>"}',
            '{"role": "assistant", "content": [{"type": "encrypted", "content": "<RANDOM>"}]}',
        ),
        types="encrypted", weak=True,
    ),
    Field(
        "encrypted-reasoning", None, "reasoning",
        ('{"type": "reasoning", "reasoning": "<RANDOM>", "redacted": true}',),
        types="reasoning", beside="redacted", otherwise="envelope and traffic",
    ),
    Field(
        "encrypted-reasoning", None, "encrypted id",
        ('{"thinking": {"text": "Hm.", "encrypted": "<RANDOM>"}}', '{"thinking": {"id": "<RANDOM>"}}'),
        under="thinking",
    ),
    Field(
        "encrypted-reasoning", None, "think",
        ('<think signature="rs_1" redacted="true"><RANDOM></think>',),
        beside="redacted",
    ),
    Field(
        "thought-signature", "google",
        "*thought_signature *thought_signatures *reasoning_signature __thought__",
        (
            '{"google": {"thought_signature": "<GEMINI:72>"}}',
            '{"thought_signatures": [null, "<RANDOM:52>"]}',
            '{"__gemini_function_call_thought_signatures__": {"call-1": "<RANDOM>"}}',
            '{"toolUse": {"reasoningSignature": "<GEMINI>"}}',
        ),
        otherwise="nothing",
    ),
    Field(
        "thought-signature", "google", "text_signature",
        ('{"type": "text", "textSignature": "<RANDOM>"}',),
        types="text", otherwise="traffic",
    ),
    Field(
        "thought-signature", "google", "signatures",
        ('{"additional_kwargs": {"signatures": ["", "<RANDOM>"]}}',),
        under="additional_kwargs", otherwise="envelope and traffic",
    ),
    Field(
        "thinking-signature", "anthropic", "*thinking_signature *signature_delta",
        ('{"thinkingSignature": "<CLAUDE>"}', "ThinkingPartDelta(signature_delta='<RANDOM>')"),
        otherwise="nothing",
    ),
    Field(
        "thought-signature", "google", "*signature",
        (
            '{"signature": "<RANDOM:52>", "type": "thought"}',
            '{"type": "tool_use", "input": {}, "signature": "<RANDOM>"}',
        ),
        types="thought thought_signature tool_use tool_call",
    ),
    Field(
        "encrypted-tool-result", "google", "signature",
        ('{"signature": "<RANDOM>", "type": "google_search_call"}',),
        types=" ".join(
            f"{tool}_{step}"
            for tool in ("google_search", "google_maps", "url_context", "code_execution", "file_search", "tool_search")
            for step in ("call", "result")
        ),
    ),
    Field(
        "thought-signature", "google", "signature",
        ('{"type": "text", "text": "Hi.", "extras": {"signature": "<RANDOM>"}}',),
        under="extras",
    ),
    Field(
        "thinking-signature", "anthropic", "*signature",
        (
            '{"delta": {"type": "signature_delta", "signature": "<RANDOM>"}}',
            '{"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "<RANDOM>"}}}',
            '{"type": "reasoning.text", "text": "Hm.", "signature": "<RANDOM>"}',
            '{"content": "Hm.", "signature": "<RANDOM>", "part_kind": "thinking"}',
            "ThinkingPart(content='Hm.', signature='<RANDOM>')",
            '{"type": "reasoning", "providerMetadata": {"anthropic": {"signature": "<RANDOM>"}}}',
            '{"type": "compaction", "signature": "<RANDOM>"}',
            '{"role": "assistant", "metadata": {"signature": "<CLAUDE>"}}',
        ),
        types="thinking signature_delta reasoning reasoning.text reasoning_content compaction", depth=2,
        beside="thinking",
        under="reasoning_content reasoning_text reasoning_details thinking thinking_blocks thinking_block "
        "thinking_part signature_delta think anthropic bedrock message_content encrypted_value",
        otherwise="envelope and traffic",
    ),
    Field(
        "thought-signature", "google", "signature",
        ('{"function": {"name": "f", "arguments": {}}, "signature": "<GEMINI>"}',),
        beside="function", weak=True,
    ),
    Field(
        "thinking-signature", "anthropic", "signature",
        ('{"type": "text", "content": {"text": "Hm.", "signature": "<CLAUDE>"}}',),
        types="text", depth=1, weak=True,
    ),
    Field(
        "redacted-thinking", "anthropic", "*redacted_content *redacted_data *redacted_thinking",
        (
            '{"reasoningContent": {"redactedContent": "<RANDOM>"}}',
            '{"anthropic": {"redactedData": "<CLAUDE>"}}',
            '{"internal": {"bedrock_redacted_content": "<RANDOM>"}}',
        ),
        otherwise="nothing",
    ),
    Field(
        "redacted-thinking", "anthropic", "data",
        (
            '{"data": "<RANDOM>", "type": "redacted-reasoning"}',
            '{"type": "redactedThinking", "data": "<RANDOM>"}',
            '{"redactedContent": {"__bytes_encoded__": true, "data": "<RANDOM>"}}',
            "RedactedThinkingBlock(data='<RANDOM>')",
            '{"llm.output_messages.0.message_content.data": "<RANDOM>"}',
        ),
        types="redacted_thinking redacted_reasoning",
        under="redacted_content redacted_thinking redacted_thinking_block message_content",
    ),
    Field(
        "redacted-thinking", "anthropic", "data",
        ('{"type": "redacted", "content": {"data": "<CLAUDE>"}}',),
        types="redacted", depth=1, weak=True,
    ),
)  # fmt: skip
