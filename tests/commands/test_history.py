import gzip
import os
import random
import textwrap
from operator import itemgetter
from pathlib import Path

import pytest
from conftest import commit, git, write
from hooked import import_commits
from make import blob, fingerprint, placeholder, transcript

from thoughtleaks import parallel, scan_bytes
from thoughtleaks.jobs import sightings

BLOB = blob()
LEAK = transcript(BLOB)
ZEROS = "0" * 40


@pytest.fixture
def history(cli, repo):
    return lambda *arguments, **options: cli("history", "--format", "json", *arguments, **options)


def added_and_removed():
    first = commit({"a": LEAK})
    commit({"a": None})
    return first, "a"


def in_a_merge():
    git("checkout", "-qb", "side")
    commit({"side": "1"})
    git("checkout", "-q", "main")
    commit({"main": "1"})
    git("merge", "-q", "--no-commit", "side")
    return commit({"evil": LEAK}), "evil"


def marked_as_binary():
    return commit({".gitattributes": "* -diff", "é/a": LEAK}), "é/a"


def compressed():
    return commit({"a.gz": gzip.compress(LEAK.encode())}), "a.gz"


def in_a_commit_message():
    return commit(message=f"Log\n\n{LEAK}"), "(commit message)"


def in_a_tag_message():
    git("tag", "-m", LEAK, "v1")
    return None, "(message of tag v1)"


def in_a_note():
    git("notes", "add", "-m", LEAK)
    return git("rev-parse", "refs/notes/commits"), f"(note on {git('rev-parse', 'HEAD')[:12]})"


def on_an_orphan_branch():
    git("checkout", "-q", "--orphan", "checkpoints")
    first = commit({"a": LEAK})
    git("checkout", "-q", "main")
    return first, "a"


def hidden_by_a_replacement():
    parent, (first, _) = git("rev-parse", "HEAD"), added_and_removed()
    git("replace", first, parent)
    return first, "a"


def in_a_tagged_blob():
    name = git("hash-object", "-w", "--stdin", stdin=LEAK.encode())
    git("tag", "loose", name)
    return None, f"(object {name[:12]})"


def in_a_ref_to_a_tree():
    write("a", LEAK)
    git("add", "a")
    git("update-ref", "refs/checkpoints/1", git("write-tree"))
    return None, "a"


def in_place_of_a_submodule():
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},a")
    git("commit", "-qm", "Add a submodule")
    return commit({"a": LEAK}), "a"


PLACES = [added_and_removed, in_a_merge, marked_as_binary, compressed, in_a_commit_message, in_a_tag_message, in_a_note]
PLACES += [on_an_orphan_branch, hidden_by_a_replacement, in_a_tagged_blob, in_a_ref_to_a_tree, in_place_of_a_submodule]


@pytest.mark.parametrize("place", PLACES)
def test_wherever_it_is(history, place):
    commit({"start": "hello"})
    expected = place()
    result = history()
    assert (result.status, result.column("fingerprint")) == (1, [fingerprint(BLOB)])
    assert (*result.column("commit"), *result.column("path")) == expected


def test_a_blob_is_reported_once_with_its_first_commit(history, cli, monkeypatch):
    monkeypatch.setattr(parallel, "_LARGE_JOB", 1000)
    with monkeypatch.context() as patch:
        patch.setenv("GIT_AUTHOR_NAME", "First Author")
        patch.setenv("GIT_AUTHOR_DATE", "2025-03-04T05:06:07-03:30")
        first = commit({"z": LEAK, "gone": transcript(blob(seed=1))})
    for number in range(5):
        commit({"a": "\n" * number + LEAK, "z": "", "gone": ""})
    gone, kept = history().report["findings"]
    assert (kept["path"], kept["commit"], kept["date"]) == ("z", first, "2025-03-04T05:06:07-03:30")
    assert (kept["author"], kept["at_head"], gone["at_head"]) == ("First Author <test@example.com>", True, False)
    assert history("--jobs", 1) == history("--jobs", 3)
    assert history(first).column("at_head") == [False, True]
    text = cli("history").out
    for part in (
        "What: 2 thinking-signature",
        "By: First Author <test@example.com> (2)",
        "Since: 2025-03-04",
        "rotate",
    ):
        assert part in text


def test_revisions_and_their_notes(history):
    added_and_removed()
    git("tag", "clean")
    commit({"b": "hello"})
    assert (history("HEAD").status, history("clean..HEAD").status, history("HEAD", "^clean").status) == (1, 0, 0)
    git("notes", "add", "-m", transcript(blob(seed=1)))
    assert (history("clean..HEAD").status, history("clean~1..clean").status) == (1, 0)


def test_settings_apply(history):
    commit({"old/a": LEAK, "old/claude.gz": b"\x1f\x8b\x08"})
    os.chdir("old")
    write("../.thoughtleaks.toml", 'exclude = ["/old"]')
    result = history()
    assert (result.status, result.report["summary"]["excluded"]) == (0, 2)
    commit({"../moved": LEAK})
    assert history().column("path") == ["moved"]
    write("../.thoughtleaks-allow", fingerprint(BLOB))
    result = history()
    assert (result.status, result.report["summary"]["allowed"]) == (0, 1)


def test_a_large_object_that_is_not_read_to_its_end(history, monkeypatch):
    monkeypatch.setattr("thoughtleaks.sources.git.objects._WHOLE", 1000)
    commit({"a.png": b"\x89PNG\0" * 1_000_000, "b": "x " * 3_000_000 + LEAK})
    assert history().column("path") == ["b"]


def words(rng, count):
    """Filler that never repeats, so that no part of one version can be mistaken for another part."""
    return " ".join("".join(rng.choices("bcdfgh", k=rng.randint(3, 7))) for _ in range(count))


def next_version(rng, lines):
    value = blob(rng.choice(["CLAUDE", "GEMINI", "RANDOM"]), rng.choice([72, 448]), rng)
    layouts = (
        transcript(value),
        f'{{"signature": "{value}"}}\n',
        f"{value}\n",
        value[:40],
        "claude\n",
        '"type": "thinking"',
    )
    new = [rng.choice(layouts), words(rng, rng.choice([1, 1500])) + "\n"][: rng.randint(1, 2)]
    at = rng.randint(0, len(lines))
    return rng.choice([lines + new] * 4 + [lines[:at] + new + lines[at:], lines[:at], lines[:at] + lines[at + 1 :]])


@pytest.mark.parametrize("seed", range(6))
def test_history_finds_what_a_scan_of_each_version_finds(history, monkeypatch, seed):
    monkeypatch.setattr(parallel, "_LARGE_JOB", 1000 if seed % 3 == 0 else 10**9)
    rng, lines, texts = random.Random(seed), [], []
    for _ in range(25):
        lines = next_version(rng, lines)
        texts.append("".join(lines))
    commits = import_commits({"log": text} for text in texts)
    held = [scan_bytes(text.encode(), name="log") for text in texts]

    def expected(start):
        first = {}
        for confidence in ("high", "low"):
            for name, findings in zip(commits[start:], held[start:], strict=True):
                for found in findings:
                    if found.confidence == confidence:
                        first.setdefault(found.fingerprint, (name, found.line, found.column, found.rule))
        in_base = {found.fingerprint for findings in held[:start] for found in findings}
        at_head = {found.fingerprint for found in held[-1]}
        return {blob: (*place, blob in at_head) for blob, place in first.items() if blob not in in_base}

    def reported(*revisions):
        place = itemgetter("commit", "line", "column", "rule", "at_head")
        return {found["fingerprint"]: place(found) for found in history(*revisions).report["findings"]}

    assert reported() == expected(0) != {}
    assert reported(f"{commits[11]}..HEAD") == expected(12)


def test_findings_that_a_longer_version_inherits(history, monkeypatch):
    """Whatever the scanner's own test for appended text is, this is what its answer must lead to."""
    sizes = []

    class Appending:
        def __init__(self, _):
            self.text, self.count = None, 0

        def scan(self, content, path, outcome):
            grew = bool(self.text) and content.head.startswith(self.text)
            findings = scan_bytes(content.head)
            outcome.findings += findings[self.count * grew :]
            self.text, self.count = content.head, len(findings)
            sizes.extend([len(findings)] * bool(path))
            return grew

    monkeypatch.setattr(sightings, "Versions", Appending)
    lines = [transcript(blob(seed=seed)) for seed in range(4)]
    two, _, four, _ = (commit({"a": "".join(lines[:count])}) for count in (2, 1, 4, 3))
    result = history()
    assert sizes[:4] == [1, 2, 3, 4]
    assert (result.column("commit"), result.column("at_head")) == ([two, two, four, four], [True, True, True, False])
    assert history(f"{two}..").column("line") == [3, 4]


def test_edits_to_a_long_clean_file_are_each_seen(history):
    rng = random.Random(1)
    lines = [f'{{"line": {number}, "token": "{blob("RANDOM", 60, number)}"}}\n' for number in range(900)]
    signed, loose = blob("RANDOM", 88), blob()
    changes = [{"a": "".join(lines), "b": "".join(lines) + loose[:200]}]
    expected = []
    for seed in range(12):
        value = blob("RANDOM", 72, seed)
        edited = [*lines]
        edited.insert(rng.choice([0, 900, rng.randrange(900)]), f'{{"thoughtSignature": "{value}"}}\n')
        lines[rng.randrange(900)] = f"edit {seed}\n"
        expected.append(value)
        changes += {"a": "".join(edited)}, {"a": "".join(lines)}
    # A distant edit can make a finding of a value that it does not touch.
    far = '{"type": "%s", "text": "' + words(rng, 9000) + f'", "signature": "{signed}"}}'
    wrapped = "%s\n" + words(rng, 9000) + "\n" + textwrap.fill(loose, 70, break_on_hyphens=False)
    for word, model in (("note", "none"), ("thinking", "claude"), ("other", "other")):
        changes.append({"c": far % word, "d": wrapped % model})
    import_commits(changes)
    assert sorted(history().column("fingerprint")) == sorted(map(fingerprint, (*expected, signed, loose)))


SHORT = blob("GEMINI", 72)
ROWS, LATER = ("".join(f"{start + number},,a row of plain words\n" for number in range(400)) for start in (0, 500))
NULLS = "".join(f"{number}, " for number in range(2000))
SCRUBBED = "".join(f'"{placeholder(blob("GEMINI", 72, seed))}", ' for seed in range(100))


@pytest.mark.parametrize(
    ("clean", "leaking"),
    [
        (f"n,thought_signature,text\n{ROWS}", f"n,thought_signature,text\n{ROWS}400,{SHORT},more\n"),
        (
            f"n,other,text\n{ROWS}400,{SHORT},more\n{LATER}",
            f"n,thought_signature,text\n{ROWS}400,{SHORT},more\n{LATER}",
        ),
        (f'{{"thought_signatures": [{SCRUBBED}null]}}', f'{{"thought_signatures": [{SCRUBBED}"{SHORT}"]}}'),
        (f'{{"other": [{SCRUBBED}"{SHORT}", {NULLS}0]}}', f'{{"thought_signatures": [{SCRUBBED}"{SHORT}", {NULLS}0]}}'),
    ],
    ids=["new row", "new heading", "new item", "new key"],
)
def test_an_edit_whose_key_and_value_are_far_apart(history, scan, clean, leaking):
    assert scan("-", stdin=leaking.encode()).column("fingerprint") == [fingerprint(SHORT)]
    commit({"a": leaking})
    commit({"a": clean})
    assert history().column("fingerprint") == [fingerprint(SHORT)]


def clone(*options):
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", *options, Path.cwd().as_uri(), "../clone")
    os.chdir("../clone")


def test_a_bare_clone(history):
    commit({"a": LEAK})
    clone("--bare")
    assert history().column("at_head") == [True]


@pytest.mark.parametrize(
    ("option", "word"), [("--depth=1", "shallow"), ("--filter=blob:none", "partial"), ("--filter=tree:0", "partial")]
)
def test_an_incomplete_clone_is_never_clean_and_fetches_nothing(history, option, word):
    added_and_removed()
    commit({"b": transcript(blob(seed=1))})
    clone(option)
    before = git("count-objects", "-v")
    result = history("--warn-only")
    assert (result.status, result.column("path")) == (2, ["b"])
    assert word in result.err
    assert git("count-objects", "-v") == before


def test_a_damaged_object_is_an_error(history):
    commit({"a": "".join(map(str, range(9999)))})
    name = git("rev-parse", "HEAD:a")
    path = Path(".git/objects", name[:2], name[2:])
    path.chmod(0o644)
    path.write_bytes(path.read_bytes()[:999])
    assert history().status == 2


def test_lfs_pointers_are_listed(history):
    commit({"a.jsonl": f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 9\n"})
    result = history()
    assert (result.status, result.column("path", "not_inspected")) == (0, ["a.jsonl"])


def test_bad_calls(cli, monkeypatch):
    assert "not a git repository" in cli("history").err
    git("init", "-q")
    assert cli("history") == (0, "No findings in 0 objects.\n", "")
    for revision in ("nope", "--all", "a b"):
        assert cli("history", "--", revision) == (2, "", f"thoughtleaks: error: unknown revision: {revision}\n")
    assert "not what git gives" in cli("history", "--pre-push", stdin=b"hello").err
    assert "unknown revision" in cli("history", "--pre-push", stdin=f"a {'1' * 40} b {ZEROS}".encode()).err
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert "runs as a pre-push hook" in cli("history", "--pre-push").err
    monkeypatch.setenv("PATH", "")
    assert "git is needed" in cli("history").err
