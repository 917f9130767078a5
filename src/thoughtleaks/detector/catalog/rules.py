"""The rules, as data. The fields that the high-confidence ones look under are in `fields`.

Examples hold markers, which tests expand: <OPENAI>, <CLAUDE> and <GEMINI> start as those
providers' blobs do, <RANDOM> has no envelope, and <CLAUDE:8> is cut to eight characters.
"""

from typing import Literal, NamedTuple

Confidence = Literal["high", "low"]


class Rule(NamedTuple):
    id: str
    confidence: Confidence
    summary: str
    remedy: str
    examples: tuple[str, ...]
    near_misses: tuple[str, ...]
    strict_only: bool = False


_SCRUB = "Run `thoughtleaks scrub` on the file. If it was published, rotate every credential that the model saw."
_REVIEW = "Remove it if a model wrote it. Otherwise accept it with `thoughtleaks allow`."

RULES = (
    Rule(
        "encrypted-reasoning",
        "high",
        "encrypted reasoning",
        _SCRUB,
        ('{"type": "reasoning", "encrypted_content": "<OPENAI>"}',),
        (
            '{"room": "lobby", "encrypted_content": "<OPENAI>"}',
            '{"key_id": "1", "encrypted_value": "<RANDOM>"}',
            '{"type": "reasoning", "encrypted_content": null}',
            '{"model": "gemini", "continuationToken": "<RANDOM>"}',
            '{"Contents": [], "ContinuationToken": "<RANDOM>"}',
            '{"name": "send_message", "arguments": {"message": "<RANDOM:100>"}}',
        ),
    ),
    Rule(
        "thinking-signature",
        "high",
        "signature of a thinking block",
        _SCRUB,
        ('{"type": "thinking", "thinking": "Hm.", "signature": "<CLAUDE>"}',),
        (
            '{"event": "push", "signature": "<RANDOM>"}',
            '[{"type": "thinking", "thinking": "Hm."}, {"event": "push", "signature": "<RANDOM:88>"}]',
        ),
    ),
    Rule(
        "redacted-thinking",
        "high",
        "redacted thinking",
        _SCRUB,
        ('{"type": "redacted_thinking", "data": "<CLAUDE>"}',),
        (
            '{"type": "redacted_thinking", "data": "REDACTED"}',
            '[{"type": "redacted_thinking"}, {"media_type": "image/png", "data": "<RANDOM>"}]',
        ),
    ),
    Rule(
        "thought-signature",
        "high",
        "thought signature",
        _SCRUB,
        (
            '{"text": "Hi.", "thoughtSignature": "<GEMINI>"}',
            '{"id": "call_1__thought__<GEMINI>"}',
            '{"role": "tool", "tool_call_id": "call_1_ts_<GEMINI:72>"}',
        ),
        (
            '{"thoughtSignature": "skip_thought_signature_validator"}',
            '{"signatures": ["<RANDOM>"]}',
            '{"role": "tool", "tool_call_id": "call_<RANDOM>"}',
        ),
    ),
    Rule(
        "encrypted-tool-result",
        "high",
        "encrypted tool result",
        _SCRUB,
        ('{"type": "web_search_result", "encrypted_content": "<CLAUDE>"}',),
        ('{"table": "users", "encrypted_index": "<RANDOM>"}',),
    ),
    Rule(
        "unkeyed-blob",
        "high",
        "provider's blob outside its field",
        _SCRUB,
        ('{"model": "claude", "attachments": ["<CLAUDE>"]}', 'Bad thought: cannot read "<GEMINI:72>"'),
        ('{"model": "gpt-5", "session_token": "<OPENAI>"}',),
    ),
    Rule(
        "truncated-blob",
        "low",
        "start of a blob, cut short",
        _REVIEW,
        ('{"type": "redacted_thinking", "data": "<CLAUDE:8>..."}',),
        ('{"type": "redacted_thinking", "data": "omitted..."}',),
    ),
    Rule(
        "bare-blob",
        "low",
        "opaque run that nothing accounts for",
        _REVIEW,
        ('{"content": "<RANDOM>"}', "assistant said: <RANDOM>"),
        ('{"bitmap": "<RANDOM>"}', "data:image/png;base64,<RANDOM>", "<RANDOM:255>"),
    ),
    Rule(
        "reasoning-marker",
        "low",
        "marker of encrypted reasoning",
        _REVIEW,
        ('include=["reasoning.encrypted_content"]',),
        ('{"type": "reasoning", "summary": []}',),
        strict_only=True,
    ),
    Rule(
        "long-run",
        "low",
        "opaque run",
        _REVIEW,
        ('{"nextPageToken": "<RANDOM>"}',),
        ("<RANDOM:255>",),
        strict_only=True,
    ),
)
RULES_BY_ID = {rule.id: rule for rule in RULES}
HIGH_RULES = frozenset(rule.id for rule in RULES if rule.confidence == "high")
