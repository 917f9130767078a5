"""Every field known to hold a blob. A new one is one entry here, with its examples."""

from typing import Literal, NamedTuple


class Field(NamedTuple):
    """Names are separated by spaces, and match in any letter case, with or without `_` and `-`."""

    rule: str
    provider: str | None
    keys: str  # A leading * also matches a longer key that holds this one.
    examples: tuple[str, ...]
    # Any one of the next three supports the key.
    types: str = ""  # The discriminator of the value's object.
    beside: str = ""  # Another key of that object, or several that are joined by +.
    under: str = ""  # The key or constructor of that object, or of the one around it.
    depth: int = 0  # The discriminator may also belong to an object this many levels further out.
    weak: bool = False  # The support is common too, and needs an envelope or model traffic.
    needs_envelope: bool = False  # The key holds ordinary text too, even with its support and in model traffic.
    # When a value is a blob even though nothing supports its key.
    alone: Literal["always", "in traffic", "enveloped in traffic", "never"] = "never"


# Caches hash a key's entries for every blob, and each entry exists only once.
Field.__hash__ = object.__hash__  # type: ignore[method-assign]

_GOOGLE_TOOLS = "google_search google_maps url_context code_execution file_search tool_search retrieval processing"

# Among the entries for one key, the nearest support wins, and then the earlier entry.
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
        types="web_search_result_location encrypted_code_execution_result", beside="cited_text", alone="in traffic",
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
        alone="always",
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
        beside="role reasoning_content", under="delta message_content xai choices outputs", alone="in traffic",
    ),
    Field(
        "encrypted-reasoning", None, "*encrypted_value *protected_data",
        (
            '{"role": "reasoning", "encryptedValue": "<RANDOM>"}',
            '{"type": "function", "encrypted_value": "<RANDOM>"}',
            '{"type": "text_reasoning", "protected_data": "<RANDOM>"}',
            '{"encryptedValue": "<CLAUDE>"}',
        ),
        types="function", beside="entity_id role", alone="in traffic",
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
        types="reasoning", beside="redacted", alone="enveloped in traffic",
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
        "encrypted-reasoning", "anthropic", "token",
        ('{"resumption": {"token": "<RANDOM>"}}',),
        under="resumption",
    ),
    Field(
        "encrypted-reasoning", "google", "continuation_token",
        (
            '{"finishReason": "MAX_TOKENS", "continuationToken": "<RANDOM>"}',
            '{"status": "requires_continuation", "continuation_token": "<RANDOM>"}',
            '{"model": "m", "contents": [], "continuationToken": "<RANDOM>"}',
            '{"model": "m", "previous_interaction_id": "v1", "continuation_token": "<RANDOM>"}',
        ),
        types="requires_continuation", beside="finish_reason previous_interaction_id model+contents",
    ),
    Field(
        "encrypted-reasoning", "openai", "fingerprint",
        ('{"type": "program", "code": "run()", "fingerprint": "<RANDOM>"}',),
        types="program",
    ),
    Field(
        "encrypted-reasoning", "openai", "message",
        (
            r'{"name": "spawn_agent", "arguments": "{\"task_name\": \"review\", \"message\": \"<OPENAI:100>\"}"}',
            '{"name": "send_message", "arguments": {"target": "review", "message": "<OPENAI>"}}',
        ),
        under="arguments", needs_envelope=True,
    ),
    Field(
        "encrypted-tool-result", "openai", "*encrypted_edit_state",
        ('{"data": [{"url": "u", "encrypted_edit_state": "<RANDOM>"}]}',),
        alone="always",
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
        alone="always",
    ),
    Field(
        "thought-signature", "google", "text_signature",
        ('{"type": "text", "textSignature": "<RANDOM>"}',),
        types="text", alone="in traffic",
    ),
    Field(
        "thought-signature", "google", "signatures",
        ('{"additional_kwargs": {"signatures": ["", "<RANDOM>"]}}',),
        under="additional_kwargs", alone="enveloped in traffic",
    ),
    Field(
        "thinking-signature", "anthropic", "*thinking_signature *signature_delta",
        ('{"thinkingSignature": "<CLAUDE>"}', "ThinkingPartDelta(signature_delta='<RANDOM>')"),
        alone="always",
    ),
    Field(
        "thought-signature", "google", "*signature",
        (
            '{"signature": "<RANDOM:52>", "type": "thought"}',
            '{"type": "tool_use", "input": {}, "signature": "<RANDOM>"}',
        ),
        types="thought thought_signature tool_use tool_call function_call",
    ),
    Field(
        "encrypted-tool-result", "google", "signature",
        ('{"signature": "<RANDOM>", "type": "google_search_call"}',),
        types=" ".join(f"{tool}_call {tool}_result" for tool in _GOOGLE_TOOLS.split()),
    ),
    Field(
        "thought-signature", "google", "signature",
        (
            '{"type": "text", "text": "Hi.", "extras": {"signature": "<RANDOM>"}}',
            '{"providerOptions": {"google": {"signature": "<RANDOM>"}}}',
        ),
        under="extras google",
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
        alone="enveloped in traffic",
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
        alone="always",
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
