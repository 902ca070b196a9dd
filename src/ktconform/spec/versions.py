"""Release numbers, and the ranges of them that a rule names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ktconform.model.controllers import ADD_ONS, CONTROLLER_TABLE

CONTROLLERS = tuple(name for name in CONTROLLER_TABLE if name not in ADD_ONS)
"""Those that every run has, unless it declares them absent."""
TITLES = {name: each.title for name, each in CONTROLLER_TABLE.items()} | {"kubernetes": "Kubernetes"}
MAIN_CRD = {name: CONTROLLER_TABLE[name].crd for name in CONTROLLERS}

_NAMES = {title: name for name, title in TITLES.items()}
_VERSION = re.compile(r"v?(\d+)\.(\d+)\.(\d+)(?:-([0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*))?", re.ASCII)
_LIST = r"v[\w.-]+(?:, v[\w.-]+)*"
_SPAN = re.compile(rf"({'|'.join(TITLES.values())})(?: from ({_LIST}))?(?: before ({_LIST}))?")


@dataclass(frozen=True)
class Version:
    major: int
    minor: int
    patch: int
    pre: str = ""

    @classmethod
    def parse(cls, text: str) -> "Version":
        match = _VERSION.fullmatch(text)
        if not match:
            raise ValueError(f"{text!r} is not a release number such as v0.19.2")
        return cls(int(match[1]), int(match[2]), int(match[3]), match[4] or "")

    def __str__(self) -> str:
        return f"v{self.major}.{self.minor}.{self.patch}" + (f"-{self.pre}" if self.pre else "")

    @property
    def line(self) -> tuple[int, int]:
        return self.major, self.minor

    def at_least(self, bound: "Version") -> bool:
        """Whether it is no older. A pre-release counts as its final release, unless the bound is one too."""
        mine, theirs = (*self.line, self.patch), (*bound.line, bound.patch)
        if mine != theirs or not (self.pre and bound.pre):
            return mine >= theirs
        return _precedence(self.pre) >= _precedence(bound.pre)


Releases = Mapping[str, Version | None]
"""What runs, by the keys of TITLES. None is a controller that is declared absent. An add-on may have no key."""


def _precedence(pre: str) -> list[tuple[int, int, str]]:
    return [(0, int(part), "") if part.isdigit() else (1, 0, part) for part in pre.split(".")]


def _reached(version: Version, bounds: tuple[Version, ...]) -> bool:
    """Whether a release has reached a bound. `v0.14.8, v0.15.3` is each line from its own, and every later line."""
    for bound in bounds:
        if bound.line == version.line:
            return version.at_least(bound)
    return version.line > max(bound.line for bound in bounds)


@dataclass(frozen=True)
class Span:
    part: str
    since: tuple[Version, ...]
    before: tuple[Version, ...]

    def holds(self, releases: Releases) -> bool:
        version = releases.get(self.part)
        if version is None or (self.since and not _reached(version, self.since)):
            return False
        return not (self.before and _reached(version, self.before))


@dataclass(frozen=True)
class Range:
    """Releases, such as `Kueue from v0.14.8, v0.15.3 before v0.17.0 with Trainer from v2.1.0 or JobSet`."""

    text: str
    alternatives: tuple[tuple[Span, ...], ...]

    @classmethod
    def parse(cls, text: str) -> "Range":
        return cls(text, tuple(tuple(map(_span, choice.split(" with "))) for choice in text.split(" or ")))

    def __str__(self) -> str:
        return self.text

    def holds(self, releases: Releases) -> bool:
        return any(all(span.holds(releases) for span in spans) for spans in self.alternatives)

    def needs(self, part: str) -> bool:
        """Whether it can hold only where that part is present."""
        return all(any(span.part == part for span in spans) for spans in self.alternatives)

    @property
    def ends(self) -> str:
        """The first releases past the range, such as `Kueue v0.18.5, v0.19.1`; empty if it is open."""
        spans = [span for spans in self.alternatives for span in spans if span.before]
        return "; ".join(f"{TITLES[span.part]} {', '.join(map(str, span.before))}" for span in spans)


def _span(text: str) -> Span:
    match = _SPAN.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not a range such as 'Kueue from v0.14.8, v0.15.3 before v0.17.0'")
    since, before = (tuple(map(Version.parse, group.split(", "))) if group else () for group in match.groups()[1:])
    return Span(_NAMES[match[1]], since, before)
