"""How providers' blobs start, and what gateways put in front of them."""

# A pattern for each character, with `+` and `/` also standing for `-` and `_`. Envelopes drift
# from model to model, so they support a finding, and a telling key needs none.
ENVELOPES = {
    "openai": (
        "g A A A A A B [n-z0-9+/]",  # A Fernet timestamp from 2025 on.
        "g A A A A A C",  # The same from 2038.
        "r s n /",  # On Bedrock.
    ),
    "anthropic": (
        "E [o-v] . . C [i-v]",  # Gemini uses this one too.
        "C A I S . . . K",
        "R [WX] . . R [Uk] N",  # Bedrock's redacted content, which is encoded twice.
    ),
    "google": ("C [o-v] . . A [Q-Za-f]", "C i [QI] B", "E j Q K", "A Y 8 9 a 1"),
    "meta": ("Q [+] P a D g",),
}
# OpenAI's blobs are Fernet tokens, and so are many ordinary programs' secrets.
FERNET, FERNET_PROVIDER = b"gAAAAA", "openai"

# One gateway encodes a signature's characters once more before it puts them into an id.
ENCODED_ENVELOPES = (
    "R [WX] . . . [EUk0] N [p-z0-2]",
    "Q [23] . . . [EUk0] F [R-Zah-m]",
    "Q 2 l [RJ] Q",
    "R W p R S",
    "Q V k 4 O W E x",
)
# The rule and the provider of a blob that follows a gateway's mark in an id.
HIDDEN_IN_IDS = ("thought-signature", "google")

# LiteLLM hides a signature in a tool call's id, after this key.
INFIX = b"__thought__"

# What stands inside the quotes, and says that a blob follows: words, and a pattern for what comes after them.
GATEWAY_PREFIXES = (
    ((b"litellm_enc:", b"litellm_turn_settings:"), rb"[^;\s]*;"),
    ((b"claude#", b"anthropic#", b"gemini#", b"google#", b"openai#", b"gpt#", b"codex#"), b""),  # CLIProxyAPI.
    ((b"openrouter.reasoning:",), b""),
)
# This one says only that bytes follow. Tables and pickles hand over their raw bytes with it.
BYTES_PREFIX = b"data:application/octet-stream;base64,"
