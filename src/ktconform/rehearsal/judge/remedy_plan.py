"""Which steps are worth rehearsing for what an upgrade was seen to break."""

from collections import defaultdict
from dataclasses import dataclass, field

from ktconform.dialects import overrides
from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal.judge.faults import STALLS, UNSERVED
from ktconform.rehearsal.judge.findings import Findings
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Check, Step
from ktconform.rehearsal.plan.rewrites import own_patches, rewritten
from ktconform.rehearsal.plan.world import PlannedWorld

COMMAND = 'bash runbook.sh --context "$CONTEXT"'


@dataclass
class RemedyPlan:
    delete: list[Ref] = field(default_factory=list)
    """They stall a controller."""
    pause: list[Ref] = field(default_factory=list)
    """TrainJobs that are paused for the upgrade, and get a new JobSet after it."""
    patch: list[Ref] = field(default_factory=list)
    """Those of them whose `runtimePatches` must be written."""
    with_overrides: set[Ref] = field(default_factory=set)
    """Those that have overrides of their user's."""
    edits: dict[Ref, list[str]] = field(default_factory=dict)
    """Changes to the manifests that are submitted from then on."""

    converted: dict[Ref, Obj] = field(default_factory=dict)
    """The `apiVersion` and `spec` that the API server converts those to whose own version is no longer served."""
    settings: dict[str, list[str]] = field(default_factory=dict)
    """By controller, what to change in its settings as it is upgraded."""
    untried: set[Ref] = field(default_factory=set)
    """The jobs of which no true copy could be made, so that it is not known what they need."""

    def __bool__(self) -> bool:
        return bool(self.delete or self.pause or self.edits or self.settings)

    def rewrite(self, manifest: Obj) -> Obj:
        ref = Ref.of(manifest)
        return rewritten(manifest)[0] | self.converted.get(ref, {}) if ref in self.edits else manifest

    def advice(self, ref: Ref) -> list[str]:
        advice = []
        if ref in self.delete:
            advice.append("Delete it before the upgrade.")
        if ref in self.pause:
            patch = f"write its `spec.{overrides.PATCHES}`, " * (ref in self.patch)
            advice.append(f"Pause it before the upgrade. Afterwards {patch}delete its JobSet, and resume it.")
        if ref in self.edits:
            advice.append(f"In its manifest, {'; '.join(self.edits[ref])}.")
        return advice

    def steps(self, upgrade: str, named: dict[Ref, list[str]]) -> list[Step]:
        """What the runbook does and asks for. `named` gives each job with all that it stands for."""

        def step(text: str, refs: list[Ref]) -> list[Step]:
            objects = [name for ref in refs for name in named.get(ref, [str(ref)])]
            return [Step(text=text, objects=objects)] if refs else []

        by_edit = defaultdict(list)
        for ref, edits in self.edits.items():
            for edit in edits:
                by_edit[edit].append(ref)
        holds = " It holds every ClusterQueue." * bool(self.pause or self.delete)
        convert = f"writes their `spec.{overrides.PATCHES}`, " * bool(self.patch)
        return [
            Step(text=f"Start the runbook. It backs up, and pauses GitOps sync.{holds}", command=COMMAND),
            *step("It pauses these TrainJobs, and waits until their Pods are gone.", self.pause),
            *step("It deletes these, which would stall the new controllers. Submit them anew later.", self.delete),
            *(Step(text=text) for texts in self.settings.values() for text in texts),
            *(each for edit, refs in by_edit.items() for each in step(f"In the manifests of these, {edit}.", refs)),
            Step(text=f"{upgrade} The runbook stops and asks for that; run it again each time.", command=COMMAND),
            *step(f"It {convert}has Trainer build their JobSets anew, and resumes those that it paused.", self.pause),
            Step(text="It puts the queues and the sync back as they were, and checks every TrainJob."),
        ]


def plan_remedy(world: PlannedWorld, upgraded: Findings, checks: dict[Ref, list[Check]]) -> RemedyPlan:
    remedy_plan = RemedyPlan(untried=set(upgraded.unbuilt))
    for setting in upgraded.settings:
        if setting.corrected or (checks and setting.field == "crds"):
            remedy_plan.settings.setdefault(setting.controller, []).append(setting.remedy)
    manifests = world.judged | world.changes | {job.ref: job.manifest for job in world.jobs} if checks else {}
    has_patches = upgraded.override_field == overrides.PATCHES
    for ref, manifest in manifests.items():
        broken = {check.disturbance for check in checks.get(ref, ()) if check.outcome == "broken"}
        sightings = upgraded.sightings.get(ref, [])
        if has_patches and "resubmit" in broken and (edits := rewritten(manifest)[1]):
            remedy_plan.edits[ref] = edits
        if stored := next((each.stored for each in sightings for f in each.faults if f.code == UNSERVED), None):
            remedy_plan.converted[ref] = {key: stored[key] for key in ("apiVersion", "spec") if key in stored}
            edit = f"change `apiVersion` to `{stored['apiVersion']}`, with the `spec` that `kubectl get` then gives"
            remedy_plan.edits[ref] = [edit]
        if any(fault.code == STALLS for sighting in sightings for fault in sighting.faults):
            remedy_plan.delete.append(ref)
        elif ref.kind == "TrainJob" and sightings and (view := sightings[0].view) and not view.has_ended:
            managers = [entry.get("manager") for entry in dig(view.job, f"spec.{overrides.PATCHES}", [])]
            lacks_entry = bool(upgraded.copies[ref].workloads) and overrides.KUEUE_MANAGER not in managers
            lost_overrides = any(path.removeprefix("spec.") in overrides.FIELDS for path in sightings[0].lost_fields)
            if broken - {"resubmit"} or lost_overrides:
                remedy_plan.pause.append(ref)
                if has_patches and (lacks_entry or lost_overrides):
                    remedy_plan.patch.append(ref)
                    remedy_plan.with_overrides.update([ref] if own_patches(manifest) else [])
    return remedy_plan
