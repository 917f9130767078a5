"""A transcript quotes itself, cut short in the ways that agents' tools cut their output."""

import json
import random

import make
import pytest
from make import blob, placeholder, transcript
from round_trip import Trip

from thoughtleaks import ThoughtleaksError

BLOB, REST = blob(length=301), blob("RANDOM", 900)


def without_its_middle(mark):
    def cut(text, rng):
        start, end = sorted(rng.sample(range(len(text)), 2))
        return text[:start] + mark + text[end:]

    return cut


def by_line(layout):
    def cut(text, rng):
        return "".join(
            layout.format(line[: rng.randrange(100, 600)], digest=rng.randbytes(32).hex()) for line in text.splitlines()
        )

    return cut


QUOTES = {
    "characters": without_its_middle("\n\n... [120 characters truncated] ...\n\n"),
    "tokens": without_its_middle("…1234 tokens truncated…"),
    "dots": without_its_middle("..."),
    "clipped": without_its_middle("<response clipped>"),
    "head": lambda text, rng: text[: rng.randrange(len(text))],
    "tail": lambda text, rng: text[rng.randrange(len(text)) :],
    "long lines": by_line("{}... (line truncated)\n"),
    "banners": by_line("=== ROW {digest} ===\n{}\n"),
    "folded": lambda text, rng: "\n".join(make.lines(text[rng.randrange(300) : rng.randrange(400, len(text))], 80)),
}


def tool_result(output):
    return json.dumps({"role": "user", "content": [{"type": "tool_result", "content": output}], "done": True}) + "\n"


@pytest.mark.parametrize("quote", QUOTES)
def test_a_growing_transcript_is_scrubbed_whole_and_keeps_its_earlier_lines(quote):
    for seed in range(8):
        rng, trip = random.Random(seed), Trip()
        text, earlier, blobs = "", b"", []
        for _ in range(2):
            blobs += [blob("CLAUDE", 4 * rng.randrange(60, 200), rng) for _ in range(2)]
            turns = "".join(map(transcript, blobs[-2:]))
            text += turns + tool_result(QUOTES[quote](turns, rng))
            clean = trip.scrub(text.encode())
            assert clean.startswith(earlier)
            earlier = clean
        assert not any(make.leaks(clean.decode(), one[12:], size=20) for one in blobs)
        assert all(json.loads(line)["role"] for line in clean.splitlines())
        back = trip.restore(clean)
        assert all(transcript(one).encode() in back for one in blobs)
        assert trip.scrub(back) == clean


@pytest.mark.parametrize(
    "mark", ["\n\n... [120 characters truncated] ...\n\n", "…12 tokens truncated…", "\n[output cut]\n"]
)
@pytest.mark.parametrize("rest", [REST, "\n".join(make.lines(REST, 100))], ids=["one line", "wrapped"])
def test_the_run_after_a_truncation_mark_is_overwritten_though_no_whole_blob_is_known(mark, rest):
    def quoted(head, tail):
        return tool_result(
            f'{{"type": "thinking", "signature": "{head}{mark}{tail}", "id": "{REST[:20][::-1]}"}}'
        ).encode()

    filled = "".join("A" if character.isalnum() else character for character in rest)
    assert Trip().scrub(quoted(BLOB, rest)) == quoted(placeholder(BLOB), filled)


def test_what_resembles_a_finding_of_low_confidence_stays():
    data, trip = f"It read {REST} and stopped.\nkey = '{REST[100:200]}'\n".encode(), Trip()
    assert trip.scrub(data, low_too=True) == data.replace(REST.encode(), placeholder(REST).encode())


def test_a_cut_blob_before_a_random_line_is_refused_unless_the_file_has_it_whole():
    whole = blob(length=600)
    quote = tool_result(f'"thoughtSignature": "{whole[:300]}\n{REST[:30]} and then {REST[40:70]}\n{REST[80:110]} ok')
    with pytest.raises(ThoughtleaksError, match=r"hides where it ends|may stand beside it"):
        Trip().scrub(quote.encode())
    assert not make.leaks(Trip().scrub((transcript(whole) + quote).encode()).decode(), whole)


@pytest.mark.parametrize("written", [100, 200])
def test_a_second_scrub_finishes_a_placeholder_that_a_kill_left_half_written(written):
    torn = placeholder(BLOB)[:written] + BLOB[written:]
    assert Trip().scrub(transcript(torn).encode()) == transcript(placeholder(BLOB)).encode()
