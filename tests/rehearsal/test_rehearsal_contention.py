"""Who is admitted and who is preempted, with and without the upgrade."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from productions import configuration, job, queues, text

from ktconform.rehearsal.judge.contention import Moment, Trace, events_until_difference, first_difference, timeout_seen
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.contention import unready_ages
from ktconform.rehearsal.runs.lockstep import Lockstep
from ktconform.releases.catalogue import catalogue

A, B = Ref("Job", "team", "a"), Ref("Job", "team", "b")
KUEUE = f"kueue={catalogue()['default']['kueue']}"


def test_only_the_first_difference_counts():
    old = Trace([Moment("at first", {A: "runs", B: "waits"}), Moment("then", {A: "runs"}), Moment("last", {B: "runs"})])
    new = Trace([old.moments[0], Moment("then", {A: "is preempted"}), Moment("last", {B: "waits"})])
    assert first_difference(old, old) == {}
    assert events_until_difference(old, new) == 2
    seen = {ref: check.seen for ref, check in first_difference(old, new).items()}
    assert seen == {A: "then, it is preempted, where without the upgrade it runs"}


def test_a_timeout_is_told_only_if_both_were_tried():
    assert timeout_seen(Trace([], None), Trace([], 360)) == timeout_seen(Trace([], 360), Trace([], 360)) == ""
    assert timeout_seen(Trace([], math.inf), Trace([], 1860)).endswith(
        "31 min; without the upgrade it was never evicted."
    )
    assert unready_ages([{}, {"waitForPodsReady": {"timeout": "1h30m"}}]) == [360, 1860, 5460]


def test_each_side_of_a_contest_learns_what_the_other_saw_at_the_same_point():
    def side(step, seen):
        return [step.exchange(each, lambda: None) for each in seen]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(side, Lockstep.pair(), ["abc", "xyz"])) == [list("xyz"), list("abc")]


def test_a_side_does_not_wait_for_ever_once_it_is_called_off():
    def check():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        Lockstep.pair()[0].exchange("a", check)


@pytest.mark.on_demand
def test_a_new_preemption_policy_and_a_new_timeout_are_seen_to_act(rehearse, saved):
    changed = queues(gpus=2)[1]
    changed["spec"]["preemption"] = {"withinClusterQueue": "LowerPriority"}
    new = saved(text(changed, configuration("batch/job", waitForPodsReady={"timeout": "10m"})), "new.json")
    before = saved(text(*queues(gpus=2), job("first"), job("second"), job("third"), configuration("batch/job")))
    result = rehearse("--from", f"{KUEUE},trainer=none", "--to", KUEUE, "--to-config", new, before)
    summary = result.record["answer"]["summary"]
    assert "Would fare differently under contention: Job team/" in summary, result.out
    assert "it is preempted, where without the upgrade it is admitted on a100" in result.objects["second"]["summary"]
    assert (
        "evicted once that had lasted 11 min; without the upgrade it was evicted once that had lasted 31 min" in summary
    )
