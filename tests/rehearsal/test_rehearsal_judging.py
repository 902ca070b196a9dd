"""From what was seen, with and without the upgrade, to outcomes and the answer."""

import json

import pytest
from productions import GPU, configuration, exported, queues, trainjob, true

from ktconform.rehearsal.judge import compare, settings
from ktconform.rehearsal.judge.answer import answer
from ktconform.rehearsal.judge.faults import faults
from ktconform.rehearsal.judge.findings import Findings, Sighting
from ktconform.rehearsal.judge.rules import rules
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Path, Problem, Rehearsal, Setting, Step, Verdict
from ktconform.rehearsal.runs.logs import Log, shortened

REF = Ref("TrainJob", "team", "t")
RULES = rules(queues(gpus=4), {})


def view(state="running", *, pods=None, suspend=None, workload=True, evicted=False, charged=1, **pod):
    """A consistent picture of a state, but for what the arguments change."""
    job, load = exported(trainjob("t"), state, gpus=charged)
    job["spec"]["suspend"] = job["spec"]["suspend"] if suspend is None else suspend
    if evicted:
        load["status"]["conditions"] += true("Evicted")
    requests = {GPU: "1", **pod.get("requests", {})}
    spec = {"containers": [{"resources": {"requests": requests}}]}
    spec["nodeSelector"] = pod.get("selector", {"example.com/gpu": "a100"})
    running = {"kind": "Pod", "metadata": {"uid": pod.get("uid", "p")}, "spec": spec, "status": {"phase": "Running"}}
    count = (state == "running") if pods is None else pods
    return JobView(job, workloads=[load] * workload, pods=[running] * count)


def codes(disturbance, before, after):
    return [fault.code.split()[0] for fault in faults(disturbance, before, after, True, RULES)]


@pytest.mark.parametrize(
    ("disturbance", "before", "after", "expected"),
    [
        ("left-alone", view(), view(), []),
        ("left-alone", view("queued"), view("queued"), []),
        ("left-alone", view(), view(uid="new"), ["stopped"]),
        ("left-alone", view(), view(suspend=True, workload=False), ["uncharged"]),
        ("left-alone", view("paused"), view(pods=0), ["pause-lost", "no-pods"]),
        ("left-alone", view("finished"), view(), ["revived"]),
        ("left-alone", view("queued"), view("queued", workload=False), ["unqueued"]),
        ("replace-pod", view(), view(uid="new"), []),
        ("replace-pod", view(), view(pods=0), ["no-pods"]),
        ("free-quota", view("queued"), view(), []),
        ("free-quota", view("queued"), view("queued"), ["not-admitted"]),
        ("free-quota", view("queued"), view(pods=0, suspend=True), ["no-pods"]),
        ("free-quota", view("queued"), view(selector={}), ["off-flavor"]),
        ("free-quota", view("queued"), view(pods=2), ["undercharged"]),
        ("free-quota", view("queued"), view(charged=5), ["too-large"]),
        ("evict", view(), view("paused"), []),
        ("evict", view(), view(suspend=True, evicted=True), ["not-stopped"]),
        ("evict", view(), view(evicted=True), ["not-suspended"]),
        ("evict", view(), view(pods=0, suspend=True, evicted=True), ["eviction-unfinished"]),
        ("finish", view(), view("finished"), []),
        ("finish", view(), view(), ["not-finished"]),
    ],
)
def test_faults(disturbance, before, after, expected):
    assert codes(disturbance, before, after) == expected


def judged(without, with_upgrade, *, control_completed=True):
    control, run = Findings(None, complete=control_completed), Findings("upgrade", complete=True)
    for findings, seen in ((control, without), (run, with_upgrade)):
        findings.sightings[REF].append(Sighting("resume", faults("resume", view("paused"), seen, True, RULES), seen))
    return compare.checks(control, run).get(REF)


@pytest.mark.parametrize(
    ("without", "with_upgrade", "outcome", "words"),
    [
        (view(), view(uid="other"), "unaffected", "1 Pod running on a100"),
        (view(), view(pods=0), "broken", "no Pod"),
        (view(pods=0), view(pods=0), "already-broken", "no Pod"),
        (view(pods=2), view(pods=0), "broken", "no Pod"),
        (view(pods=0), view(), "changed", "without the upgrade"),
        (view(), view(requests={"cpu": "4"}), "changed", "4 cpu"),
        (view(), view(selector={"example.com/gpu": "a100", "zone": "b"}), "changed", "gain the node selector zone=b"),
    ],
)
def test_only_what_the_control_lacks_is_blamed_on_the_upgrade(without, with_upgrade, outcome, words):
    [check] = judged(without, with_upgrade)
    assert check.outcome == outcome
    assert words in check.seen


def test_nothing_is_judged_without_a_whole_control():
    assert judged(view(), view(pods=0), control_completed=False) is None


REFUSED = {"configuration": [Setting(controller="kueue", effect="refused", summary="It stops.")]}
OUTAGE = {"problems": [Problem(part="etcd", cause="it died")]}


def steps(works):
    return {"path": Path(steps=[Step(text="Do it.")], works=works)}


@pytest.mark.parametrize(
    ("outcomes", "more", "word", "code"),
    [
        (["unaffected", "changed", "already-broken"], {}, "safe", 0),
        (["unaffected", "broken"], {}, "not-safe", 1),
        (["broken"], steps(True), "safe-after-steps", 1),
        (["broken"], steps(False), "not-safe", 1),
        (["broken", "not-rehearsed"], steps(True), "not-safe", 1),
        (["broken"], OUTAGE, "not-safe", 1),
        ([], REFUSED, "not-safe", 1),
        (["unaffected", "not-rehearsed"], {}, "inconclusive", 3),
        (["unaffected"], OUTAGE, "inconclusive", 3),
        ([], {}, "inconclusive", 3),
    ],
)
def test_the_answer(outcomes, more, word, code):
    objects = [Verdict(kind="Job", name=f"j{n}", outcome=outcome) for n, outcome in enumerate(outcomes)]
    objects.append(Verdict(kind="LocalQueue", name="q", outcome="unaffected", is_job=False))
    given = answer(Rehearsal(objects=objects, **more))
    assert (given.word, given.exit_code) == (word, code)


def test_a_configuration_whose_meaning_changes():
    given = configuration("pod", version="v1beta1", fairSharing={"enable": False})
    given["integrations"]["podOptions"] = {"namespaceSelector": {"matchLabels": {"a": "b"}}}
    old = (given, {"Old": True, "Flips": False})
    new = (configuration("pod", waitForPodsReady={"timeout": "30m0s"}), {"New": True, "Flips": True})
    assert [(each.effect, each.summary) for each in settings.changes(given, old, new, "")] == [
        ("ignored", "`integrations.podOptions` is accepted, but ignored."),
        ("changed", "`waitForPodsReady` was not in force, and now is: timeout 30m0s."),
        ("changed", "These feature gates turn on: Flips."),
    ]


def test_a_controllers_errors_are_found_by_object(tmp_path):
    about = {"namespace": "team", "name": "t"}
    unreadable = "json: cannot unmarshal string into Go struct field Trainer.items.spec.trainer.count of type int32"
    lines = [
        json.dumps({"msg": "Reconciler error", **about, "error": "the object has been modified"}),
        "12:00\tERROR\tReconciler error\t" + json.dumps({**about, "error": "patch not found"}),
        json.dumps({"msg": "Failed to watch", "error": f"failed to list *v1alpha1.TrainJob: {unreadable}"}),
    ]
    (tmp_path / "log").write_text("\n".join(lines) + "\n")
    log = Log(tmp_path / "log", 0)
    assert log.errors_about("team", "t") == ["patch not found"]
    assert [(each.kind, each.field) for each in log.take_unreadable()] == [("TrainJob", "spec.trainer.count")]


@pytest.mark.parametrize(
    "quoted",
    [
        '[{"name":"node","template":{"args":["--key=hunter2"],"command":["python: a long story"]}}]',
        '[]v1alpha2.ReplicatedJob{v1alpha2.ReplicatedJob{Name:"node", Args:[]string{"--key=hunter2"}}}',
        'core.PodTemplateSpec{Spec:core.PodSpec{Args:[]string{"--key=hunter2", "--and=more"}}}',
    ],
)
def test_an_error_does_not_quote_a_pod_template(quoted):
    assert (
        shortened(f"spec.x: Invalid value: {quoted}: field is immutable")
        == "spec.x: Invalid value: ...: field is immutable"
    )
