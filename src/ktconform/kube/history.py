"""Every change to a set of objects, in the order in which the cluster made them."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from ktconform.errors import Outage
from ktconform.kube.api import SERVER, Api, Resource
from ktconform.kube.objects import Obj, revision_of, uid_of
from ktconform.kube.watch import Watch

T = TypeVar("T")


@dataclass(frozen=True)
class Change:
    obj: Obj
    deleted: bool
    revision: int
    at: float
    """When it arrived, in seconds since the history began."""


@dataclass(frozen=True)
class _Feed:
    resource: Resource
    namespace: str
    selectors: tuple[tuple[str, str], ...]


class History:
    """Revisions of different kinds are compared, which holds where one etcd stores them all."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self.began = time.monotonic()
        self._changed = threading.Condition()
        self._watches: dict[_Feed, Watch] = {}
        self._live: dict[_Feed, dict[str, Obj]] = {}
        self._reached: dict[str, int] = {}
        self._gone: set[str] = set()
        self._changes: list[Change] = []
        self._gap: Outage | None = None

    def now(self) -> float:
        return time.monotonic() - self.began

    def follow(self, resource: Resource, namespace: str = "", *, since: str = "0", **selectors: str) -> None:
        """Records the objects of a kind from now on, or from a revision. Asking twice is harmless."""
        feed = _Feed(resource, namespace, tuple(selectors.items()))
        if feed not in self._watches:
            with self._changed:
                self._live[feed] = {}
            record = partial(self._record, feed)
            self._watches[feed] = Watch(
                self._api, resource, record, self._break, namespace=namespace, since=since, **selectors
            )

    def follows(self, kind: str) -> bool:
        return any(feed.resource.kind == kind for feed in self._watches)

    def close(self) -> None:
        for watch in self._watches.values():
            watch.close()

    def _record(self, feed: _Feed, obj: Obj, deleted: bool) -> None:
        with self._changed:
            uid = uid_of(obj)
            if deleted:
                self._live[feed].pop(uid, None)
                self._gone.add(uid)
            else:
                self._live[feed][uid] = obj
            self._reached[uid] = revision_of(obj)
            self._changes.append(Change(obj, deleted, revision_of(obj), self.now()))
            self._changed.notify_all()

    def _break(self, outage: Outage) -> None:
        with self._changed:
            self._gap = outage
            self._changed.notify_all()

    def live(self, kind: str = "") -> list[Obj]:
        with self._changed:
            feeds = [objects for feed, objects in self._live.items() if kind in ("", feed.resource.kind)]
            return [obj for objects in feeds for obj in objects.values()]

    def changes(self) -> list[Change]:
        with self._changed:
            return sorted(self._changes, key=lambda change: change.revision)

    def arrivals(self, start: int = 0, stop: int | None = None) -> list[Change]:
        """The changes in the order in which they arrived, which is the cluster's only within one kind."""
        with self._changed:
            return self._changes[start:stop]

    def __len__(self) -> int:
        return len(self._changes)

    def wait(self, probe: Callable[[], T], timeout: float) -> T:
        """The probe's first true answer, or its last one. It is asked again at each change. A gap is an Outage."""

        def ask() -> T:
            if self._gap:
                raise self._gap
            return probe()

        with self._changed:
            return self._changed.wait_for(ask, timeout)

    def has_reached(self, obj: Obj) -> bool:
        uid = uid_of(obj)
        return uid in self._gone or self._reached.get(uid, 0) >= revision_of(obj)

    def await_write(self, obj: Obj, timeout: float) -> None:
        """Returns once this version of the object is on record, so that no later look sees an older one."""
        if not self.wait(lambda: self.has_reached(obj), timeout):
            raise Outage(SERVER, f"the watch of {obj['kind']} objects has stalled")

    def catch_up(self, timeout: float) -> list[Change]:
        """The changes so far, shown to be complete by comparing each watch with a fresh list."""
        with self._changed:
            cut = max((change.revision for change in self._changes if change.obj["kind"] != "Event"), default=0)
        for feed in list(self._watches):
            if feed.resource.kind != "Event":
                self._catch_up(feed, timeout)
        return [change for change in self.changes() if change.revision <= cut]

    def _catch_up(self, feed: _Feed, timeout: float) -> None:
        with self._changed:
            held = set(self._live[feed])
        listed = self._api.list(feed.resource, feed.namespace, metadata_only=True, **dict(feed.selectors))
        deleted = held - set(map(uid_of, listed))
        if not self.wait(lambda: deleted <= self._gone and all(map(self.has_reached, listed)), timeout):
            raise Outage(SERVER, f"the watch of {feed.resource.plural} has stalled")
