import hashlib
import json
import os
import pickle
import random
from pathlib import Path

import pytest
from conftest import write
from make import blob, fingerprint, lines, run, transcript

BLOB = blob()
LEAK = transcript(BLOB)
ALLOWLIST = Path(".thoughtleaks-allow")
SAVED = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]


@pytest.mark.parametrize(("codec", "newline"), SAVED)
@pytest.mark.parametrize(
    ("name", "heading"),
    [
        (".thoughtleaks.toml", ""),
        (".thoughtleaks.toml", "[tool.thoughtleaks]"),
        ("pyproject.toml", "[tool.ThoughtLeaks]"),
    ],
)
def test_a_config_as_people_save_it(scan, repo, name, heading, codec, newline):
    config = f"""# é
        {heading}
        exclude = ["/sub/old/", "*.log", "!kept.log"]
        disable=['bare-blob']
        extra-keys = ["sealed_plan"]
    """
    write(name, config.replace("\n", newline).encode(codec))
    for path in ("sub/old/a", "sub/b.log", "sub/kept.log"):
        write(path, LEAK)
    write("sub/bare", run(300))
    write("sub/own", "\n".join(lines(json.dumps({"sealedPlan": blob("RANDOM", 99)}), 40)))
    write("sub/pyproject.toml", "[project]\nname = 'uses-thoughtleaks'\n")
    os.chdir("sub")
    assert (
        scan().column("path") == scan("old/a", "old", "b.log", "kept.log", "own").column("path") == ["kept.log", "own"]
    )


def test_a_named_config_and_its_folder(scan, here):
    write("ci/strict.toml", 'strict = true\nexclude = ["a"]')
    write(".thoughtleaks.toml", "broken")
    for path in ("a", "ci/a"):
        write(path, f"token={run(300)}")
    assert scan("--config", "ci/strict.toml").column("path") == ["a"]
    assert "gone.toml: No such file" in scan("--config", "gone.toml").err
    write("pyproject.toml", "[project]")
    assert scan("--config", "pyproject.toml").status == 0


def test_exclude_outside_the_current_folder(scan, here):
    write("../other/logs/a", LEAK)
    write("../other/b", LEAK)
    assert scan("../other", "--exclude", "/logs").column("path") == ["../other/b"]
    assert scan("../other/b", "../other/gone", "--exclude", "b", "--exclude", "gone").status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exlude = []", ":3: unknown key `exlude`; did you mean `exclude`?"),
        ("Extra_Keys = []", ":3: unknown key `Extra_Keys`; did you mean `extra-keys`?"),
        ('disable = [\n"bare_blob"]', ":4: unknown rule `bare_blob`; did you mean `bare-blob`?"),
        ('exclude = "a"', ":3: `exclude` must be a list of patterns"),
        ("exclude = ['a\\']", ":3: an `exclude` pattern is not a valid"),
        ('strict = "yes"', ":3: `strict` must be true or false"),
        ("max-layers = true", ":3: `max-layers` must be a whole number"),
        ('extra-keys = ["a.b"]', ":3: `a.b` is not a field's name"),
        ("strict = ?\n\n", ":3: not valid TOML"),
        ("strict = [", ":3: not valid TOML"),
        ("# \udce9", ":3: not valid utf-8"),
    ],
)
def test_a_malformed_config_names_its_line(cli, text, message):
    write("pyproject.toml", f"# strict, exclude\n[tool.thoughtleaks]\n{text}".encode(errors="surrogateescape"))
    result = cli("scan")
    assert result.status == 2
    assert f"pyproject.toml{message}" in result.err


def test_a_config_that_is_not_a_table(cli):
    write("pyproject.toml", "[tool]\nthoughtleaks = 1")
    assert "pyproject.toml:2: `tool.thoughtleaks` must be a table" in cli("scan").err


def test_allow_takes_only_low_confidence_findings_and_names_the_rest(cli):
    real = blob("RANDOM")
    write("session.jsonl", transcript(real))
    write("the same blob with no key.txt", real)
    write("odd.txt", run(300))
    result = cli("allow", ".")
    assert (result.status, ALLOWLIST.read_text()) == (1, f"{fingerprint(run(300))}\n")
    assert ("session.jsonl:1:" in result.out, "thoughtleaks allow" in result.text) == (True, False)


def test_allow_is_a_baseline(cli, scan, repo):
    write("a.jsonl", LEAK)
    write("sub/b.txt", run(300))
    assert cli("allow", "--force", ".", "--reason", "old\ncassettes").status == 0
    assert ALLOWLIST.read_text().splitlines() == sorted(
        f"{fingerprint(text)} # old cassettes" for text in (BLOB, run(300))
    )
    write("sub/renamed.jsonl", "\n\n" + Path("a.jsonl").read_text())
    os.chdir("sub")
    result = scan()
    assert (result.status, result.report["summary"]["allowed"]) == (0, 2)
    assert cli("allow", ".").out == "Nothing new to allow.\n"
    write("renamed.jsonl", LEAK + transcript(blob(seed=1)))
    assert scan().column("fingerprint") == [fingerprint(blob(seed=1))]


@pytest.mark.parametrize(("codec", "newline"), SAVED)
def test_allow_keeps_what_people_wrote(cli, codec, newline):
    text = f"# Top\n{'F' * 16}  # é\n\n# Why\n {'1' * 16}\n{'1' * 16}\n# End\n"
    write(ALLOWLIST, text.replace("\n", newline).encode(codec))
    assert cli("allow", "A" * 16, "f" * 16).status == 0
    expected = f"# Top\n# Why\n{'1' * 16}\n{'a' * 16}\n{'f' * 16}  # é\n# End\n"
    assert ALLOWLIST.read_bytes() == expected.replace("\n", newline).encode()


def test_a_version_1_entry_for_raw_bytes_in_a_pickle_still_holds(cli, scan):
    allowed, other = (random.Random(seed).randbytes(100) for seed in (1, 2))
    write("a.pkl", pickle.dumps([{"thought_signature": value} for value in (allowed, other, allowed)]))
    write(ALLOWLIST, hashlib.sha256(allowed).hexdigest()[:16] + "\n")
    result = scan("a.pkl")
    assert (result.column("line"), result.report["summary"]["allowed"]) == ([2], 2)
    assert cli("scrub", "--force", "a.pkl").status == 1
    values = [row["thought_signature"] for row in pickle.loads(Path("a.pkl").read_bytes())]
    assert [value in (allowed, other) for value in values] == [True, False, True]


def test_a_malformed_allowlist_names_its_line_and_is_kept(cli):
    write(ALLOWLIST, text := f"{'1' * 16}\n{BLOB}\n")
    for result in (cli("scan"), cli("allow", "2" * 16)):
        assert (result.status, result.err.split(": ")[2]) == (2, ".thoughtleaks-allow:2")
    assert ALLOWLIST.read_text() == text


def test_allow_names_what_it_could_not_read_or_write(cli, monkeypatch):
    write("a.gz", b"\x1f\x8b\x08")
    result = cli("allow", "a.gz", "gone")
    assert (result.status, result.err.count("\n"), ALLOWLIST.exists()) == (2, 2, False)
    monkeypatch.setattr(os, "fsync", lambda _: os.stat("gone"))
    assert ".thoughtleaks-allow: No such file" in cli("allow", "1" * 16).err


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        (f'X = "{run(300)}"  # thoughtleaks: allow', []),
        (f"<!-- ThoughtLeaks:allow --> {run(300)} // thoughtleaks: allow", []),
        (f"# thoughtleaks: allow\n{run(300)}", ["bare-blob"]),
        (f"{run(300)}\n# thoughtleaks: allow", ["bare-blob"]),
        (f'["{run(300)}", "thoughtleaks: allow"]', ["bare-blob"]),
        (f"{LEAK.strip()} # thoughtleaks: allow", ["thinking-signature"]),
        (f"claude {BLOB} # thoughtleaks: allow", ["unkeyed-blob"]),
    ],
    ids=range(7),
)
def test_the_inline_comment_silences_only_low_findings_of_its_line(scan, line, rules):
    write("a", line)
    assert scan().column("rule") == rules
