"""The lz4 frame format (lz4.org, "LZ4 Frame Format Description") a block at a time, around cramjam's blocks.

The `lz4` package, whose two classes these stand for, has no wheels for Python 3.15 or for Alpine.
cramjam's own reader of frames cannot be told to stop, and so has no bound: 8 MB can unpack to 2 GB.
"""

from __future__ import annotations

from collections.abc import Generator

from xxhash import xxh32, xxh32_intdigest

from .content import SKIPPABLE_FRAME, UnopenedError

try:
    from cramjam import lz4
except ImportError:  # It has no wheel for Python 3.10 on Windows on Arm.
    raise UnopenedError("needs Python 3.11 or later on this platform", sound=True) from None

_MAGIC = b"\x04\x22\x4d\x18"
_HAS_DICTIONARY, _HAS_CHECKSUM, _HAS_SIZE, _HAS_BLOCK_CHECKSUMS, _IS_INDEPENDENT = 1, 4, 8, 16, 32
_IS_STORED = 2**31  # In a block's size.
_WINDOW = 64 * 1024
_LONG_LITERALS = 15


class LZ4FrameDecompressor:
    def __init__(self) -> None:
        self.eof = False
        self.unused_data = b""
        self._input = bytearray()
        self._blocks = self._frame()

    def decompress(self, data: bytes, max_length: int) -> bytes:
        """The next block, of at most 4 MiB, or nothing if more data is needed."""
        self._input += data
        block = next(self._blocks, None)
        if block is None:
            self.eof, self.unused_data = True, bytes(self._input)
        return block or b""

    def _take(self, size: int) -> Generator[bytes, None, bytes]:
        while len(self._input) < size:
            yield b""
        taken = bytes(self._input[:size])
        del self._input[:size]
        return taken

    def _number(self) -> Generator[bytes, None, int]:
        return int.from_bytes((yield from self._take(4)), "little")

    def _frame(self) -> Generator[bytes, None, None]:
        if (magic := (yield from self._take(4))).endswith(SKIPPABLE_FRAME):
            size = yield from self._number()
            for start in range(0, size, _WINDOW):
                yield from self._take(min(_WINDOW, size - start))
            return
        _require(magic == _MAGIC)
        flags, block_sizes = header = yield from self._take(2)
        if flags & _HAS_SIZE:
            header += yield from self._take(8)
        if flags & _HAS_DICTIONARY:
            header += yield from self._take(4)
        _require((yield from self._take(1)) == _header_checksum(header))
        yield from self._blocks_of(flags, largest=2 ** (8 + 2 * (block_sizes >> 4 & 7)))

    def _blocks_of(self, flags: int, largest: int) -> Generator[bytes, None, None]:
        checksum, window = xxh32(), b""
        while size := (yield from self._number()):
            _require(size % _IS_STORED <= largest)
            stored = yield from self._take(size % _IS_STORED)
            if flags & _HAS_BLOCK_CHECKSUMS:
                _require((yield from self._number()) == xxh32_intdigest(stored))
            block = stored if size & _IS_STORED else _unpacked(stored, window, largest)
            if block:
                checksum.update(block)
                window = b"" if flags & _IS_INDEPENDENT else (window + block)[-_WINDOW:]
                yield block
        if flags & _HAS_CHECKSUM:
            _require((yield from self._number()) == checksum.intdigest())


def _unpacked(block: bytes, window: bytes, largest: int) -> bytes:
    """A block may repeat bytes of those before it, so they are put in front of its own first literal bytes."""
    literals, start = block[0] >> 4, 1
    if literals == _LONG_LITERALS:  # The count goes on in bytes that are added, up to one below 255.
        start = len(block) - len(block[1:].lstrip(b"\xff")) + 1
        literals += sum(block[1:start])
    literals += len(window)
    full, rest = divmod(literals - _LONG_LITERALS, 255)
    count = b"\xff" * full + bytes([rest]) if literals >= _LONG_LITERALS else b""
    joined = bytes([min(literals, _LONG_LITERALS) << 4 | block[0] & 15]) + count + window + block[start:]
    output = bytearray(len(window) + largest)
    size = lz4.decompress_block_into(joined, output, output_len=len(output))
    return bytes(output[len(window) : size])


class LZ4FrameCompressor:
    def __init__(self) -> None:
        self._frame = lz4.Compressor(level=0, content_checksum=True)

    def compress(self, data: bytes) -> bytes:
        self._frame.compress(data)
        return bytes(self._frame.flush())

    def flush(self) -> bytes:
        return bytes(self._frame.finish())


def _header_checksum(header: bytes) -> bytes:
    return bytes([xxh32_intdigest(header) >> 8 & 255])


def _require(is_sound: bool) -> None:
    if not is_sound:
        raise ValueError
