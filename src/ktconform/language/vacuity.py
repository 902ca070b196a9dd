"""Steps that could not fail, or could not hold, whatever the cluster did."""

import difflib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from ktconform.kube import schemas
from ktconform.kube.objects import Obj, dig, keys_of
from ktconform.language import needs, states
from ktconform.language.needs import Needs
from ktconform.language.readers import traits_in
from ktconform.language.subjects import DEFAULT_QUEUE, JOB, Subject, group_of
from ktconform.language.traits import Trait, family, locate
from ktconform.model.kinds import JOB_KINDS, KINDS, descendants
from ktconform.releases import catalogue, manifests
from ktconform.spec.model import Creation


class Walk:
    """Goes through a scenario's steps in order, knowing what each has created."""

    def __init__(self, whole: Needs) -> None:
        """`whole` is what all the scenario's steps need together."""
        self._created: dict[tuple[str, str], Creation] = {}
        self._is_opaque = whole.is_opaque
        self._fields_seen: list[list[str]] = []
        self._has_own_owners = any(each.owned for each in whole.creates)
        has_default = any(each[:2] == ("LocalQueue", DEFAULT_QUEUE) for each in whole.creates)
        self._may_queue = bool(whole.names_a_queue or whole.is_opaque or whole.settings or has_default)

    def mistakes(self, needed: Needs, values: Mapping[str, Any]) -> Iterator[str]:
        """Those of the next step, from what it needs and the values in its slots."""
        if unknown := [each for each in needed.subjects if (each.group, each.name) not in self._created]:
            yield from () if self._is_opaque else [self._undefined(unknown[0])]
        else:
            for claim in (values, *needed.rows):
                if claim.get("subject"):
                    yield from self._in_claim(claim, needed.denies)
        for each in needed.creates:
            if (key := (group_of(each.kind), each.name)) not in self._created or each.kind in JOB_KINDS:
                self._created[key] = each
        mentioned = (*values.get("traits", ()), *traits_in(values.get("qualities")))
        self._fields_seen += [_field(trait) for trait in mentioned if trait.is_field and trait.absent == needed.denies]

    def _undefined(self, subject: Subject) -> str:
        names = [name for group, name in self._created if group == subject.group]
        hint = "".join(f'; did you mean "{each}"?' for each in difflib.get_close_matches(subject.name, names, 1))
        what = "anything" if subject.group == JOB else f"a {subject.group}"
        return f'no earlier step creates {what} called "{subject.name}"{hint}'

    def _in_claim(self, values: Mapping[str, Any], denies: bool) -> Iterator[str]:
        subject: Subject = values["subject"]
        root = self._created[subject.group, subject.name]
        kind = "Override" if subject.manager else subject.below or root.kind
        if subject.manager and root.kind != "TrainJob":
            yield f"a {root.kind} has no overrides"
        if subject.below:
            yield from self._never_below(root, root.kind, subject.below)
        if subject.below == "Workload" and not self._may_queue:
            yield f'"{root.name}" names no queue, so it has no Workload'
        if thing := values.get("thing") or needs.counted(values.get("qualities", "")):
            yield from self._never_below(root, kind, states.THINGS[thing][0])
        state = values.get("state", "").partition(" because of ")[0]
        if state and not states.can_be(kind, state):
            hint = f'; say: the Workload of "{root.name}"' if states.can_be("Workload", state) else ""
            yield f"a {kind} is never said to be {state}{hint}"
        if state == "replaced" and not subject.below:
            yield "only what is below a job can be replaced"
        if state in states.OVER_TIME and root.tried:
            yield f'"{root.name}" was only tried, so it has no history'
        for trait in traits_in(values.get("qualities")):
            yield from self._in_trait(kind, trait, passes_if_missing=trait.absent != denies)

    def _never_below(self, root: Creation, kind: str, below: str) -> Iterator[str]:
        if root.tried:
            yield f'"{root.name}" was only tried, so nothing is ever below it'
        elif kind in KINDS and not self._has_own_owners:
            is_queued = below == "Workload" and KINDS[kind].role == "job"
            if below not in descendants(kind) and not is_queued:
                yield f"a {kind} never has a {below} below it"

    def _in_trait(self, kind: str, trait: Trait, *, passes_if_missing: bool) -> Iterator[str]:
        if not trait.codec:
            if family(kind) not in trait.definition.get("of", [family(kind)]):
                yield f"a {kind} has no {trait.name}"
            return
        try:
            keys = keys_of(locate({}, kind, trait).path)
        except ValueError as error:
            yield str(error)
            return
        is_seen = trait.is_field and any(each[: len(_field(trait))] == _field(trait) for each in self._fields_seen)
        if passes_if_missing and not is_seen and (trait.is_field or KINDS[kind].api) and not _has_field(kind, keys):
            yield (
                f"a {kind} has no field {'.'.join(keys)} that is known here, so its absence would prove nothing; "
                "if it has one, give or look at that field in an earlier step"
            )


def _field(trait: Trait) -> list[str]:
    return keys_of((trait.value or "").partition(": ")[0])


def _has_field(kind: str, keys: list[str]) -> bool:
    """Whether the kind has a field, by Kubernetes's types or by the default releases' CRDs, fetched on demand."""
    if keys in (["spec"], ["status"]):
        return True
    if keys[:1] == ["metadata"]:
        return schemas.built_in_has("V1ObjectMeta", keys[1:])
    if kind == "Override":
        kind, keys = "TrainJob", ["spec", "runtimePatches", *keys]
    if controller := KINDS[kind].controller:
        return any(
            schemas.custom_has(crd, keys) for crd in _manifests(controller) if dig(crd, "spec.names.kind") == kind
        )
    return schemas.built_in_has(f"V1{kind}", keys)


@cache
def _manifests(controller: str) -> list[Obj]:
    version = (catalogue.choose(None, None, None) | catalogue.choose_add_ons({}))[controller]
    assert version
    return manifests.released(catalogue.program(controller), version, lambda _: None)
