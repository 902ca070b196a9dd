"""Histories written by hand, to test the checker itself. No verdict on a controller comes from these."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ktconform.dialects import marks, overrides
from ktconform.kube.history import Change
from ktconform.kube.objects import merged
from ktconform.observe.invariants import Circumstances, audit

seeded = settings(derandomize=True, deadline=None, max_examples=100)
BLUE = {"pool": "blue"}


def conditions(*true):
    return [{"type": each, "status": "True"} for each in true]


class Story:
    def __init__(self, quota="4"):
        self.changes, self.objects, self.own, self.submitted, self.now = [], {}, set(), {}, 0.0
        self.add("ResourceFlavor", "blue", spec={"nodeLabels": BLUE})
        flavors = [{"name": "blue", "resources": [{"name": "cpu", "nominalQuota": quota}]}]
        self.add("ClusterQueue", "queue", spec={"resourceGroups": [{"flavors": flavors}]})

    def add(self, kind, name, owner=None, ours=False, labels=None, **fields):
        metadata = {"name": name, "uid": name, "namespace": "ns", "labels": labels or {}}
        if owner:
            metadata["ownerReferences"] = [{"uid": owner, "kind": self.objects[owner]["kind"], "controller": True}]
        self.objects[name] = {"kind": kind, "metadata": metadata, **fields}
        if ours:
            self.submitted[name] = copy.deepcopy(self.objects[name])
        self.edit(name, ours)

    def edit(self, name, ours=False, **fields):
        self.objects[name] = merged(self.objects[name], fields)
        self.changes.append(Change(self.objects[name], False, len(self.changes) + 1, self.now))
        self.own |= {len(self.changes)} if ours else set()

    def queue(self, job, kind="Job", **spec):
        self.add(kind, job, ours=True, labels={marks.QUEUE: "main"}, spec={"suspend": True, **spec})
        self.add(
            "Workload", f"{job}-w", job, spec={"podSets": [{"name": "main", "count": 1, "template": {"spec": {}}}]}
        )

    def admit(self, job, cpu="1", **status):
        assignment = {"name": "main", "flavors": {"cpu": "blue"}, "resourceUsage": {"cpu": cpu}}
        admission = {"clusterQueue": "queue", "podSetAssignments": [assignment]}
        usual = {"admission": admission, "conditions": conditions("QuotaReserved", "Admitted")}
        self.edit(f"{job}-w", status=usual | status)

    def start(self, job):
        self.edit(job, spec={"suspend": False, "template": {"spec": {"nodeSelector": BLUE}}})

    def pod(self, job, cpu="1", selector=BLUE):
        spec = {"nodeSelector": selector, "containers": [{"resources": {"requests": {"cpu": cpu}}}]}
        self.add("Pod", name := f"{job}-{len(self.changes)}", job, spec=spec)
        return name

    def evict(self, job, restore=True):
        self.edit(f"{job}-w", status={"conditions": conditions("QuotaReserved", "Admitted", "Evicted")})
        self.edit(job, spec={"suspend": True} | ({"template": {"spec": {"nodeSelector": None}}} if restore else {}))
        self.edit(f"{job}-w", status={"admission": None, "conditions": conditions("Evicted")})

    def run(self, job):
        self.queue(job)
        self.admit(job)
        self.start(job)
        return self.pod(job)

    def audit(self, changes=None, **given):
        return audit(changes or self.changes, Circumstances(self.own, self.submitted, **given))

    def broken(self, **given):
        return {breach.invariant for breach in self.audit(**given).breaches}


def pod_after_eviction(story):
    story.run("a")
    story.evict("a")
    story.now += 10
    story.pod("a")


def resumed_unadmitted(story):
    story.queue("a")
    story.start("a")


def workload_for_a_child(story):
    story.queue("a")
    story.add("Job", "child", "a", spec={"suspend": True})
    story.add("Workload", "child-w", "child", spec={})


def admitted_before_its_check(story):
    story.queue("a")
    story.admit("a", admissionChecks=[{"state": "Pending"}])


def reservation_moved(story):
    story.run("a")
    story.edit("a-w", spec={"queueName": "other"})


def overbooked(story):
    story.run("a")
    story.queue("b")
    story.admit("b", cpu="3500m")


def one_pod_too_many(story):
    story.run("a")
    story.pod("a")


def off_its_flavor(story):
    story.queue("a")
    story.admit("a")
    story.start("a")
    story.pod("a", selector={"pool": "gold"})


def placement_kept(story):
    story.run("a")
    story.evict("a", restore=False)


def override_altered(story):
    kueue = {"manager": overrides.KUEUE_MANAGER}
    story.queue("a", "TrainJob", runtimePatches=[{"manager": "x/alice", "time": "then"}, kueue])
    story.edit("a", spec={"runtimePatches": [{"manager": "x/alice"}, kueue]})


def inactive_admitted(story):
    story.queue("a")
    story.edit("a-w", ours=True, spec={"active": False})
    story.now += 10
    story.admit("a")


def stranger_suspended(story):
    story.add("Job", "a", ours=True, spec={})
    story.edit("a", spec={"suspend": True})


FAULTS = {
    "INV-01": pod_after_eviction,
    "INV-02": resumed_unadmitted,
    "INV-03": workload_for_a_child,
    "INV-04": admitted_before_its_check,
    "INV-05": reservation_moved,
    "INV-06": overbooked,
    "INV-07": one_pod_too_many,
    "INV-08": off_its_flavor,
    "INV-09": placement_kept,
    "INV-10": override_altered,
    "INV-11": inactive_admitted,
    "INV-12": stranger_suspended,
}
"""The invariants of one area have test files of their own."""


@pytest.mark.parametrize("invariant", FAULTS)
def test_each_invariant_catches_its_own_fault_and_no_other_does(invariant):
    FAULTS[invariant](story := Story())
    assert story.broken() == {invariant}


def test_a_pod_that_ran_for_a_moment_is_caught_after_it_has_gone():
    story = Story()
    story.queue("a")
    pod = story.pod("a")
    story.changes.append(Change(story.objects[pod], True, 99, 0.0))
    assert story.broken() == {"INV-01"}


def test_a_pod_that_was_under_way_at_an_eviction_is_no_breach():
    story = Story()
    story.run("a")
    story.evict("a")
    story.now += 1
    story.pod("a")
    assert story.broken() == set()


def test_the_pod_of_a_deleted_job_does_not_count_against_the_job_that_replaces_it():
    story = Story()
    story.queue("a", "JobSet")
    story.admit("a")
    story.start("a")
    story.add("Job", "old", "a", spec={})
    story.pod("old")
    story.changes.append(Change(story.objects["old"], True, len(story.changes) + 1, 0.0))
    story.add("Job", "new", "a", spec={})
    story.pod("new")
    assert story.broken() == set()
    story.pod("new")
    assert story.broken() == {"INV-07"}


def test_resuming_by_hand_excuses_pods_only_for_a_while():
    story = Story()
    story.queue("a")
    story.edit("a", ours=True, spec={"suspend": False})
    story.pod("a")
    assert story.broken() == set()
    story.now += 60
    story.pod("a")
    assert story.broken() == {"INV-01"}


def test_a_workload_in_an_excluded_namespace_is_a_breach():
    story = Story()
    story.queue("a")
    assert story.broken(excluded=["ns"]) == {"INV-12"}


def lawful(moves):
    """Three jobs start and are evicted in any order, with room for all."""
    story, running = Story(), {}
    for job in "abc":
        story.queue(job)
    for job, pause in moves:
        story.now += pause
        if pod := running.pop(job, None):
            story.edit(pod, metadata={"deletionTimestamp": "now"})
            story.evict(job)
        else:
            story.admit(job)
            story.start(job)
            running[job] = story.pod(job)
    return story, running


moves = st.lists(st.tuples(st.sampled_from("abc"), st.floats(0, 100)), min_size=1, max_size=12)


@seeded
@given(moves)
def test_no_lawful_history_is_flagged(moves):
    story, _ = lawful(moves)
    assert story.broken() == set()
    assert story.audit().occasions["INV-01"] > 0


@seeded
@given(moves, st.sampled_from("abc"), st.randoms(use_true_random=False))
def test_a_stray_pod_is_flagged_in_whatever_order_the_changes_arrive(moves, job, random):
    story, running = lawful(moves)
    story.now += 60
    story.pod(job)
    breaches = story.audit(random.sample(story.changes, len(story.changes))).breaches
    assert [each.invariant for each in breaches] == ["INV-07" if job in running else "INV-01"]


@pytest.mark.parametrize(("cpu", "broken"), [("10", set()), ("11", {"INV-06"})])
def test_a_queue_borrows_from_its_whole_tree_of_cohorts_and_no_further(cpu, broken):
    def quota(amount):
        return [{"flavors": [{"name": "blue", "resources": [{"name": "cpu", "nominalQuota": amount}]}]}]

    story = Story(quota="4")
    story.edit("queue", spec={"cohortName": "team"})
    story.add("Cohort", "team", spec={"parentName": "company"})
    story.add("Cohort", "company", spec={"resourceGroups": quota("5")})
    story.add("Cohort", "other-team", spec={"parentName": "company"})
    story.add("ClusterQueue", "lender", spec={"cohortName": "other-team", "resourceGroups": quota("1")})
    story.add("Cohort", "elsewhere", spec={"resourceGroups": quota("100")})
    story.queue("a")
    story.admit("a", cpu)
    assert story.broken() == broken


def test_a_pod_that_only_the_topology_gate_holds_has_not_started():
    story = Story()
    story.queue("a")
    story.add("Pod", "p", "a", spec={"schedulingGates": [{"name": marks.TOPOLOGY_GATE}], "containers": []})
    assert story.broken() == set()
    story.edit("p", spec={"schedulingGates": None})
    assert story.broken() == {"INV-01"}


@pytest.mark.parametrize(("owners", "broken"), [(["one", "two"], set()), (["one"], {"INV-01"})])
def test_the_pods_of_a_group_start_on_the_workload_that_they_share(owners, broken):
    story = Story()
    for name in ("one", "two"):
        spec = {"schedulingGates": [{"name": marks.GATE}], "nodeSelector": BLUE, "containers": []}
        story.add("Pod", name, ours=True, labels={marks.QUEUE: "main"}, spec=spec)
    story.add("Workload", "group-w", "one", spec={"podSets": [{"name": "main", "count": 2, "template": {"spec": {}}}]})
    story.edit("group-w", metadata={"ownerReferences": [{"uid": each, "kind": "Pod"} for each in owners]})
    story.admit("group", "2")
    for name in ("one", "two"):
        story.edit(name, spec={"schedulingGates": None})
    assert story.broken() == broken
