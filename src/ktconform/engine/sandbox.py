"""A scenario's sandbox: a namespace of its own, the objects made for it, and their removal."""

import contextlib
import re
import secrets
from collections.abc import Callable, Collection

from ktconform.clusters.base import RUN_LABEL
from ktconform.engine.session import HOLD, SCENARIO_LABEL, Session
from ktconform.errors import Outage
from ktconform.kube.api import Api, Reply, Resource
from ktconform.kube.errors import Refused
from ktconform.kube.history import Change, History
from ktconform.kube.objects import Obj, dig, name_of, revision_of, uid_of
from ktconform.language.subjects import Created
from ktconform.model.kinds import JOB_KINDS, KINDS
from ktconform.observe.retry import retrying


class Sandbox:
    def __init__(
        self, api: Api, session: Session, label: str, resources: Collection[str] = (), beside: "Sandbox | None" = None
    ) -> None:
        """`label` goes into the namespace's name. `resources` are those that the scenario speaks of.

        `beside` is the same scenario's sandbox on another cluster, whose namespace's name and clock this one shares.
        """
        self.api = api
        self.session = session
        self.timeouts = session.timeouts
        short = re.sub("[^a-z0-9]+", "-", label.lower()).strip("-")[:12].strip("-") or "own"
        self.namespace: str = beside.namespace if beside else f"kt-{short}-{secrets.token_hex(3)}"
        self.policies = session.policies.apart_from(resources)
        self.sway = ""
        """What the platform has put into a Workload here that changes whether it fits."""
        self.history = History(api, session.watches, self.namespace, self.view)
        self.history.began = beside.history.began if beside else self.history.began
        self.everywhere: list[Sandbox] = beside.everywhere if beside else []
        """The scenario's sandbox on each of its clusters."""
        self.everywhere.append(self)
        self.made: list[Created] = []
        self.sent: list[Obj] = []
        """All that we asked to create, refused or not."""
        self.own_revisions: set[int] = set()
        self._last_write = 0.0
        self.settings: list[Change] = []
        """Our writes to cluster-wide objects, such as flavors and queues, which nobody else changes."""
        self._aborted: Outage | None = None
        self._versions = session.dialect.api_versions()
        self._labels = {**dict(session.labels), RUN_LABEL: session.run, SCENARIO_LABEL: self.namespace}

    def abort(self, outage: Outage) -> None:
        """Ends every wait and creation with this outage from now on. Safe from any thread."""
        for each in list(self.everywhere):
            each._aborted = outage
            each.history.interrupt(outage)

    @property
    def is_aborted(self) -> bool:
        return self._aborted is not None

    @property
    def last_write(self) -> float:
        """When we last wrote, or anything changed on another of the scenario's clusters. Either ends a rest."""
        elsewhere = (change.at for each in self.everywhere if each is not self for change in each.history.arrivals(-1))
        return max([*(each._last_write for each in self.everywhere), *elsewhere])

    @last_write.setter
    def last_write(self, moment: float) -> None:
        self._last_write = moment

    def ask_canaries(self, moment: float) -> list[str]:
        """Returns once this cluster's controllers have worked off what they had queued then, and names them."""
        assert self.session.canaries
        if not (title := self.session.title):
            return self.session.canaries.after(moment, self.history.kinds)
        try:
            return [f"{part} on {title}" for part in self.session.canaries.after(moment, self.history.kinds)]
        except Outage as outage:
            raise type(outage)(outage.part, f"on {title}, {outage.cause}", outage.log) from outage

    def view(self, obj: Obj) -> Obj:
        """An object as steps and evidence see it: without the platform's additions, or a Secret's values."""
        if obj["kind"] == "Workload" and self.policies.added:
            self.sway = self.sway or self.policies.sway(obj)
        return _without_secrets(self.policies.hide(obj))

    def spell(self, obj: Obj) -> Obj:
        """An object as it is sent. One that has its own API version is taken to be spelt for it."""
        return self.policies.fit(obj if "apiVersion" in obj else self.session.dialect.write(obj))

    def resource(self, kind: str) -> Resource:
        return self.api.resource(self._versions[kind], kind)

    def scoped(self, name: str) -> str:
        """The name of a cluster-wide object that the scenario calls `name`."""
        return f"{self.namespace}-{name}"

    def open_namespace(self, name: str, **labels: str) -> None:
        labels = {**dict(self.session.namespace_labels), **labels}
        self.create({"kind": "Namespace", "metadata": {"name": name, "labels": labels}})

    def follow(self, kind: str, since: str = "0") -> None:
        """Records this kind in the history from now on, and the kinds of job that are made for it."""
        if kind not in self._versions or self.history.follows(kind):
            return
        resource = self.resource(kind)
        if resource.namespaced:
            self.history.follow(resource, self.namespace, since=since)
        else:
            self.history.follow(resource, labelSelector=f"{SCENARIO_LABEL}={self.namespace}")
        for child in JOB_KINDS.intersection(KINDS[kind].children):
            self.follow(child, since)
        for obj in self.existing():
            if kind not in JOB_KINDS and obj["kind"] == kind:
                self._await(obj)

    def create(self, obj: Obj, *, dry_run: bool = False, strict: bool = True, api: Api | None = None) -> Reply:
        """Creates an object in the namespace, or a cluster-wide one with the scenario's labels."""
        if self._aborted:
            raise self._aborted
        metadata, version = dict(obj["metadata"]), self._versions.setdefault(obj["kind"], obj.get("apiVersion", ""))
        if (resource := self.resource(obj["kind"])).namespaced:
            metadata.setdefault("namespace", self.namespace)
        else:
            metadata["labels"] = {**metadata.get("labels", {}), **self._labels}
        sent = self.spell({**obj, "metadata": metadata})
        if _without_secrets(sent) not in self.sent:
            self.sent.append(_without_secrets(sent))
        reply = (api or self.api).create(sent, dry_run=dry_run, strict=strict)
        created = reply.body
        if not dry_run and obj["kind"] in JOB_KINDS:
            self.follow(obj["kind"], since=str(revision_of(created) - 1))
        if not dry_run and sent["apiVersion"] != version:
            created = self.api.get(resource, name_of(created), metadata.get("namespace", "")) or created
        created = self.view(created)
        self.made.append(Created(self.view(sent), created, created, dry_run))
        if not dry_run:
            self.wrote(created)
        return reply

    def put(self, obj: Obj, dry_run: bool = True) -> Obj:
        """Creates or tries an object of the suite's own, which a new namespace may not take at once."""
        return self.retrying(lambda: self.create(obj, dry_run=dry_run), lambda _: False).body

    def wrote(self, obj: Obj, before: Obj | None = None) -> None:
        """Notes a write as ours, and returns once it is on record."""
        self.last_write, obj = self.history.now(), self.view(obj)
        if before is None or revision_of(before) != revision_of(obj):
            self.own_revisions.add(revision_of(obj))
        for made in self.made:
            if not made.dry_run and uid_of(made.latest) == uid_of(obj):
                made.latest = obj
        if not KINDS[obj["kind"]].namespaced:
            self.settings.append(Change(obj, False, revision_of(obj), self.history.now()))
        self._await(obj)

    def _await(self, obj: Obj) -> None:
        if self.history.follows(obj["kind"]) and obj["metadata"].get("namespace") in (None, self.namespace):
            self.history.await_write(obj, self.timeouts.request)

    def retrying(self, write: Callable[[], Reply], is_passing: Callable[[Refused], bool]) -> Reply:
        """Repeats a write that lost a race, or met a webhook whose cache is behind."""
        return retrying(write, is_passing, self.timeouts.patience)

    def clean_up(self) -> None:
        """Deletes the objects, newest first. It carries on past errors, as the run's sweep gets the rest."""
        held = [obj for obj in self.history.live() if HOLD in dig(obj, "metadata.finalizers", [])]
        for obj in held:
            with contextlib.suppress(Refused, Outage):
                kept = [each for each in obj["metadata"]["finalizers"] if each != HOLD]
                self.api.patch(obj, {"metadata": {"finalizers": kept}})
        for obj in reversed(self.existing()):
            if obj["kind"] in JOB_KINDS or not self.session.disposable:
                with contextlib.suppress(Refused):
                    self.api.delete(obj)

    def existing(self) -> list[Obj]:
        """The objects that the scenario has made and not deleted, oldest first."""
        return [made.latest for made in self.made if not (made.dry_run or made.deleted)]

    def has(self, kinds: tuple[str, ...], name: str) -> bool:
        """Whether the scenario has made such an object, and not deleted it."""
        return any(obj["kind"] in kinds and name_of(obj) == name for obj in self.existing())


def _without_secrets(obj: Obj) -> Obj:
    if obj["kind"] != "Secret":
        return obj
    hidden = {key: dict.fromkeys(obj[key], "") for key in ("data", "stringData") if obj.get(key)}
    return obj | hidden | {"metadata": {key: value for key, value in obj["metadata"].items() if key != "annotations"}}
