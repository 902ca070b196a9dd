"""A namespace of its own, the objects made for it, and their removal."""

import contextlib
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass

from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential

from ktconform.clusters.base import RUN_LABEL
from ktconform.errors import Outage
from ktconform.kube.api import Api, Reply, Resource
from ktconform.kube.errors import Refused
from ktconform.kube.history import Change, History
from ktconform.kube.objects import Obj, dig, name_of, revision_of, uid_of
from ktconform.scenario.session import HOLD, SCENARIO_LABEL, Session

_LEADS_TO = {
    "TrainJob": ("JobSet",),
    "JobSet": ("Job",),
    "Job": ("Pod",),
    "Deployment": ("ReplicaSet",),
    "ReplicaSet": ("Pod",),
    "StatefulSet": ("Pod",),
    "Pod": ("Workload",),
    "Workload": (),
    "CronJob": (),
    "Wrapper": (),
}
JOB_KINDS = frozenset(_LEADS_TO)
"""Jobs and what is made for them. Every change to these is recorded."""


@dataclass
class Made:
    """An object that a step created, or tried with a dry run."""

    submitted: Obj
    created: Obj
    latest: Obj
    """The answer to our last write."""
    dry_run: bool = False
    deleted: bool = False


class Stage:
    def __init__(self, api: Api, session: Session, label: str) -> None:
        self.api = api
        self.session = session
        self.timeouts = session.timeouts
        self.namespace = f"kt-{re.sub('[^a-z0-9]+', '-', label.lower())[:12].strip('-')}-{secrets.token_hex(3)}"
        self.history = History(api)
        self.made: list[Made] = []
        self.sent: list[Obj] = []
        """All that we asked to create, refused or not."""
        self.own_revisions: set[int] = set()
        self.last_write = 0.0
        self.settings: list[Change] = []
        """Our writes to flavors, queues and namespaces, which nobody else changes."""
        self._versions = session.dialect.api_versions()
        self._labels = {**dict(session.labels), RUN_LABEL: session.run, SCENARIO_LABEL: self.namespace}

    def resource(self, kind: str) -> Resource:
        return self.api.resource(self._versions[kind], kind)

    def scoped(self, name: str) -> str:
        """The name of a cluster-wide object that the scenario calls `name`."""
        return f"{self.namespace}-{name}"

    def open_namespace(self, name: str, **labels: str) -> None:
        labels = {**dict(self.session.namespace_labels), **labels}
        self.create({"kind": "Namespace", "metadata": {"name": name, "labels": labels}})

    def follow(self, kind: str, since: str = "0") -> None:
        if kind not in self._versions or self.history.follows(kind):
            return
        resource = self.resource(kind)
        if resource.namespaced:
            self.history.follow(resource, self.namespace, since=since)
        else:
            self.history.follow(resource, labelSelector=f"{SCENARIO_LABEL}={self.namespace}")
        for led_to in _LEADS_TO.get(kind, ()):
            self.follow(led_to, since)
        for made in self.made:
            if kind not in JOB_KINDS and made.latest["kind"] == kind and not (made.dry_run or made.deleted):
                self._await(made.latest)

    def create(self, obj: Obj, *, dry_run: bool = False, strict: bool = True, api: Api | None = None) -> Reply:
        """`obj` is spelt for the newest releases. It gets the namespace, or the labels of a cluster-wide object."""
        metadata = dict(obj["metadata"])
        if self.resource(obj["kind"]).namespaced:
            metadata.setdefault("namespace", self.namespace)
        else:
            metadata["labels"] = {**metadata.get("labels", {}), **self._labels}
        submitted = self.session.dialect.write({**obj, "metadata": metadata})
        self.sent += [submitted] * (submitted not in self.sent)
        reply = (api or self.api).create(submitted, dry_run=dry_run, strict=strict)
        if obj["kind"] in JOB_KINDS and not dry_run:
            self.follow(obj["kind"], since=str(revision_of(reply.body) - 1))
        self.made.append(Made(submitted, reply.body, reply.body, dry_run))
        if not dry_run:
            self.wrote(reply.body)
        return reply

    def wrote(self, obj: Obj, before: Obj | None = None) -> None:
        """Notes a write as ours, and returns once it is on record."""
        self.last_write = self.history.now()
        if before is None or revision_of(before) != revision_of(obj):
            self.own_revisions.add(revision_of(obj))
        for made in self.made:
            if not made.dry_run and uid_of(made.latest) == uid_of(obj):
                made.latest = obj
        if obj["kind"] in ("Namespace", "ResourceFlavor", "ClusterQueue"):
            self.settings.append(Change(obj, False, revision_of(obj), self.history.now()))
        self._await(obj)

    def _await(self, obj: Obj) -> None:
        if self.history.follows(obj["kind"]) and obj["metadata"].get("namespace") in (None, self.namespace):
            self.history.await_write(obj, self.timeouts.request)

    def retrying(self, write: Callable[[], Reply], is_passing: Callable[[Refused], bool]) -> Reply:
        """Repeats a write that lost a race, or met a webhook whose cache is behind."""
        return Retrying(
            retry=retry_if_exception(lambda e: isinstance(e, Refused) and (e.is_stale_write or is_passing(e))),
            stop=stop_after_delay(self.timeouts.patience),
            wait=wait_exponential(0.02, max=1),
            reraise=True,
        )(write)

    def clean_up(self) -> None:
        """Newest first, so jobs go before their runtimes. It carries on past errors; the run's sweep gets the rest."""
        held = [obj for obj in self.history.live() if HOLD in dig(obj, "metadata.finalizers", [])]
        for obj in held:
            with contextlib.suppress(Refused, Outage):
                kept = [each for each in obj["metadata"]["finalizers"] if each != HOLD]
                self.api.patch(obj, {"metadata": {"finalizers": kept}})
        for made in reversed(self.made):
            obj = made.latest
            if not (made.dry_run or made.deleted) and (obj["kind"] in JOB_KINDS or not self.session.disposable):
                with contextlib.suppress(Refused):
                    self.api.delete(obj)

    def has(self, kinds: tuple[str, ...], name: str) -> bool:
        found = (made for made in self.made if not (made.dry_run or made.deleted))
        return any(made.latest["kind"] in kinds and name_of(made.latest) == name for made in found)
