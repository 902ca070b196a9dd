"""Where a cluster's controllers run, whatever they are called, and what they say of their releases."""

import contextlib
from dataclasses import dataclass, field
from functools import cached_property

from ktconform.clusters.existing import selectors
from ktconform.kube.api import Api, Resource
from ktconform.kube.errors import Intercepted, Refused
from ktconform.kube.objects import Obj, describe, dig, is_deleting, labels_of, name_of
from ktconform.model.controllers import ADD_ONS, CONTROLLER_TABLE
from ktconform.releases.catalogue import program
from ktconform.spec.versions import Version

CONFIG_MAPS = Resource("v1", "ConfigMap", "configmaps", namespaced=True)
_PODS = Resource("v1", "Pod", "pods", namespaced=True)
_SERVICES = Resource("v1", "Service", "services", namespaced=True)
_DEPLOYMENTS = Resource("apps/v1", "Deployment", "deployments", namespaced=True)
_HOOKS = Resource(
    "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", False
)
_VERSION_LABEL = "app.kubernetes.io/version"
_TRAINER_INFO, _TRAINER_KEY = "kubeflow-trainer-public", "kubeflow_trainer_version"


def group_of(name: str) -> str:
    return CONTROLLER_TABLE[name].group


@dataclass
class Sighting:
    """What was found of a controller; empty if it runs outside the cluster, or out of our sight."""

    release: Version | None = None
    evidence: str = ""
    """Where `release` was read."""
    deployment: Obj = field(default_factory=dict)
    container: Obj = field(default_factory=dict)
    pods: list[Obj] = field(default_factory=list)

    @property
    def origin(self) -> str:
        return f"image {self.container['image']} in {describe(self.deployment)}" if self.container else ""

    @property
    def digest(self) -> str | None:
        """The digest of the image that its Pods run; several during a rollout."""
        path = f"status.containerStatuses[name={self.container.get('name')}].imageID"
        found = {dig(pod, path, "").rpartition("sha256:")[2] for pod in self.pods} - {""}
        return ", ".join(f"sha256:{each}" for each in sorted(found)) or None


class Survey:
    """Finds the controllers, by reading only. What we may not read counts as not found."""

    def __init__(self, api: Api) -> None:
        self._api = api

    def listed(
        self, resource: Resource, namespace: str = "", *, metadata_only: bool = False, **query: str
    ) -> list[Obj]:
        try:
            return self._api.list(resource, namespace, metadata_only=metadata_only, **query)
        except (Refused, Intercepted):
            return []

    def get(self, resource: Resource, name: str, namespace: str) -> Obj:
        try:
            return self._api.get(resource, name, namespace) or {}
        except (Refused, Intercepted):
            return {}

    def find(self, name: str) -> Sighting:
        # Kueue's webhook for an add-on's kind has the same path as the add-on's own.
        found = Sighting(deployment=({} if name in ADD_ONS else self._behind_webhook(name)) or self._by_name(name))
        if deployment := found.deployment:
            containers = deployment["spec"]["template"]["spec"]["containers"]
            found.container = max(containers, key=lambda each: (each["name"] == "manager", name in each["image"]))
            selector = ",".join(map("=".join, dig(deployment, "spec.selector.matchLabels", {}).items()))
            pods = self.listed(_PODS, deployment["metadata"]["namespace"], labelSelector=selector) if selector else []
            found.pods = [pod for pod in pods if not is_deleting(pod)]
        for text, evidence in self._statements(name, found):
            if release := _plausible(name, text):
                found.release, found.evidence = release, evidence
                break
        return found

    def _statements(self, name: str, found: Sighting) -> list[tuple[str, str]]:
        """What names its release. The image comes first, as the rest stays as it was when someone swaps that."""
        statements = []
        if found.container:
            image = found.container["image"]
            statements.append((image.partition("@")[0].rpartition("/")[2].partition(":")[2], f"image {image}"))
            statements.append((labels_of(found.deployment).get(_VERSION_LABEL, ""), describe(found.deployment)))
        if name == "trainer":
            namespace = dig(found.deployment, "metadata.namespace", "")
            infos = self.listed(CONFIG_MAPS, namespace, fieldSelector=f"metadata.name={_TRAINER_INFO}")
            statements += [(dig(each, f"data.{_TRAINER_KEY}", ""), describe(each)) for each in infos if len(infos) == 1]
        return statements

    @cached_property
    def _hooks(self) -> list[Obj]:
        return [hook for each in self.listed(_HOOKS) for hook in each.get("webhooks") or []]

    @cached_property
    def _deployments(self) -> list[Obj]:
        return self.listed(_DEPLOYMENTS, metadata_only=True)

    def _behind_webhook(self, name: str) -> Obj:
        """The Deployment behind its webhook, whose path is compiled in and so holds under any name."""
        path = f"/validate-{group_of(name).replace('.', '-')}-"
        addresses = [dig(hook, "clientConfig.service", {}) for hook in self._hooks]
        address = next((each for each in addresses if each.get("path", "").startswith(path)), None)
        service = self.get(_SERVICES, address["name"], address["namespace"]) if address else {}
        if not (labels := dig(service, "spec.selector")):
            return {}
        served = (
            each
            for each in self.listed(_DEPLOYMENTS, service["metadata"]["namespace"])
            if selectors.matches({"matchLabels": labels}, labels_of(each["spec"]["template"]))
        )
        return _only([each for each in served if dig(each, "spec.replicas")])

    def _by_name(self, name: str) -> Obj:
        """A Deployment that is named after it and runs an image that is named as its own."""
        own = program(name).image.rpartition("/")[2]
        named = [each for each in self._deployments if name in name_of(each) + each["metadata"]["namespace"]]
        found = []
        for each in named:
            deployment = self.get(_DEPLOYMENTS, name_of(each), each["metadata"]["namespace"])
            images = [container["image"] for container in dig(deployment, "spec.template.spec.containers", [])]
            names = [image.rpartition("/")[2].partition("@")[0].partition(":")[0] for image in images]
            if own in names and dig(deployment, "spec.replicas"):
                found.append(deployment)
        return _only(found)


def _only(found: list[Obj]) -> Obj:
    return found[0] if len(found) == 1 else {}


def _plausible(name: str, text: str) -> Version | None:
    """Vendors also tag images with their product's own version, which must not be taken for a release."""
    known = program(name)
    with contextlib.suppress(ValueError):
        version = Version.parse(text.partition("+")[0].partition("_")[0])
        if known.lines[0].line <= version.line <= (known.newest.major, known.newest.minor + 5):
            return version
    return None
