"""Putting the controllers into a kind cluster that may be slow, and may have been used before."""

from collections.abc import Callable, Iterable
from typing import Any

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_exponential

from ktconform.clusters import shipped
from ktconform.clusters.kind.controller import REAL_NODE, fingerprint
from ktconform.errors import Outage
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, labels_of, merged, name_of
from ktconform.spec.versions import MAIN_CRD

_CONTENT = "ktconform.example/content"
_INSTALLED = "ktconform.example/installed"
_WRITE_SECONDS = 90
# These act on everything else, so they go in last, and those of an earlier release must not stay.
_ACTIVE = {
    "APIService": "apiregistration.k8s.io/v1",
    "MutatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
    "ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
    "Deployment": "apps/v1",
}
# An object that each controller's own webhook must see. Nothing is stored.
_ASKED_ABOUT: dict[str, tuple[str, Obj]] = {
    "kueue": ("ResourceFlavor", {}),
    "trainer": ("TrainJob", {"runtimeRef": {"name": "ktconform-probe"}}),
    "jobset": ("JobSet", {}),
}


def passive(objects: Iterable[Obj]) -> list[Obj]:
    return [obj for obj in objects if obj["kind"] not in _ACTIVE]


def active(objects: Iterable[Obj]) -> list[Obj]:
    """Its Deployments and webhooks, the webhooks first, as a controller writes its certificate into them."""
    return sorted((obj for obj in objects if obj["kind"] in _ACTIVE), key=lambda obj: obj["kind"] == "Deployment")


class Installation:
    def __init__(self, api: Api, timeout_scale: float) -> None:
        self._api = api
        self._scale = timeout_scale
        self._contents: dict[tuple[str, str, str], str] = {}

    def _retried(self, write: Callable[[], Any]) -> None:
        Retrying(
            retry=retry_if_exception_type(Outage),
            stop=stop_after_delay(_WRITE_SECONDS * self._scale),
            wait=wait_exponential(0.2, max=5),
            reraise=True,
        )(write)

    def mark_real_nodes(self) -> None:
        def mark() -> None:
            for node in self._api.list(self._api.resource("v1", "Node")):
                if dig(node, "spec.providerID", "").startswith("kind://") or _runs_containers(node):
                    self._api.patch(node, {"metadata": {"labels": dict([REAL_NODE])}})

        self._retried(mark)

    def put(self, objects: list[Obj]) -> None:
        """What is there already, from the same manifests, is left as it is."""
        for obj in sorted(objects, key=lambda obj: obj["kind"] != "Namespace"):
            key, content = _key(obj), fingerprint(obj)
            if self._contents.get(key) != content:
                marks = {"labels": {_INSTALLED: "true"}, "annotations": {_CONTENT: content}}
                self._put(merged(obj, {"metadata": marks}))
                self._contents[key] = content

    def _put(self, obj: Obj) -> None:
        refusals: list[Outage] = []

        def write() -> None:
            try:
                shipped.install(self._api, [obj], self._scale)
            except Outage as outage:
                if not isinstance(outage.__cause__, Refused) or outage.__cause__.is_stale_write:
                    raise
                refusals.append(outage)

        self._retried(write)
        if refusals:
            raise refusals[0]

    def scale(self, deployment: Obj, replicas: int) -> None:
        """Through the subresource, which no webhook of a stopped Kueue is asked about."""
        self._retried(lambda: self._api.patch(deployment, {"spec": {"replicas": replicas}}, subresource="scale"))

    def take_over(self, wanted: list[Obj]) -> None:
        """Learns what an earlier run installed, and removes what would act beside the `wanted` objects."""
        keys = set(map(_key, wanted))
        kinds = {obj["kind"]: obj["apiVersion"] for obj in wanted} | _ACTIVE
        for kind, api_version in kinds.items():
            if not (resource := self._api.served(api_version).get(kind)):
                continue
            for obj in self._api.list(resource, metadata_only=True, labelSelector=_INSTALLED):
                if _key(obj) in keys:
                    self._contents[_key(obj)] = dig(obj, "metadata.annotations", {}).get(_CONTENT, "")
                elif kind in _ACTIVE and _INSTALLED in labels_of(obj):
                    self._api.delete(obj)

    def await_admission(self, name: str, objects: list[Obj]) -> None:
        """Waits until the webhooks answer, which takes a route to the Pod and a trusted certificate."""
        kind, spec = _ASKED_ABOUT[name]
        group = MAIN_CRD[name].partition(".")[2]
        crd = next(each for each in shipped.of_kind(objects, shipped.CRD) if dig(each, "spec.names.kind") == kind)
        version = next(each["name"] for each in crd["spec"]["versions"] if each.get("storage"))
        scope = {"namespace": "default"} if crd["spec"]["scope"] == "Namespaced" else {}
        probe = {"apiVersion": f"{group}/{version}", "kind": kind, "metadata": {"name": "ktconform-probe", **scope}}

        def ask() -> None:
            try:
                self._api.create(probe | {"spec": spec}, dry_run=True, strict=False)
            except Refused as refusal:
                if refusal.code == 404 and "denied the request" not in refusal.message:
                    raise Outage(name, refusal.message) from refusal

        self._retried(ask)


def _runs_containers(node: Obj) -> bool:
    return str(dig(node, "status.nodeInfo.containerRuntimeVersion", "")).startswith("containerd")


def _key(obj: Obj) -> tuple[str, str, str]:
    # kustomize gives some cluster-wide objects a namespace, which the server drops.
    namespace = "" if obj["kind"].startswith(("Cluster", "Custom", "API")) else obj["metadata"].get("namespace", "")
    return obj["kind"], "" if obj["kind"].endswith("Configuration") else namespace, name_of(obj)
