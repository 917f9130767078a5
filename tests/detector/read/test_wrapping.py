"""Which of the lines after a value's first one belong to it."""

import json

import pytest
import yaml
from found import found
from make import blob, fingerprint, lines, placeholder

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes

VALUE = blob("RANDOM", 999)  # It has no padding, which would show where it ends.


def fingerprints(text):
    return [one for _, one in found(text)]


def wrapped(size, width=80, gap="\n"):
    return gap.join(lines(VALUE[:size], width))


@pytest.mark.parametrize("count", range(2, 9))
def test_an_escape_just_past_the_width_of_even_lines(count):
    text = '{"thoughtSignature": "' + wrapped(60 * count, 60) + '\\/Ab3"}'
    assert fingerprints(text) == [fingerprint(VALUE[: 60 * count] + "/Ab3")]


@pytest.mark.parametrize("odd", [2, 3, 4, 5, 8])
@pytest.mark.parametrize(
    "change", [lambda line: line[:30], lambda line: line * 2, lambda line: line[:29] + "\\/" + line[31:]]
)
def test_one_odd_line_among_even_ones(odd, change):
    rows = lines(VALUE[:720], 60)
    rows[odd] = change(rows[odd])
    text = '{"thoughtSignature": "' + "\n".join(rows) + '"}'
    assert fingerprints(text) == [fingerprint("".join(rows).replace("\\", ""))]


@pytest.mark.parametrize("sizes", [(200, 200), (447, 299), (299, 447, 211)])
def test_signatures_that_are_joined_by_newlines_are_several(sizes):
    values = [blob("CLAUDE", 999, seed)[:size] for seed, size in enumerate(sizes)]
    assert fingerprints(json.dumps({"thoughtSignature": "\n".join(values)})) == list(map(fingerprint, values))


@pytest.mark.parametrize(
    "rows",
    [(VALUE[:80], blob("CLAUDE", 299)), (VALUE[:299], blob("CLAUDE", 79)), (VALUE[:299], VALUE[299:598])],
    ids=["after a short line", "a short line", "no envelope"],
)
def test_other_lines_in_a_string_are_one_blob(rows):
    assert fingerprints(json.dumps({"thoughtSignature": "\n".join(rows)})) == [fingerprint("".join(rows))]


@pytest.mark.parametrize(
    ("size", "gap", "tail"),
    [
        (320, "\n", "x7Qb"),
        (320, "\n", "x7Q"),
        (320, "\n", "abc"),
        (320, "\n  ", "abcd"),
        (316, "\n", ""),
        (80, "\n", "x7Qb"),
        (80, "\n", "x7QbZ3kPa"),
        (80, "\n", "x7Q="),
    ],
)
def test_a_short_last_line_belongs_to_the_blob(size, gap, tail):
    text = f"thought_signature={wrapped(size, gap=gap)}{gap}{tail}\n"
    assert fingerprints(text) == [fingerprint(VALUE[:size] + tail)]


@pytest.mark.parametrize(
    ("size", "after"),
    [
        (320, "Done\n"),
        (320, "the end\n"),
        (320, "----\n"),
        (320, "    x7Qb\n"),
        (320, "x7Qb: 1\n"),
        (320, "x7Qb = 1\n"),
        (320, "call_x7QbZ3kPa9LmT2vRw8YcN4eH\n"),
        (320, blob("RANDOM", 151, 1)),
        (320, placeholder(blob(length=80))),
        (280, blob("RANDOM", 79, 1)),
        (80, "Finished\n"),
        (80, "x7Q\n"),
        (80, "x7Qb and more\n"),
        (80, "x7QbZ3kPa(1)\n"),
    ],
    ids=lambda one: str(one)[:12],
)
def test_the_next_line_is_something_else(size, after):
    assert fingerprints(f"thought_signature={wrapped(size)}\n{after}") == [fingerprint(VALUE[:size])]


def test_a_line_as_long_as_an_opaque_run_was_not_wrapped():
    for width, size in ((252, 504), (256, 256), (300, 300)):
        assert fingerprints(f"thought_signature={wrapped(2 * width, width)}\n")[0] == fingerprint(VALUE[:size])


@pytest.mark.parametrize(
    ("last", "belongs"), [("    x7Qb", True), ("      x7Qb", True), ("  x7Qb", False), ("    x7Qb z", False)]
)
def test_a_block_goes_on_while_its_lines_are_indented(last, belongs):
    text = "a:\n  thought_signature: |\n    " + wrapped(160, gap="\n    ") + f"\n{last}\n"
    assert fingerprints(text) == [fingerprint(VALUE[:160] + "x7Qb" * belongs)]


def test_two_lines_show_no_width_and_are_not_scrubbed_but_three_are():
    with pytest.raises(ThoughtleaksError, match="hides where it ends"):
        scrub_bytes(f"thought_signature={wrapped(140)}\n".encode())
    clean = scrub_bytes(f"thought_signature={wrapped(220)}\n".encode())
    assert clean.decode() == "thought_signature=" + "\n".join(lines(placeholder(VALUE[:220]), 80)) + "\n"


@pytest.mark.parametrize("padding", ["=", "=="])
def test_the_padding_may_stand_on_a_line_of_its_own(padding):
    size = 160 - len(padding)
    for more, length in ((0, 160), (-1, size - 1)):  # Otherwise it is a rule under the text.
        text = f'thought_signature="{wrapped(size + more)}\n{padding}"'
        assert [one.length for one in scan_bytes(text.encode())] == [length]


def test_an_open_string_is_in_doubt_only_if_its_next_line_could_be_the_rest():
    def text(value, between):
        return f'"thought_signature": "{value} <- "cut"\n{between}Request {blob("RANDOM", 30, 1)} failed.\n'

    value = VALUE[:199]
    assert scrub_bytes(text(value, "Retrying.\n").encode()).decode() == text(placeholder(value), "Retrying.\n")
    with pytest.raises(ThoughtleaksError, match="hides where it ends"):
        scrub_bytes(text(value, "").encode())


def test_a_line_that_starts_like_an_id_belongs_to_a_blob_in_the_same_alphabet():
    value = blob("OPENAI", 401)[:160] + "call_" + blob("OPENAI", 401)[165:299]
    assert fingerprints("thought_signature=" + "\n".join(lines(value, 80)) + "\n") == [fingerprint(value)]


@pytest.mark.parametrize(("width", "belongs"), [(80, False), (79, True)])
def test_a_word_is_the_last_line_only_if_the_blob_is_incomplete_without_it(width, belongs):
    text = f"thought_signature={wrapped(3 * width, width)}\nDone\n"
    assert fingerprints(text) == [fingerprint(VALUE[: 3 * width] + "Done" * belongs)]


@pytest.mark.parametrize("width", [10, 13, 19])
def test_a_narrow_line_in_a_string_belongs_to_the_blob_if_it_looks_random(width):
    rows = [VALUE[:80], "x7QbZ3kPa9LmT2vRw8Yc"[:width], VALUE[80:160]]
    assert fingerprints('{"thoughtSignature": "' + "\n".join(rows) + '"}') == [fingerprint("".join(rows))]


@pytest.mark.parametrize("cut", range(1, 52, 2))
@pytest.mark.parametrize("gap", ["\nweb-1 says ", " | 0.02 |\n| 2 | "])
def test_a_margin_anywhere_in_the_shortest_blob(cut, gap):
    text = f'thought_signature="{VALUE[:cut]}{gap}{VALUE[cut:52]}", role="model"'
    assert fingerprints(text) == [fingerprint(VALUE[:52])]


def test_with_no_reasoning_key_a_quote_holds_nothing_but_a_block_does():
    value, more = blob("CLAUDE", 299), blob("RANDOM", 39)
    assert fingerprints(f'claude: "{value}\nweb-1 says {more}"\n') == [fingerprint(value)]
    assert fingerprints(f"claude: |\n  {value}\n  {more}\n") == [fingerprint(value + more)]


def test_a_signature_hidden_in_an_id_is_read_across_a_logs_margin():
    text = '{"ref": "call_1__thought__' + wrapped(299, 100, "\nweb-1 says ") + '"}'
    assert found(text) == [("thought-signature", fingerprint(VALUE[:299]))]


@pytest.mark.parametrize("padding", ["=", "=="])
@pytest.mark.parametrize("size", range(156, 164))
def test_padding_on_its_own_line_counts_only_if_it_completes_a_group(size, padding):
    (finding,) = scan_bytes(f'thought_signature="{wrapped(size, 60)}\n{padding}"'.encode())
    assert finding.length == size + len(padding) * ((size + len(padding)) % 4 == 0)


@pytest.mark.parametrize("size", range(77, 85))
@pytest.mark.parametrize("tail", ["x7", "x7Q", "x7Qb", "x7QbZ3k", "x7QbZ3kP"])
def test_a_second_line_is_a_tail_if_it_completes_a_group_or_is_long_enough_to_look_random(size, tail):
    belongs = (size + len(tail)) % 4 == 0 or len(tail) >= 8
    assert fingerprints(f"thought_signature={VALUE[:size]}\n{tail}\n") == [fingerprint(VALUE[:size] + tail * belongs)]


@pytest.mark.parametrize(
    ("first", "second", "belongs"),
    [(52, 100, True), (52, 101, False), (80, 122, True), (80, 123, False), (82, 125, True)],
)
def test_a_second_line_may_be_somewhat_wider_than_the_first_with_its_key(first, second, belongs):
    text = f"thought_signature={VALUE[:first]}\n{VALUE[first : first + second]}\n"
    assert fingerprints(text) == [fingerprint(VALUE[: first + second * belongs])]


@pytest.mark.parametrize(("last", "belongs"), [(64, True), (63, False)])
def test_a_line_that_is_a_fifth_shorter_than_the_others_is_the_last(last, belongs):
    text = f"thought_signature={wrapped(160 + last)}\n{VALUE[500:540]}\n"
    assert fingerprints(text) == [fingerprint(VALUE[: 160 + last] + VALUE[500:540] * belongs)]


@pytest.mark.parametrize(("size", "belongs"), [(40, True), (50, True), (51, False)])
def test_a_line_that_does_not_look_random_may_be_as_wide_as_the_others(size, belongs):
    text = f"thought_signature={wrapped(160, 40)}\n{'z1' + 'z' * (size - 2)}\n"
    assert fingerprints(text) == [fingerprint(VALUE[:160] + ("z1" + "z" * (size - 2)) * belongs)]


@pytest.mark.parametrize(
    ("line", "belongs"),
    [
        ("x7QbZ3kPa9 and more.", True),
        ("x7QbZ3kPa and more.", False),
        ("wordsofamargin and more.", False),
        ("z" * 20 + "\nx7", True),
        ("z" * 19 + "\nx7", False),
    ],
)
def test_in_a_string_a_word_of_the_margin_is_no_line_of_the_blob(line, belongs):
    piece = line.replace("\n", "").split()[0]
    assert fingerprints(f'thought_signature="{VALUE[:99]}\n{line}"') == [fingerprint(VALUE[:99] + piece * belongs)]


@pytest.mark.parametrize(("size", "is_a_key"), [(49, True), (50, False), (51, False)])
def test_a_short_line_before_a_colon_is_the_next_key(size, is_a_key):
    text = f"thought_signature={wrapped(160)}\n{VALUE[500 : 500 + size]}: 1\n"
    assert fingerprints(text) == [fingerprint(VALUE[:160] + VALUE[500 : 500 + size] * (not is_a_key))]


@pytest.mark.parametrize(
    ("gap", "belongs"),
    [("\n", True), ('" "', False), ("\x1b[0m", True), ("</b>", False)],
    ids=["line", "literal", "colour", "element"],
)
def test_only_a_string_that_is_still_open_goes_on_with_what_starts_like_an_id(gap, belongs):
    rest = "call_x7QbZ3kPa9LmT2vRw8"
    assert fingerprints(f'thought_signature="{VALUE[:99]}{gap}{rest}"') == [fingerprint(VALUE[:99] + rest * belongs)]


@pytest.mark.parametrize(("before", "belongs"), [("│ ", False), ("│   │ ", True), ("│   │   │ ", False)])
def test_a_drawn_table_wraps_a_cell_within_its_column(before, belongs):
    text = f"│ a │ thought_signature={VALUE[:80]} │   │\n{before}{VALUE[80:160]} │ c │\n"
    assert fingerprints(text) == [fingerprint(VALUE[: 80 + 80 * belongs])]


def test_a_long_word_after_the_last_full_line_is_no_part_of_the_value():
    value = blob("RANDOM", 241)[:240]
    text = "thought_signature=\n" + "\n".join(lines(value, 60)) + "\nInternationalizations are hard.\n"
    assert found(text) == [("thought-signature", fingerprint(value))]


@pytest.mark.parametrize(
    "quoted",
    [
        lambda text: json.dumps({"outputs": [{"text": text.splitlines(keepends=True)}]}, indent=1),
        lambda text: yaml.dump({"out": text}, Dumper=yaml.CSafeDumper, default_style='"'),
    ],
    ids=["in a notebook", "folded by libyaml"],
)
def test_a_yaml_block_keeps_its_lines_when_it_is_quoted(quoted):
    def text(value):
        return "parts:\n  - thought_signature: |\n" + "".join(f"      {line}\n" for line in lines(value, 76)) + "a: b\n"

    value = blob("RANDOM")
    assert found(quoted(text(value))) == [("thought-signature", fingerprint(value))]
    assert scrub_bytes(quoted(text(value)).encode()).decode() == quoted(text(placeholder(value)))
