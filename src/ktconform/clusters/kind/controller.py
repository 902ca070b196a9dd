"""One controller as its own Deployment on kind: what is installed, and what becomes of its Pod."""

import copy
import hashlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from ktconform.clusters import gates, podlogs, shipped
from ktconform.clusters.kind.node_images import LoadableImage
from ktconform.errors import Outage
from ktconform.kube.api import Api
from ktconform.kube.objects import Obj, dig, is_deleting, is_true, merged, put, uid_of
from ktconform.kube.watch import Watch
from ktconform.releases import manifests
from ktconform.releases.processes import tail
from ktconform.spec.versions import TITLES

REAL_NODE = ("ktconform.example/real", "true")
EDITION = "ktconform.example/edition"
_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")
_HOPELESS = ("ErrImageNeverPull", "InvalidImageName")
_RESTARTS_WHILE_STARTING = 3
_START_SECONDS = 180
_LONGEST_HOOK_SECONDS = 30


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class KindController:
    def __init__(self, name: str, objects: list[Obj], image: LoadableImage, log: Path, timeout_scale: float) -> None:
        self.name = name
        self.part = TITLES[name]
        self.image = image
        self.log = log
        self._objects = objects
        self._scale = timeout_scale
        self.deployment = manifests.deployment(name, objects)
        self.namespace = self.deployment["metadata"]["namespace"]
        self._container = manifests.manager(name, objects)["name"]
        self.gates: dict[str, bool] = {}
        """Those of the latest `manifests`."""
        self._arguments: list[str] = []
        self._edition = ""
        self._changed = threading.Condition()
        self._pod: Obj | None = None
        self._serving: tuple[str, int] | None = None
        self._is_stopping = False
        self._followed: set[tuple[str, int]] = set()
        self._outage: Outage | None = None
        self._watch: Watch | None = None

    def shipped_configuration(self) -> Obj:
        return shipped.configuration(self._objects)

    def manifests(self, config: Obj | None = None, asked: dict[str, bool] | None = None) -> list[Obj]:
        """The release's objects, with our image, this configuration and these gates. A change replaces its Pod."""
        config = config or self.shipped_configuration()
        self._arguments = manifests.manager(self.name, self._objects).get("args") or []
        own, others = gates.split(self._arguments)
        if asked or (own and "featureGates" in config):
            config, flagged = gates.placed(config, own | (asked or {}))
            self._arguments = [*others, f"{gates.FLAG}={gates.spelt(flagged)}"] if flagged else others
        self.gates = gates.in_force(config, self._arguments)
        if config and self._scale > 1:
            # On a slow host a leader misses its renewal and exits. There is only ever one Pod.
            config = merged(config, {"leaderElection": {"leaderElect": False}})
        with self._changed:
            edition = fingerprint(self.image.digest, config, self._scale, self.deployment, self._arguments)
            if edition != self._edition:
                self._edition, self._pod, self._serving = edition, None, None
        return [self._fitted(obj, config) for obj in self._objects]

    def _fitted(self, obj: Obj, config: Obj) -> Obj:
        if obj["kind"] == "Namespace":
            return merged(obj, {"metadata": {"labels": {"ktconform.example/excluded": "true"}}})
        if obj["kind"] == "ConfigMap" and shipped.CONFIG_KEY in dig(obj, "data", {}):
            return merged(obj, {"data": {shipped.CONFIG_KEY: yaml.safe_dump(config)}})
        if "webhooks" in obj and self._scale > 1:
            return {**obj, "webhooks": [{**hook, "timeoutSeconds": _LONGEST_HOOK_SECONDS} for hook in obj["webhooks"]]}
        return self._fitted_deployment() if obj is self.deployment else obj

    def _fitted_deployment(self) -> Obj:
        template = {"metadata": {"annotations": {EDITION: self._edition}}, "spec": {"nodeSelector": dict([REAL_NODE])}}
        changes = {"replicas": 1, "strategy": {"type": "Recreate", "rollingUpdate": None}, "template": template}
        deployment = merged(copy.deepcopy(self.deployment), {"spec": changes})
        pod = deployment["spec"]["template"]["spec"]
        # The kube-rbac-proxy of older releases guards metrics only, and its image has been withdrawn.
        pod["containers"] = [each for each in pod["containers"] if each["name"] != "kube-rbac-proxy"]
        container = dig(pod, f"containers[name={self._container}]")
        container |= {"image": self.image.name, "imagePullPolicy": "Never"}
        put(container, "args", self._arguments or None)
        # As shipped, the three would leave nothing of a node with 2 CPUs.
        put(container, "resources.requests.cpu", "10m")
        for probe in filter(None, map(container.get, _PROBES)):
            probe["timeoutSeconds"] = round(probe.get("timeoutSeconds", 1) * self._scale)
            probe["failureThreshold"] = round(probe.get("failureThreshold", 3) * self._scale)
        return deployment

    def await_ready(self, api: Api) -> None:
        """Waits for the Pod of the latest `manifests` to be ready. From then on, any restart of it is a failure."""
        if self._watch is None:
            labels = dig(self.deployment, "spec.selector.matchLabels", {})
            self._watch = Watch(
                api,
                api.resource("v1", "Pod"),
                lambda pod, deleted: self._see(api, pod, deleted),
                self._fail,
                namespace=self.namespace,
                labelSelector=",".join(f"{key}={value}" for key, value in labels.items()),
            )
        seconds = _START_SECONDS * self._scale
        with self._changed:
            if not self._changed.wait_for(lambda: self._serving or self._outage, seconds):
                raise Outage(self.part, f"not ready after {seconds:.0f} s: {self._state()}", tail(self.log))
        if outage := self.failure():
            raise outage

    @contextmanager
    def stopping(self) -> Iterator[None]:
        """Inside this, its Pod's end is no failure. On leaving, it waits until that Pod is gone."""
        with self._changed:
            self._is_stopping, self._pod, self._serving = True, None, None
        yield
        seconds = _START_SECONDS * self._scale
        with self._changed:
            if not self._changed.wait_for(lambda: self._outage or not self._is_stopping, seconds):
                raise Outage(self.part, f"its Pod has not ended after {seconds:.0f} s", tail(self.log))
        if outage := self.failure():
            raise outage

    def _state(self) -> str:
        if self._pod is None:
            return "its Deployment has made no Pod"
        state = dig(self._pod, f"status.containerStatuses[name={self._container}].state")
        return str(state or dig(self._pod, "status.conditions[type=PodScheduled].message") or "its Pod has not started")

    def _see(self, api: Api, pod: Obj, deleted: bool) -> None:
        with self._changed:
            if dig(pod, "metadata.annotations", {}).get(EDITION) != self._edition:
                return
            if self._is_stopping:
                self._is_stopping = not deleted
                self._changed.notify_all()
                return
            status = dig(pod, f"status.containerStatuses[name={self._container}]", {})
            life = uid_of(pod), int(status.get("restartCount", 0))
            waiting, ended = dig(status, "state.waiting", {}), dig(status, "state.terminated")
            gone = deleted or is_deleting(pod)
            self._pod = pod
            if (ended or dig(status, "state.running")) and life not in self._followed:
                self._followed.add(life)
                podlogs.follow(api, pod, self._container, self.log)
            last = ended or dig(status, "lastState.terminated", {})
            how = f"its container exited with code {last.get('exitCode')} ({last.get('reason')})"
            if self._serving:
                if self._serving[0] == life[0] and (gone or ended or life != self._serving):
                    self._fail(Outage(self.part, "its Pod was deleted" if gone else how))
            elif is_true(pod, "Ready") and not gone:
                self._serving = life
            elif waiting.get("reason") in _HOPELESS:
                self._fail(Outage(self.part, f"its Pod cannot start: {waiting.get('message')}"))
            elif life[1] >= _RESTARTS_WHILE_STARTING and not gone:
                self._fail(Outage(self.part, f"it keeps restarting: {how} {last.get('message', '')}".strip()))
            self._changed.notify_all()

    def _fail(self, outage: Outage) -> None:
        with self._changed:
            self._outage = self._outage or outage
            self._changed.notify_all()

    def failure(self) -> Outage | None:
        outage = self._outage
        if outage is None or outage.part != self.part:
            return outage
        return Outage(outage.part, outage.cause, tail(self.log))

    def close(self) -> None:
        if self._watch:
            self._watch.close()
