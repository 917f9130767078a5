"""The words that are not one field's own. Lists of words are separated by spaces."""

# A file that holds one of these, in any letter case, shows model traffic.
TRAFFIC_WORDS = (
    "assistant reasoning thinking anthropic openai claude gemini grok- gpt- thoughtsignature "
    "thought_signature tool_call toolcall tool_use finish_reason finishreason"
)
# Near one of these, an envelope makes a blob of a run of any length.
REASONING_WORDS = "reasoning thinking thought"

# Ordinary files are full of these keys, so they are looked for only in a text that has their support.
COMMON_KEYS = "data content id token reasoning think encrypted fingerprint message"
# Libraries for cryptography are full of this one, so it too counts only in a text that has its support, or traffic.
SIGNING_KEY = "signature"
# A key whose last word is this one holds an id.
ID_WORD = b"id"
# The id of a tool call starts with one of these, and so is known as one in a log or a table too.
CALL_IDS = (b"call_", b"toolu_", b"tooluse_", b"fc_")
# A key that ends with one of these holds a discriminator.
TYPE_KEYS = "type kind status"
# Source code, serialisers and debug dumps put these between a key and its value.
FILLERS = (
    "b r u f s x rb br binary str string stringvalue value byte bytes bytearray uint8 u8 vec buffer "
    "uint8array some ptr new snapshot optional len cap int array list cdata just protected private td dd"
)
# And these stand before a list of bytes, as in `Buffer.from([` or `Blob { inner: [`.
BYTES_MAKERS = "from from_list byte_array_of blob"

# pandas writes the headings of a table under this key.
HEADINGS_KEY = b"columns"
# A patch's lines follow one of these: in git's form, in Markdown, and in the form that coding agents write.
PATCH_HEADINGS = (b"@@ -", b"```diff", b"*** add file:", b"*** update file:")

# The markers of `--strict`, each with a pattern that the text must also hold.
MARKERS = (
    (rb"reasoning\.encrypted_content|encrypted_reasoning", b""),
    (rb'"type\\*": ?\\*"reasoning\\*"', b"encrypted_content"),
    (rb'"type\\*": ?\\*"redacted_thinking\\*"', rb'"data\\*"'),
)
