"""Users' own features: plain Gherkin, their manifests and their steps."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from runs import outcomes, run
from tenacity import Retrying, stop_after_delay, wait_fixed

from ktconform.cli.main import main
from ktconform.kube.access import Access
from ktconform.kube.api import Api
from ktconform.language.lint import suite_from
from ktconform.layout import SUITE
from ktconform.observe.timeouts import Timeouts
from ktconform.report import store

EXAMPLE = SUITE / "examples" / "own-features"


def feature(folder, *steps, name="mine.feature"):
    (folder / name).write_text("Feature: Mine\n  Scenario: One\n" + "".join(f"    * {step}\n" for step in steps))
    return folder / name


def test_plain_gherkin_needs_no_rule_id_or_source(tmp_path):
    (tmp_path / "My Regression.feature").write_text(
        "@smoke @JIRA-1234\nFeature: Mine\n  Note: it broke\n  Source: https://example.com/1\n  More words.\n"
        '  Scenario Outline: A <kind> runs\n    When a <kind> "a" is created\n    Then "a" is running\n'
        "    Examples:\n      | kind |\n      | Job |\n      | TrainJob |\n"
        '  Rule: Queued ones\n    Example: It waits\n      * a queued Pod "a"\n      * "a" is gated\n'
    )
    scenarios = suite_from([tmp_path]).spec.scenarios
    assert {name: sorted(each.controllers) for name, each in scenarios.items()} == {
        "my-regression/a-job-runs-1": [],
        "my-regression/a-trainjob-runs-2": ["jobset", "trainer"],
        "my-regression-queued-ones/it-waits": ["kueue"],
    }


def test_needs_come_from_the_phrases_and_not_from_the_words_in_names(tmp_path):
    steps = ['Kueue has the feature gate "X" on', 'a node "n"', 'a queued TrainJob "my-job"', '"my-job" is running']
    [scenario] = suite_from([feature(tmp_path, *steps)]).spec.scenarios.values()
    assert (scenario.needs, scenario.gates) == ({"nodes"}, {("kueue", "X", True)})
    assert ("TrainJob", "my-job", True, False, False) in scenario.creates


QUEUED = 'a queued Job "j"'


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ([QUEUED, '"j" has never been admitted'], 'say: the Workload of "j"'),
        ([QUEUED, '"j" is without quota'], "a Job is never said to be without quota"),
        ([QUEUED, '"j" stays ungated'], "a Job is never said to be ungated"),
        (['a Pod "j"', '"j" is unsuspended'], "a Pod is never said to be unsuspended"),
        (['a Job "j"', 'the Workload of "j" has never been evicted'], "names no queue"),
        ([QUEUED, '"j" has no field "spec.tempalte"'], "no field spec.tempalte"),
        ([QUEUED, 'the Pods of "j" have never had Pod field "spec.nodeNam"'], "no field spec.nodeNam"),
        ([QUEUED, 'the Pods of "j" keep no Pod field "spec.nodeNam"'], "no field spec.nodeNam"),
        ([QUEUED, '"j" has no ready replicas'], "no field status.readyReplicas"),
        ([QUEUED, '"j" has no charge'], "a Job has no charge"),
        ([QUEUED, '"j" has no taints'], "a Job has no taints"),
        ([QUEUED, '"jj" gets no Pod'], 'did you mean "j"'),
        ([QUEUED, 'the queue "q" has usage "cpu=0"'], 'a ClusterQueue called "q"'),
        ([QUEUED, 'each Pod of "k" fails', '"j" is failed'], 'called "k"'),
        ([QUEUED, '"j" gets no JobSet'], "a Job never has a JobSet below it"),
        ([QUEUED, '"j" has never been replaced'], "only what is below a job"),
        (['a queued Job "j" is tried', '"j" gets no Workload'], "was only tried"),
        ([QUEUED, '"j" is runing'], 'the nearest is: "j" is running'),
        ([QUEUED, 'the manifests in "gone.yaml" are applied', '"j" is running'], "gone.yaml: No such file"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_step_that_could_not_fail_is_refused_before_any_cluster_starts(steps, said, tmp_path, capsys):
    assert main(["run", "--features", str(feature(tmp_path, *steps)), "--out", str(tmp_path / "out")]) == 2
    error = capsys.readouterr().err
    assert said in error
    assert re.search(r"mine\.feature:\d", error)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("path", "code"), [("status.requeueState.count", 0), ("status.requeState", 1)])
def test_the_absence_of_a_custom_resources_field_is_held_to_its_schema(path, code, tmp_path):
    assert (
        main(["lint", "--features", str(feature(tmp_path, QUEUED, f'the Workload of "j" has no field "{path}"'))])
        == code
    )


@pytest.mark.parametrize(
    ("manifests", "said"),
    [
        ("kind: [", "not valid YAML"),
        ("{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: j}}", "must be of batch"),
        (
            "{apiVersion: v1, kind: Pod, metadata: {name: j, namespace: a}}\n---\n"
            "{apiVersion: v1, kind: Pod, metadata: {name: k, namespace: b}}",
            "one namespace",
        ),
    ],
)
def test_manifests_that_cannot_be_applied_are_named(manifests, said, tmp_path, capsys):
    (tmp_path / "m.yaml").write_text(manifests)
    path = feature(tmp_path, 'the manifests in "m.yaml" are applied', '"j" is running')
    assert main(["lint", "--features", str(path)]) == 1
    assert re.search(f"m.yaml: .*{said}", capsys.readouterr().out)


def test_the_spec_of_a_users_features_has_their_steps_and_none_of_our_rules(tmp_path, capsys):
    assert main(["spec", "--features", str(EXAMPLE), "--out", str(tmp_path)]) == 0
    assert "is cut to nothing" in (tmp_path / "steps.html").read_text()
    assert "TOL-02" not in (tmp_path / "index.html").read_text()


STEPS = """
import threading
from ktconform.steps import check

@check("it asserts")
def asserts(world):
    assert 1 == 2, "one is not two"

@check("it returns false")
def returns(world):
    return False

@check("it crashes")
def crashes(world):
    raise SystemExit(0)

@check("it hangs")
def hangs(world):
    world.step_began -= world.session.timeouts.step
    threading.Event().wait()
"""
MORE = '''\
Feature: More
  Scenario: Asserts
    * it asserts
  Scenario: Returns
    * it returns false
  Scenario: Crashes
    * it crashes
  Scenario: Hangs
    * it hangs
  Scenario: Group
    Given a queue
    When a queued Pod "one" is created with label "kueue.x-k8s.io/pod-group-name=pair" and annotation "TOTAL=2"
    And a queued Pod "two" is created with label "kueue.x-k8s.io/pod-group-name=pair" and annotation "TOTAL=2"
    Then "two" is running
  Scenario: Alike
    Given a queue with quota "cpu=0"
    And a queued Job "one"
    And a queued Job "two"
    Then "one" is waiting
    And "two" stays waiting because of "quota"
  Scenario: No Workload
    Given a queued Job "other"
    And a Job "free"
    Then the Workload of "free" has never been admitted
  Scenario: Late breach
    Given a queue with quota "cpu=4, memory=8Gi"
    And a runtime with requests "cpu=1, memory=8Gi"
    When a queued TrainJob "train" is created with requests "cpu=2"
    Then the request is accepted
  Scenario: Secret
    When these manifests are applied:
      """
      {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {token: hunter2-hunter2}}
      """
    Then "s" is being deleted
  Scenario: Gate
    Given Kueue has the feature gate "UnadmittedWorkloadsObservability" on
    And a queued Job "one"
    Then "one" is waiting because of "Misconfigured"
'''.replace("TOTAL", "kueue.x-k8s.io/pod-group-total-count")


@pytest.mark.cluster
def test_the_example_and_awkward_scenarios_each_get_their_own_outcome(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/steps.py").write_text(STEPS)
    (tmp_path / "more/more.feature").write_text(MORE)
    code, report, said = run(tmp_path / "out", "--features", EXAMPLE, "--features", tmp_path / "more")
    assert code == 1, said
    assert outcomes(report) == {
        "platform/a-job-of-ours-runs-on-the-gpu-flavor": "passed",
        "platform/cutting-the-quota-keeps-the-next-job-waiting": "passed",
        "taints/a-job-that-the-taint-kept-out-starts": "passed",
        **dict.fromkeys(["more/group", "more/alike", "more/gate"], "passed"),
        **dict.fromkeys(
            ["more/asserts", "more/returns", "more/no-workload", "more/late-breach", "more/secret"], "violated"
        ),
        **dict.fromkeys(["more/crashes", "more/hangs"], "could-not-test"),
    }
    results = {each.id: each for each in report.scenarios}
    assert [each.invariant for each in results["more/late-breach"].findings] == ["INV-07"]
    assert "hangs" in results["more/hangs"].reason
    assert (tmp_path / "out" / results["more/no-workload"].evidence / "history.txt").read_text()
    written = "".join(path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert "hunter2" not in written
    assert "aHVudGVy" not in written


@pytest.mark.cluster
def test_keep_leaves_a_failed_scenario_and_its_cluster_until_they_are_ended(tmp_path):
    path = feature(tmp_path, 'a queued Job "train"', '"train" as created is unsuspended')
    code, _, said = run(tmp_path / "out", "--features", path, "--trainer", "none", "--keep", "--verbose")
    holder = int(re.search(r"kill (\d+)", said)[1])
    try:
        assert code == 1
        assert re.search(r"POST \S*/jobs", said)
        kubeconfig, context = re.search(r"kubectl --kubeconfig (\S+) --context (\S+)", said).groups()
        api = Api(Access(kubeconfig, context))
        assert api.get(api.resource("batch/v1", "Job"), "train", re.search(r"namespace (kt-\S+)", said)[1])
    finally:
        os.kill(holder, signal.SIGTERM)
    for attempt in Retrying(stop=stop_after_delay(Timeouts().request), wait=wait_fixed(0.1), reraise=True):
        with attempt:
            assert not Path(kubeconfig).parent.exists()


@pytest.mark.cluster
def test_one_record_adds_a_kind(tmp_path):
    for folder in ("src", "features", "steps", "clusters", "manifests"):
        shutil.copytree(SUITE / folder, tmp_path / folder)
    with (tmp_path / "manifests/kinds.yaml").open("a") as table:
        table.write(
            "DaemonSet:\n  api: apps/v1\n  role: job\n  children: [Pod]\n  pod_template: spec.template\n"
            "  blueprint: {spec: {selector: *selector, template: *serving}}\n"
        )
    steps = ['a DaemonSet "agent" with selector "pool=blue"', '"agent" gains tolerations "a=1:NoSchedule"']
    path = feature(tmp_path, *steps, '"agent" keeps selector "pool=blue" and tolerations "a=1:NoSchedule"')
    command = [sys.executable, "-m", "ktconform", "run", "--features", path, "--trainer", "none"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "src")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert outcomes(store.load(tmp_path / "ktconform-out")) == {"mine/one": "passed"}
