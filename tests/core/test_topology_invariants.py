"""Histories written by hand, to test INV-13 and INV-14 themselves. No verdict on a controller comes from these."""

import pytest

from ktconform.dialects import marks
from ktconform.dialects.topology import HOSTNAME, POD_SET, SLICE_OF, WORKLOAD
from ktconform.kube.history import Change
from ktconform.kube.objects import merged
from ktconform.observe.invariants import Circumstances, audit


def listed(places, levels=(HOSTNAME,)):
    """As v1beta1 writes an assignment."""
    return {
        "levels": list(levels),
        "domains": [{"values": name.split("/"), "count": count} for name, count in places.items()],
    }


def packed(places):
    """As v1beta2 does, for names that share their first letter."""
    values = {"individual": {"prefix": next(iter(places))[0], "roots": [name[1:] for name in places]}}
    part = {"domainCount": len(places), "valuesPerLevel": [values], "podCounts": {"individual": [*places.values()]}}
    return {"levels": [HOSTNAME], "slices": [part], "domains": []}


class Story:
    def __init__(self, spell=listed, **nodes):
        self.spell, self.changes, self.objects, self.own, self.now = spell, [], {}, set(), 0.0
        for name, cpu in nodes.items():
            self.node(name, cpu)

    def add(self, kind, name, owner=None, metadata=None, **fields):
        owners = [{"uid": owner, "kind": "Job", "controller": True}] if owner else []
        own = {"name": name, "uid": name, "namespace": "ns", "ownerReferences": owners}
        self.objects[name] = {"kind": kind, "metadata": own | (metadata or {}), **fields}
        self.edit(name)

    def edit(self, name, deleted=False, ours=False, **fields):
        self.objects[name] = merged(self.objects[name], fields)
        self.changes.append(Change(self.objects[name], deleted, len(self.changes) + 1, self.now))
        self.own |= {len(self.changes)} if ours else set()

    def node(self, name, cpu, hostname=None):
        labels = {"labels": {HOSTNAME: hostname or name}}
        self.add("Node", name, metadata=labels, status={"allocatable": {"cpu": str(cpu), "pods": "3"}})

    def admit(self, name, places, job=None, resources=None, charge=None, ours=False):
        job = job or f"{name}-job"
        if job not in self.objects:
            self.add("Job", job, spec={})
        template = {"spec": {"containers": [{"resources": resources or {"requests": {"cpu": "1"}}}]}}
        self.add("Workload", name, job, spec={"podSets": [{"name": "main", "template": template}]})
        self.assign(name, places, charge, ours)

    def assign(self, name, places, charge=None, ours=False):
        count = sum(places.values())
        assignment = {
            "name": "main",
            "count": count,
            "resourceUsage": {"cpu": str(count)} if charge is None else charge,
        }
        assignment["topologyAssignment"] = self.spell(places)
        self.edit(name, ours=ours, status={"admission": {"clusterQueue": "queue", "podSetAssignments": [assignment]}})

    def release(self, workload, selector, owner=None, annotations=None, ours=False):
        name = f"pod-{len(self.changes)}"
        metadata = {"annotations": {WORKLOAD: workload, **(annotations or {})}, "labels": {POD_SET: "main"}}
        spec = {"schedulingGates": [{"name": marks.TOPOLOGY_GATE}], "containers": []}
        self.add("Pod", name, owner or f"{workload}-job", metadata, spec=spec)
        selector = {HOSTNAME: selector} if isinstance(selector, str) else selector
        self.edit(name, ours=ours, spec={"schedulingGates": None, "nodeSelector": selector})
        return name

    def judged(self, invariant):
        """What was seen to be wrong, and how often the invariant was put to the test."""
        result = audit(self.changes, Circumstances(own_revisions=self.own))
        return [each.seen for each in result.breaches if each.invariant == invariant], result.occasions[invariant]


both_versions = pytest.mark.parametrize("spell", [listed, packed])


@both_versions
def test_a_node_may_be_filled_and_not_overfilled(spell):
    story = Story(spell, a1=2, a2=1)
    story.admit("first", {"a1": 1, "a2": 1})
    story.admit("second", {"a1": 1})
    assert story.judged("INV-13") == ([], 2)
    story.admit("third", {"a2": 1})
    assert story.judged("INV-13") == (["node a2 is booked for cpu=2, and has 1"], 3)


def test_a_swap_onto_a_taken_node_is_a_breach():
    story = Story(a1=1, a2=1)
    story.admit("first", {"a1": 1})
    story.admit("second", {"a2": 1})
    story.assign("second", {"a1": 1})
    assert story.judged("INV-13")[0] == ["node a1 is booked for cpu=2, and has 1"]


def test_limits_and_the_number_of_pods_count_too():
    story = Story(a1=1, a2=9)
    story.admit("limited", {"a1": 1}, resources={"limits": {"cpu": "2"}}, charge={"cpu": "2"})
    story.admit("many", {"a2": 4})
    assert story.judged("INV-13")[0] == [
        "node a1 is booked for cpu=2, and has 1",
        "node a2 is booked for pods=4, and has 3",
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"deleted": True},
        {"metadata": {"deletionTimestamp": "now"}},
        {"spec": {"active": False}},
        {"status": {"admission": None}},
        {"status": {"conditions": [{"type": "Finished", "status": "True"}]}},
        {"status": {"reclaimablePods": [{"name": "main", "count": 1}]}},
        {"status": {"unhealthyNodes": [{"name": "a1"}]}},
    ],
)
def test_a_place_that_was_given_up_may_be_booked_again(change):
    story = Story(a1=1)
    story.admit("first", {"a1": 1})
    story.edit("first", **change)
    story.admit("second", {"a1": 1})
    assert story.judged("INV-13") == ([], 2)


@pytest.mark.parametrize(
    "change",
    [{"deleted": True}, {"status": {"allocatable": {"cpu": "1"}}}, {"metadata": {"labels": {HOSTNAME: "other"}}}],
)
def test_a_node_counts_with_the_most_that_it_has_had(change):
    story = Story(a1=2)
    story.edit("a1", **change)
    story.admit("train", {"a1": 2})
    assert story.judged("INV-13") == ([], 1)


def test_nodes_are_known_by_their_hostnames_and_add_up():
    story = Story()
    story.node("one", 1, "host")
    story.node("two", 1, "host")
    story.admit("first", {"host": 2})
    assert story.judged("INV-13") == ([], 1)
    story.admit("second", {"host": 1})
    assert story.judged("INV-13")[0] == ["node host is booked for cpu=3, and has 2"]


def test_unknown_nodes_whole_racks_and_our_own_writes_are_not_judged():
    story = Story(a1=1)
    story.admit("unknown", {"b1": 5})
    story.admit("ours", {"a1": 5}, ours=True)
    story.spell = lambda places: listed(places, ["rack"])
    story.admit("rack", {"a1": 5})
    assert story.judged("INV-13") == ([], 0)


@pytest.mark.parametrize("charge", [{}, {"cpu": "100"}, {"example.com/credits": "100"}])
def test_only_what_is_both_requested_and_charged_counts(charge):
    story = Story(a1=1)
    story.admit("train", {"a1": 1}, resources={"requests": {"cpu": "1" if charge else "5"}}, charge=charge)
    assert story.judged("INV-13") == ([], 1)


def test_the_workload_of_a_resized_job_takes_over_its_nodes():
    story = Story(a1=2)
    story.admit("small", {"a1": 1}, "train")
    story.admit("large", {"a1": 2}, "train")
    assert story.judged("INV-13") == ([], 2)


@both_versions
def test_pods_may_fill_their_places_and_no_more(spell):
    story = Story(spell)
    story.admit("train", {"a1": 2, "a2": 1})
    for node in ("a1", "a2", "a1"):
        story.release("train", node)
    assert story.judged("INV-14") == ([], 3)
    story.release("train", "a2")
    assert story.judged("INV-14")[0] == ["2 Pods are released to a2, which is assigned 1"]


@pytest.mark.parametrize(
    ("selector", "seen"),
    [({"block": "west", "rack": "a"}, "block=west, rack=a"), ({"rack": "a"}, "block=(any), rack=a")],
)
def test_a_pod_must_select_every_level_of_an_assigned_domain(selector, seen):
    story = Story(lambda places: listed(places, ["block", "rack"]))
    story.admit("train", {"east/a": 2})
    story.release("train", {"block": "east", "rack": "a", "pool": "blue"})
    story.release("train", selector)
    assert story.judged("INV-14") == ([f"a Pod is released to {seen}, which is not assigned to its pod set"], 2)


@pytest.mark.parametrize(("delay", "breaches"), [(5, 0), (60, 1)])
def test_a_swapped_node_counts_for_a_while(delay, breaches):
    story = Story()
    story.admit("train", {"a1": 1})
    story.now = 100
    story.assign("train", {"a2": 1})
    story.now += delay
    story.release("train", "a1")
    assert len(story.judged("INV-14")[0]) == breaches


@pytest.mark.parametrize(
    "change", [{"deleted": True}, {"metadata": {"deletionTimestamp": "now"}}, {"status": {"phase": "Failed"}}]
)
def test_a_pod_that_has_gone_leaves_its_place(change):
    story = Story()
    story.admit("train", {"a1": 1})
    story.edit(story.release("train", "a1"), **change)
    story.release("train", "a1")
    assert story.judged("INV-14") == ([], 2)


def test_the_pods_of_a_deleted_job_leave_their_places():
    story = Story()
    story.admit("train", {"a1": 1})
    for job in ("old", "new"):
        story.add("Job", job, "train-job", spec={})
        story.release("train", "a1", job)
        story.edit(job, deleted=True)
    assert story.judged("INV-14") == ([], 2)


def test_pods_of_unknown_or_resized_workloads_and_our_own_releases_are_not_judged():
    story = Story()
    story.admit("train", {"a1": 1})
    story.release("unknown", "b1", "train-job")
    story.release("train", "b1", annotations={SLICE_OF: "train"})
    story.release("train", "b1", ours=True)
    assert story.judged("INV-14") == ([], 0)
