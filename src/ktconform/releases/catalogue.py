"""`clusters/releases.yaml`: which releases exist, where they come from and which go together."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from ktconform.errors import BadInput
from ktconform.files import read_yaml
from ktconform.layout import CLUSTERS
from ktconform.model.controllers import ADD_ONS
from ktconform.spec.versions import Version

NONE = "none"


@dataclass(frozen=True)
class Program:
    name: str
    module: str
    package: str
    manifests: str
    image: str
    build_seconds: int
    lines: tuple[Version, ...]

    @property
    def newest(self) -> Version:
        return self.lines[-1]

    def knows(self, version: Version) -> bool:
        return not version.pre and any(last.line == version.line and last.at_least(version) for last in self.lines)

    def is_newer_than_known(self, version: Version) -> bool:
        return not self.newest.at_least(version)


@cache
def catalogue() -> dict[str, Any]:
    return dict(read_yaml(CLUSTERS / "releases.yaml"))


def program(name: str) -> Program:
    entry = catalogue()["programs"][name]
    return Program(name, **{**entry, "lines": tuple(map(Version.parse, entry["lines"]))})


def parse_release(name: str, text: str) -> Version | None:
    """A version, or None for `none`."""
    try:
        version = None if text == NONE else Version.parse(text)
    except ValueError:
        raise BadInput(f"unknown {name} release {text!r}: give one such as {program(name).newest}, or none") from None
    oldest = program(name).lines[0]
    if version and version.line < oldest.line:
        raise BadInput(f"unknown {name} release {text}: the oldest line supported is v{oldest.major}.{oldest.minor}")
    return version


def choose(kueue: str | None, trainer: str | None, jobset: str | None) -> dict[str, Version | None]:
    """The three controllers' releases, with defaults for those not given. JobSet follows Trainer."""
    given = {"kueue": kueue, "trainer": trainer}
    chosen = {
        name: parse_release(name, catalogue()["default"][name] if text is None else text)
        for name, text in given.items()
    }
    chosen["jobset"] = parse_release("jobset", _jobset_for(chosen["trainer"]) if jobset is None else jobset)
    if chosen["trainer"] and not chosen["jobset"]:
        raise BadInput("--jobset none: Trainer cannot run without JobSet; add --trainer none")
    return chosen


def choose_add_ons(given: Mapping[str, str | None]) -> dict[str, Version | None]:
    """Each add-on's release, which is the same for every release of Kueue unless it is given."""
    return {name: parse_release(name, given.get(name) or catalogue()["default"][name]) for name in ADD_ONS}


def _jobset_for(trainer: Version | None) -> str:
    if trainer is None:
        return NONE
    pinned: dict[str, str] = catalogue()["jobset_for_trainer"]
    return pinned.get(f"{trainer.major}.{trainer.minor}", list(pinned.values())[-1])


def kubernetes_release(text: str | None) -> str:
    """`1.34`, `v1.34` or `1.34.3`, as the version to ask conda-forge for."""
    wanted = (catalogue()["default"]["kubernetes"] if text is None else text).removeprefix("v")
    parts = wanted.split(".")
    if ".".join(parts[:2]) not in catalogue()["kubernetes"] or len(parts) > 3 or not parts[-1].isdigit():
        raise BadInput(f"unknown Kubernetes release {text!r}: choose from {', '.join(catalogue()['kubernetes'])}")
    return str(catalogue()["kubernetes_patch"].get(wanted, wanted))
