"""A check, as the fields that kubectl can print and the values that they had."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ktconform.engine import claims
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, dig, labels_of, name_of, uid_of
from ktconform.language import traits
from ktconform.language.needs import counted
from ktconform.language.readers import traits_in
from ktconform.language.states import STATES, THINGS
from ktconform.language.subjects import Subject
from ktconform.language.suite import Suite
from ktconform.model.kinds import SUSPENDABLE
from ktconform.observe.snapshot import Snapshot
from ktconform.report.model import Look


class Field(NamedTuple):
    label: str
    path: str
    key: str = ""
    """Of the mapping at the path. It may hold dots."""


def _condition(name: str, part: str = "status") -> Field:
    return Field(name if part == "status" else part, f"status.conditions[type={name}].{part}")


_QUEUE = Field("reservedIn", "status.admission.clusterQueue")
_SUSPEND = Field("suspend", "spec.suspend")
_GATES = Field("gates", "spec.schedulingGates")
_DELETING = Field("deleting", "metadata.deletionGracePeriodSeconds")
_ACTIVE = Field("active", "spec.active")
_ENDS = [_condition("Complete"), _condition("Completed"), _condition("Failed")]
_TO_WAIT_FOR = {
    **dict.fromkeys(("pending", "without quota", "reserved"), _QUEUE),
    **dict.fromkeys(("suspended", "unsuspended", "running", "stopped", "waiting"), _SUSPEND),
    **dict.fromkeys(("gated", "ungated"), _GATES),
    **dict.fromkeys(("present", "being deleted", "gone"), _DELETING),
    **{state: _condition(state.title()) for state in ("admitted", "finished")},
    "inactive": _ACTIVE,
}
_WHOLE_STATE = {
    "Workload": [_QUEUE, *map(_condition, ("Admitted", "Evicted", "Finished")), _ACTIVE],
    "Pod": [_GATES, Field("phase", "status.phase"), _DELETING],
}
_IDENTITY = [Field("uid", "metadata.uid"), Field("generation", "metadata.generation")]
_OF_ASSIGNMENTS = {"charge": "resourceUsage", "flavors": "flavors"}
_VARIES = re.compile(r"\n|\d{4}-\d\d-\d\dT\d\d:|[0-9a-f]{8}(-[0-9a-f]{4}){3}-")
_ANY = "[a-z0-9]+"


def resource_of(world: World, kind: str) -> str:
    """As kubectl takes it, such as `workloads.v1beta2.kueue.x-k8s.io`."""
    resource = world.sandbox.resource(kind)
    group, _, version = resource.api_version.rpartition("/")
    return f"{resource.plural}.{version}.{group}" if group else resource.plural


def name_pattern(obj: Obj, snapshot: Snapshot) -> str:
    """A regular expression for the object's name on any cluster, where its generated parts will differ."""
    generated = _generated_parts(snapshot)
    return "-".join(_ANY if part in generated else part.replace(".", r"\.") for part in name_of(obj).split("-"))


def _generated_parts(snapshot: Snapshot) -> set[str]:
    generated = {labels_of(each).get("pod-template-hash", "") for each in snapshot.last.values()}
    for each in snapshot.last.values():
        last = name_of(each).rpartition("-")[2]
        is_hashed = each["kind"] == "Workload" and re.fullmatch("[0-9a-f]{5}", last)
        if is_hashed or (len(last) == 5 and name_of(each).startswith(dig(each, "metadata.generateName", " "))):
            generated.add(last)
    return generated - {""}


class Looks:
    def __init__(self, world: World, suite: Suite) -> None:
        self._world = world
        self._suite = suite

    def of_step(self, number: int, revision: int, *, is_broken: bool) -> list[Look]:
        """What shows, at this revision, that a step holds or is broken. Empty where no fields can tell."""
        step = self._world.scenario.steps[number - 1]
        [definition] = self._suite.vocabulary.matching(step)
        given = definition.arguments(step)
        subject = given.get("subject")
        if definition.role not in ("check", "answer") or not isinstance(subject, Subject):
            return []
        made, snapshot = self._world.made(subject.name, subject.group), self._world.observer.snapshot_at(revision)
        if definition.role == "answer" and self._world.answer and self._world.answer.refusal:
            return []
        if not self._shows(subject, given, snapshot, is_broken):
            return []
        check = _Step(self._world, subject, snapshot, number, is_broken)
        if made.dry_run:
            return check.of_dry_run(given) if is_broken else []
        found = list(check.looks(given))
        return [each for each in found if each] if all(found) or not is_broken else []

    def _shows(self, subject: Subject, given: dict[str, Any], snapshot: Snapshot, is_broken: bool) -> bool:
        """Whether the objects are still as the step found them, and not only were so for a moment."""
        is_denied = "never" in given.get("verb", "") or "thing" in given
        if given.get("thing"):
            claim = claims.counting(self._world, subject, given["thing"], bool)
        elif given.get("state"):
            claim = claims.being(self._world, subject, given["state"], of_any=is_denied)
        elif given.get("qualities"):
            claim = claims.having(self._world, subject, given["qualities"], of_any=is_denied)
        else:
            return False
        holds = bool(claim(snapshot)) != is_denied
        return not holds if is_broken else holds and not is_denied


class _Step:
    """One that held gets the least that is worth waiting for, and one that broke gets all that it depends on."""

    def __init__(self, world: World, subject: Subject, snapshot: Snapshot, number: int, is_broken: bool) -> None:
        self._world, self._subject, self._snapshot = world, subject, snapshot
        self._number, self._is_broken = number, is_broken
        self._made = world.made(subject.name, subject.group)
        self._kind = subject.below or self._made.created["kind"]
        self._objects = subject.ever(self._made, snapshot)

    def looks(self, given: dict[str, Any]) -> Iterator[Look | None]:
        """None stands for a part of the check that cannot be put into fields."""
        if thing := given.get("thing") or counted(given.get("qualities") or ""):
            kind = THINGS[thing][0]
            if self._is_broken:
                yield self._look(kind, [], _WHOLE_STATE.get(kind, [_DELETING]))
            elif below := self._below(kind):
                yield self._look(kind, below, _WHOLE_STATE["Pod"][:1] if kind == "Pod" else [_DELETING])
        elif state := given.get("state"):
            yield from self._of_state(*state.partition(" because of ")[::2])
        elif not self._objects:
            yield self._look(self._kind, [], [_DELETING])
        else:
            for trait in traits.parse(given["qualities"]):
                yield self._own(self._fields_of(trait))

    def of_dry_run(self, given: dict[str, Any]) -> list[Look]:
        """A look at the answer to a request that stored nothing."""
        answer = self._made.created
        if state := given.get("state"):
            parts = [[_TO_WAIT_FOR[state]] if state in ("suspended", "unsuspended", "gated", "ungated") else []]
        else:
            parts = [self._fields_of(trait) for trait in traits_in(given.get("qualities"))]
        fields = [field for part in parts for field in part]
        if not (parts and all(parts)) or _VARIES.search(line := _line(answer, fields)):
            return []
        aim = {"resource": resource_of(self._world, answer["kind"]), "pattern": name_of(answer)}
        return [Look(step=self._number, fields=_template(fields), lines=[line], is_answer=True, **aim)]

    def _of_state(self, state: str, cause: str) -> Iterator[Look | None]:
        if not self._is_broken:
            yield self._own(
                [_TO_WAIT_FOR[state]] if state in _TO_WAIT_FOR else _ENDS * (state in ("complete", "failed"))
            )
            if state in ("running", "stopped", "waiting"):
                yield from self._children(is_suspended=state != "running")
            if state == "waiting" and self._below("Workload"):
                yield self._look("Workload", self._below("Workload"), [_QUEUE])
        elif state in ("unchanged", "the original", "replaced"):
            yield self._compared(_IDENTITY if state == "unchanged" else _IDENTITY[:1], is_changed=state != "replaced")
        elif state in ("running", "stopped", "waiting") and self._kind != "Pod":
            yield self._own([_SUSPEND])
            yield self._look("Pod", [], _WHOLE_STATE["Pod"])
            if self._below("Workload") or state == "waiting":
                yield self._look("Workload", self._below("Workload"), _WHOLE_STATE["Workload"] + self._why(cause))
        elif state in STATES or state == "gone":
            own = _ENDS if state in ("complete", "failed") else [_TO_WAIT_FOR[state]] if state in _TO_WAIT_FOR else []
            yield self._own(list(dict.fromkeys(_WHOLE_STATE.get(self._kind, []) + own + self._why(cause))))
        else:
            yield None

    def _children(self, *, is_suspended: bool) -> Iterator[Look | None]:
        """The jobs that have been made for the subject, so that no later request overtakes their controller."""
        for kind in SUSPENDABLE:
            live = (each for each in self._below(kind) if uid_of(each) in self._snapshot.live)
            if alike := [each for each in live if bool(dig(each, _SUSPEND.path)) == is_suspended]:
                yield self._look(kind, alike, [_SUSPEND])

    def _why(self, cause: str) -> list[Field]:
        return [_condition("QuotaReserved", "message")] if cause else []

    def _fields_of(self, trait: traits.Trait) -> list[Field]:
        obj = self._objects[-1]
        if self._subject.manager:
            return []
        if trait.name in _OF_ASSIGNMENTS:
            names = [each["name"] for each in dig(obj, "spec.podSets", []) if trait.job in ("", each["name"])]
            path = f"status.admission.podSetAssignments[name={{}}].{_OF_ASSIGNMENTS[trait.name]}"
            return [Field(name, path.format(name)) for name in names]
        if not trait.codec:
            return []
        place = traits.locate(obj, obj["kind"], trait)
        label = "/".join(filter(None, [trait.job, place.path.rpartition(".")[2].partition("[")[0]]))
        if dig(obj, place.path) != dig(self._world.dialect.read(obj), place.path):
            return []
        if trait.name == "condition":
            parts = (
                (re.split(r"[=: ]", item)[0], part)
                for item in trait.items
                for part, mark in (("status", ""), ("reason", "("), ("message", ":"))
                if mark in item
            )
            return [_condition(*each) for each in parts if each[0].isalnum()]
        keys = [item.partition("=")[0] for item in trait.items] if trait.is_partial else []
        if trait.definition["codec"] == "pairs" and keys and "*" not in "".join(keys):
            return [Field(key, place.path, key) for key in keys]
        return [Field(label, place.path, place.key)]

    def _below(self, kind: str) -> list[Obj]:
        return [each for obj in self._objects for each in self._snapshot.ever_below(uid_of(obj), kind)]

    def _own(self, fields: Sequence[Field]) -> Look | None:
        """A look at the subject. If that is an answer to a request, the object must still say the same."""
        created = self._made.created
        if self._subject.as_created and _line(created, fields) != _line(self._objects[0], fields):
            return None
        return self._look(self._kind, self._objects, fields) if fields else None

    def _compared(self, fields: Sequence[Field], *, is_changed: bool) -> Look | None:
        """A look that is compared with the same one from before the latest When step."""
        if not self._objects:
            return None
        look = self._look(self._kind, self._objects, fields, may_vary=True)
        assert look
        earlier = self._lines(self._world.observer.snapshot_at(self._world.mark), self._kind, look.pattern, fields)
        if not earlier or (earlier != look.lines) != is_changed:
            return None
        return look.model_copy(update={"lines": [], "changed": is_changed})

    def _look(self, kind: str, among: Sequence[Obj], fields: Sequence[Field], *, may_vary: bool = False) -> Look | None:
        """A look at the objects that are named like those `among`, or with none at all of the kind."""
        pattern = "|".join(dict.fromkeys(name_pattern(obj, self._snapshot) for obj in among)) or "[^ ]+"
        lines = self._lines(self._snapshot, kind, pattern, fields)
        parts = {part for line in lines for part in re.findall("[a-z0-9]+", line)}
        if not may_vary and (any(map(_VARIES.search, lines)) or parts & _generated_parts(self._snapshot)):
            return None
        namespace = dig(among[0] if among else self._made.created, "metadata.namespace", "")
        template = _template(fields)
        resource = resource_of(self._world, kind)
        return Look(
            step=self._number, resource=resource, namespace=namespace, pattern=pattern, fields=template, lines=lines
        )

    def _lines(self, snapshot: Snapshot, kind: str, pattern: str, fields: Sequence[Field]) -> list[str]:
        namespace = dig(self._made.created, "metadata.namespace")
        here = (each for each in snapshot.of_kind(kind) if dig(each, "metadata.namespace") in (None, namespace))
        return sorted(_line(each, fields) for each in here if re.fullmatch(pattern, name_of(each)))


def _template(fields: Sequence[Field]) -> str:
    return " ".join(f"{field.label}={{{_json_path(field)}}}" for field in fields)


def _json_path(field: Field) -> str:
    path = re.sub(r"\[([^=\]]+)=([^\]]*)\]", r'[?(@.\1=="\2")]', field.path)
    return f".{path}" + ("." + field.key.replace(".", r"\.") if field.key else "")


def _line(obj: Obj, fields: Sequence[Field]) -> str:
    """What kubectl prints for these fields."""

    def printed(field: Field) -> str:
        value = dig(obj, field.path)
        value = value.get(field.key) if field.key and value else value
        if value is None or isinstance(value, str):
            return value or ""
        text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return re.sub("[<>&]", lambda found: f"\\u{ord(found[0]):04x}", text)

    return " ".join(f"{field.label}={printed(field)}" for field in fields)
