"""Every change to a set of objects, in the order in which the cluster made them."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from ktconform.errors import Outage
from ktconform.kube.api import METADATA_ONLY, SERVER, Api, Resource
from ktconform.kube.objects import Obj, revision_of, uid_of
from ktconform.kube.watch import Watch

T = TypeVar("T")
View = Callable[[Obj], Obj]

_BUSY = 8
_PASS_SECONDS = 0.5
"""With that many histories open, waiting this long for a watch to move on is cheaper than a list."""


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


class SharedWatches:
    """One watch of each kind across all namespaces, which hands each change to the history of its namespace."""

    def __init__(self, api: Api, resources: Iterable[Resource]) -> None:
        self.histories: dict[str, History] = {}
        self.gap: Outage | None = None
        self.reached = dict.fromkeys(resources, 0)
        self._advanced = threading.Condition()
        self._watches = [Watch(api, each, partial(self._hand_on, each), self._break) for each in self.reached]

    def close(self) -> None:
        for watch in self._watches:
            watch.close()

    def _hand_on(self, resource: Resource, obj: Obj, deleted: bool) -> None:
        namespace = obj["metadata"]["namespace"]
        if (history := self.histories.get(namespace)) is not None:
            history.record(_Feed(resource, namespace, ()), obj, deleted)
        with self._advanced:
            self.reached[resource] = max(self.reached[resource], revision_of(obj))
            self._advanced.notify_all()

    def _break(self, outage: Outage) -> None:
        self.gap = outage
        for history in list(self.histories.values()):
            history.interrupt(outage)

    def pass_revision(self, resources: Iterable[Resource], revision: int) -> set[Resource]:
        """Those whose watches have delivered all up to that revision. In a busy run, another's change soon shows it."""
        shared = self.reached.keys() & resources

        def passed() -> set[Resource]:
            return {each for each in shared if self.reached[each] >= revision}

        with self._advanced:
            self._advanced.wait_for(lambda: passed() == shared, _PASS_SECONDS if len(self.histories) >= _BUSY else 0)
            return passed()


class History:
    """Every change to some objects, ordered by revision across kinds, which holds where one etcd stores them all."""

    def __init__(
        self, api: Api, shared: SharedWatches | None = None, namespace: str = "", view: View = lambda obj: obj
    ) -> None:
        """`shared` supplies the changes in `namespace` of the kinds that it watches. `view` rewrites each object."""
        self._api = api
        self._shared = shared
        self._namespace = namespace
        self._view = view
        self.began = time.monotonic()
        self._changed = threading.Condition()
        self._watches: dict[_Feed, Watch | None] = {}
        self._live: dict[_Feed, dict[str, Obj]] = defaultdict(dict)
        self._reached: dict[str, int] = {}
        self._gone: set[str] = set()
        self._changes: list[Change] = []
        self._gap: Outage | None = None
        if shared:
            shared.histories[namespace] = self
            self._gap = shared.gap

    def now(self) -> float:
        return time.monotonic() - self.began

    def follow(self, resource: Resource, namespace: str = "", *, since: str = "0", **selectors: str) -> None:
        """Records the objects of a kind from now on, or from a revision. Asking twice is harmless."""
        feed = _Feed(resource, namespace, tuple(selectors.items()))
        if self._shared and resource in self._shared.reached:
            self._watches[feed] = None
        elif feed not in self._watches:
            record = partial(self.record, feed)
            self._watches[feed] = Watch(
                self._api, resource, record, self.interrupt, namespace=namespace, since=since, **selectors
            )

    @property
    def kinds(self) -> set[str]:
        """Those that are followed."""
        return {feed.resource.kind for feed in list(self._watches)}

    def follows(self, kind: str) -> bool:
        return kind in self.kinds

    def close(self) -> None:
        if self._shared:
            self._shared.histories.pop(self._namespace, None)
        for watch in filter(None, list(self._watches.values())):
            watch.close()

    def record(self, feed: _Feed, obj: Obj, deleted: bool) -> None:
        obj = self._view(obj)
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

    def interrupt(self, outage: Outage) -> None:
        """Ends every wait, now and later, with this outage."""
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
        """The changes so far, shown to be complete.

        Each watch is compared with a fresh list, unless it is shared and has gone past the revision of the first list.
        """
        with self._changed:
            cut = max((change.revision for change in self._changes if change.obj["kind"] != "Event"), default=0)
        if feeds := [feed for feed in list(self._watches) if feed.resource.kind != "Event"]:
            revision = self._compare(feeds.pop(0), timeout)
            ahead = self._shared.pass_revision((feed.resource for feed in feeds), revision) if self._shared else ()
            for feed in feeds:
                if feed.resource not in ahead:
                    self._compare(feed, timeout)
        return [change for change in self.changes() if change.revision <= cut]

    def _compare(self, feed: _Feed, timeout: float) -> int:
        """Returns once the watch has all that a fresh list shows, and gives that list's revision."""
        with self._changed:
            held = set(self._live[feed])
        path, accept = feed.resource.path(feed.namespace), {"Accept": METADATA_ONLY}
        listing = self._api.request("GET", path, None, dict(feed.selectors), accept).body
        listed = listing.get("items") or []
        deleted = held - set(map(uid_of, listed))
        if not self.wait(lambda: deleted <= self._gone and all(map(self.has_reached, listed)), timeout):
            raise Outage(SERVER, f"the watch of {feed.resource.plural} has stalled")
        return revision_of(listing)
