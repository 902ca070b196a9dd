"""What there is to say about a requirement, alike on the site and in the terminal."""

import re
from collections.abc import Iterable

from ktconform.report import fixes
from ktconform.report.model import Known
from ktconform.spec.model import Requirement, Scenario, Spec, Status, Symptom

STATUSES: dict[Status, tuple[str, str]] = {
    "shipped": ("good", "Releases that have the feature must keep the rule."),
    "proposed": ("info", "Asked for upstream and never released. It runs, and reports not-implemented until it holds."),
    "superseded": ("neutral", "Replaced. It runs on the releases that had it, or else checks that none has."),
}
"""The tone and meaning of each."""

NO_WITNESS = "none: no release or planted fault is recorded on which it fails"

_NEEDS = {
    "nodes": "nodes of its own",
    "containers": "real containers",
    "disturbance": "leave to disturb a controller",
}


def releases(rule: Requirement) -> str:
    return "; and ".join(dict.fromkeys(spelt(str(each)) for each in rule.releases)) or "all"


def spelt(releases: str) -> str:
    """A range in words, where a name without a bound means every release."""
    return re.sub(r"\b([A-Z][A-Za-z]+)\b(?! from | before )", r"any \1", releases)


def marks(rule: Requirement) -> list[tuple[str, str]]:
    """The tone and text of what sets it apart in a list."""
    found = [] if rule.status == "shipped" else [(STATUSES[rule.status][0], str(rule.status))]
    if any(not known.releases.ends for known in rule.known):
        return [*found, ("warn", "known violation")]
    if any(fixes.is_announced_only(known.releases.ends) for known in rule.known):
        return [*found, ("warn", "fix announced")]
    return [*found, ("neutral", "fixed violation")] if rule.known else found


def fix_badge(known: Known) -> tuple[str, str]:
    """The tone and text that say how far a known violation is mended."""
    if not known.fixed_in:
        return "warn", "no fix"
    return ("warn", "fix announced") if fixes.is_announced_only(known.fixed_in) else ("good", "fixed")


def conditions(rule: Requirement, scenario: Scenario) -> list[str]:
    """What the scenario asks for beyond its rule."""
    own = [f"only on {each}" for each in scenario.releases if each not in rule.releases]
    return own + [f"needs {_NEEDS.get(need, need)}" for need in sorted(scenario.needs)]


def symptom(recorded: Symptom) -> str:
    place = f"the invariant {recorded.invariant}" if recorded.invariant else f"the step `{recorded.step}`"
    return f"{place} sees {' or '.join(f'`{seen}`' for seen in recorded.seen)}"


def defects(rules: Iterable[Requirement]) -> list[tuple[Known, list[Requirement]]]:
    """Each known violation once, with the requirements that it breaks. Those without a fix come first."""
    found: dict[str, tuple[Known, list[Requirement]]] = {}
    for rule in rules:
        for known in map(Known.of, rule.known):
            broken = found.setdefault(repr(known), (known, []))[1]
            if rule not in broken:
                broken.append(rule)
    return sorted(found.values(), key=lambda defect: (bool(defect[0].fixed_in), fix_badge(defect[0])[0] == "good"))


def replaced_by(spec: Spec, rule: Requirement) -> list[Requirement]:
    return [other for other in spec.requirements.values() if other.replaces in (rule.id, *rule.aliases)]


def searched(rule: Requirement) -> str:
    """All the text in which a search finds the requirement, each word once."""
    texts = [rule.id, rule.title, rule.feature, rule.prose, rule.status, *rule.aliases, *rule.sources]
    texts += [text for known in rule.known for text in (known.summary, known.label, *known.reports)]
    for scenario in rule.scenarios:
        texts += [scenario.id, scenario.title, *scenario.aliases, *(step.text for step in scenario.steps)]
        texts += [cell for step in scenario.steps for row in step.table for cell in row]
    return " ".join(dict.fromkeys(" ".join(texts).lower().split()))


def matches(rule: Requirement, query: str) -> bool:
    text = searched(rule)
    return all(word in text for word in query.lower().split())
