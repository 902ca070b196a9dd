"""The waits, on a history whose changes arrive when the test says, by a clock that only waiting moves."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ktconform.kube.history import History
from ktconform.language.states import STATES
from ktconform.observe.checks import Broken, CheckResult, Unproven
from ktconform.observe.timeouts import Timeouts
from ktconform.observe.waits import Observer
from ktconform.rehearsal.runs import observer as rehearsal_observer

NEVER = 1e9
TIMEOUTS = Timeouts()


def change(kind, revision, **spec):
    return {"kind": kind, "metadata": {"name": kind, "uid": kind, "resourceVersion": str(revision)}, "spec": spec}


class Scripted(History):
    """Each entry is (made, arrives, object). A fresh list brings all that the cluster has made by then."""

    def __init__(self, script):
        super().__init__(None)
        self.began, self.clock, self.script = 0.0, 0.0, sorted(script, key=lambda entry: entry[1])

    def now(self):
        return self.clock

    def deliver(self, is_due):
        for entry in [entry for entry in self.script if is_due(entry)]:
            self.script.remove(entry)
            self.record(None, entry[2], False)

    def wait(self, probe, timeout):
        end = self.clock + timeout
        self.deliver(lambda entry: entry[1] <= self.clock)
        while not (answer := probe()) and self.clock < end:
            self.clock = min([end, *(entry[1] for entry in self.script[:1])])
            self.deliver(lambda entry: entry[1] <= self.clock)
        return answer

    def catch_up(self, timeout):
        self.deliver(lambda entry: entry[0] <= self.clock)
        return self.changes()


def observer_of(script, drain=lambda moment: []):
    history = Scripted(script)
    history.deliver(lambda entry: entry[1] == 0)
    return Observer(SimpleNamespace(history=history, timeouts=TIMEOUTS, last_write=0.0), drain), history


def is_stopped(snapshot):
    suspended = any(job["spec"].get("suspend") for job in snapshot.of_kind("Job"))
    runs = any(pod["spec"].get("runs") for pod in snapshot.of_kind("Pod"))
    return CheckResult(suspended and not runs, "a Pod runs" if runs else "no Pod runs")


def has_pod(snapshot):
    return CheckResult(any(pod["spec"].get("runs") for pod in snapshot.of_kind("Pod")), "a Pod")


SUSPENDED = (0, 0, change("Job", 10, suspend=True))


def flipping(every, until):
    turns = range(1, int(until / every))
    return [(n * every, n * every, change("Job", 10 + n, suspend=n % 2 == 0)) for n in turns]


def test_what_holds_until_rest_passes_after_both_quiet_spells():
    observer, history = observer_of([SUSPENDED])
    observer.steadily("stopped", is_stopped)
    assert history.clock == 2 * TIMEOUTS.quiet


@pytest.mark.parametrize("arrives", [0.5, 2.5, NEVER])
def test_an_earlier_change_of_another_kind_that_arrives_late_is_not_missed(arrives):
    observer, _ = observer_of([SUSPENDED, (0, arrives, change("Pod", 8, runs=True))])
    with pytest.raises(Broken, match="a Pod runs"):
        observer.steadily("stopped", is_stopped)


def test_a_claim_that_seemed_to_hold_early_and_then_does_for_good_is_no_alarm():
    observer, _ = observer_of([SUSPENDED, (0, 1, change("Pod", 8, runs=True)), (2, 2, change("Pod", 12))])
    observer.steadily("stopped", is_stopped)
    assert observer.is_at_rest


def test_a_watch_that_is_behind_convicts_nobody():
    late_resumption = (0, NEVER, change("Job", 11, suspend=False))
    observer, _ = observer_of([SUSPENDED, late_resumption, (0, 0, change("Pod", 12, runs=True))])

    def runs_while_suspended(snapshot):
        return CheckResult(bool(has_pod(snapshot)) and snapshot.of_kind("Job")[0]["spec"]["suspend"], "")

    observer.never("a Pod of a suspended Job", runs_while_suspended)
    assert observer.is_at_rest


def test_a_pass_that_rested_on_a_late_watch_is_withheld():
    observer, history = observer_of([SUSPENDED, (0, NEVER, change("Pod", 8, runs=True))])
    observer.eventually("stopped", is_stopped)
    history.catch_up(1)
    with pytest.raises(Unproven, match="never truly held"):
        observer.confirm()


def test_never_is_withheld_on_objects_that_change_for_ever():
    churn = [(n, n, change("Job", 10 + n, suspend=True)) for n in range(1, 500)]
    observer, history = observer_of([SUSPENDED, *churn])
    with pytest.raises(Unproven, match="not at rest"):
        observer.never("a Pod", has_pod)
    assert history.clock >= TIMEOUTS.limit


def test_objects_in_a_loop_are_waited_for_as_long_as_still_ones_and_no_longer():
    observer, history = observer_of([SUSPENDED, *flipping(0.5, 500)])
    with pytest.raises(Broken):
        observer.eventually("a Pod", has_pod)
    assert TIMEOUTS.patience <= history.clock < 2 * TIMEOUTS.patience


def test_a_workload_whose_reason_to_wait_keeps_changing_back_is_in_a_loop():
    def waiting(number):
        told = change("Workload", number)
        reason = ("AdmissionGated", "Inadmissible")[number % 2]
        told["status"] = {"conditions": [{"type": "QuotaReserved", "status": "False", "reason": reason}]}
        return number / 2, number / 2, told

    observer, history = observer_of(list(map(waiting, range(1, 500))))
    with pytest.raises(Broken):
        observer.eventually("a Pod", has_pod)
    assert "Workload" in observer.looping(0)
    assert history.clock < 2 * TIMEOUTS.patience


def test_slow_progress_is_waited_for():
    steps = [(n * 10, n * 10, change("Job", 10 + n, suspend=True)) for n in range(1, 10)]
    observer, history = observer_of([SUSPENDED, *steps, (100, 100, change("Pod", 30, runs=True))])
    observer.eventually("a Pod", has_pod)
    assert history.clock == 100


def test_a_controller_that_is_slow_to_answer_is_given_its_time():
    def drain(moment):
        history.clock += 25
        return []

    observer, history = observer_of([SUSPENDED, (20, 20, change("Pod", 11, runs=True))], drain)
    with pytest.raises(Broken):
        observer.never("a Pod", has_pod)


def unanswered(moment):
    raise Unproven("Kueue", "it did not answer its Pod canary")


def test_an_unanswered_canary_withholds_a_pass_and_hides_no_failure():
    with pytest.raises(Unproven, match="Pod canary"):
        observer_of([SUSPENDED], unanswered)[0].never("a Pod", has_pod)
    with pytest.raises(Broken):
        observer_of([SUSPENDED], unanswered)[0].eventually("a Pod", has_pod)


def test_the_order_is_the_clusters_and_not_that_of_arrival():
    claims = [("a Pod", has_pod), ("a Job", lambda snapshot: CheckResult(bool(snapshot.of_kind("Job")), ""))]
    observer_of([(0, 2, change("Pod", 5, runs=True)), (0, 1, change("Job", 6))])[0].in_order(claims, 0)
    with pytest.raises(Broken, match="came first"):
        observer_of([(0, 1, change("Pod", 7, runs=True)), (0, 2, change("Job", 6))])[0].in_order(claims, 0)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(["Job", "Pod"]), st.booleans()), min_size=1, max_size=6), st.data())
def test_never_gives_the_same_answer_however_far_either_watch_is_behind(writes, data):
    lag = {kind: data.draw(st.sampled_from([0, 0.3, 2, 4, NEVER])) for kind in ("Job", "Pod")}
    made = [change(kind, n, suspend=on, runs=on) for n, (kind, on) in enumerate(writes, 1)]
    script = [(n / 10, n / 10 + lag[obj["kind"]] + n * 1e-3, obj) for n, obj in enumerate(made)]
    now, was_stopped = {"Job": False, "Pod": False}, False
    for kind, on in writes:
        now[kind] = on
        was_stopped |= now["Job"] and not now["Pod"]
    observer, history = observer_of(script)
    history.clock = 1.0
    try:
        observer.never("stopped", is_stopped)
    except Broken:
        assert was_stopped
    else:
        assert not was_stopped


def workload(uid, revision, *conditions, cpu="1"):
    pod_set = {"count": 1, "template": {"spec": {"containers": [{"resources": {"requests": {"cpu": cpu}}}]}}}
    metadata = {"name": uid, "uid": uid, "resourceVersion": str(revision)}
    return {
        "kind": "Workload",
        "metadata": metadata,
        "spec": {"podSets": [pod_set]},
        "status": {"conditions": conditions},
    }


@pytest.mark.parametrize(("cpu", "needs_rest"), [("1", False), ("2", True)], ids=["alike", "unlike"])
def test_a_workload_that_is_told_nothing_is_pending_beside_a_like_one_or_else_at_rest(cpu, needs_rest):
    refused = {"type": "QuotaReserved", "status": "False", "reason": "Pending"}
    observer, _ = observer_of([(0, 0, workload("first", 1, refused)), (0, 0, workload("second", 2, cpu=cpu))])
    observer.eventually("pending", lambda now: CheckResult(STATES["pending"][1](now.live["second"], now), ""))
    assert observer.is_at_rest == needs_rest


def owned(kind, name, revision, owner=None, **spec):
    obj = change(kind, revision, **spec)
    obj["metadata"] |= {"name": name, "uid": name}
    if owner:
        obj["metadata"]["ownerReferences"] = [{"kind": owner[0], "uid": owner[1], "controller": True}]
    return obj


def job_observer_of(script, monkeypatch, *roots):
    cluster = Mock(scale=1.0, resource=lambda kind: None)
    monkeypatch.setattr(rehearsal_observer, "History", lambda api: Scripted(script))
    return rehearsal_observer.JobObserver(cluster, roots), cluster


def test_a_rehearsal_comes_to_rest_beside_a_job_that_loops(monkeypatch):
    flips = [(n / 2, n / 2, owned("Job", "restless", n + 2, suspend=n % 2 == 0)) for n in range(400)]
    observer, cluster = job_observer_of([(0, 0, owned("Job", "calm", 1)), *flips], monkeypatch, "calm", "restless")
    observer.until(None)
    assert observer.flipping == {"restless"}
    assert cluster.canaries.catch_up.called
    assert observer.history.now() < 30


def test_a_pod_that_kubernetes_ignores_costs_only_its_job(monkeypatch):
    script = [(0, 0, owned("Job", "train", 1)), (0, 0, owned("Pod", "pod", 2, ("Job", "train"), containers=[]))]
    observer, _ = job_observer_of(script, monkeypatch, "train")
    observer.until(None)
    assert observer.stuck.keys() == {"train"}
    assert observer.history.now() > TIMEOUTS.stuck


def test_garbage_that_the_collector_has_missed_is_deleted_by_its_uid(monkeypatch):
    orphan = owned("Job", "left", 1, ("JobSet", "deleted"))
    observer, cluster = job_observer_of([(0, 0, orphan)], monkeypatch)
    cluster.api.open.side_effect = lambda *_: observer.history.record(None, orphan, True)
    observer.until(None)
    assert cluster.api.open.call_args.args[2]["preconditions"] == {"uid": "left"}
    assert TIMEOUTS.patience < observer.history.now() < TIMEOUTS.stuck
