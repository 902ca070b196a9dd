"""The files in `manifests/faults/`, as data. Their notation is explained in `docs/trust.md`."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from ktconform.errors import BadInput
from ktconform.files import read_yaml
from ktconform.layout import MANIFESTS

FOLDER = MANIFESTS / "faults"
DEFAULT_RELEASES = "default"

WRITE = re.compile(
    r"(Kueue|Trainer|JobSet|MultiKueue|anyone) (creates|updates|writes|deletes) ([A-Z]\w+)(?:/(status))?"
)
Texts = Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Interception(_Strict):
    """An admission policy that alters or refuses one kind of write."""

    write: str = Field(pattern=f"^{WRITE.pattern}$")
    condition: str = Field("true", alias="if")
    refuse: bool = False
    drop: Texts = ()
    keep: Texts = ()
    set: dict[str, Any] = {}
    compute: dict[str, str] = {}

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if self.refuse == bool(self.drop or self.keep or self.set or self.compute):
            raise ValueError("a write is either refused, or altered with drop, keep, set or compute")
        return self


class Bypass(_Strict):
    """A controller's webhooks, by a pattern of their names, that are not called."""

    bypass: str = Field(pattern=r"^(Kueue|Trainer|JobSet) \S+$")


class SchemaChange(_Strict):
    """A change to one field of a CRD. It holds for the whole cluster."""

    crd: str = Field(pattern=r"^[A-Z]\w+( \S+)?$")
    drop: Texts = ()
    drop_rule: str = Field("", alias="drop rule")
    set: dict[str, Any] = {}


Plant = Interception | Bypass | SchemaChange


class PlantedFault(_Strict):
    """With `fault`, the scenario must break under what is planted. With `supplied`, it must pass only under it."""

    scenario: str
    fault: str = ""
    supplied: str = ""
    releases: str = DEFAULT_RELEASES
    plant: tuple[Plant, ...] = Field(min_length=1)
    step: str = ""
    occurrence: int | None = Field(None, ge=1)
    invariant: str = ""
    seen: Texts = Field(min_length=1)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.fault) == bool(self.supplied):
            raise ValueError("give either fault or supplied")
        if bool(self.step) == bool(self.invariant):
            raise ValueError("give either step or invariant")
        if not all(self.seen):
            raise ValueError("seen must not be empty")
        if self.supplied and self.schema_changes:
            raise ValueError("only admission policies and webhooks can supply a behaviour")
        return self

    @property
    def schema_changes(self) -> list[SchemaChange]:
        return [each for each in self.plant if isinstance(each, SchemaChange)]

    def part_for(self, *, workers: bool) -> Self:
        """What is planted on a worker cluster, which is where MultiKueue writes; or all the rest."""
        theirs = [each for each in self.plant if isinstance(each, Interception) and each.write.startswith("MultiKueue")]
        return self.model_copy(update={"plant": tuple(each for each in self.plant if (each in theirs) == workers)})


def load(folder: Path = FOLDER) -> list[PlantedFault]:
    return [fault for path in sorted(folder.glob("*.yaml")) for fault in _read(path)]


def _read(path: Path) -> list[PlantedFault]:
    try:
        entries = read_yaml(path) or []
    except yaml.YAMLError as error:
        raise BadInput(f"{path}: {error}") from error
    if not isinstance(entries, list):
        raise BadInput(f"{path}: it must hold a list of faults")
    found = []
    for number, entry in enumerate(entries, 1):
        try:
            found.append(PlantedFault.model_validate(entry))
        except ValidationError as error:
            causes = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3])
            raise BadInput(f"{path}: entry {number}: {causes}") from error
    return found
