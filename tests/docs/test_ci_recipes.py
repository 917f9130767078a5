import json
import re
from pathlib import Path

import yaml
from conftest import ROOT, commit, git, posix
from make import blob, transcript
from make import run as opaque
from manual import block, shell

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
    variables |= {"PUSHED_REF": "refs/heads/main", "DEFAULT_BRANCH": "main"}
    git("update-ref", "refs/remotes/origin/main", base)
    assert set(step["env"]) <= set(variables)

    already_installed = re.sub(r".* -m (venv|pip) .*\n", "", step["run"])

    def annotated(script=already_installed, **inputs):
        result = shell(script, **variables | inputs)
        return result.status, re.findall(r"^::\w+ file=([^,]+)", result.out, re.MULTILINE)

    assert annotated(step["run"]) == (1, ["old"])
    assert annotated(SCAN="commits", SARIF="out.sarif") == (1, ["a.jsonl"])
    assert len(json.loads(Path("out.sarif").read_text())["runs"][0]["results"]) == 1
    assert annotated(SCAN="commits", BASE="0" * 40, ARGS="--warn-only --exclude *.jsonl") == (0, ["old"])
    assert annotated(SCAN="commits", BASE="0" * 40, PUSHED_REF="refs/heads/new") == (1, ["a.jsonl"])
    assert annotated(SCAN="other") == (2, [])


def test_the_action_knows_the_base_of_each_event():
    (step,) = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert re.findall(r"github\.event\.([\w.]+)", step["env"]["BASE"]) == [
        "pull_request.base.sha",
        "merge_group.base_sha",
        "before",
    ]


def test_the_gitlab_job(repo):
    job = yaml.safe_load(block("docs/team.md", "GitLab", language="yaml"))["thoughtleaks"]
    assert "merge_request_event" in job["rules"][0]["if"]
    base = commit({"old": opaque(300)})
    git("checkout", "-qb", "request")
    commit({"a.jsonl": LEAK})

    def reported(**variables):
        assert shell("\n".join(job["script"][1:]), **variables).status == 1
        entries = json.loads(Path(job["artifacts"]["reports"]["codequality"]).read_text())
        return [entry["location"]["path"] for entry in entries]

    assert reported() == ["a.jsonl", "old"]
    assert reported(CI_MERGE_REQUEST_DIFF_BASE_SHA=base, CI_MERGE_REQUEST_TARGET_BRANCH_SHA="") == ["a.jsonl"]
    git("checkout", "-q", "main")
    target = commit({"theirs": opaque(400)})
    git("merge", "-q", "--no-edit", "request")
    assert reported(CI_MERGE_REQUEST_DIFF_BASE_SHA=base, CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target) == ["a.jsonl"]


def test_the_gitlab_job_on_the_default_branch_scans_what_the_push_added(repo):
    script = "\n".join(yaml.safe_load(block("docs/team.md", "GitLab", language="yaml"))["thoughtleaks"]["script"][1:])
    start = commit()
    leaked = commit({"a.jsonl": LEAK})
    commit({"b": "clean"})
    befores = (start, leaked, "0" * 40, "1" * 40)
    assert [shell(script, CI_COMMIT_BEFORE_SHA=before).status for before in befores] == [1, 0, 1, 1]
