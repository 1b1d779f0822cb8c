"""The Action's review step, run as a runner would for each event."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
import yaml
from support import LORE, record

PROJECT = Path(__file__).parent.parent
ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
STEP = ACTION["runs"]["steps"][-1]
RULE = "- [CONV-2026-01-20-0001] Never print #forbid-text:`print`\n"
HEAD = "github.event.pull_request.head.sha"
PUSH = {"github.event.repository.default_branch": "main"}


@pytest.fixture
def run(repo, tmp_path_factory):
    """A checkout with only origin/main, whose HEAD breaks a rule. Returns the code and output."""
    repo.commit({".lore/_global/CONVENTIONS.md": RULE}, "Start")
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.git("branch", "-m", "topic")
    repo.commit({"a.py": "a = 1\n"}, record("a1b2c3d4", "Directive: Always keep a positive"))
    repo.commit({"b.py": "print(1)\n"}, "Print")
    temp = tmp_path_factory.mktemp("runner")
    (temp / "lore/bin").mkdir(parents=True)
    (temp / "lore/bin/lore").symlink_to(LORE)

    def run(event, context, ref="topic"):
        known = {f"inputs.{name}": each["default"] for name, each in ACTION["inputs"].items()}
        known |= context
        env = {
            name: next(filter(None, map(known.get, text.strip("${} ").split(" || "))), "")
            for name, text in STEP["env"].items()
        }
        env |= {name: str(temp / name) for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
        env |= {"RUNNER_TEMP": str(temp), "GITHUB_EVENT_NAME": event}
        env |= {"GITHUB_REF": f"refs/heads/{ref}", "GITHUB_BASE_REF": "main" * ("pull" in event)}
        done = repo.run("bash", "-eo", "pipefail", "-c", STEP["run"], env=env)
        return done.returncode, done.stdout + done.stderr

    run.temp = temp
    return run


def is_caught(outcome):
    return outcome[0] == 1 and "::error file=b.py,line=1" in outcome[1]


def test_pull_requests(repo, run):
    pull = {HEAD: repo.head}
    assert is_caught(run("pull_request", pull))
    assert "1 violation" in (run.temp / "GITHUB_STEP_SUMMARY").read_text()
    outputs = dict(re.findall("(.+?)=(.+)", (run.temp / "GITHUB_OUTPUT").read_text()))
    assert json.loads(Path(outputs["sarif"]).read_text())["runs"][0]["results"]
    lenient = pull | {"inputs.fail-on-violation": "false"}
    assert run("pull_request_target", lenient | {"inputs.base": "main"})[0] == 0
    code, said = run("pull_request", lenient | {"inputs.fail-on-loss": "true"})
    assert code == 1 and "A squash would lose guidance" in said
    code, said = run("pull_request", lenient | {"inputs.base": "no such"})
    assert code == 1 and "no such revision: no such" in said
    repo.git("switch", "-q", "--detach", "origin/main")
    code, said = run("pull_request_target", lenient)
    assert code == 1 and "The checkout lacks the change" in said


def test_the_base_s_rules_are_annotated_and_a_broken_check_fails(repo, run):
    bank = ".lore/_global/CONVENTIONS.md"
    repo.commit({bank: ""}, "Drop the rule")
    assert is_caught(run("pull_request", {HEAD: repo.head}))
    repo.commit({bank: RULE.replace("`print`", "`(`"), "b.py": "b = 1\n"}, "Break the check")
    code, said = run("pull_request", {HEAD: repo.head})
    assert code == 1 and "fails the project's checks" in said


def test_merge_groups_and_pushes(repo, run):
    start = repo.git("rev-parse", "origin/main")
    assert is_caught(run("merge_group", {"github.event.merge_group.base_sha": start}))
    new = PUSH | {"github.event.before": "0" * 40}
    assert is_caught(run("push", new))
    code, said = run("push", new, ref="main")
    assert code == 1 and "the input 'base'" in said
    landed = PUSH | {"github.event.before": repo.head, "inputs.fail-on-loss": "true"}
    repo.commit("c.py", record("b1b2c3d4", "Directive: Always keep c small"))
    assert run("push", landed, ref="main")[0] == 0


def test_actionlint(repo):
    path = f"{os.environ['PATH']}{os.pathsep}{PROJECT / '.venv/actionlint/bin'}"
    if not (actionlint := shutil.which("actionlint", path=path)):
        pytest.skip("actionlint is not installed; .ci/run installs it")
    steps = ACTION["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    sample = re.search("```yaml\n(.*?)```", (PROJECT / "docs/ci.md").read_text(), re.DOTALL)[1]
    # actionlint reads only an action's metadata, so the steps are also given as a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": steps}
    inline = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"review": job}}
    repo.write("action.yml", (PROJECT / "action.yml").read_text())
    repo.write(".github/workflows/sample.yml", sample.replace("OWNER/lore@TAG", "./"))
    repo.write(".github/workflows/steps.yml", yaml.safe_dump(inline))
    done = repo.run(actionlint)
    assert done.returncode == 0, done.stdout + done.stderr
