"""Creating what a scenario describes."""

import copy
from collections.abc import Sequence

from ktconform.dialects import marks, multikueue, overrides
from ktconform.engine.lag import is_lag
from ktconform.engine.session import SCENARIO_LABEL
from ktconform.engine.world import World
from ktconform.errors import Outage
from ktconform.kube.api import Reply
from ktconform.kube.objects import Obj, condition, describe, dig, is_true, name_of, put, reach, uid_of
from ktconform.language import codecs, writers
from ktconform.language.subjects import DEFAULT_NAME, DEFAULT_QUEUE, JOB, Subject
from ktconform.language.traits import Trait
from ktconform.model.blueprints import blueprint
from ktconform.model.kinds import JOB_KINDS, RUNTIMES
from ktconform.observe.checks import CheckResult
from ktconform.observe.snapshot import Snapshot

USERS = ("ktconform.example/alice", "ktconform.example/bob")
_MULTIKUEUE = "kueue.x-k8s.io/multikueue"
_LONG_AGO = "2000-01-01T00:00:00Z"


class Creator:
    """Creates a scenario's objects from blueprints and traits, and whatever those traits refer to."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._sandbox = world.sandbox

    def scoped(self, name: str) -> str:
        return self._sandbox.scoped(name)

    def current(self, job: str) -> Obj:
        made = self._world.made(job)
        return self._world.dialect.read(self._world.observer.snapshot().last.get(uid_of(made.created), made.latest))

    def workload_of(self, job: str) -> Obj:
        return self._world.find(Subject.parse(f'the Workload of "{job}"'))[0]

    def other_namespace(self, name: str) -> str:
        if not self._sandbox.has(("Namespace",), self.scoped(name)):
            self._sandbox.open_namespace(self.scoped(name))
        return self.scoped(name)

    def admission_check(self, sort: str) -> str:
        check = blueprint("AdmissionCheck", self.scoped(sort.lower()), {})
        if sort == "MultiKueue":
            check["spec"]["controllerName"] = _MULTIKUEUE
            if self._world.workers:
                check["spec"]["parameters"] = multikueue.parameters(self.scoped(multikueue.CONFIG_NAME))
        created = self._sandbox.create(check).body
        if sort != "MultiKueue":
            active = {"type": "Active", "status": "True", "reason": "Active", "message": ""}
            status = {"conditions": [active | {"lastTransitionTime": _LONG_AGO}]}
            self._sandbox.api.patch(created, {"status": status}, subresource="status")
        return name_of(created)

    def create(self, group: str, name: str, obj: Obj, *, dry_run: bool = False, strict: bool = True) -> None:
        """Creates an object, which the scenario then knows by that name."""
        world = self._world
        version = obj.get("apiVersion") or world.dialect.api_versions()[obj["kind"]]
        if self._sandbox.api.resource(version, obj["kind"]).namespaced:
            obj["metadata"].setdefault("namespace", world.namespace)

        def send() -> Reply:
            return self._sandbox.create(obj, dry_run=dry_run, strict=strict, api=world.api if group == JOB else None)

        is_accepted = world.request(describe(obj), send, lambda refusal: is_lag(world, obj, refusal))
        # A Service or a ConfigMap may share the name of its job, which then keeps it.
        if is_accepted and (obj["kind"] in JOB_KINDS or group != JOB or (group, name) not in world.named):
            world.named[group, name] = self._sandbox.made[-1]

    def _described(self, *kinds: str) -> list[Obj]:
        return [made.created for (group, _), made in self._world.named.items() if group in kinds]

    def fixture(self, kind: str, name: str, traits: Sequence[Trait]) -> None:
        obj = blueprint(kind, self.scoped(name), self._world.pod_spec)
        if kind == "ClusterQueue":
            self._fill_queue(obj)
        elif kind == "Cohort" and any(trait.name == "quota" for trait in traits):
            self._fill_flavors(obj)
        writers.give(obj, kind, traits, self)
        self.create(kind, name, obj)
        if kind == "ClusterQueue":
            self._local_queue(name, obj)
        elif kind == "Node":
            self.use_node(name)

    def _fill_flavors(self, obj: Obj) -> None:
        if not self._described("ResourceFlavor"):
            self.fixture("ResourceFlavor", DEFAULT_NAME, ())
        writers.set_flavors(obj, map(name_of, self._described("ResourceFlavor")))

    def _fill_queue(self, queue: Obj) -> None:
        self._fill_flavors(queue)
        put(queue, "spec.namespaceSelector.matchLabels", {"kubernetes.io/metadata.name": self._world.namespace})

    def _local_queue(self, name: str, queue: Obj) -> None:
        local = blueprint("LocalQueue", name, {})
        local["spec"]["clusterQueue"] = name_of(queue)
        self.create("LocalQueue", name, local)
        # Webhooks consult these, so Kueue must have seen them before any job comes.
        if name == DEFAULT_QUEUE or dig(queue, "spec.admissionChecksStrategy"):
            for group in ("ClusterQueue", "LocalQueue"):
                self._await_notice(group, name)

    def _await_notice(self, kind: str, name: str) -> None:
        created = self._world.made(name, kind).created
        self._sandbox.follow(kind)

        def is_noticed(snapshot: Snapshot) -> CheckResult:
            return CheckResult(
                bool(condition(snapshot.live.get(uid_of(created), {}), "Active")), "no status", describe(created)
            )

        self._world.observer.eventually(f"Kueue reports on the {kind}", is_noticed)

    def use_node(self, name: str) -> None:
        """Has Pods scheduled from here on, and only on this scenario's nodes."""
        uid = uid_of(self._world.made(name, "Node").created)
        self._sandbox.follow("Node")

        def is_ready() -> bool:
            node = self._world.observer.snapshot().live.get(uid, {})
            return is_true(node, "Ready") and "node.kubernetes.io/not-ready" not in str(dig(node, "spec.taints"))

        if not self._sandbox.history.wait(is_ready, self._sandbox.timeouts.canary):
            raise Outage("KWOK", f"the simulated node {self.scoped(name)} did not turn ready")
        self._world.pod_spec = {"affinity": codecs.affinity({SCENARIO_LABEL: self._sandbox.namespace})}

    def use_containers(self, script: str) -> None:
        session = self._world.session
        container = {
            "image": session.container_image,
            "imagePullPolicy": "IfNotPresent",
            "command": ["sh", "-c", script],
            "resources": {"requests": {"cpu": "10m"}},
        }
        self._world.pod_spec = {"nodeSelector": dict(session.container_node_labels), "container": container}

    def job(
        self,
        adjectives: str,
        kind: str,
        name: str,
        traits: Sequence[Trait],
        rows: Sequence[tuple[str, Sequence[Trait]]] = (),
        *,
        dry_run: bool = False,
        strict: bool = True,
    ) -> None:
        """Creates or tries a job. `rows` are a TrainJob's overrides: a manager, which may be empty, and its traits."""
        obj = blueprint(kind, name, self._world.pod_spec)
        if "queued" in adjectives:
            reach(obj, "metadata.labels")[marks.QUEUE] = DEFAULT_NAME
        if "suspended" in adjectives:
            put(obj, "spec.suspend", True)
        if kind == "TrainJob":
            obj["spec"]["runtimeRef"] = self._runtime_reference()
        for manager, its_traits in rows:
            entry = {"manager": manager} if manager else {}
            writers.give(entry, "Override", its_traits, self)
            obj["spec"].setdefault(overrides.PATCHES, []).append(entry)
        writers.give(obj, kind, traits, self)
        self.create(JOB, name, obj, dry_run=dry_run, strict=strict)

    def _runtime_reference(self) -> Obj:
        """The runtime that was described last."""
        if not self._described(*RUNTIMES):
            self.fixture(RUNTIMES[0], DEFAULT_NAME, ())
        runtime = self._described(*RUNTIMES)[-1]
        return {"name": name_of(runtime)} | ({} if runtime["kind"] == RUNTIMES[0] else {"kind": runtime["kind"]})

    def become(self, user: str) -> None:
        if not self._sandbox.has(("Role",), "users"):
            metadata = {"name": "users", "namespace": self._world.namespace}
            verbs = ["get", "create", "patch"]
            rules = [{"apiGroups": ["trainer.kubeflow.org"], "resources": ["trainjobs"], "verbs": verbs}]
            self._sandbox.create({"kind": "Role", "metadata": copy.copy(metadata), "rules": rules})
            subjects = [{"kind": "User", "name": name} for name in USERS]
            role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "users"}
            self._sandbox.create({"kind": "RoleBinding", "metadata": metadata, "roleRef": role, "subjects": subjects})
        self._world.api = self._sandbox.api.as_user(user)
