"""The copy's queues: holding them, widening them, and giving quota by hand."""

from collections import defaultdict
from datetime import UTC, datetime

from ktconform.kube.api import APPLY
from ktconform.kube.objects import Obj, condition, dig, name_of, quantity
from ktconform.rehearsal.plan.nodes import plenty
from ktconform.rehearsal.plan.world import QuotaPlaceholder
from ktconform.rehearsal.runs.cluster import UpgradableCluster
from ktconform.rehearsal.trees import copied

_KUEUES_FIELD_MANAGER = "kueue-admission"
"""Kueue clears an admission by leaving it out of an apply, which removes only what this manager wrote."""
_ADMITTED = ("QuotaReserved", "Admitted")


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Queues:
    def __init__(self, cluster: UpgradableCluster, setting: list[Obj]) -> None:
        """`setting` is what was created."""
        self._cluster = cluster
        self.follow(setting)
        self.held: dict[tuple[str, str], None] = {}
        """LocalQueues that we hold, by namespace and name."""
        self._are_wide = False

    def follow(self, setting: list[Obj]) -> None:
        """Takes these for the queues as production has them."""
        self._of: dict[str, list[Obj]] = defaultdict(list)
        for obj in setting:
            self._of[obj["kind"]].append(obj)

    def _patch(self, obj: Obj, spec: Obj) -> Obj:
        """Patches a spec in the stored version, as the one in the user's file may be gone."""
        resource = self._cluster.resource(obj["kind"])
        version = resource.api_version if resource else obj["apiVersion"]
        return self._cluster.api.patch({**obj, "apiVersion": version}, {"spec": spec}).body

    def hold(self) -> list[Obj]:
        return [self._patch(queue, {"stopPolicy": "Hold"}) for queue in self._of["ClusterQueue"] if self._can_hold]

    def release(self) -> None:
        """Lifts our holds. A queue that production holds stays held, until quota is freed."""
        for queue in self._of["ClusterQueue"] if self._can_hold else ():
            self._patch(queue, {"stopPolicy": "None" if self._are_wide else dig(queue, "spec.stopPolicy", "None")})

    @property
    def _can_hold(self) -> bool:
        return bool(self._of["ClusterQueue"]) and self._cluster.setups["kueue"].install.version.line >= (0, 6)

    @property
    def _with_quota(self) -> list[Obj]:
        return [obj for obj in (*self._of["Cohort"], *self._of["ClusterQueue"]) if dig(obj, "spec.resourceGroups")]

    def hold_local(self, namespace: str, name: str) -> None:
        self.held[namespace, name] = None
        self._patch({"kind": "LocalQueue", "metadata": {"namespace": namespace, "name": name}}, {"stopPolicy": "Hold"})

    def widen(self, *, nodes: bool = True) -> None:
        """Makes room for every job at once, so that none depends on another's fate."""
        self._are_wide = True
        for node in self._of["Node"] if nodes else ():
            room = {name: str(max(quantity(has), plenty(name))) for name, has in _allocatable(node).items()}
            self._cluster.api.patch(node, {"status": {"capacity": room, "allocatable": room}}, subresource="status")
        for queue in self._with_quota:
            self._patch(queue, {"resourceGroups": _widened(dig(queue, "spec.resourceGroups", []))})
        for queue in self._of["LocalQueue"]:
            is_ours = (queue["metadata"]["namespace"], name_of(queue)) in self.held
            if is_ours or dig(queue, "spec.stopPolicy", "None") != "None":
                self._patch(queue, {"stopPolicy": "None"})
        self.release()

    def narrow(self) -> None:
        self._are_wide = False
        for queue in self._with_quota:
            self._patch(queue, {"resourceGroups": dig(queue, "spec.resourceGroups")})
        for queue in self._of["LocalQueue"]:
            if policy := dig(queue, "spec.stopPolicy"):
                self._patch(queue, {"stopPolicy": policy})

    def admit(self, workload: Obj, exported: Obj, *, keep_times: bool = False) -> Obj:
        """Gives a Workload the admission that its counterpart has. Pod sets may be named by a hash, so order counts."""
        admission = copied(exported["status"]["admission"])
        assignments, names = (
            admission.get("podSetAssignments", []),
            [each["name"] for each in workload["spec"]["podSets"]],
        )
        if {each.get("name") for each in assignments} != set(names):
            for assignment, name in zip(assignments, names, strict=False):
                assignment["name"] = name
        times = {
            kind: condition(exported, kind).get("lastTransitionTime") if keep_times else None for kind in _ADMITTED
        }
        conditions = [_true(kind, times[kind] or now()) for kind in _ADMITTED]
        status = {"admission": admission, "conditions": conditions}
        kept = {name_of(check) for check in self._of["AdmissionCheck"]}
        if checks := [each for each in dig(exported, "status.admissionChecks", []) if each.get("name") in kept]:
            self._cluster.api.patch(
                workload | {"apiVersion": exported["apiVersion"]},
                {"status": {"admissionChecks": checks}},
                subresource="status",
            )
        return self._apply_status(workload, exported["apiVersion"], status)

    def _apply_status(self, workload: Obj, version: str, status: Obj) -> Obj:
        metadata = {key: workload["metadata"][key] for key in ("name", "namespace")}
        body = {"apiVersion": version, "kind": "Workload", "metadata": metadata, "status": status}
        api, query = self._cluster.api, {"fieldManager": _KUEUES_FIELD_MANAGER, "force": "true"}
        return api.request("PATCH", api.path_of(body, "status"), body, query, {"Content-Type": APPLY}).body

    def load(self, number: int, placeholder: QuotaPlaceholder) -> None:
        usage = {name: f"{value:f}" for name, value in placeholder.usage.items()}
        container = {"name": "main", "image": "example.com/none", "resources": {"requests": usage, "limits": usage}}
        template = {"spec": {"restartPolicy": "Never", "containers": [container]}}
        version = self._cluster.dialect.versions["kueue"]
        workload = {
            "apiVersion": version,
            "kind": "Workload",
            "metadata": {"name": f"ktconform-placeholder-{number}", "namespace": "kube-system"},
            "spec": {"priority": 10**9, "podSets": [{"name": "main", "count": 1, "template": template}]},
        }
        self._cluster.api.create(workload)
        assignment = {
            "name": "main",
            "count": 1,
            "flavors": dict.fromkeys(usage, placeholder.flavor),
            "resourceUsage": usage,
        }
        admission = {"clusterQueue": placeholder.cluster_queue, "podSetAssignments": [assignment]}
        conditions = [_true(kind, now()) for kind in (*_ADMITTED, "PodsReady")]
        self._apply_status(workload, version, {"admission": admission, "conditions": conditions})


def _true(kind: str, since: str) -> Obj:
    return {"type": kind, "status": "True", "reason": kind, "message": "As in production", "lastTransitionTime": since}


def _allocatable(node: Obj) -> dict[str, str]:
    return {name: has for name, has in node["status"]["allocatable"].items() if quantity(has)}


def _widened(groups: list[Obj]) -> list[Obj]:
    """The groups with ample quota. A flavor with none of a resource keeps none, unless no flavor has any."""
    groups = list(copied(groups))
    for group in groups:
        quotas = [quota for flavor in group.get("flavors", []) for quota in flavor.get("resources", [])]
        offered = {quota["name"] for quota in quotas if quantity(quota["nominalQuota"])}
        for quota in quotas:
            if (has := quantity(quota["nominalQuota"])) or quota["name"] not in offered:
                quota["nominalQuota"] = str(max(int(has), plenty(quota["name"])))
    return groups
