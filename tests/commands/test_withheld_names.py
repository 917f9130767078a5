"""No output holds a blob that the user, or a file's name, supplied."""

import os
import random

import pytest
from conftest import commit, posix, write
from make import STANDARD, URL_SAFE, blob, leaks, transcript
from make import run as opaque

from thoughtleaks.scanner.names import without_blobs

BLOBS = [
    *(blob(kind, length) for kind in ("OPENAI", "CLAUDE", "GEMINI", "RANDOM") for length in (50, 52, 200)),
    blob("RANDOM", 24) + "/" + blob("RANDOM", 12) + "//" + blob("RANDOM", 11),
]


@pytest.mark.parametrize("alphabet", [STANDARD, URL_SAFE], ids=["standard", "url-safe"])
@pytest.mark.parametrize("layout", ["{}", "logs/session_{}.json", "call_1__thought__{}/notes-of-the-day"])
def test_the_shortest_blobs_are_withheld(alphabet, layout):
    rng = random.Random(layout)
    for _ in range(1000):
        value = "".join(rng.choices(alphabet, k=50))
        assert not leaks(without_blobs(layout.format(value)), value, 9)


@pytest.mark.parametrize("escape", ["%2F", "\\/", "\\u002F", "\n"])
def test_no_piece_is_left_beside_an_escape(escape):
    value = blob("RANDOM", 40) + escape + blob("RANDOM", 15)
    assert without_blobs(f"no `{value}` here") == "no `[withheld]` here"


def test_a_long_run_is_withheld_even_if_it_is_not_random():
    assert without_blobs(opaque(300)) == "[withheld]"


@pytest.mark.parametrize(
    "path",
    [
        "src/main/java/org/springframework/boot/autoconfigure/AbstractSingletonProxyFactoryBeanTests.java",
        "Sources/AppKit/UI/NSURLSessionHTTPDataTask/OAuth2PKCEFlowViewControllerTests.swift",
        "tests/models/cassettes/test_anthropic/TestMessages_test_thinking_part_stream_with_tools.yaml",
        "logs/2026-08-14T09-31-07_SWE-Bench_GPT-5_3F2504E0-4F89-11D3-9A0C-0305E82C3301.json",
        "Users/Me/sessions/2026/08/14/rollout-2026-08-14T09-31-07-0198a7c3-5f2e-7b41-9d0a-6c1e8f3b2a47.jsonl",
        "logs/2026-08-14T09-31-07+00-00_theory-of-mind_RkdnWUq7HsPYxbeT3jmCCv.eval",
        "tests/fixtures/responses/streamed/msg_01XFDUDYJgAACzvnptvVoYEL.json",
        "docs/RFC/ADR-0012_USE_OF_HTTP2_AND_TLS13_IN_THE_API_GATEWAY/README.md",
        "Data/SHA256/9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "data/sha256/9F86D081884C7D659A2FEAA0C55AD015A3BF4F1B2B0B822CD15D6C15B0F00A08",
    ],
)
def test_ordinary_names_stay_readable(path):
    assert without_blobs(path) == path


@pytest.mark.parametrize("value", BLOBS, ids=range(len(BLOBS)))
def test_as_an_argument_or_a_setting(cli, repo, value):
    commit()
    calls = [
        [value],
        ["allow", value],
        ["history", value],
        ["history", f"{value}..HEAD"],
        ["scrub", value],
        ["scrub", "--staged", value],
        ["scan", f"--{value}"],
        ["scan", "--format", "json", value],
        *(["scan", option, value] for option in ("--format", "--config", "--jobs", "--staged")),
    ]
    for call in calls:
        result = cli(*call)
        assert (result.status, leaks(result.text, value, 9)) == (2, False), call[:2]
    for config in ('"{0}" = 1', 'disable = ["{0}"]', 'extra-keys = ["{0}"]', '["{0}"]\n["{0}"]', 'strict = "{0}"'):
        write(".thoughtleaks.toml", config.format(value))
        result = cli("scan")
        assert (result.status, leaks(result.text, value, 9)) == (2, False), config


@posix
@pytest.mark.parametrize("value", BLOBS, ids=range(len(BLOBS)))
def test_in_the_name_of_a_file(cli, repo, value):
    commit({os.path.normpath(f"./{value}.json"): transcript(blob(seed=1))})
    formats = [["scan", "--format", name] for name in ("text", "json", "sarif", "github", "gitlab")]
    for call in (*formats, ["history"], ["scrub", "--force", "."]):
        result = cli(*call)
        assert ("withheld" in result.text, leaks(result.text, value, 9)) == (True, False), call
