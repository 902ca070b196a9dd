"""Taking the export from a cluster. Every request is a GET, and none is for a Secret."""

from collections.abc import Iterator

from ktconform.errors import BadInput
from ktconform.kube.api import Api, Resource
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, name_of
from ktconform.rehearsal import kinds
from ktconform.rehearsal.inputs.documents import Place
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.inputs.unread import POLICIES

_PAGE = "500"
_UNNEEDED = ("ServiceAccount", "PersistentVolumeClaim", "ReplicaSet")
_ESSENTIAL = (*kinds.SUSPENDABLE, *kinds.SERVING, "Workload")
"""Without these, jobs would silently go unrehearsed."""
_CRD = "CustomResourceDefinition"
_FORBIDDEN = "kinds that this context may not read"
_CONFIG_MAPS = ("-runtime-snapshot", "manager-config", "trainer-config")


def export(api: Api, context: str, inventory: Inventory) -> None:
    place = Place(f"context {context}")
    inventory.sources.append(place.source)
    inventory.seen[place.source] = None
    versions = {"": ["v1"]}
    for group in _get(api, "/apis", place)["groups"]:
        preferred = group["preferredVersion"]["groupVersion"]
        versions[group["name"]] = [preferred, *(each["groupVersion"] for each in group["versions"])]
    for kind, group in _kinds(inventory):
        resource = next(filter(None, (api.served(version).get(kind) for version in versions.get(group, ()))), None)
        if resource is None or kind in _UNNEEDED:
            continue
        try:
            for obj in _wanted(api, resource):
                inventory.take(obj, place)
        except Refused as refusal:
            if kind in _ESSENTIAL:
                raise place.fault(f"cannot list {resource.plural}: {refusal.message}") from None
            inventory.notes.add("skipped", _FORBIDDEN, kind)
            # The CRDs are missed only if the upgrade drops a version, and that is a gap of its own.
            if kind != _CRD:
                inventory.notes.gap("partial-export", _FORBIDDEN, kind)


def _kinds(inventory: Inventory) -> Iterator[tuple[str, str]]:
    """The kinds to export, with their groups. Those that Kueue's configuration adds come once that is read."""
    yield from {**kinds.GROUPS, **kinds.FOREIGN_GROUPS, "ConfigMap": "", "ResourceQuota": ""}.items()
    yield from ((kind, "admissionregistration.k8s.io") for kind in POLICIES)
    yield _CRD, "apiextensions.k8s.io"
    external = dig(inventory.settings["kueue"].config, "integrations.externalFrameworks")
    for framework in external if isinstance(external, list) else ():
        kind, _, version_and_group = str(framework).partition(".")
        yield kind, version_and_group.partition(".")[2]


def _get(api: Api, path: str, place: Place) -> Obj:
    try:
        return api.request("GET", path).body
    except Refused as refusal:
        raise BadInput(f"{place}: {refusal.message}") from None


def _wanted(api: Api, resource: Resource) -> Iterator[Obj]:
    if resource.kind == "ConfigMap":
        for found in api.list(resource, metadata_only=True):
            if any(words in name_of(found) for words in _CONFIG_MAPS):
                yield from filter(None, [api.get(resource, name_of(found), found["metadata"]["namespace"])])
    elif resource.kind == _CRD:
        names = [name_of(found) for found in api.list(resource, metadata_only=True)]
        yield from filter(None, (api.get(resource, name) for name in names if name.endswith(kinds.CRD_ENDINGS)))
    elif resource.kind == "Pod":
        yield from _listed(api, resource, labelSelector=kinds.QUEUE_LABEL)
    else:
        yield from _listed(api, resource)


def _listed(api: Api, resource: Resource, **query: str) -> Iterator[Obj]:
    query["limit"] = _PAGE
    while True:
        page = api.request("GET", resource.path(), query=query).body
        for item in page.get("items") or []:
            yield {**item, "apiVersion": resource.api_version, "kind": resource.kind}
        if not (token := page["metadata"].get("continue")):
            return
        query["continue"] = token
