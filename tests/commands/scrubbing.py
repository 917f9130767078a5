"""What the tests of `scrub` share."""

from pathlib import Path

from make import blob, fingerprint, placeholder, transcript

from thoughtleaks.rewrite.vault import Vault

BLOB = blob()
LEAK, CLEAN = transcript(BLOB), transcript(placeholder(BLOB))
# A binary format that nothing here knows, and that may have checksums.
UNKNOWN_BINARY = b"\0\1\2\3" * 8 + LEAK.encode()


def contents():
    return {
        path.as_posix(): path.read_bytes().decode("latin-1")
        for path in Path().rglob("*")
        if path.is_file() and ".git" not in path.parts
    }


def vaulted(git_directory=".git"):
    """Whether the vault has the blob."""
    return Vault(git_directory).load(fingerprint(BLOB)[:15]) is not None


def offered(text):
    """The commands of a report's advice, by the sentence above them."""
    groups, heading = {}, None
    for line in text.splitlines():
        if not line.startswith("  "):
            heading = line
        elif not line.startswith("  #"):
            groups.setdefault(heading, []).append(line.strip())
    return groups
