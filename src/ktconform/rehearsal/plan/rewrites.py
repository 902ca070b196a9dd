"""Manifests of an older Trainer, respelt for one that has `runtimePatches`."""

from ktconform.dialects import overrides
from ktconform.kube.objects import Obj, dig, put
from ktconform.rehearsal import kinds
from ktconform.rehearsal.trees import copied

KUEUES_ENTRY: Obj = {"manager": overrides.KUEUE_MANAGER, "trainingRuntimeSpec": {"template": {"spec": {}}}}
_MANAGER = "example.com/user"


def own_patches(trainjob: Obj) -> list[Obj]:
    """The user's overrides. The list is keyed by manager, so each that had none gets its own."""
    entries = overrides.entries(trainjob)
    if metadata := {key: value for key in ("labels", "annotations") if (value := trainjob["spec"].get(key))}:
        entries.append({"trainingRuntimeSpec": {"template": {"metadata": metadata}}})
    return [
        entry | {"manager": entry.get("manager") or f"{_MANAGER}-{number}"} for number, entry in enumerate(entries, 1)
    ]


def rewritten(manifest: Obj) -> tuple[Obj, list[str]]:
    """The manifest, and what a person must do to theirs to get it."""
    result, edits = copied(manifest), []
    if manifest["kind"] == "TrainJob":
        spec = result["spec"]
        if old := [key for key in (overrides.TEMPLATES, overrides.SPECS, "labels", "annotations") if key in spec]:
            put(spec, overrides.PATCHES, own_patches(manifest) or None)
            for key in old:
                del spec[key]
                edits.append(f"move `spec.{key}` into `spec.{overrides.PATCHES}`")
        if isinstance(processes := dig(spec, "trainer.numProcPerNode"), str):
            put(spec, "trainer.numProcPerNode", int(processes) if processes.isdecimal() else None)
            edits.append("make `spec.trainer.numProcPerNode` a number, or leave it out")
    elif manifest["kind"] in kinds.RUNTIMES:
        for key in ("numProcPerNode", "elasticPolicy"):
            if dig(result, path := f"spec.mlPolicy.torch.{key}") is not None:
                put(result, path, None)
                edits.append(f"remove `{path}`")
    return result, edits
