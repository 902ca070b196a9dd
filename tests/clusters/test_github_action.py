import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from ktconform.layout import SUITE

ACTION = yaml.safe_load((SUITE / "action.yml").read_text())
# Notes its arguments and copies a prepared report, where `run` would start a cluster. `report` is the real one.
PROGRAM = f"""#!/bin/bash
[[ $1 = run || $1 = explore ]] || exec {sys.executable} -m ktconform "$@"
printf '%s\\n' "$@" >arguments
echo "$*" >>commands
[ -f prepared.json ] || exit 2
mkdir -p "$OUT"
until [ "$OUT/report.json" -nt arguments ]; do cp prepared.json "$OUT/report.json"; done
exit 1
"""


def actionlint(folder):
    if not (shutil.which("actionlint") and shutil.which("shellcheck")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs actionlint and shellcheck")
    (folder / ".git").mkdir()
    done = subprocess.run(["actionlint"], cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_the_example_workflow_passes_actionlint(tmp_path):
    shutil.copytree(SUITE / ".github", tmp_path / ".github")
    shutil.copy(SUITE / "action.yml", tmp_path)
    assert actionlint(tmp_path) == (0, "")


def test_the_actions_own_steps_pass_actionlint(tmp_path):
    """It reads no composite action's steps, so they are given to it as a workflow."""
    outputs = {name: each["value"] for name, each in ACTION["outputs"].items()}
    workflow = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}},
        "jobs": {"action": {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}},
    }
    (tmp_path / ".github/workflows").mkdir(parents=True)
    (tmp_path / ".github/workflows/action.yml").write_text(yaml.safe_dump(workflow, width=1000))
    assert actionlint(tmp_path) == (0, "")


def run_step(folder, **inputs):
    program = folder / "ktconform/bin/ktconform"
    program.parent.mkdir(parents=True)
    program.write_text(PROGRAM)
    program.chmod(0o755)
    env = dict.fromkeys(["KUEUE", "TRAINER", "JOBSET", "BASELINE", "ARGUMENTS"], "") | {
        "CLUSTER": "kind",
        "OUT": "o ut",
    }
    env |= {"RUNNER_TEMP": str(folder), "GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "summary", **inputs}
    script = next(step["run"] for step in ACTION["runs"]["steps"] if step.get("id") == "run")
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)


def test_a_violation_fails_the_step_with_an_annotation_and_a_summary(tmp_path):
    scenario = {"id": "TOL-02/matching", "requirement": "TOL-02", "title": "t", "outcome": "violated"}
    scenario |= {"file": "features/tolerations.feature", "line": 16}
    (tmp_path / "prepared.json").write_text(json.dumps({"format": 1, "scenarios": [scenario]}))
    done = run_step(tmp_path, KUEUE="v0.19.2", ARGUMENTS="--kueue-manifests 'a b'\n--only $(id) *")
    assert done.returncode == 1
    words = ["run", "--cluster=kind", "--kueue=v0.19.2", "--kueue-manifests", "a b", "--only", "$(id)", "*"]
    assert (tmp_path / "arguments").read_text().splitlines() == [*words, "--out=o ut"]
    assert "::error file=features/tolerations.feature,line=16," in done.stdout
    assert "TOL-02" in (tmp_path / "summary").read_text()
    assert (tmp_path / "output").read_text() == "exit-code=1\nreport=o ut/report.json\n"


def test_settings_features_and_the_shard_are_passed_on(tmp_path):
    run_step(tmp_path, KUEUE_CONFIG="c", SHARD="1/2", KUEUE_GATES="A=true", TRAINER_GATES="B=true", FEATURES="a b\nc\n")
    words = ["--kueue-config=c", "--shard=1/2", "--kueue-gates=A=true", "--trainer-gates=B=true"]
    assert (tmp_path / "arguments").read_text().splitlines()[2:-1] == [*words, "--features=a b", "--features=c"]


def test_the_profiles_are_passed_on(tmp_path):
    run_step(tmp_path, PROFILE="default,kinds")
    assert (tmp_path / "arguments").read_text().splitlines()[2:-1] == ["--profile=default,kinds"]


def test_the_base_runs_first_on_the_same_shard_and_is_the_baseline(tmp_path):
    run_step(tmp_path, SHARD="1/2", ARGUMENTS="--only=TOL", CANDIDATE="--kueue-binary new", BASE="--kueue-binary old")
    assert (tmp_path / "commands").read_text().splitlines() == [
        "run --cluster=kind --shard=1/2 --only=TOL --kueue-binary old --out=o ut-base",
        "run --cluster=kind --shard=1/2 --baseline=o ut-base/report.json --only=TOL --kueue-binary new --out=o ut",
    ]


def test_a_base_beside_a_baseline_is_refused(tmp_path):
    done = run_step(tmp_path, BASE="--kueue-binary old", BASELINE="report.json")
    assert (done.returncode, (tmp_path / "commands").exists()) == (2, False)


def test_an_exploration_takes_the_place_of_the_run(tmp_path):
    run_step(tmp_path, EXPLORE_MINUTES="5", CANDIDATE="--kueue-binary new")
    assert (tmp_path / "commands").read_text() == "explore --minutes=5 --kueue-binary new --out=o ut\n"


def test_a_merge_with_a_shard_missing_fails_the_step(tmp_path):
    scenario = {"id": "TOL-02/a", "requirement": "TOL-02", "title": "t", "outcome": "passed"}
    shard = {"index": 1, "count": 2, "whole": ["TOL-02/a", "TOL-02/b"], "own": ["TOL-02/a"]}
    (tmp_path / "shards/1").mkdir(parents=True)
    record = {"format": 1, "scenarios": [scenario], "selection": {"shard": shard}}
    (tmp_path / "shards/1/report.json").write_text(json.dumps(record))
    assert run_step(tmp_path, MERGE="shards").returncode == 3
    assert "no report of 2/2" in (tmp_path / "summary").read_text()


def test_an_earlier_report_is_not_shown_as_this_runs(tmp_path):
    (tmp_path / "o ut").mkdir()
    (tmp_path / "o ut/report.json").write_text("{}")
    assert run_step(tmp_path).returncode == 2
    assert "no report" in (tmp_path / "summary").read_text()
    assert (tmp_path / "output").read_text() == "exit-code=2\n"
