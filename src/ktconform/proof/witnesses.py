"""What each requirement is to be shown to fail on. Nothing here needs a cluster."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from ktconform.errors import BadInput
from ktconform.files import read_yaml
from ktconform.language.suite import load_spec
from ktconform.layout import CLUSTERS
from ktconform.proof import faults as fault_files
from ktconform.proof.faults import PlantedFault
from ktconform.releases import catalogue
from ktconform.report.model import Finding
from ktconform.spec.model import KnownViolation, Requirement, Scenario, Spec, Step, mentions
from ktconform.spec.versions import TITLES, Releases, Version

_APPENDED = "; last warning: "
"""What follows was not seen by the step, and is added as evidence."""


@cache
def release_sets() -> dict[str, Releases]:
    """The release sets by name, in order of preference."""
    kubernetes = Version.parse(catalogue.kubernetes_release(None))
    return {
        name: catalogue.choose(given.get("kueue"), given.get("trainer"), None)
        | catalogue.choose_add_ons(given)
        | {"kubernetes": kubernetes}
        for name, given in read_yaml(CLUSTERS / "proof-releases.yaml").items()
    }


def title_of(release_set: str) -> str:
    releases = release_sets()[release_set]
    return " with ".join(f"{TITLES[name]} {releases[name]}" for name in ("kueue", "trainer") if releases[name])


@dataclass(frozen=True)
class Witness:
    """A scenario, and either a planted `fault` or a `known` violation of the releases themselves."""

    scenario: Scenario
    releases: str
    fault: PlantedFault | None = None
    label: str = ""
    """The fault's name in the cluster."""
    known: KnownViolation | None = None

    @property
    def sort(self) -> str:
        return "release" if not self.fault else "supplied" if self.fault.supplied else "fault"

    @property
    def step(self) -> Step | None:
        """Where the fault must show: the last step that starts with its words, unless it names an occurrence."""
        if not (self.fault and self.fault.step):
            return None
        found = [each for each in self.scenario.steps if each.text.startswith(self.fault.step)]
        index = (self.fault.occurrence or len(found)) - 1
        return found[index] if 0 <= index < len(found) else None

    @property
    def flaw(self) -> str:
        """Why the fault's record does not fit its scenario; usually empty."""
        if not self.fault or self.fault.invariant:
            return ""
        if not self.step:
            return f"the scenario has no step that starts {self.fault.step!r}"
        before = self.scenario.steps[: self.scenario.steps.index(self.step) + 1]
        section = next(each.keyword for each in reversed(before) if each.keyword in ("Given", "When", "Then"))
        return f"{self.step.text!r} only sets the scene, so breaking it proves nothing" if section == "Given" else ""

    def is_shown_by(self, finding: Finding) -> bool:
        seen = finding.seen.partition(_APPENDED)[0]
        if self.known:
            return any(each.matches(finding.step, finding.invariant, seen) for each in self.known.symptoms)
        assert self.fault
        is_there = finding.line == self.step.line if self.step else finding.invariant == self.fault.invariant
        return is_there and any(mentions(seen, words) for words in self.fault.seen)

    def __str__(self) -> str:
        where = f"{self.scenario.id} fails on {title_of(self.releases)}"
        if self.known:
            return f"{where}: {self.known.summary}."
        assert self.fault
        if self.fault.supplied:
            return f"{where}, and passes there once an admission policy supplies the behaviour. {self.fault.supplied}"
        return f"{self.scenario.id} fails under a planted fault. {self.fault.fault}"


def gather(spec: Spec, faults: Sequence[PlantedFault], sets: Collection[str]) -> list[Witness]:
    """Every fault for these release sets, and for each rule the first of them that is known to break it."""
    found = []
    for number, fault in enumerate(faults):
        if fault.scenario not in spec.scenarios:
            raise BadInput(f"a fault names the scenario {fault.scenario}, and there is none")
        if fault.releases not in release_sets():
            raise BadInput(f"the fault for {fault.scenario} names the release set {fault.releases}, and there is none")
        scenario = spec.scenarios[fault.scenario]
        if fault.releases in sets:
            found.append(Witness(scenario, fault.releases, fault, f"{scenario.requirement.lower()}-f{number}"))
    for rule in spec.requirements.values():
        if real := next(_real_releases(spec, rule, sets), None):
            found.append(real)
    order = {name: index for index, name in enumerate(spec.requirements)}
    return sorted(found, key=lambda each: order[each.scenario.requirement])


def _real_releases(spec: Spec, rule: Requirement, sets: Collection[str]) -> Iterator[Witness]:
    """The witnesses that are known violations. One that shows on some runs only is none."""
    for name, releases in release_sets().items():
        for known in rule.known if name in sets else ():
            for scenario in (spec.scenarios[each] for each in known.scenarios):
                if known.applies(releases) and not known.racy and _runs_on(scenario, releases):
                    yield Witness(scenario, name, known=known)


def _runs_on(scenario: Scenario, releases: Releases) -> bool:
    is_there = all(releases[name] for name in scenario.controllers) and "containers" not in scenario.needs
    return is_there and all(each.holds(releases) for each in scenario.releases)


def describe() -> Mapping[str, str]:
    """The witnesses of each requirement that has any, in words."""
    texts: dict[str, list[str]] = {}
    for witness in gather(load_spec(), fault_files.load(), release_sets()):
        if not witness.flaw:
            texts.setdefault(witness.scenario.requirement, []).append(str(witness))
    return {name: " ".join(each) for name, each in texts.items()}
