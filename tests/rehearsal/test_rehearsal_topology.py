"""Topology placement: reading it, rebuilding it, and judging where the Pods ran."""

from dataclasses import replace

import pytest
from productions import GPU, HOSTNAME, KUEUE, RACK, REQUIRED, in_one_rack, job, node, placed, racks

from ktconform.rehearsal import topology
from ktconform.rehearsal.judge import differences
from ktconform.rehearsal.judge.faults import faults
from ktconform.rehearsal.judge.placement import whereabouts
from ktconform.rehearsal.judge.rules import rules
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.plan.world import plan
from ktconform.releases.catalogue import choose

VERSIONS = (KUEUE, "kueue.x-k8s.io/v1beta1")
RULES = rules(racks(), {})
NODES = {each["metadata"]["name"]: each for each in racks() if each["kind"] == "Node"}
UNCONSTRAINED = "kueue.x-k8s.io/podset-unconstrained-topology"


def test_both_forms_of_an_assignment_read_alike():
    listed = [{"values": ["a", "x-1.y"], "count": 2}, {"values": ["a", "x-2.y"], "count": 1}]
    listed.append({"values": ["b", "z"], "count": 4})
    hosts = {"individual": {"prefix": "x-", "roots": ["1", "2"], "suffix": ".y"}}
    packed = [
        {"domainCount": 2, "podCounts": {"individual": [2, 1]}, "valuesPerLevel": [{"universal": "a"}, hosts]},
        {"domainCount": 1, "podCounts": {"universal": 4}, "valuesPerLevel": [{"universal": "b"}, {"universal": "z"}]},
    ]
    expected = {tuple(zip("rh", each["values"], strict=True)): each["count"] for each in listed}
    for form in ({"domains": listed}, {"slices": packed}):
        assert topology.domains({"topologyAssignment": {"levels": ["r", "h"], **form}}) == expected


@pytest.mark.parametrize("version", VERSIONS)
def test_a_job_alone_gets_its_nodes_and_a_topology(inventory_of, version):
    world = plan(inventory_of(*placed(in_one_rack("j"), "n1", "n2", version=version)), choose(None, None, None))
    made = {(each["kind"], each["metadata"]["name"]): each for each in world.setting}
    assert world.jobs[0].admitted
    assert made["Topology", "a100"]["spec"]["levels"] == [{"nodeLabel": RACK}, {"nodeLabel": HOSTNAME}]
    one, other = (made["Node", name]["metadata"]["labels"] for name in ("n1", "n2"))
    assert (one[HOSTNAME], one[RACK]) == ("n1", other[RACK])
    assert made["ResourceFlavor", "a100"]["spec"]["nodeLabels"].items() <= one.items()


def test_an_assignment_to_a_node_that_the_input_lacks_is_made_anew(inventory_of):
    inventory = inventory_of(*racks(), *placed(in_one_rack("j"), "c1", "c2"))
    assert not plan(inventory, choose(None, None, None)).jobs[0].admitted
    assert any("by new ones" in what for _, what, _ in inventory.notes)


@pytest.mark.parametrize("is_users", [False, True])
def test_only_kueues_own_unconstrained_is_undone(inventory_of, is_users):
    manifest = job("j")
    manifest["spec"]["template"]["metadata"] = {"annotations": {UNCONSTRAINED: "true"}}
    stored, workload = placed(manifest, "a1")
    workload["spec"]["podSets"][0]["topologyRequest"] = {"unconstrained": True} if is_users else {}
    [found] = plan(inventory_of(*racks(), stored, workload), choose(None, None, None)).jobs
    assert ("annotations" in found.manifest["spec"]["template"]["metadata"]) == is_users


def pod(on, selector=None):
    spec = {"containers": [{"resources": {"requests": {GPU: "1"}}}], "nodeSelector": {"example.com/gpu": "a100"}}
    if on:
        spec["nodeName"] = on
        spec["nodeSelector"] |= {HOSTNAME: on} if selector is None else selector
    else:
        spec["schedulingGates"] = [{"name": "kueue.x-k8s.io/topology"}]
    metadata = {"uid": str(on), "annotations": {REQUIRED: RACK}}
    return {"kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": "Running" if on else "Pending"}}


def view(*pods, assigned=("b1", "b2"), version="kueue.x-k8s.io/v1beta1"):
    stored, workload = placed(in_one_rack("j"), *(assigned or ("b1", "b2")), version=version)
    if not assigned:
        del workload["status"]["admission"]["podSetAssignments"][0]["topologyAssignment"]
    return JobView(stored, workloads=[workload], pods=list(pods), nodes=NODES)


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        (view(pod("b1"), pod("b2")), []),
        (view(pod("b1"), pod("b2"), version=KUEUE), []),
        (view(pod("b1"), pod("a1")), ["off-domain"]),
        (view(pod("b1"), pod("b1")), ["off-domain"]),
        (view(pod("b1"), pod("b2", selector={})), ["off-domain"]),
        (view(pod("b1"), pod(None)), ["gated"]),
        (view(pod(None), pod(None)), ["gated"]),
        (view(pod("a1"), pod("b1"), assigned=("a1", "b1")), ["split"]),
        (view(pod("b1", {}), pod("b2", {}), assigned=()), ["unplaced"]),
    ],
)
def test_faults_of_placement(seen, expected):
    assert [fault.code for fault in faults("left-alone", seen, seen, True, RULES)] == expected


@pytest.mark.parametrize(
    ("pods", "expected"), [(4, []), (5, ["its 5 Pods must share one example.com/rack, and none holds more than 4"])]
)
def test_enlarged_nodes_do_not_hide_that_no_rack_is_large_enough(pods, expected):
    seen = view(*[pod("b1")] * pods, assigned=["b1"] * pods)
    found = faults("re-admit", seen, seen, True, replace(RULES, ceilings={}))
    assert [fault.text for fault in found] == expected


def test_another_rack_is_told_and_is_no_change():
    here, there = view(pod("b1"), pod("b2")), view(pod("a1"), pod("a2"), assigned=("a1", "a2"))
    assert (whereabouts(here, RULES), whereabouts(there, RULES)) == ("rack=b (b1, b2)", "rack=a (a1, a2)")
    assert differences.of_jobs(here, there) == []


TAINT = {"key": "gpu", "value": "yes", "effect": "NoSchedule"}


def affinity(operator):
    terms = [{"matchExpressions": [{"key": "zone", "operator": operator, "values": ["b"]}]}]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


@pytest.mark.parametrize(
    ("spec", "gpus", "suited"),
    [
        ({}, 1, True),
        ({"affinity": affinity("In")}, 1, True),
        ({"tolerations": []}, 1, False),
        ({"tolerations": [{"key": "gpu", "value": "no"}]}, 1, False),
        ({"nodeSelector": {"zone": "a"}}, 1, False),
        ({"affinity": affinity("NotIn")}, 1, False),
        ({}, 3, False),
    ],
)
def test_insufficient_counts_as_running_only_if_some_node_suits(spec, gpus, suited):
    nodes = {"cpu": node("cpu", {"zone": "a"}, gpus=0), "gpu": node("gpu", {"zone": "b"}, taints=[TAINT])}
    containers = [{"resources": {"requests": {GPU: gpus}}}]
    message = f"0/2 nodes are available: 1 Insufficient {GPU}, 1 node(s) had untolerated taint. preemption: no"
    status = {"conditions": [{"type": "PodScheduled", "reason": "Unschedulable", "message": message}]}
    spec = {"containers": containers, "tolerations": [{"key": "gpu", "operator": "Exists"}], **spec}
    seen = JobView(
        job("j"), pods=[{"kind": "Pod", "metadata": {"uid": "p"}, "spec": spec, "status": status}], nodes=nodes
    )
    assert (bool(seen.running), bool(seen.unschedulable)) == (suited, not suited)
