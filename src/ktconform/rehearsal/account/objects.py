"""The account of the jobs, and of the objects around them."""

from collections import defaultdict

from ktconform.kube.objects import Obj, dig, is_true, owners_of
from ktconform.rehearsal import kinds, wording
from ktconform.rehearsal.account.items import Account
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Verdict
from ktconform.rehearsal.plan.world import PlannedWorld
from ktconform.rehearsal.trees import values_of
from ktconform.report.words import some

_REASONS = {"other-kinds", "never-started"}
"""The gaps that say why a job is not rehearsed, so that it needs no second one."""


def enter(account: Account, inventory: Inventory, world: PlannedWorld, verdicts: list[Verdict] | None) -> None:
    account.exercised(wording.TRIALS, *inventory.trials)
    _jobs(account, inventory, world, verdicts)
    _namespaces(account, inventory, world)
    account.exercised("changed or added by --to-config", *world.changes)
    account.exercised("queues, flavors, classes and runtimes that are rehearsed", *world.judged)
    created = set(map(Ref.of, world.setting))
    skipped = {subject for action, _, subjects in inventory.notes if action == "skipped" for subject in subjects}
    for ref, obj in (inventory.objects | inventory.foreign).items():
        if str(ref) not in skipped:
            _around(account, ref, obj, is_created=ref in created)
    if inventory.new:
        what = "part of a controller's new installation, and not of its configuration"
        account.irrelevant(what, *(ref for ref in inventory.new.objects if ref not in inventory.objects))


def _jobs(account: Account, inventory: Inventory, world: PlannedWorld, verdicts: list[Verdict] | None) -> None:
    for job in world.left_out:
        if job.ref in inventory.foreign or job.ref.kind not in kinds.JOBS:
            account.gap("other-kinds", job.obstacle, job.ref)
        elif verdicts is None and not account.gaps_of(job.ref) & _REASONS:
            account.gap("jobs-not-rehearsed", job.obstacle, job.ref)
    for verdict in verdicts or ():
        subject = wording.name(verdict)
        if verdict.outcome == "not-rehearsed" and not account.gaps_of(subject) & _REASONS:
            account.gap("jobs-not-rehearsed" if verdict.is_job else "objects-not-rehearsed", verdict.summary, subject)
    for job in world.jobs:
        is_half = job.ref.kind in kinds.HALVES or any(values_of(job.sources, "resourceClaims"))
        account.exercised(wording.HALF if is_half else "jobs that are rehearsed", job.ref)
        account.exercised("jobs that another of their shape is rehearsed for", *(each.ref for each in job.stands_for))


def _namespaces(account: Account, inventory: Inventory, world: PlannedWorld) -> None:
    """Names jobs whose queue is in another namespace, as `kubectl -n` or a tool may set theirs."""
    queues = defaultdict(list)
    for ref in map(Ref.of, inventory.of_kind("LocalQueue")):
        queues[ref.name].append(ref)
    for job in world.jobs:
        name = job.queue or dig(job.manifest, "spec.jobTemplate.metadata.labels", {}).get(kinds.QUEUE_LABEL)
        elsewhere = queues.get(str(name), [])
        if not elsewhere or any(ref.namespace == job.ref.namespace for ref in elsewhere):
            continue
        what = f"namespace {job.ref.namespace} has no such queue, but there is {some(list(map(str, elsewhere)), 3)}"
        if job.ref in inventory.homeless:
            what += f"; the job names no namespace, so try `--namespace {elsewhere[0].namespace}`"
        elif inventory.homeless.intersection(elsewhere):
            what += f"; the queue names no namespace, so try `--namespace {job.ref.namespace}`"
        elif job.exported:
            continue
        account.gap("namespace", what, job.ref, *(each.ref for each in job.stands_for))


def _around(account: Account, ref: Ref, obj: Obj, *, is_created: bool) -> None:
    """What gets no entry here ends as a gap."""
    if ref.kind == "Node":
        account.exercised("nodes, which are simulated", ref)
    elif is_created:
        account.exercised("created in the copy", ref)
    elif owners_of(obj) and ref.kind not in kinds.JUDGED:
        account.exercised("made for an owner, and accounted for with it", ref)
    elif ref.kind == "PriorityClass":
        account.irrelevant("part of the cluster itself", ref)
    elif ref.kind in ("ServiceAccount", "PersistentVolumeClaim", "AdmissionCheck"):
        account.irrelevant("no rehearsed job uses it as it is written", ref)
    elif ref.kind == "Workload" and is_true(obj, "Finished"):
        account.irrelevant("a finished Workload with no owner", ref)
