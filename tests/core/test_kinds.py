"""LeaderWorkerSet and AppWrapper, as far as no cluster is needed."""

import argparse
from pathlib import Path

import pytest
from test_invariants import BLUE, Story

from ktconform.cli import cluster_options
from ktconform.dialects import marks
from ktconform.dialects.launch import Endpoints, launch, silent_appwrapper
from ktconform.errors import BadInput
from ktconform.kube.objects import dig
from ktconform.language.suite import load_spec
from ktconform.model.controllers import ADD_ONS
from ktconform.observe.groups import parts_of
from ktconform.observe.snapshot import state_of
from ktconform.runner import plan
from ktconform.spec import profiles
from ktconform.spec.versions import CONTROLLERS, MAIN_CRD, Range, Version

SPEC = load_spec()
PLACE = Endpoints("system", 7001, 7002, Path("home"))


def cluster(*words):
    parser = argparse.ArgumentParser()
    cluster_options.add_arguments(parser)
    return cluster_options.cluster_from(parser.parse_args(words), print)


def test_add_ons_are_not_among_the_controllers_of_every_run():
    assert CONTROLLERS == tuple(MAIN_CRD) == ("kueue", "trainer", "jobset")
    assert [each.name for each in cluster().components()] == [*CONTROLLERS, "kubernetes"]


def test_only_their_own_profile_needs_them():
    needing = {each.profile for each in SPEC.each_scenario() if each.controllers.intersection(ADD_ONS)}
    assert needing == {"kinds"}
    assert "kinds" not in profiles.default_profiles()


@pytest.mark.parametrize(
    ("flags", "outcome", "reason"),
    [
        ("--lws none", "not-applicable", "it needs LeaderWorkerSet, declared none"),
        ("--kueue v0.10.6", "not-applicable", "the feature is in Kueue from v0.11.0"),
        ("--cluster kind", "skipped", "it needs LeaderWorkerSet, which this cluster does not have"),
    ],
)
def test_a_scenario_that_cannot_have_its_add_on_says_why(flags, outcome, reason):
    result = plan.ruling(SPEC, SPEC.scenarios["KND-01/one-template"], cluster(*flags.split()))
    assert (result.outcome, result.reason) == (outcome, reason)


def test_a_range_may_name_an_add_on():
    assert Range.parse("LeaderWorkerSet from v0.9.0").holds(cluster().releases)


def test_leader_worker_set_keeps_to_loopback():
    config = launch("lws", Version(0, 9, 0), {}, PLACE).config
    addresses = [dig(config, path) for path in ("webhook.host", "health.healthProbeBindAddress", "metrics.bindAddress")]
    assert addresses == ["127.0.0.1", "127.0.0.1:7002", "0"]


def test_appwrapper_is_only_ever_told_to_listen_on_nothing():
    shipped = {"controllerManager": {"health": {"bindAddress": ":8081"}, "metrics": {"bindAddress": ":8443"}}}
    config = silent_appwrapper(shipped | {"webhooksEnabled": True})
    assert config["webhooksEnabled"] is False
    assert [config["controllerManager"][part]["bindAddress"] for part in ("health", "metrics")] == ["0", "0"]
    with pytest.raises(ValueError, match="every interface"):
        launch("appwrapper", Version(1, 2, 2), {}, PLACE)
    with pytest.raises(BadInput, match="every interface"):
        cluster("--appwrapper", "v1.3.0")


class Serving(Story):
    """A LeaderWorkerSet of two groups, of which the first is admitted."""

    def __init__(self):
        super().__init__()
        self.add("LeaderWorkerSet", "serve", ours=True, labels={marks.QUEUE: "main"}, spec={})
        self.add("StatefulSet", "leaders", "serve", spec={})
        self.workload(0)
        self.workload(1)
        self.admit_group(0)

    def workload(self, group, suffix="abcde"):
        self.add("Workload", f"leaderworkerset-serve-{group}-{suffix}", "serve", spec={"podSets": []})

    def admit_group(self, group):
        assignment = {"name": "main", "count": 1, "flavors": {"cpu": "blue"}, "resourceUsage": {"cpu": "1"}}
        conditions = [{"type": each, "status": "True"} for each in ("QuotaReserved", "Admitted")]
        status = {"admission": {"clusterQueue": "queue", "podSetAssignments": [assignment]}, "conditions": conditions}
        self.edit(f"leaderworkerset-serve-{group}-abcde", status=status)

    def member(self, group):
        spec = {"nodeSelector": BLUE, "containers": [{"resources": {"requests": {"cpu": "1"}}}]}
        labels = {
            "leaderworkerset.sigs.k8s.io/group-index": str(group),
            "leaderworkerset.sigs.k8s.io/worker-index": "0",
        }
        self.add("Pod", name := f"serve-{len(self.changes)}", "leaders", labels=labels, spec=spec)
        return self.objects[name]


def test_each_group_runs_on_a_workload_of_its_own():
    story = Serving()
    story.admit_group(1)
    story.member(0)
    assert parts_of(story.member(1)) >= {"group 1", "leader"}
    assert story.broken() == set()
    assert story.audit().occasions["INV-07"] == 2


@pytest.mark.parametrize(
    ("invariant", "act"),
    [
        ("INV-01", lambda story: story.member(1)),
        ("INV-03", lambda story: story.workload(1, "fffff")),
        ("INV-07", lambda story: (story.admit_group(1), story.member(0), story.member(0))),
    ],
)
def test_no_group_is_covered_by_another(invariant, act):
    story = Serving()
    act(story)
    assert story.broken() == {invariant}


@pytest.mark.parametrize(
    ("phase", "deployed", "state"),
    [
        ("Running", "True", "active"),
        ("Succeeded", "True", "finished"),
        ("Failed", "True", "active"),
        ("Failed", "False", "failed"),
    ],
)
def test_an_app_wrapper_has_ended_when_kueue_takes_it_so(phase, deployed, state):
    status = {"phase": phase, "conditions": [{"type": "ResourcesDeployed", "status": deployed}]}
    assert state_of({"kind": "AppWrapper", "spec": {}, "status": status}) == state
