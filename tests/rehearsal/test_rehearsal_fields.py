"""Fields that a rehearsal does not read are left to the API server."""

import pytest
from productions import job, obj

from ktconform.errors import BadInput
from ktconform.kube.objects import dig, put

KUEUE = "kueue.x-k8s.io/v1beta2"
POD = "spec.template.spec"
PLACED = {"levels": ["kubernetes.io/hostname"], "slices": [{"domainCount": 1, "podCounts": {"universal": 2}}]}


@pytest.mark.parametrize(
    ("manifest", "field", "value"),
    [
        (obj(KUEUE, "Workload", "w", {}), "status.admission.podSetAssignments", [{"topologyAssignment": PLACED}]),
        (obj(KUEUE, "LocalQueue", "q", {"clusterQueue": "q"}), "status.flavors", [{"topology": {"levels": ["rack"]}}]),
        (job("j"), "spec.podFailurePolicy.rules", [{"onExitCodes": {"operator": "In", "values": [42]}}]),
        (job("j"), f"{POD}.volumes", [{"name": "model", "image": {"reference": "example.com/model:1"}}]),
        (job("j"), f"{POD}.volumes", [{"name": "d", "csi": {"volumeAttributes": {"subDir": "${pod.metadata.name}"}}}]),
        (job("j"), f"{POD}.volumes", [{"name": "d", "flexVolume": {"options": {"path": "{{ .PodName }}"}}}]),
        (obj("v1", "Pod", "p", {"containers": []}), "status.containerStatuses", [{"user": {"linux": {"uid": 0}}}]),
    ],
)
def test_a_valid_field_is_kept(inventory_of, manifest, field, value):
    put(manifest, field, value)
    [kept] = inventory_of(manifest).objects.values()
    assert dig(kept, field) == value


def test_the_levels_of_a_topology_are_read(inventory_of):
    with pytest.raises(BadInput, match="each item with a nodeLabel"):
        inventory_of(obj(KUEUE, "Topology", "t", {"levels": ["rack"]}))
