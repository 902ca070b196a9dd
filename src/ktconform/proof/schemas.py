"""Changes to CRDs. They hold for the whole cluster, so they are made in rounds."""

import copy
from collections.abc import Iterable, Mapping

from ktconform.errors import BadInput
from ktconform.kube.objects import Obj
from ktconform.proof.faults import PlantedFault, SchemaChange

_RULES = "x-kubernetes-validations"


def kind_of(change: SchemaChange) -> str:
    return change.crd.partition(" ")[0]


def rounds(faults: Mapping[str, PlantedFault]) -> list[dict[str, PlantedFault]]:
    """Splits faults into rounds, so that two which change one field cannot pass for each other."""
    found: list[dict[str, PlantedFault]] = []
    for name, fault in faults.items():
        fitting = next((each for each in found if not _fields([fault]) & _fields(each.values())), None)
        if fitting is None:
            found.append(fitting := {})
        fitting[name] = fault
    return found


def _fields(faults: Iterable[PlantedFault]) -> set[str]:
    return {change.crd for fault in faults for change in fault.schema_changes}


def changed(crd: Obj, changes: Iterable[SchemaChange]) -> Obj:
    result = copy.deepcopy(crd)
    stored = next(version for version in result["spec"]["versions"] if version["storage"])
    for change in changes:
        try:
            _alter(_field(stored["schema"]["openAPIV3Schema"], change), change)
        except KeyError as error:
            raise BadInput(f"a fault changes {change.crd}, and that CRD has no {error}") from error
    return result


def _field(schema: Obj, change: SchemaChange) -> Obj:
    """The schema of a field, made if it is to be given a type. `list[]` is an item of the list."""
    for name in filter(None, change.crd.partition(" ")[2].split(".")):
        fields = schema["properties"]
        schema = fields.setdefault(name, {}) if "type" in change.set else fields[name.removesuffix("[]")]
        schema = schema["items"] if name.endswith("[]") else schema
    return schema


def _alter(field: Obj, change: SchemaChange) -> None:
    for keyword in change.drop:
        del field[keyword]
    if change.drop_rule:
        kept = [rule for rule in field[_RULES] if change.drop_rule not in rule.get("message", "")]
        if kept == field[_RULES]:
            raise KeyError(change.drop_rule)
        field[_RULES] = kept
    field.update(change.set)
