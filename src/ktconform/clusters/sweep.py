"""Removing everything that some runs created, and nothing else."""

import contextlib
import threading
import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from ktconform.clusters import permissions
from ktconform.clusters.base import RUN_LABEL
from ktconform.clusters.finalizing import NamespaceFinalizer
from ktconform.errors import Outage
from ktconform.kube.api import NAMESPACES, Api, Resource
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, describe, dig, is_deleting, is_true, labels_of, name_of, uid_of
from ktconform.kube.watch import Watch

_NODES = Resource("v1", "Node", "nodes", namespaced=False)
_PODS = Resource("v1", "Pod", "pods", namespaced=True)
_GRACE_SECONDS = 3
"""How long nothing must change before the finalizers that controllers have not removed are taken off."""
_STUCK_SECONDS = 90
_ATTEMPTS = 5


def _is_dropped_connection(error: BaseException) -> bool:
    """Whether a busy server dropped the connection. One that has stopped answering is not waited for again."""
    return isinstance(error, Outage) and "no answer" in error.cause and "timed out" not in error.cause


class Sweeper:
    def __init__(self, api: Api, timeout_scale: float = 1.0) -> None:
        self._api = api
        self._scale = timeout_scale
        kinds = list(permissions.removable(api))
        self._inside = [each for each in kinds if each.namespaced]
        self._outside = [each for each in kinds if not each.namespaced]
        if permissions.allows(api, "", "nodes", "delete"):
            self._outside.append(_NODES)
        self._refusal = ""

    def leftovers(self) -> dict[str, list[Obj]]:
        """The Namespaces and cluster-wide objects of every run, by its id."""
        found: dict[str, list[Obj]] = {}
        for obj in self._list(RUN_LABEL):
            found.setdefault(labels_of(obj)[RUN_LABEL], []).append(obj)
        return found

    def _list(self, selector: str) -> Iterator[Obj]:
        for resource in self._outside:
            try:
                yield from self._api.list(resource, labelSelector=selector)
            except Refused as refusal:
                raise Outage("clean-up", refusal.message) from refusal

    def sweep(self, runs: Collection[str]) -> None:
        """Returns once it is all gone. Raises Outage, naming what is left, if that stops getting less."""
        selector = f"{RUN_LABEL} in ({','.join(runs)})"
        attempts = Retrying(
            retry=retry_if_exception(_is_dropped_connection),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(0.2 * self._scale),
            reraise=True,
        )
        for attempt in attempts:
            with attempt:
                while objects := list(self._list(selector)):
                    self._remove(objects, selector)

    def _remove(self, objects: list[Obj], selector: str) -> None:
        left = {uid_of(obj): obj for obj in objects}
        changed, gaps = threading.Condition(), list[Outage]()

        def see(obj: Obj, deleted: bool) -> None:
            with changed:
                if deleted:
                    left.pop(uid_of(obj), None)
                    changed.notify_all()
                elif uid_of(obj) in left:
                    left[uid_of(obj)] = {**left[uid_of(obj)], **obj}

        with contextlib.ExitStack() as watches, ThreadPoolExecutor(8) as pool:
            for resource in self._outside:
                if any(obj["kind"] == resource.kind for obj in objects):
                    watches.callback(Watch(self._api, resource, see, gaps.append, labelSelector=selector).close)
            progress, fewest = time.monotonic(), len(left)
            list(pool.map(self._delete, objects))
            NamespaceFinalizer(self._api, pool).finish(set(map(uid_of, objects)), _GRACE_SECONDS)
            while True:
                with changed:
                    count = len(left)
                    if count and changed.wait_for(lambda: len(left) < count, _GRACE_SECONDS * self._scale):  # noqa: B023
                        continue
                    stuck = list(left.values())
                if not stuck:
                    return
                if gaps:
                    raise gaps[0]
                if len(stuck) < fewest:
                    progress, fewest = time.monotonic(), len(stuck)
                if time.monotonic() - progress > _STUCK_SECONDS * self._scale:
                    raise Outage("clean-up", self._explain(stuck))
                # Queues are in use until the Workloads in the Namespaces are gone.
                first = [obj for obj in stuck if obj["kind"] == NAMESPACES.kind] or stuck
                for obj, gone in zip(first, pool.map(self._force, first), strict=True):
                    if gone:
                        see(obj, deleted=True)

    def _delete(self, obj: Obj) -> None:
        if not is_deleting(obj):
            with self._noting_refusals():
                self._api.delete(obj)

    def _force(self, obj: Obj) -> bool:
        """Whether it turns out to be gone, as it may have been before the watch began."""
        current = self._api.get(self._api.resource(obj["apiVersion"], obj["kind"]), name_of(obj))
        if current is None or uid_of(current) != uid_of(obj):
            return True
        self._delete(current)
        if current["kind"] == NAMESPACES.kind and dig(current, "spec.finalizers"):
            self._empty(current)
        else:
            self._release(current)
        return False

    def _empty(self, namespace: Obj) -> None:
        """Frees what holds a Namespace. Kubernetes deletes Pods first, and its conditions do not name a held one."""
        is_held = any(is_true(namespace, f"Namespace{why}") for why in ("ContentRemaining", "DeletionContentFailure"))
        for resource in self._inside if is_held else [_PODS]:
            with self._noting_refusals():
                for each in filter(is_deleting, self._api.list(resource, name_of(namespace), metadata_only=True)):
                    self._release(each)
                    if resource.kind == _PODS.kind:  # Its Node may be gone, or have nobody to act for it.
                        with self._noting_refusals():
                            self._api.open("DELETE", self._api.path_of(each), {"gracePeriodSeconds": 0})

    def _release(self, obj: Obj) -> None:
        if obj["metadata"].get("finalizers"):
            with self._noting_refusals():
                self._api.patch(obj, {"metadata": {"finalizers": None}})

    @contextlib.contextmanager
    def _noting_refusals(self) -> Iterator[None]:
        """Notes a refusal and goes on, so that one object's trouble does not keep the others in place."""
        try:
            yield
        except Refused as refusal:
            if refusal.code != 404:
                self._refusal = refusal.message
        except Outage as outage:
            if "no answer" in outage.cause:
                raise
            self._refusal = outage.cause

    def _explain(self, stuck: list[Obj]) -> str:
        named = ", ".join(map(describe, stuck[:3])) + (f" and {len(stuck) - 3} more" if len(stuck) > 3 else "")
        conditions = [
            each for obj in stuck if obj["kind"] == NAMESPACES.kind for each in dig(obj, "status.conditions", [])
        ]
        why = self._refusal or next((each.get("message") for each in conditions if each["status"] == "True"), "")
        return f"{named} will not go" + (f" ({why})" if why else "")
