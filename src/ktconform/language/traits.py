"""Traits as steps write them, and where each lives in an object. The YAML files in `steps/` list them."""

import re
from dataclasses import dataclass
from functools import cache

from ktconform.dialects import overrides
from ktconform.files import read_yaml
from ktconform.kube.objects import Obj, dig
from ktconform.language.codecs import CODECS, Codec
from ktconform.layout import STEPS
from ktconform.model.blueprints import MAIN
from ktconform.model.kinds import KINDS, RUNTIMES

REPLICATED = {kind.name: kind.replicated_jobs for kind in KINDS.values() if kind.replicated_jobs} | {
    "Runtime": KINDS[RUNTIMES[0]].replicated_jobs or "",
    "Override": overrides.JOBS,
}
"""Where the replicated jobs are, by kind or family."""
_SCOPE = r' (for job|for container|for init container|for flavor|in override) "([^"]+)"'


@cache
def definitions() -> dict[str, Obj]:
    files = sorted(STEPS.glob("*.yaml"), key=lambda path: (path.stem != "traits", path))
    found: dict[str, Obj] = {}
    for path in files:
        if twice := found.keys() & (its := read_yaml(path)).keys():
            raise ValueError(f"{path}: another file defines the trait {min(twice)!r} too")
        found |= its
    return found


@dataclass(frozen=True)
class Trait:
    text: str
    name: str
    value: str | None
    absent: bool = False
    job: str = ""
    container: str = ""
    init_container: str = ""
    flavor: str = ""
    override: str = ""
    in_order: bool = False
    among_others: bool = False

    @property
    def definition(self) -> Obj:
        return definitions()[self.name]

    @property
    def codec(self) -> Codec | None:
        return CODECS.get(self.definition.get("codec", ""))

    @property
    def is_partial(self) -> bool:
        return self.among_others or bool(self.definition.get("partial"))

    @property
    def is_field(self) -> bool:
        return self.definition.get("codec") == "field"

    @property
    def items(self) -> list[str]:
        if self.value is None:
            return []
        if self.is_field:
            return self.value.split(": ", 1)[1:]
        return [self.value] if self.name == "event" or (self.codec and self.codec.is_single) else self.value.split(", ")

    def is_at_home(self, kind: str) -> bool:
        """Whether an object of that kind holds it directly, rather than in a template or an override."""
        if self.override or self.container or self.init_container:
            return False
        return not self.codec or bool({kind, "any"} & self.definition.keys())


@cache
def _one() -> re.Pattern[str]:
    names = "|".join(sorted(definitions(), key=len, reverse=True))
    return re.compile(rf'(no )?({names})(?: "([^"]*)"| (-?\d+))?((?:{_SCOPE})*)( in that order| among others)?')


@cache
def pattern() -> str:
    one = re.sub(r"\((?!\?)", "(?:", _one().pattern)
    return rf"{one}(?:(?:, | and ){one})*"


def parse(text: str | None) -> tuple[Trait, ...]:
    if not text:
        return ()
    if not re.fullmatch(pattern(), text):
        raise ValueError(f"{text!r} is not a list of traits")
    return tuple(map(_trait, _one().finditer(text)))


def _trait(match: re.Match[str]) -> Trait:
    value = match[4] if match[3] is None else match[3]
    if value is None and not match[1]:
        raise ValueError(f"the trait {match[2]!r} needs a value")
    scopes = {words.partition(" ")[2].replace(" ", "_"): name for words, name in re.findall(_SCOPE, match[5])}
    suffix = match[8]
    return Trait(
        match[0],
        match[2],
        value,
        bool(match[1]),
        in_order=suffix == " in that order",
        among_others=suffix == " among others",
        **scopes,
    )


def family(kind: str) -> str:
    return "Runtime" if kind in RUNTIMES else kind


@dataclass(frozen=True)
class Location:
    holder: str
    """The template or container that the trait is part of; empty for the object itself."""
    path: str
    key: str = ""


def locate(obj: Obj, kind: str, trait: Trait) -> Location:
    """Where a trait lives in an object. Raises ValueError if that kind has no place for it."""
    definition, kind = trait.definition, family(kind)
    if definition.get("size") and KINDS[kind].size == definition["size"]:
        return Location("", KINDS[kind].size)
    holders = {kind: "", "any": ""} | _holders(kind, trait)
    if trait.container or trait.init_container:
        del holders[kind]
    level = next((level for level in holders if level in definition), None)
    if level is None:
        raise ValueError(f"a {kind} has no {trait.name}")
    job = trait.job or MAIN
    names = {"job": job, "pod_set": f"name={job}" if trait.job or dig(obj, f"spec.podSets[name={job}]") else "0"}
    holder, inner = (part.format(**names) for part in (holders[level], definition[level]))
    if trait.is_field:
        inner = (trait.value or "").partition(": ")[0]
    return Location(holder, _join(holder, inner), "" if level == kind else definition.get("key", ""))


def _holders(kind: str, trait: Trait) -> dict[str, str]:
    holders = {}
    if kind in REPLICATED:
        holders["replicated"] = REPLICATED[kind] + "[name={job}]"
        holders["job"] = f"{holders['replicated']}.template"
    elif (job := KINDS[kind].job_template) is not None:
        holders["job"] = job
    pod = _join(holders["job"], "spec.template") if "job" in holders else KINDS[kind].pod_template
    if pod is not None:
        listed = "initContainers" if trait.init_container else "containers"
        name = trait.init_container or trait.container or MAIN
        holders |= {"pod": pod, "container": _join(pod, f"spec.{listed}[name={name}]")}
    return holders


def _join(*parts: str) -> str:
    return ".".join(filter(None, parts))
