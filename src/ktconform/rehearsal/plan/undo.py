"""An exported object as its user submitted it, without what the API server and the controllers wrote."""

from ktconform.dialects import marks, overrides
from ktconform.kube.objects import Obj, dig, labels_of, put
from ktconform.model.kinds import KINDS
from ktconform.rehearsal import kinds, topology
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.notes import Notes
from ktconform.rehearsal.parts import parts
from ktconform.rehearsal.trees import copied

_OVERRIDE_INDEX = f"{kinds.KUEUE}/trainjob-override-idx"
_ROLE = f"{kinds.KUEUE}/role-hash"
_KUEUES_MARKS = {
    f"{kinds.KUEUE}/{name}"
    for name in (
        *("podset", "workload", "managed", "cluster-queue-name", "local-queue-name", "role-hash", "tas"),
        *("pod-suspending-parent", "pod-group-name", "pod-group-total-count", "pod-group-fast-admission"),
        *("pod-group-serving", "pod-group-pod-index-label", "workload-slice-name", "stopping"),
    )
}
_JOB_LABELS = {f"{prefix}{name}" for prefix in ("", "batch.kubernetes.io/") for name in ("controller-uid", "job-name")}
_TOKEN_VOLUME = "kube-api-access-"


def bare(obj: Obj) -> Obj:
    """A copy with only what a person writes."""
    metadata = {key: value for key, value in obj["metadata"].items() if key in ("name", "namespace")}
    metadata |= {key: obj["metadata"][key] for key in ("labels", "annotations") if obj["metadata"].get(key)}
    return dict(copied({key: value for key, value in obj.items() if key != "status"} | {"metadata": metadata}))


def as_submitted(obj: Obj, workloads: list[Obj], flavors: list[Obj], notes: Notes) -> Obj:
    job, kind = bare(obj), obj["kind"]
    if not kinds.is_exported(obj):
        return job
    notes.add("removed", "status, owners, finalizers and the fields that the API server sets, from exported objects")
    before = copied(job)
    spec, pod_sets = job["spec"], dig(workloads[0], "spec.podSets", []) if workloads else []
    if kind == "TrainJob":
        _undo_trainjob(job)
    elif kind == "JobSet":
        by_name = {pod_set.get("name"): pod_set for pod_set in pod_sets}
        for part in spec.get("replicatedJobs", []):
            _undo_placement(dig(part, "template.spec.template", {}), by_name.get(part.get("name")), flavors)
    elif kind == "Job":
        _undo_placement(spec.get("template", {}), next(iter(pod_sets), None), flavors)
        if not spec.get("manualSelector"):
            spec.pop("selector", None)
            _unmark(job, _JOB_LABELS)
            _unmark(spec.get("template", {}), _JOB_LABELS)
    elif kind == "Pod":
        role = dig(job, "metadata.annotations", {}).get(_ROLE)
        _undo_pod(
            job, next((each for each in pod_sets if each.get("name") == role), next(iter(pod_sets), None)), flavors
        )
    elif kind == "LeaderWorkerSet":
        for part in parts(job):
            _unmark(part.template, _KUEUES_MARKS)
    elif kind in kinds.HALVES:
        by_name = {pod_set.get("name"): pod_set for pod_set in pod_sets}
        for part in parts(job):
            _undo_placement(part.template, by_name.get(part.name), flavors)
    elif kind == "AppWrapper":
        for component in spec.get("components", []):
            component.pop("podSetInfos", None)
    elif kind in kinds.SERVING and marks.PARENT in dig(spec, "template.metadata.annotations", {}):
        _unmark(spec["template"], _KUEUES_MARKS | ({kinds.QUEUE_LABEL} & labels_of(job).keys()))
    if kind in (*kinds.SUSPENDABLE, *kinds.HALVES) and (workloads or kinds.QUEUE_LABEL in labels_of(job)):
        put(job, KINDS[kind].suspend_at, None)
    if job != before:
        notes.add("removed", "what the controllers wrote into the job: suspension, placement, labels", Ref.of(job))
    return job


def _undo_trainjob(job: Obj) -> None:
    spec = job["spec"]
    first = str(dig(job, "metadata.annotations", {}).pop(_OVERRIDE_INDEX, ""))
    for field in overrides.FIELDS:
        entries = spec.get(field, [])[: int(first) if first.isdecimal() else None]
        put(spec, field, [entry for entry in entries if not _is_kueues(entry)] or None)
    if kinds.QUEUE_LABEL in labels_of(job) and isinstance(spec.get("labels"), dict):
        spec["labels"].pop(kinds.QUEUE_LABEL, None)
        put(spec, "labels", spec["labels"] or None)


def _is_kueues(entry: Obj) -> bool:
    return entry.get("manager") == overrides.KUEUE_MANAGER or topology.POD_SET in dig(entry, "metadata.labels", {})


def _undo_placement(template: Obj, pod_set: Obj | None, flavors: list[Obj]) -> None:
    """Restores the placement that the Workload remembers, or else takes out a flavor's labels."""
    spec = template.get("spec", {})
    if pod_set:
        for key in ("nodeSelector", "tolerations"):
            put(spec, key, copied(dig(pod_set, f"template.spec.{key}")))
        if not dig(pod_set, "topologyRequest.unconstrained"):
            _unmark(template, {topology.UNCONSTRAINED})
    elif topology.POD_SET in dig(template, "metadata.labels", {}):
        for flavor in flavors:
            labels, selector = dig(flavor, "spec.nodeLabels", {}), spec.get("nodeSelector", {})
            if labels and labels.items() <= selector.items():
                put(spec, "nodeSelector", {key: selector[key] for key in selector if key not in labels} or None)
    gates = [gate for gate in spec.get("schedulingGates", []) if not str(dig(gate, "name")).startswith(kinds.KUEUE)]
    put(spec, "schedulingGates", gates or None)
    _unmark(template, _KUEUES_MARKS)


def _undo_pod(pod: Obj, pod_set: Obj | None, flavors: list[Obj]) -> None:
    written = {field: dig(pod, f"metadata.{field}", {}) for field in ("labels", "annotations")}
    _undo_placement(pod, pod_set, flavors)
    for field, marked in written.items():
        if of_group := {key: value for key, value in marked.items() if key.startswith(f"{kinds.KUEUE}/pod-group-")}:
            put(pod, f"metadata.{field}", dig(pod, f"metadata.{field}", {}) | of_group)
    spec = pod["spec"]
    for key in ("nodeName", "priority", "preemptionPolicy", "overhead", "ephemeralContainers"):
        spec.pop(key, None)
    containers = (*spec.get("containers", []), *spec.get("initContainers", []))
    for holder, key in ((spec, "volumes"), *((container, "volumeMounts") for container in containers)):
        kept = [each for each in holder.get(key, []) if not str(dig(each, "name")).startswith(_TOKEN_VOLUME)]
        put(holder, key, kept or None)


def _unmark(holder: Obj, keys: set[str]) -> None:
    for field in ("labels", "annotations"):
        if marked := dig(holder, f"metadata.{field}"):
            put(holder, f"metadata.{field}", {key: value for key, value in marked.items() if key not in keys} or None)
