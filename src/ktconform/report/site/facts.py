"""What there is to say about a requirement, alike on the site and in the terminal."""

import re
from collections.abc import Iterable

from ktconform.report import defects as known_defects
from ktconform.report import fixes, words
from ktconform.report.model import Known
from ktconform.spec.model import Requirement, Scenario, Spec, Status, Symptom
from ktconform.spec.profiles import Profile

STATUSES: dict[Status, tuple[str, str]] = {
    "shipped": ("good", "Releases that have the feature must keep the rule."),
    "proposed": ("info", "Asked for upstream and never released. It runs, and reports not-implemented until it holds."),
    "superseded": ("neutral", "Replaced. It runs on the releases that had it, or else checks that none has."),
}
"""The tone and meaning of each."""

BASES = {
    "upstream": ("good", "upstream's promise", "An upstream thread or document says so."),
    "code": ("neutral", "upstream's code", "Upstream's code does so. The rule cites no thread or document."),
    "today": ("neutral", "today's behaviour", "Releases do so today. Another rule says what we expect instead."),
    "ours": ("info", "our expectation", "Upstream has promised nothing. The rule is what this suite expects."),
}
"""What a rule rests on: the tone, name and meaning of each."""

NO_WITNESS = "none: no release or planted fault is recorded on which it fails"

_CODE = re.compile(r":[\w./-]+\.(go|yaml)(@|$)")
_TERM = re.compile(r"\bno fix\b|\bno upstream report\b|\bfix announced\b|\S+")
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


def basis(rule: Requirement, spec: Spec | None = None) -> str:
    """A key of BASES; empty for a rule that cites nothing, or that no release is held to."""
    if rule.ours:
        return "ours"
    if not rule.sources or rule.status != "shipped":
        return ""
    if spec and any(other.ours for other in replaced_by(spec, rule)):
        return "today"
    return "code" if all(_CODE.search(source) for source in rule.sources) else "upstream"


def marks(rule: Requirement, spec: Spec | None = None) -> list[tuple[str, str]]:
    """The tone and text of what sets it apart in a list."""
    found = [] if rule.status == "shipped" else [(STATUSES[rule.status][0], str(rule.status))]
    found += [BASES[key][:2] for key in ("ours", "today") if key == basis(rule, spec)]
    if any(not known.releases.ends for known in rule.known):
        return [*found, ("warn", "known violation")]
    if any(fixes.is_announced_only(known.releases.ends) for known in rule.known):
        return [*found, ("warn", "fix announced")]
    return [*found, ("neutral", "fixed violation")] if rule.known else found


def fix_badge(known: Known) -> tuple[str, str]:
    """The tone and text that say how far a known violation is mended."""
    return known_defects.MENDINGS[known_defects.mending(known)][:2]


def how_to_run(profile: Profile) -> str:
    return (
        f"It needs {profile.needs}, and runs with `--profile {profile.name}`."
        if profile.needs
        else "In the default run."
    )


def conditions(rule: Requirement, scenario: Scenario) -> list[str]:
    """What the scenario asks for beyond its rule."""
    own = [f"only on {each}" for each in scenario.releases if each not in rule.releases]
    return own + [f"needs {_NEEDS.get(need, need)}" for need in sorted(scenario.needs)]


def symptom(recorded: Symptom) -> str:
    place = f"the invariant {recorded.invariant}" if recorded.invariant else f"the step `{recorded.step}`"
    return f"{place} sees {' or '.join(f'`{seen}`' for seen in recorded.seen)}"


def defects(rules: Iterable[Requirement]) -> list[tuple[Known, list[Requirement]]]:
    """Each known violation once, the gravest first, with the requirements that it breaks."""
    by_id = {rule.id: rule for rule in rules}
    return [(each.known, [by_id[name] for name in each.rules]) for each in known_defects.in_spec(by_id.values())]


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
    said = (each for known in map(Known.of, rule.known) for each in (known.harm, *words.standing(known)))
    return holds(f"{searched(rule)} {' '.join(said)}", query)


def holds(text: str, query: str) -> bool:
    """Whether it has every word of a search. A phrase such as `no fix` must be there whole."""
    return all(term in text.lower() for term in _TERM.findall(" ".join(query.lower().split())))
