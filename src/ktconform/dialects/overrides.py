"""A TrainJob's overrides. The suite thinks in `runtimePatches`, and this translates to and from the older lists."""

import copy
import json

from ktconform.kube.objects import Obj, dig, put

PATCHES, TEMPLATES, SPECS = "runtimePatches", "podTemplateOverrides", "podSpecOverrides"
FIELDS = (PATCHES, TEMPLATES, SPECS)
KUEUE_MANAGER = "kueue.x-k8s.io/manager"
JOBS = "trainingRuntimeSpec.template.spec.replicatedJobs"

_JOBSET_METADATA = "trainingRuntimeSpec.template.metadata"
_POD = "template.spec.template"
_OWNERS = "ktconform.example/override-owners"
"""The older lists name no manager, so this annotation remembers whose each entry is, by position."""


def entries(trainjob: Obj) -> list[Obj]:
    """The overrides of a TrainJob of any release, as runtime patches."""
    spec = trainjob.get("spec", {})
    if not spec.keys() & {TEMPLATES, SPECS}:
        return list(spec.get(PATCHES) or [])
    annotations = dig(trainjob, "metadata.annotations", {})
    owners = json.loads(annotations.get(_OWNERS, "[]"))
    first_of_kueue = int(annotations.get("kueue.x-k8s.io/trainjob-override-idx", 10**6))
    found = []
    for index, old in enumerate(spec.get(TEMPLATES) or spec.get(SPECS) or []):
        body = {key: value for key, value in old.items() if key != "targetJobs"}
        pod = body if TEMPLATES in spec else {"spec": body}
        is_marked = index >= first_of_kueue or "kueue.x-k8s.io/podset" in dig(pod, "metadata.labels", {})
        is_kueues = is_marked and not owners
        entry = {"manager": KUEUE_MANAGER if is_kueues else owners.pop(0) if owners else ""}
        targets = old.get("targetJobs") or []
        put(entry, JOBS, [{**job, "template": {"spec": {"template": copy.deepcopy(pod)}}} for job in targets])
        found.append(entry)
    return found


def as_patches(trainjob: Obj) -> Obj:
    if not trainjob.get("spec", {}).keys() & {TEMPLATES, SPECS}:
        return trainjob
    spec = {key: value for key, value in trainjob["spec"].items() if key not in FIELDS}
    return {**trainjob, "spec": {**spec, PATCHES: entries(trainjob)}}


def in_dialect(trainjob: Obj, field: str) -> Obj:
    """The TrainJob as the release whose list is called `field` takes it."""
    if field == PATCHES or PATCHES not in trainjob.get("spec", {}):
        return trainjob
    result = copy.deepcopy(trainjob)
    written, owners = [], []
    for entry in result["spec"].pop(PATCHES):
        for key, values in dig(entry, _JOBSET_METADATA, {}).items():
            result["spec"][key] = result["spec"].get(key, {}) | values
        for pod, targets in _by_template(entry):
            written.append(({"targetJobs": targets} if targets else {}) | _body(pod, field))
            if entry.get("manager") != KUEUE_MANAGER:
                owners.append(entry.get("manager", ""))
    put(result, f"spec.{field}", written or None)
    result["metadata"].setdefault("annotations", {})[_OWNERS] = json.dumps(owners)
    return result


def _body(pod: Obj, field: str) -> Obj:
    return pod if field == TEMPLATES else dict(pod.get("spec", {}))


def _by_template(entry: Obj) -> list[tuple[Obj, list[Obj]]]:
    """Groups the jobs by Pod template, as an older entry has one for all the jobs that it names."""
    groups: dict[str, list[Obj]] = {}
    for job in dig(entry, JOBS, []):
        groups.setdefault(json.dumps(dig(job, _POD, {}), sort_keys=True), []).append({"name": job["name"]})
    if not groups and not dig(entry, _JOBSET_METADATA):
        return [({}, [])]
    return [(json.loads(pod), targets) for pod, targets in groups.items()]
