"""Known violations as defects: what harm each does, which kinds of job it hits, and how far it is mended."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ktconform.model.kinds import KINDS
from ktconform.report import fixes, words
from ktconform.report.model import Known, ScenarioResult
from ktconform.spec.harms import HARMS
from ktconform.spec.model import KnownViolation, Requirement

Mending = Literal["open", "announced", "fixed"]

MENDINGS: dict[Mending, tuple[str, str, str]] = {
    "open": ("bad", "no fix", "No release is known to have a fix."),
    "announced": ("warn", "fix announced", "Upstream names a release with the fix. The suite has not been run on it."),
    "fixed": ("good", "fixed", "The suite has been run on a release with the fix."),
}
"""The tone, name and meaning of each."""

_UNRATED = "harm not recorded"


@dataclass(frozen=True)
class Defect:
    """One recorded violation, with the scenarios that it concerns."""

    known: Known
    ids: list[str]
    kinds: list[str] = field(default_factory=list)
    """The kinds of job on which those scenarios show it."""

    @property
    def rules(self) -> list[str]:
        return list(dict.fromkeys(name.partition("/")[0] for name in self.ids))

    @property
    def mending(self) -> Mending:
        return mending(self.known)

    @property
    def hits(self) -> str:
        return f"seen on {words.listed(self.kinds)}" if self.kinds else ""


@dataclass(frozen=True)
class Harm:
    name: str
    defects: list[Defect]

    @property
    def meaning(self) -> str:
        return HARMS.get(self.name, "")

    @property
    def kinds(self) -> list[str]:
        """The most often hit first."""
        return [kind for kind, _ in Counter(kind for each in self.defects for kind in each.kinds).most_common()]


def mending(known: Known) -> Mending:
    if not known.fixed_in:
        return "open"
    return "announced" if fixes.is_announced_only(known.fixed_in) else "fixed"


def gravity(known: Known) -> tuple[int, int]:
    """A key that sorts by harm, and then puts those without a fix first."""
    return [*HARMS, known.harm].index(known.harm), list(MENDINGS).index(mending(known))


def gather(sightings: Iterable[tuple[Known, str, Sequence[str]]]) -> list[Defect]:
    """Each defect once, the gravest first, from each sighting with its scenario's id and its kinds."""
    found: dict[str, Defect] = {}
    for known, name, kinds in sightings:
        defect = found.setdefault(repr(known), Defect(known, []))
        defect.ids.extend([name] if name not in defect.ids[-1:] else [])
        defect.kinds.extend(kind for kind in kinds if kind not in defect.kinds)
    return sorted(found.values(), key=lambda defect: gravity(defect.known))


def in_spec(rules: Iterable[Requirement]) -> list[Defect]:
    return gather(
        (Known.of(known), name, kinds_in_spec(rule, known, name))
        for rule in rules
        for known in rule.known
        for name in known.scenarios
    )


def by_harm(defects: Iterable[Defect]) -> list[Harm]:
    groups: dict[str, Harm] = {}
    for defect in defects:
        name = defect.known.harm or _UNRATED
        groups.setdefault(name, Harm(name, [])).defects.append(defect)
    return list(groups.values())


def tally(defects: Sequence[Defect]) -> str:
    """How far they are mended, such as `35 with no fix, 3 with a fix that is announced and not yet tested`."""
    counts = Counter(defect.mending for defect in defects)
    said = {"open": "with no fix", "announced": "with an untested fix", "fixed": "with a tested fix"}
    return ", ".join(f"{counts[each]:,} {said[each]}" for each in MENDINGS if counts[each])


def kinds_in_run(result: ScenarioResult, step: str) -> list[str]:
    made = (
        (str(each.get("kind")), str(metadata.get("name")))
        for each in result.manifests
        if isinstance(metadata := each.get("metadata"), dict)
    )
    return _hit(list(made), step)


def kinds_in_spec(rule: Requirement, known: KnownViolation, scenario: str) -> list[str]:
    own = [each for each in rule.scenarios if each.id == scenario]
    starts = tuple(symptom.step for symptom in known.symptoms if symptom.step)
    steps = " ".join(step.text for each in own for step in each.steps if step.text.startswith(starts))
    return _hit([(made.kind, made.name) for each in own for made in each.creates], steps)


def _hit(made: Sequence[tuple[str, str]], step: str) -> list[str]:
    """The kinds of the jobs that the failing step names, as others only fill the queue; or else of all."""
    jobs = [(kind, name) for kind, name in made if KINDS[kind].role == "job"]
    return list(dict.fromkeys(kind for kind, _ in [job for job in jobs if f'"{job[1]}"' in step] or jobs))
