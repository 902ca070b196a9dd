"""Histories of several clusters written by hand, to test the checker of INV-16. No verdict comes from these."""

from collections import defaultdict

import pytest

from ktconform.kube.history import Change
from ktconform.kube.objects import merged
from ktconform.observe.invariants import Circumstances, multikueue

MANAGER = "manager"
SENT = {"kueue.x-k8s.io/multikueue-origin": "multikueue"}
RESERVED = {"admission": {"clusterQueue": "queue"}}
GIVEN = Circumstances(settle=3, grace=30)


class Story:
    """A Job on a manager that has two workers."""

    def __init__(self):
        self.changes, self.objects, self.now = defaultdict(list), {}, 0.0
        self.connect("east", "True")
        self.connect("west", "True")
        self.put(MANAGER, "Job")
        self.put(MANAGER, "Workload", owner="Job")

    def put(self, place, kind, name="train", owner=None, labels=None, deleted=False, **fields):
        metadata = {"name": name, "uid": f"{place}-{kind}-{name}", "labels": labels or {}}
        if owner:
            metadata["ownerReferences"] = [{"uid": f"{place}-{owner}-{name}", "controller": True}]
        obj = merged(self.objects.get(metadata["uid"], {}), {"kind": kind, "metadata": metadata, **fields})
        self.objects[metadata["uid"]] = obj
        self.changes[place].append(Change(obj, deleted, len(self.changes[place]) + 1, self.now))

    def connect(self, worker, status):
        self.put(MANAGER, "MultiKueueCluster", worker, status={"conditions": [{"type": "Active", "status": status}]})

    def reserve(self, place=MANAGER):
        self.put(place, "Workload", status=RESERVED)

    def release(self, place=MANAGER):
        self.put(place, "Workload", status=None)

    def run_on(self, worker, labels=SENT):
        self.put(worker, "Job", labels=labels)
        self.put(worker, "Workload", owner="Job", status=RESERVED)
        self.put(worker, "Pod", owner="Job")

    def remove_from(self, worker):
        self.put(worker, "Job", deleted=True)

    def audit(self, at_rest=True):
        workers = {name: self.changes[name] for name in ("east", "west")}
        return multikueue.audit(self.changes[MANAGER], workers, GIVEN, at_rest=at_rest)

    def seen(self, at_rest=True):
        return [breach.seen for breach in self.audit(at_rest).breaches]


@pytest.fixture
def running():
    story = Story()
    story.reserve()
    story.now += 1
    story.run_on("east")
    story.now += 1
    return story


def test_a_job_that_runs_on_one_worker_is_in_order_and_puts_the_invariant_to_the_test(running):
    assert not running.seen()
    assert running.audit().occasions["INV-16"]


def test_a_workers_own_job_is_of_no_concern():
    story = Story()
    story.run_on("east", labels={})
    assert not story.seen()
    assert not story.audit().occasions


FAULTS = {
    "it runs on 2 workers": lambda story: story.run_on("west"),
    "it runs on a worker with no quota on the manager": lambda story: story.release(),
    "it runs on a worker with no quota there": lambda story: story.release("east"),
}


@pytest.mark.parametrize("seen", FAULTS)
def test_a_fault_counts_if_it_is_there_at_rest(running, seen):
    FAULTS[seen](running)
    assert running.seen() == [seen]
    assert not running.seen(at_rest=False)


@pytest.mark.parametrize("seen", FAULTS)
@pytest.mark.parametrize(("seconds", "counts"), [(29, False), (31, True)])
def test_a_fault_that_ends_counts_if_it_outlasted_the_grace(running, seen, seconds, counts):
    FAULTS[seen](running)
    running.now += seconds
    running.remove_from("east")
    assert running.seen() == ([seen] if counts else [])


@pytest.mark.parametrize(("seconds", "counts"), [(2, False), (4, True)])
def test_a_start_before_any_quota_is_excused_only_by_a_watch_that_is_behind(seconds, counts):
    story = Story()
    story.run_on("east")
    story.now += seconds
    story.reserve()
    assert story.seen() == (["it runs on a worker, and has never had quota on the manager"] if counts else [])


def test_the_manager_answers_for_a_lost_worker_only_once_it_is_back(running):
    running.connect("east", "False")
    running.now += 1
    running.run_on("west")
    running.now += 100
    assert not running.seen()
    running.connect("east", "True")
    assert running.seen() == ["it runs on 2 workers"]


def test_a_watch_that_begins_late_does_not_delay_the_changes_after_its_first():
    story = Story()
    story.now = 20
    story.put(MANAGER, "Event")
    story.now = 1
    story.reserve()
    story.now = 2
    story.run_on("east")
    assert not story.seen()
