"""What a controller's manifests say about it, and installing them."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from ktconform.errors import Outage
from ktconform.files import yaml_documents
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, describe, dig, is_true
from ktconform.kube.watch import await_object
from ktconform.layout import MANIFESTS
from ktconform.releases import manifests as rendered

CRD = "CustomResourceDefinition"
CONFIG_KEY = "controller_manager_config.yaml"
_CRD_SECONDS = 60


def of_kind(manifests: Iterable[Obj], *kinds: str) -> list[Obj]:
    return [obj for obj in manifests if obj["kind"] in kinds]


def deployment(name: str, manifests: list[Obj]) -> Obj:
    if not (found := rendered.deployment(name, manifests)):
        raise Outage(name, "its manifests hold no Deployment, which would name its namespace and service account")
    return found


def configuration(manifests: list[Obj]) -> Obj:
    """The configuration file that the manifests give the controller; empty if they give none."""
    texts = [
        each["data"][CONFIG_KEY] for each in of_kind(manifests, "ConfigMap") if CONFIG_KEY in dig(each, "data", {})
    ]
    return dict(yaml_documents(texts[0])[0]) if texts else {}


def wrapper_kind() -> list[Obj]:
    """What the setting `to treat Wrappers as jobs` needs in the cluster before Kueue starts."""
    return yaml_documents((MANIFESTS / "wrapper-kind.yaml").read_bytes())


def install(api: Api, manifests: list[Obj], timeout_scale: float = 1.0) -> None:
    """Creates the objects, or replaces those that exist, and waits until the CRDs among them are served."""

    def put(obj: Obj) -> None:
        try:
            stored = _create_or_replace(api, obj)
        except Refused as refusal:
            raise Outage("installation", f"{describe(obj)} was refused: {refusal.message}") from refusal
        if obj["kind"] == CRD and not is_true(stored, "Established"):
            since, seconds = stored["metadata"]["resourceVersion"], _CRD_SECONDS * timeout_scale
            if not await_object(api, obj, lambda crd: bool(crd and is_true(crd, "Established")), seconds, since=since):
                raise Outage("installation", f"{describe(obj)} was never established")

    for obj in of_kind(manifests, "Namespace"):
        put(obj)
    hooks = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(put, [obj for obj in manifests if obj["kind"] not in ("Namespace", *hooks)]))
        list(pool.map(put, of_kind(manifests, *hooks)))


def _create_or_replace(api: Api, obj: Obj) -> Obj:
    """Creates or replaces an object, which costs the server much less than applying a CRD of a megabyte."""
    try:
        return api.create(obj, strict=False).body
    except Refused as refusal:
        if refusal.reason != "AlreadyExists":
            raise
    if obj["kind"] not in (CRD, "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"):
        return api.apply(obj).body
    revision = api.request("GET", api.path_of(obj)).body["metadata"]["resourceVersion"]
    return api.request(
        "PUT", api.path_of(obj), {**obj, "metadata": {**obj["metadata"], "resourceVersion": revision}}
    ).body
