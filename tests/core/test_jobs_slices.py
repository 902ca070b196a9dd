"""The invariants on made-up histories of an elastic Job."""

import pytest

from ktconform.dialects import marks
from ktconform.kube.history import Change
from ktconform.kube.objects import merged
from ktconform.observe.invariants import Circumstances, check

ADMITTED = [{"type": each, "status": "True"} for each in ("QuotaReserved", "Admitted")]


def pod_sets(count, image="a"):
    return {"podSets": [{"name": "main", "count": count, "template": {"spec": {"image": image}}}]}


class Running:
    """A Job that runs one Pod on its slice "first", which has reserved a CPU for each of `size`."""

    def __init__(self, quota, size=1, elastic=True):
        self.changes, self.objects, self.own = [], {}, set()
        self.marks = {marks.ELASTIC: "true"} if elastic else {}
        flavors = [{"name": "any", "resources": [{"name": "cpu", "nominalQuota": quota}]}]
        self.add("ClusterQueue", "queue", spec={"resourceGroups": [{"flavors": flavors}]})
        self.job("train", size)
        self.slice("first", size)
        self.admit("first", size)
        self.edit("train", spec={"suspend": False})
        self.pod()

    def add(self, kind, name, owner="", metadata=None, **fields):
        owners = [{"uid": owner, "kind": "Job", "controller": True}] if owner else []
        own = {"name": name, "uid": name, "namespace": "ns", "ownerReferences": owners}
        self.objects[name] = {"kind": kind, "metadata": own | (metadata or {}), **fields}
        self.edit(name)

    def edit(self, name, **fields):
        self.objects[name] = merged(self.objects[name], fields)
        self.changes.append(Change(self.objects[name], False, len(self.changes) + 1, 0.0))

    def job(self, name, size):
        metadata = {"labels": {marks.QUEUE: "main"}, "annotations": self.marks}
        self.add("Job", name, metadata=metadata, spec={"suspend": True, "parallelism": size})

    def resize(self, size):
        self.edit("train", spec={"parallelism": size})
        self.own.add(len(self.changes))

    def slice(self, name, size, replaces="", job="train"):
        annotations = self.marks | ({marks.REPLACES: f"ns/{replaces}"} if replaces else {})
        self.add("Workload", name, job, {"annotations": annotations}, spec=pod_sets(size))

    def admit(self, name, size):
        assignment = {"name": "main", "count": size, "flavors": {"cpu": "any"}, "resourceUsage": {"cpu": size}}
        admission = {"clusterQueue": "queue", "podSetAssignments": [assignment]}
        self.edit(name, status={"admission": admission, "conditions": ADMITTED})

    def pod(self, gates=()):
        containers = [{"resources": {"requests": {"cpu": "1"}}}]
        spec = {"containers": containers, "schedulingGates": [{"name": each} for each in gates]}
        self.add("Pod", f"pod-{len(self.changes)}", "train", spec=spec)

    def broken(self):
        return {each.invariant for each in check(self.changes, Circumstances(self.own))}


@pytest.mark.parametrize(("quota", "broken"), [(3, set()), (2, {"INV-06"})])
def test_a_slice_is_held_to_the_quota_without_the_one_that_it_replaces(quota, broken):
    story = Running(quota)
    story.resize(3)
    story.slice("second", 3, replaces="first")
    story.admit("second", 3)
    story.pod()
    assert story.broken() == broken


@pytest.mark.parametrize(("gates", "broken"), [([marks.ELASTIC_GATE], set()), ([], {"INV-07"})])
def test_a_pod_may_not_start_on_a_slice_that_is_pending(gates, broken):
    story = Running(quota=1)
    story.resize(2)
    story.slice("second", 2, replaces="first")
    story.pod(gates)
    assert story.broken() == broken


def test_pods_from_before_a_slice_count_against_it():
    story = Running(quota=9)
    story.slice("second", 2, replaces="first")
    story.admit("second", 2)
    story.pod()
    story.pod()
    assert story.broken() == {"INV-07"}


def test_a_second_workload_that_replaces_nothing_is_one_too_many():
    story = Running(quota=9)
    story.slice("second", 2)
    assert story.broken() == {"INV-03"}


@pytest.mark.parametrize(
    ("elastic", "spec", "broken"),
    [
        (True, pod_sets(1), set()),
        (True, pod_sets(3), {"INV-05"}),
        (True, pod_sets(1, image="b"), {"INV-05"}),
        (False, pod_sets(1), {"INV-05"}),
    ],
)
def test_only_the_count_of_a_slice_may_change_and_only_downwards(elastic, spec, broken):
    story = Running(quota=9, size=2, elastic=elastic)
    story.edit("first", spec=spec)
    assert story.broken() == broken


def test_what_a_slice_has_shed_is_free_for_others_and_not_for_itself():
    story = Running(quota=2, size=2)
    story.edit("first", spec=pod_sets(1))
    story.job("next", 1)
    story.slice("next-first", 1, job="next")
    story.admit("next-first", 1)
    assert story.broken() == set()
    story.pod()
    assert story.broken() == {"INV-07"}
