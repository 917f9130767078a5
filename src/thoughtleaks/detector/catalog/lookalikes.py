"""What resembles a blob and is not. Lists of words are separated by spaces."""

# Base64 of well-known first bytes.
MEDIA_FORMATS = (
    b"iVBORw0", b"/9j/", b"R0lGOD", b"UklGR", b"SUkqA", b"AAABAA", b"JVBERi",  # Images and PDF.
    b"SUQz", b"T2dnUw", b"ZkxhQ", b"GkXfo", b"//F", b"//l", b"//u", b"//N", b"//O",  # Sound and video.
    b"d09GR", b"d09GM", b"AAEAAA", b"T1RUTw",  # Fonts.
)  # fmt: skip
# These wrap no text, and so are never opened unless the file declares them to be a body.
CLOSED_FORMATS = (
    *MEDIA_FORMATS,
    b"MII", b"MIG", b"b3BlbnNzaC", b"U2FsdGVkX1",  # Certificates, and OpenSSH's and OpenSSL's own files.
    b"AGFzbQ", b"f0VMR", b"TVqQ", b"rO0AB", b"k05VTVBZ",  # Programs and serialised objects.
    b"AQEB", b"AQIC", b"AQoDYXdz", b"FwoGZXIv", b"FQoGZXIv", b"IQoJb3Jp",  # Cloud tokens.
)  # fmt: skip
# What starts with a length, as SSH keys, MP4 and event streams do, and JSON, as a web token does.
KNOWN_FORMATS = (*CLOSED_FORMATS, b"AAAA", b"eyJ")

# In model traffic, a key accounts for a run only if it holds one of these words.
NAMING_WORDS = (
    "image img icon logo photo picture thumbnail avatar screenshot png jpeg jpg gif webp svg pdf "
    "audio sound voice speech pcm wav video font embedding vector inline "
    "token key cert certificate pem der rsa dss ecdsa csr crl ocsp pkcs modulus "
    "jwt jwe jwk jws saml assertion attestation authenticator proof credential secret password "
    "passphrase cookie session bearer authorization auth ticket handle cursor iterator "
    "continuation marker nonce salt seed "
    "transaction tx xdr bytecode wasm bdata "
    "id url uri href src link policy license licence"
)
# Or if it ends with one of these, as `apikey` does.
NAMING_ENDS = "token key cert certificate secret cookie userdata b64json mp3 x5c"
# Or if it is one of these: the parts of an RSA key.
NAMING_KEYS = "n d p q dp dq qi"
# A blob is ciphertext too, so these overrule only the envelope that ordinary programs also use.
CIPHER_WORDS = "cipher ciphertext encrypted sealed enc"
# A digest never has an envelope, so these overrule none.
DIGEST_WORDS = "hash digest checksum integrity fingerprint hmac sig"
# After a reasoning key, any of these names the characters that code allows in such a blob.
ALPHABET_WORDS = "alphabet charset char chars character characters"
# These name the run that follows them after only a space.
SCHEMES = "bearer basic ssh-rsa ssh-dss ssh-ed25519"
# Outside model traffic, every key but these accounts for a run.
VAGUE_KEYS = "content data text blob message"

# Patterns for a neighbour that says what the value is.
MEDIA_TYPES = (
    rb"\b(?:image|audio|video|font)\\*/[a-z]",
    rb"application\\*/(?:pdf|zip|gzip|wasm|pkcs|x-)",
    rb"format\W{2,9}(?:mp3|wav|pcm|png|jpe?g|pdf)",
    rb"audio[._]delta|<meta\s|\sIN\s+(?:DNSKEY|RRSIG)\s",
    rb"(?:file|mime|media)_?type\W{1,4}[:=]\W{1,4}(?!text|application)\w",
)

# A file that has one of these, or such a name, declares its runs to be ciphertext or attachments.
DECLARATIONS = (b"enc[aes256_gcm,", b"enc[pkcs7,", b"{cipher}", b"sealedsecret", b"content-transfer-encoding: base64")
ENCRYPTED_FILES = (".enc", ".encrypted", ".age", ".gpg", ".pgp", ".asc", ".sig", ".key", "base64", "b64")
# In these, every value has a column's heading for its key.
TABLE_FILES = (".csv", ".tsv")

# By their lengths, the fingerprints of the example signature that Anthropic's clients quote, of Gemini's documented
# dummies encoded twice, and of one that LangChain for Python sends. The plain dummies are too short to be blobs.
DUMMIES = {53: "0b7f4b45515c7880", 60: "0a7d1af6887c3a0e", 64: "117dd3ce82dd234e", 416: "20cde22f8e100211"}
# LangChain for JavaScript sends another. This is its length, and the SHA-256 of its text.
LONG_DUMMY = (420, "95961e890e24085525fd6971146dd82dc41b406e594bb3f048b599dfe3f44eeb")
REDACTION = b"REDACTED"

# What scrubbing leaves in the place of a blob.
PLACEHOLDER_START = b"SCRUBBED"
PLACEHOLDER_DIGITS = b"ABEFQRUV"  # With these letters, any part of a placeholder is base64 for ASCII.
PLACEHOLDER = PLACEHOLDER_START + b"[" + PLACEHOLDER_DIGITS + b"]{20}A*"
