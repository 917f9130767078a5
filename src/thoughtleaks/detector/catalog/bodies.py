"""How an encoded body shows itself: by its first characters, or by what stands around it."""

# A body that starts as gzip, JSON or an event stream does is noticed even if it is short or wrapped.
GZIP_STARTS = (b"H4sI", b"1f8b08")
TEXT_STARTS = (b"eyJ", b"ewog", b"ew0K", b"W3si", b"ZXZlbn", b"ZGF0YT", b"7b22", b"7B22", b"6576656e74", b"646174613a")
NOTICED_STARTS = (*GZIP_STARTS, *TEXT_STARTS)
# Base64 of other containers' first bytes.
CONTAINER_STARTS = (
    *GZIP_STARTS,
    *b"eAE eAF eAG eAH eF4 eF5 eF6 eF7 eJw eJx eJy eJz eNo eNp eNq eNr".split(),  # zlib, at each level.
    b"77u/", b"//5", b"/v8A",  # The byte-order marks of UTF-8 and UTF-16.
    b"KLUv/", b"QlpoO", b"/Td6WF", b"BCJNG",  # Zstandard, bzip2, xz and lz4.
    b"UEsDB", b"U1FMaXRl", b"UEFSM",  # Zip, SQLite and Parquet.
    b"gASV", b"gAWV", b"gAJ9", b"gAN9", b"gAJd", b"gANd",  # Pickles.
)  # fmt: skip
# An AWS event stream starts with lengths. This is its first header, in base64.
EVENT_HEADERS = (b"CzpldmVudC10eXBl", b"DTptZXNzYWdlLXR5cG")

# Each declaration below holds one of these words, with what follows it.
DECLARING_WORDS = (
    ((b"!binary", b":binary>", b"body_base64", b"bodybase64"), b""),
    ((b"base64",), b"_?(?:string|body|content|encoded)"),
    ((b"encoding",), b".{1,16}base64"),
)
YAML_TAG = rb"(?:!!?binary|!<tag:yaml\.org,2002:binary>)\s+(?:[|>][-+\d]*\s+)?"
# Patterns for keys that hold a body.
DECLARING_KEYS = rb'base64_?(?:string|body|content)|body_?base64|\A\{"bytes'
# These hold one if a sibling says that it is base64, or a header that it is compressed.
BODY_KEYS = rb"text|body|string|content|response"
BASE64_SIBLING = rb"encoding\W{1,9}base64|base64_?encoded\W{1,9}true"
HEADER_VALUE = rb"""["']?(?:[\s:,\["'+-]|\\+[nr"]|value)*"""  # From a header's name to its value, in YAML or a HAR.
CODING_HEADER, CODINGS = b"content-encoding", b"br|deflate"  # These two have no first bytes to be known by.

# Base64 keeps the top bit of each byte in a fixed place, and in ASCII that bit is clear. Ten
# groups of ciphertext pass for text once in 10**10 times.
TEXT_GROUP = rb"[CDG-Za-f][A-HQ-Xg-nw-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589][\w+/-]"
BASE64_TEXT = b"(?:" + TEXT_GROUP + b"){10}"
HEX_TEXT = rb"(?:[2-7][\da-fA-F]|0[9adAD]){20}"
# The first bytes of the containers above, and byte-order marks.
HEX_CONTAINER = (
    rb"(?i:1f8b08|78(?:01|5e|9c|da)|28b52ffd|425a683\d31|fd377a58|04224d18|504b0304|800[45]95|800[23][57]d"
    rb"|efbbbf|fffe..00|feff00)"
)
