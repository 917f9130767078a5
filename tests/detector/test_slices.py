import pytest

from thoughtleaks.detector.slices import bytes_after, bytes_before, find_or_end

TEXT = b"0123456789"


@pytest.mark.parametrize(
    ("at", "before", "after"), [(0, b"", b"012"), (2, b"01", b"234"), (3, b"012", b"345"), (9, b"678", b"9")]
)
def test_a_slice_stops_at_the_ends_of_the_text(at, before, after):
    assert (bytes_before(TEXT, at, 3), bytes_after(TEXT, at, 3)) == (before, after)


@pytest.mark.parametrize(("needle", "start", "expected"), [(b"0", 0, 0), (b"5", 2, 5), (b"5", 6, 10)])
def test_what_is_not_found_is_at_the_end(needle, start, expected):
    assert find_or_end(TEXT, needle, start) == expected
