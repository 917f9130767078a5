import random

import lz4.frame
import pytest

from thoughtleaks.containers.content import Content
from thoughtleaks.containers.packing import packed
from thoughtleaks.containers.unpacking import unpacked


def opened(data):
    return b"".join(unpacked(Content(data), "lz4"))


@pytest.mark.parametrize("seed", range(40))
def test_frames_agree_with_the_reference_library(seed):
    rng = random.Random(seed)
    phrases = [rng.randbytes(rng.choice([1, 14, 15, 270, 9000])) for _ in range(rng.choice([3, 300]))]
    data = b"".join(rng.choices(phrases, k=rng.choice([0, 1, 400])))
    flags = {name: rng.random() < 0.5 for name in ("block_linked", "block_checksum", "content_checksum", "store_size")}
    assert opened(lz4.frame.compress(data, block_size=rng.choice([4, 5, 7]), **flags)) == data
    assert lz4.frame.decompress(b"".join(packed(iter([data]), "lz4"))) == data


@pytest.mark.parametrize("checksum", ["block_checksum", "content_checksum"])
def test_a_changed_byte_is_noticed(checksum):
    data = lz4.frame.compress(b"some literal text", **{checksum: True})
    with pytest.raises(ValueError):
        opened(data.replace(b"literal", b"lateral"))
