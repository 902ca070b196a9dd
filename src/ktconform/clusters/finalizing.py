"""Finishing off our deleted Namespaces, where that is as sure as leaving them to Kubernetes.

Kubernetes waits 5 s, for every API server to learn that a Namespace takes no new objects, and then spends a hundred
requests on each. A lone API server knows at once, and one list of each kind shows what is left in them all.
"""

import contextlib
import time
from collections.abc import Collection
from concurrent.futures import Executor

from ktconform.clusters import permissions
from ktconform.errors import Outage
from ktconform.kube.api import NAMESPACES, Api, Resource
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, is_deleting, name_of, uid_of
from ktconform.kube.watch import await_object

_LEASES = Resource("coordination.k8s.io/v1", "Lease", "leases", namespaced=True)
_API_SERVERS = "apiserver.kubernetes.io/identity=kube-apiserver"
_EVERY_KIND = {"Accept": "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"}
_LITTER = {("v1", "ConfigMap"), ("v1", "Event"), ("v1", "ServiceAccount")}
"""What Kubernetes leaves in every Namespace that is used. Anything else is not deleted from here."""
_EVENTS_AGAIN = "events.k8s.io"
_MOST_OTHERS = 50
"""In a cluster with more Namespaces of other people's, a list of each kind may be no small request."""


class NamespaceFinalizer:
    def __init__(self, api: Api, pool: Executor) -> None:
        self._api = api
        self._pool = pool

    def finish(self, uids: Collection[str], seconds: float) -> None:
        """Finalizes those that are empty within `seconds`. Whatever this does not finish, Kubernetes does."""
        with contextlib.suppress(Refused, Outage):
            if self._is_safe() and (kinds := self._kinds()):
                listed = self._api.list(NAMESPACES, limit="500")
                ours = [each for each in listed if uid_of(each) in uids and is_deleting(each)]
                others = [name_of(each) for each in listed if each not in ours]
                if ours and len(others) <= _MOST_OTHERS:
                    self._finish(ours, kinds, ",".join(f"metadata.namespace!={name}" for name in others), seconds)

    def _is_safe(self) -> bool:
        is_admin = permissions.allows(self._api, "*", "*", "*")
        return is_admin and len(self._api.list(_LEASES, "kube-system", labelSelector=_API_SERVERS)) == 1

    def _kinds(self) -> list[Resource]:
        """All that a Namespace can hold; none if the server cannot say."""
        found: dict[tuple[str, str], Resource] = {}
        for root in ("/api", "/apis"):
            answer = self._api.request("GET", root, headers=_EVERY_KIND).body
            if answer.get("kind") != "APIGroupDiscoveryList":
                return []
            for group in answer["items"]:
                name = dig(group, "metadata.name", "")
                for version in group["versions"] if name != _EVENTS_AGAIN else ():
                    if version.get("freshness") != "Current":
                        return []
                    api_version = f"{name}/{version['version']}".lstrip("/")
                    for each in version.get("resources", []):
                        if each["scope"] == "Namespaced" and "delete" in (each.get("verbs") or ()):
                            kind = Resource(api_version, dig(each, "responseKind.kind", ""), each["resource"], True)
                            found.setdefault((name, kind.plural), kind)
        return list(found.values())

    def _finish(self, namespaces: list[Obj], kinds: list[Resource], selector: str, seconds: float) -> None:
        names = set(map(name_of, namespaces))

        def contents() -> list[tuple[Resource, Obj]]:
            lists = self._pool.map(lambda kind: self._api.list(kind, metadata_only=True, fieldSelector=selector), kinds)
            found = ((kind, obj) for kind, listed in zip(kinds, lists, strict=True) for obj in listed)
            return [(kind, obj) for kind, obj in found if obj["metadata"]["namespace"] in names]

        deadline, found = time.monotonic() + seconds, contents()
        litter = {kind.path(obj["metadata"]["namespace"]) for kind, obj in found if _is_litter(kind)}
        list(self._pool.map(lambda path: self._api.open("DELETE", path), litter))
        for obj in (obj for kind, obj in found if not _is_litter(kind)):
            if (left := deadline - time.monotonic()) > 0:
                await_object(self._api, obj, lambda now: now is None, left, since=obj["metadata"]["resourceVersion"])
        held = {obj["metadata"]["namespace"] for _, obj in contents()}
        list(self._pool.map(self._finalize, (each for each in namespaces if name_of(each) not in held)))

    def _finalize(self, namespace: Obj) -> None:
        """Takes Kubernetes's finalizer off, which is refused if it has got there meanwhile."""
        kept = [each for each in dig(namespace, "spec.finalizers", []) if each != "kubernetes"]
        with contextlib.suppress(Refused):
            self._api.open("PUT", self._api.path_of(namespace, "finalize"), namespace | {"spec": {"finalizers": kept}})


def _is_litter(kind: Resource) -> bool:
    return (kind.api_version, kind.kind) in _LITTER
