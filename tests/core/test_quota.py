"""The invariants about quota in trees of Cohorts, on made-up histories."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ktconform.dialects.queues import honours_lending_limits
from ktconform.kube.history import Change
from ktconform.observe.invariants import Circumstances, audit
from ktconform.observe.invariants.cohorts import CohortTree, Terms
from ktconform.spec.versions import Version


class Platform:
    def __init__(self, resource="cpu"):
        self.changes, self.resource = [], resource

    def write(self, kind, name, deleted=False, **fields):
        obj = {"kind": kind, "metadata": {"name": name, "uid": f"{kind}/{name}"}, **fields}
        self.changes.append(Change(obj, deleted, len(self.changes) + 1, 0.0))

    def groups(self, quota, borrows=None, lends=None):
        amounts = {"nominalQuota": quota, "borrowingLimit": borrows, "lendingLimit": lends}
        resource = {"name": self.resource} | {key: str(value) for key, value in amounts.items() if value is not None}
        return [{"flavors": [{"name": "blue", "resources": [resource]}]}]

    def queue(self, name, cohort, quota=0, **limits):
        self.write("ClusterQueue", name, spec={"cohortName": cohort, "resourceGroups": self.groups(quota, **limits)})

    def cohort(self, name, parent="", quota=0, **limits):
        self.write("Cohort", name, spec={"parentName": parent, "resourceGroups": self.groups(quota, **limits)})

    def reserve(self, queue, amount):
        assignment = {"name": "main", "flavors": {self.resource: "blue"}, "resourceUsage": {self.resource: str(amount)}}
        status = {"admission": {"clusterQueue": queue, "podSetAssignments": [assignment]}}
        self.write("Workload", f"w{len(self.changes)}", spec={"podSets": []}, status=status)

    def audit(self, **given):
        return audit(self.changes, Circumstances(**given))

    def broken(self, **given):
        return {breach.invariant for breach in self.audit(**given).breaches}


def lender_of_one():
    platform = Platform()
    platform.queue("lender", "shared", 4, lends=1)
    platform.queue("borrower", "shared")
    return platform


def test_a_borrower_gets_what_is_lent_and_the_owner_the_rest():
    platform = lender_of_one()
    platform.reserve("borrower", 1)
    platform.reserve("lender", 3)
    assert platform.broken() == set()
    assert platform.audit().occasions["INV-15"] == 2


def test_borrowing_more_than_is_lent_is_a_breach_unless_the_release_ignores_the_limit():
    platform = lender_of_one()
    platform.reserve("borrower", 2)
    [breach] = platform.audit().breaches
    assert (breach.invariant, breach.seen) == (
        "INV-15",
        "cpu=2 is drawn on the Cohort shared, where the limits allow 1",
    )
    assert platform.broken(lending_limits=False) == set()


def test_what_an_owner_uses_beyond_its_kept_quota_is_not_there_to_borrow():
    platform = lender_of_one()
    platform.queue("miser", "shared", 9, lends=0)
    platform.reserve("lender", 4)
    platform.reserve("borrower", 1)
    assert platform.broken() == {"INV-15"}


@pytest.mark.parametrize(("second", "broken"), [(1, set()), (2, {"INV-15"})])
def test_a_cohorts_borrowing_limit_binds_its_queues_together(second, broken):
    platform = Platform()
    platform.cohort("root", quota=9)
    platform.cohort("team", "root", 1, borrows=2)
    platform.queue("a", "team")
    platform.queue("b", "team")
    platform.reserve("a", 2)
    platform.reserve("b", second)
    assert platform.broken() == broken


@pytest.mark.parametrize(("queue", "broken"), [("sibling", set()), ("outsider", {"INV-15"})])
def test_a_cohorts_lending_limit_binds_only_outsiders(queue, broken):
    platform = Platform()
    platform.cohort("team", "root", lends=1)
    platform.queue("member", "team", 4)
    platform.queue("sibling", "team")
    platform.queue("outsider", "root")
    platform.reserve(queue, 2)
    assert platform.broken() == broken


EDITS = {
    "the limit is raised": lambda platform: platform.queue("lender", "shared", 4, lends=2),
    "the limit is removed": lambda platform: platform.queue("lender", "shared", 4),
    "the cohort gets quota": lambda platform: platform.cohort("shared", quota=1),
    "another lender joins": lambda platform: platform.queue("other", "shared", 1),
    "the cohort gets a rich parent": lambda platform: (
        platform.cohort("rich", quota=9),
        platform.cohort("shared", "rich"),
    ),
    "the borrower moves": lambda platform: (platform.cohort("rich", quota=9), platform.queue("borrower", "rich")),
}


@pytest.mark.parametrize("is_undone", [False, True])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_that_makes_room_counts_even_once_undone_as_kueue_may_lag(edit, is_undone):
    platform = lender_of_one()
    EDITS[edit](platform)
    if is_undone:
        platform.queue("lender", "shared", 4, lends=1)
        platform.queue("borrower", "shared")
        platform.write("ClusterQueue", "other", deleted=True, spec={})
        platform.write("Cohort", "shared", deleted=True, spec={})
    platform.reserve("borrower", 2)
    assert platform.broken() == set()


def test_edits_do_not_excuse_what_none_of_them_allowed():
    platform = lender_of_one()
    platform.queue("lender", "shared", 4, lends=2)
    platform.reserve("borrower", 3)
    assert platform.broken() == {"INV-15"}


def test_a_queue_that_moves_in_overdrawn_does_not_count_against_quota_that_is_kept():
    platform = lender_of_one()
    platform.cohort("rich", quota=3)
    platform.queue("mover", "rich")
    platform.reserve("mover", 3)
    platform.queue("mover", "shared")
    platform.reserve("lender", 1)
    assert platform.broken() == set()


def test_what_a_queue_borrows_after_it_has_left_is_not_charged_to_its_old_cohort():
    platform = lender_of_one()
    platform.cohort("rich", quota=3)
    platform.queue("borrower", "rich")
    platform.reserve("borrower", 3)
    platform.reserve("lender", 4)
    assert platform.broken() == set()


def test_a_cycle_of_cohorts_ends_the_walk():
    platform = lender_of_one()
    platform.cohort("shared", "root")
    platform.cohort("root", "shared")
    platform.reserve("borrower", 1)
    assert platform.broken() == set()


def test_a_fraction_of_a_byte_is_rounded_up_as_kueue_does():
    platform = Platform("memory")
    platform.queue("lender", "shared", "1.1Gi", lends="1.1Gi")
    platform.queue("borrower", "shared")
    platform.reserve("borrower", 1181116007)
    assert platform.broken() == set()


def test_a_tree_without_such_limits_does_not_put_it_to_the_test():
    platform = Platform()
    platform.queue("plain", "shared", 4, borrows=1)
    platform.reserve("plain", 1)
    assert platform.audit().occasions["INV-15"] == 0


PARENTS = {"left": "root", "right": "root", "a": "left", "b": "left", "c": "right", "d": "root"}
COHORTS = ("root", "left", "right")
limits = st.none() | st.integers(0, 3)
edits = st.tuples(st.sampled_from(["root", *PARENTS]), st.integers(0, 4), limits, limits, st.sampled_from(COHORTS))
requests = st.tuples(st.sampled_from("abcd"), st.integers(1, 3))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(edits | requests, min_size=4, max_size=14), st.randoms(use_true_random=False))
def test_a_kueue_that_hears_of_each_edit_late_raises_no_alarm(moves, random):
    platform, known, unheard, reserved = Platform(), {}, {}, {}

    def edit(name, quota, borrows, lends, cohort):
        kind = "Cohort" if name in COHORTS else "ClusterQueue"
        parent = PARENTS.get(name, "") if kind == "Cohort" else cohort
        borrows, lends = (borrows, lends) if parent else (None, None)
        (platform.cohort if kind == "Cohort" else platform.queue)(name, parent, quota, borrows=borrows, lends=lends)
        terms = Terms(parent, *(None if each is None else Decimal(each) for each in (quota, borrows, lends)))
        unheard.setdefault((kind, name), []).append(terms)

    for name in ("root", *PARENTS):
        edit(name, 2, None, 1, PARENTS.get(name))
    for move in moves:
        for name, waiting in unheard.items():
            if waiting and random.random() < 0.7:
                known[name] = waiting.pop(0)
        if len(move) > 2:
            edit(*move)
            continue
        queue = ("ClusterQueue", move[0])
        after = reserved | {queue: reserved.get(queue, 0) + Decimal(move[1])}
        if not CohortTree(known, after).overdraft(queue):
            reserved = after
            platform.reserve(*move)
    assert platform.broken() == set()


@pytest.mark.parametrize(
    ("kueue", "gates", "honoured"),
    [
        ("v0.8.4", {}, False),
        ("v0.8.4", {"LendingLimit": True}, True),
        ("v0.9.0", {}, True),
        ("v0.15.0", {"LendingLimit": False}, False),
    ],
)
def test_lending_limits_follow_their_gate(kueue, gates, honoured):
    assert honours_lending_limits(Version.parse(kueue), gates) == honoured
