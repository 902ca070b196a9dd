"""What is installed on kind, held to a real API server. No kubelet is here, so no controller runs."""

import pytest

from ktconform.clusters.base import kueue_configurations
from ktconform.clusters.kind import installation
from ktconform.clusters.kind.controller import KindController
from ktconform.clusters.kind.node_images import LoadableImage
from ktconform.clusters.shipped import configuration
from ktconform.kube.objects import dig
from ktconform.releases import catalogue, manifests

pytestmark = pytest.mark.cluster
UP = ["--kueue", "none", "--trainer", "none"]
KUEUE = catalogue.program("kueue")


def test_kueue_is_installed_reconfigured_and_taken_over(staging, tmp_path):
    api, released = staging.api, manifests.released(KUEUE, KUEUE.newest, print)
    kueue = KindController("kueue", released, LoadableImage("given", "sha256:1", "loaded:1"), tmp_path / "log", 2.0)
    first, second = (each.over(configuration(released), KUEUE.newest) for each in kueue_configurations()[:2])

    def install(config, *, without=""):
        objects = [obj for obj in kueue.manifests(config) if obj["kind"] != without]
        anew = installation.Installation(api, 1.0)
        anew.take_over(objects)
        anew.put(installation.passive(objects))
        anew.put(installation.active(objects))
        return api.get(api.resource("apps/v1", "Deployment"), "kueue-controller-manager", "kueue-system")

    before = install(first)
    assert install(first)["spec"] == before["spec"]
    after = install(second, without="APIService")
    assert after["spec"]["template"] != before["spec"]["template"]
    assert configuration(api.list(api.resource("v1", "ConfigMap"), "kueue-system"))["manageJobsWithoutQueueName"]
    services = api.list(api.resource("apiregistration.k8s.io/v1", "APIService"))
    assert not any(dig(each, "spec.service") for each in services)
