import json
import re
from pathlib import Path

import yaml
from conftest import ROOT, commit, posix
from make import blob, transcript
from make import run as opaque
from manual import blocks, shell

pytestmark = posix
LEAK = transcript(blob())


def test_the_action(repo, published, tmp_path):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    (step,) = action["runs"]["steps"]
    base = commit({"old": opaque(300), "venv.py": "raise SystemExit(9)"})
    commit({"a.jsonl": LEAK})
    head = commit({"a.jsonl": None})
    variables = {name.upper(): entry["default"] for name, entry in action["inputs"].items()}
    variables |= {"BASE": base, "HEAD": head, "RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(published)}
    assert set(step["env"]) <= set(variables)

    def annotated(**inputs):
        result = shell(step["run"], **variables | inputs)
        return result.status, re.findall(r"^::\w+ file=([^,]+)", result.out, re.MULTILINE)

    assert annotated() == (1, ["old"])
    assert annotated(SCAN="commits", SARIF="out.sarif") == (1, ["a.jsonl"])
    assert len(json.loads(Path("out.sarif").read_text())["runs"][0]["results"]) == 1
    assert annotated(SCAN="commits", BASE="0" * 40, ARGS="--warn-only --exclude *.jsonl") == (0, ["old"])
    assert annotated(SCAN="other") == (2, [])


def test_the_gitlab_job(repo):
    job = yaml.safe_load(blocks("docs/ci.md", "yaml")[1])["thoughtleaks"]
    base = commit({"old": opaque(300)})
    commit({"a.jsonl": LEAK})
    assert shell(job["script"][-1], CI_MERGE_REQUEST_DIFF_BASE_SHA=base).status == 1
    (entry,) = json.loads(Path(job["artifacts"]["reports"]["codequality"]).read_text())
    assert entry["location"]["path"] == "a.jsonl"
