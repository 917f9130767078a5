"""How providers' blobs start. These drift, so they support a finding but a telling key needs none."""

from __future__ import annotations

import re

# One entry a character, in the core's alphabet.
_ENVELOPES = {
    "openai": (
        "g A A A A A B [n-z0-9+/]",  # A Fernet timestamp from 2025 on.
        "g A A A A A C",  # The same from 2038.
        "r s n /",  # On Bedrock.
    ),
    "anthropic": (
        "E [o-v] . . C [i-v]",
        "C A I S . . . K",
        "R [WX] . . R [Uk] N",  # Bedrock's redacted content, which is encoded twice.
    ),
    "google": ("C [o-v] . . A [Q-Za-f]", "C i [QI] B", "E j Q K", "A Y 8 9 a 1"),
    "meta": ("Q [+] P a D g",),
}
_WHOLE = re.compile(
    "|".join(f"(?P<{name}>{'|'.join(starts).replace(' ', '')})" for name, starts in _ENVELOPES.items()).encode()
)


def provider_of(core: bytes) -> str | None:
    """The provider whose envelope `core` starts with. Gemini also uses Anthropic's."""
    found = _WHOLE.match(core)
    return found.lastgroup if found else None


def agrees_with_envelope(core: bytes) -> bool:
    """Whether `core` agrees with some envelope as far as both go."""
    if len(core) >= 8:
        return provider_of(core) is not None
    return any(
        re.match("".join(start.split()[: len(core)]).encode(), core)
        for starts in _ENVELOPES.values()
        for start in starts
    )
