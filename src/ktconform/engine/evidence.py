"""What a scenario leaves for whoever looks into it."""

import contextlib
import heapq
import json

import yaml

from ktconform.engine.world import World
from ktconform.errors import Outage
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, condition, describe, dig, is_deleting, merge_patch, name_of, uid_of
from ktconform.language.codecs import CODECS
from ktconform.model.kinds import JOB_KINDS
from ktconform.observe.snapshot import state_of
from ktconform.report.model import Moment, ScenarioResult

SCHEDULER_CANARY = "scheduler-canary"
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_REASON_OF = {"pending": "QuotaReserved", "evicted": "Evicted", "finished": "Finished", "failed": "Failed"}


def timeline(world: World) -> list[Moment]:
    """Each change of state, and each of our own edits, on each of the scenario's clusters."""
    elsewhere = (
        [moment.model_copy(update={"name": f"{moment.name} on {name}"}) for moment in _timeline(worker)]
        for name, worker in world.workers.items()
    )
    return list(heapq.merge(_timeline(world), *elsewhere, key=lambda moment: moment.at))


def _timeline(world: World) -> list[Moment]:
    moments: list[Moment] = []
    states: dict[str, str] = {}
    for change in world.sandbox.history.changes():
        obj, uid = change.obj, uid_of(change.obj)
        if obj["kind"] not in JOB_KINDS or obj["kind"] == "ReplicaSet":
            continue
        state = "deleted" if change.deleted or (obj["kind"] == "Pod" and is_deleting(obj)) else state_of(obj)
        is_edit = uid in states and change.revision in world.sandbox.own_revisions and not change.deleted
        if state != states.get(uid) or is_edit:
            note = "changed by the scenario" if is_edit else world.plainly(_note(obj, state))
            # Watches deliver out of step; the order is the cluster's.
            at = max(round(change.at, 2), moments[-1].at if moments else 0)
            moments.append(Moment(at=at, kind=obj["kind"], name=name_of(obj), state=state, note=note))
        states[uid] = state
    return moments


def _note(obj: Obj, state: str) -> str:
    """Why it is in that state, or where it is to run."""
    if state in ("admitted", "reserved"):
        assignments = dig(obj, "status.admission.podSetAssignments", [])
        return "flavor " + ", ".join(
            sorted({name for each in assignments for name in each.get("flavors", {}).values()})
        )
    if state == "active":
        template = dig(obj, "spec.replicatedJobs[0].template.spec.template") or dig(obj, "spec.template", obj)
        selects = CODECS["pairs"].decode(dig(template, "spec.nodeSelector", {}))
        tolerates = CODECS["tolerations"].decode(dig(template, "spec.tolerations", []))
        said = (
            f"{verb} {', '.join(items)}" for verb, items in (("selects", selects), ("tolerates", tolerates)) if items
        )
        return "; ".join(said)
    return str(condition(obj, _REASON_OF.get(state, "")).get("reason", ""))


def gather(world: World, result: ScenarioResult, events: list[Obj] | None = None) -> dict[str, str]:
    """The files of the evidence folder. The controllers' latest warning is added to what a step saw."""
    events = events or []
    warnings = [each for each in events if each.get("type") == "Warning" and each.get("reason") != "Pending"]
    warnings = [each for each in warnings if dig(each, "involvedObject.name") != SCHEDULER_CANARY]
    for finding in result.findings:
        if warnings and finding.waited:
            finding.seen += world.plainly(f"; last warning: {warnings[-1]['reason']}: {warnings[-1].get('message')}")
    files = _files(world, events)
    for name, worker in world.workers.items():
        files |= {f"{name}-{file}": text for file, text in _files(worker, events_of(worker) if events else []).items()}
    return files


def _files(world: World, events: list[Obj]) -> dict[str, str]:
    last: dict[str, Obj] = {uid_of(made.latest): _trimmed(made.latest) for made in world.sandbox.made}
    seen: dict[str, Obj] = {}
    history = []
    for change in world.sandbox.history.changes():
        if change.obj["kind"] != "Event":
            obj, uid = _trimmed(change.obj), uid_of(change.obj)
            what = (
                "deleted" if change.deleted else json.dumps(merge_patch(seen[uid], obj)) if uid in seen else "created"
            )
            who = " by the scenario" if change.revision in world.sandbox.own_revisions else ""
            history.append(f"+{change.at:.2f}s {describe(obj)}{who}: {what}\n")
            last[uid] = seen[uid] = obj
    return {
        "objects.yaml": yaml.dump_all(json.loads(json.dumps(list(last.values()))), Dumper=_Dumper, sort_keys=False),
        "history.txt": "".join(history),
        "events.txt": "".join(map(_event_line, events)),
    }


def events_of(world: World) -> list[Obj]:
    """Those in the scenario's namespace, oldest first; none if they cannot be listed."""
    with contextlib.suppress(Outage, Refused):
        events = world.sandbox.api.list(world.sandbox.resource("Event"), world.sandbox.namespace)
        return sorted(events, key=lambda each: int(each["metadata"]["resourceVersion"]))
    return []


def _event_line(event: Obj) -> str:
    about = f"{dig(event, 'involvedObject.kind')} {dig(event, 'involvedObject.name')}"
    return f"{event.get('type')} {event.get('reason')} {about}: {event.get('message')}\n"


def _trimmed(obj: Obj) -> Obj:
    return {**obj, "metadata": {key: value for key, value in obj["metadata"].items() if key != "managedFields"}}
