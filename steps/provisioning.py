"""Provisioning checks, and the autoscaler that answers them."""

from collections.abc import Sequence
from datetime import UTC, datetime

from ktconform.engine import update
from ktconform.engine.create import Creator
from ktconform.engine.refusals import Obstacle
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, condition, describe, dig, name_of, put, uid_of
from ktconform.language import needs, writers
from ktconform.language.codecs import pairs
from ktconform.language.needs import Needs
from ktconform.language.phrases import phrase
from ktconform.language.readers import reads
from ktconform.language.subjects import JOB, Subject
from ktconform.language.traits import Trait
from ktconform.language.writers import Surroundings, writes
from ktconform.model.blueprints import blueprint
from ktconform.model.kinds import KINDS
from ktconform.observe.checks import Broken, CheckResult
from ktconform.observe.snapshot import Snapshot

_CONFIG = "ProvisioningRequestConfig"
_MADE_BY_KUEUE = ("ProvisioningRequest", "PodTemplate")
_CONTROLLER = "kueue.x-k8s.io/provisioning-request"


def _new_check(name: str) -> Needs:
    made = needs.total(needs.of_creation(kind, f"{kind} of {name}") for kind in _MADE_BY_KUEUE)
    return made + needs.of_creation("AdmissionCheck", name) + needs.of_creation(_CONFIG, name)


@phrase(
    'a provisioning check "{name}"[, whose name has {number} characters][ {alone}][ with {traits}]',
    role="request",
    needs=_new_check,
    alone="without its config",
)
def a_provisioning_check(world: World, name: str, number: int, alone: str, traits: Sequence[Trait]) -> None:
    """Creates an admission check that Kueue answers through ProvisioningRequests, and a config of the same name.

    The traits are the config's. It retries a failure once, after a second. A queue lists the check among its checks.
    """
    creator = Creator(world)
    if not alone:
        creator.fixture(_CONFIG, name, traits)
    check = blueprint("AdmissionCheck", creator.scoped(name).ljust(number or 0, "n"), {})
    config = {"apiGroup": KINDS[_CONFIG].group, "kind": _CONFIG, "name": creator.scoped(name)}
    check["spec"] = {"controllerName": _CONTROLLER, "parameters": config}
    creator.create(JOB, name, check)
    for kind in ("AdmissionCheck", *_MADE_BY_KUEUE):
        world.sandbox.follow(kind)
    _await_notice(world, world.made(name).created, "False" if alone else "True")


def _await_notice(world: World, check: Obj, active: str) -> None:
    def is_noticed(snapshot: Snapshot) -> CheckResult:
        status = condition(snapshot.live.get(uid_of(check), {}), "Active").get("status")
        return CheckResult(status == active, f"Active={status}" if status else "no status", describe(check))

    try:
        world.observer.eventually(f"Kueue reports the check as Active={active}", is_noticed)
    except Broken as broken:
        if world.session.disposable or broken.result.seen != "no status":
            raise
        raise Obstacle("Kueue takes no notice of provisioning checks, as when it started before their CRD") from broken


@phrase(
    'the autoscaler marks the request of "{name}" as {news}[, saying "{message}"][ with {traits}]',
    role="request",
    needs=needs.of_job,
    news="Accepted|Provisioned|Failed|BookingExpired|CapacityRevoked",
)
def autoscaler_marks(world: World, name: str, news: str, message: str, traits: Sequence[Trait]) -> None:
    """Adds that condition to the job's latest ProvisioningRequest. One that is Accepted is not Provisioned yet."""
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    statuses = {news: "True"} | ({"Provisioned": "False"} if news == "Accepted" else {})
    added = [
        {"type": kind, "status": status, "reason": news, "message": message, "lastTransitionTime": now}
        for kind, status in statuses.items()
    ]

    def mark(request: Obj) -> None:
        kept = [each for each in dig(request, "status.conditions", []) if each["type"] not in statuses]
        put(request, "status.conditions", kept + added)
        writers.give(request, request["kind"], traits, Creator(world))

    update.edit(world, world.find(Subject.parse(f'the ProvisioningRequest of "{name}"'))[-1], mark, "status")


@writes("checks")
def _checks(queue: Obj, _: str, trait: Trait, around: Surroundings) -> None:
    listed = [{"name": name_of(around.current(name))} for name in trait.items]
    put(queue, "spec.admissionChecksStrategy.admissionChecks", listed)


@writes("selector from details")
def _selector_from_details(config: Obj, _: str, trait: Trait, __: Surroundings) -> None:
    listed = [{"key": key, "valueFromProvisioningClassDetail": detail} for key, detail in pairs(trait.items).items()]
    put(config, "spec.podSetUpdates.nodeSelector", listed)


@reads("Pod counts")
def _pod_counts(request: Obj, *_: object) -> list[str]:
    return [str(each["count"]) for each in dig(request, "spec.podSets", [])]


@reads("check message")
def _check_message(workload: Obj, *_: object) -> list[str]:
    return [each["message"] for each in dig(workload, "status.admissionChecks", []) if each.get("message")]
