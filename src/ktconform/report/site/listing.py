"""The spec in the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from ktconform.report import defects, words
from ktconform.report.model import Known
from ktconform.report.screen import KNOWN, QUIET, STRONG, Screen
from ktconform.report.site import facts
from ktconform.report.site.reference import NOTATION, Reference
from ktconform.spec import links
from ktconform.spec.model import Requirement, Scenario, Spec
from ktconform.spec.profiles import profiles


def overview(rules: Sequence[Requirement], spec: Spec | None = None) -> None:
    screen = Screen()
    width = max((len(rule.id) for rule in rules), default=0)
    order = ["", *profiles()]
    rules, before = sorted(rules, key=lambda rule: order.index(_profile_of(rule))), ""
    for (name, _, title), members in groupby(rules, lambda rule: (_profile_of(rule), rule.file, rule.feature)):
        if name != before:
            screen.heading(f"PROFILE {name}", f"{profiles()[name].covers}. {facts.how_to_run(profiles()[name])}", KNOWN)
        before = name
        screen.heading(title)
        for rule in members:
            marks = [text for _, text in facts.marks(rule, spec)]
            screen.item(rule.id.ljust(width + 1), rule.title + (f" [{', '.join(marks)}]" if marks else ""), QUIET)
    scenarios = words.count(sum(len(rule.scenarios) for rule in rules), "scenario")
    screen.gap()
    screen.paragraph(f"{words.count(len(rules), 'requirement')}, {scenarios}. `ktconform spec ID` shows one in full.")


def _profile_of(rule: Requirement) -> str:
    return rule.scenarios[0].profile if rule.scenarios else ""


def in_full(spec: Spec, scenarios: Sequence[Scenario], witnesses: Mapping[str, str]) -> None:
    screen = Screen()
    for name, members in groupby(scenarios, lambda scenario: scenario.requirement):
        rule = spec.requirements[name]
        _requirement(screen, spec, rule, witnesses.get(name, facts.NO_WITNESS))
        for scenario in members:
            screen.heading(scenario.id, scenario.title)
            if conditions := facts.conditions(rule, scenario):
                screen.paragraph(f"({'; '.join(conditions)})", indent=2, style=QUIET)
            for step in scenario.steps:
                screen.item(step.keyword.rjust(5), step.text, QUIET)
                screen.verbatim("\n".join(list(words.step_lines([step]))[1:]), prefix="    ")
    _explain_labels(screen, (known.label for each in scenarios for known in spec.requirements[each.requirement].known))


def known_violations(rules: Sequence[Requirement], search: str = "") -> None:
    """By harm. A `search` that is about a defect's own words leaves out the other defects of its rule."""
    screen, titles, found = Screen(), {rule.id: rule.title for rule in rules}, defects.in_spec(rules)
    told = [(each, " ".join([each.known.summary, each.known.harm, *words.standing(each.known)])) for each in found]
    found = [each for each, text in told if facts.holds(text, search)] or found
    for harm in defects.by_harm(found):
        screen.heading(harm.name.upper(), harm.meaning)
        for defect in harm.defects:
            screen.heading(words.some(defect.rules, 3), _labelled(defect.known), KNOWN)
            screen.rows(("breaks", titles[name]) for name in defect.rules)
            screen.rows([("seen on", ", ".join(defect.kinds)), *_known_rows(defect.known)])
    _explain_labels(screen, (each.known.label for each in found))
    screen.gap()
    screen.paragraph(
        f"{words.count(len(found), 'defect')}: {defects.tally(found)}." if found else "0 known violations."
    )


def steps(reference: Reference) -> None:
    screen = Screen()
    screen.paragraph(NOTATION, style=QUIET)
    for group, entries in reference.groups.items():
        screen.heading(group.upper())
        for entry in entries:
            screen.paragraph(entry.phrase.template, indent=2, style=STRONG)
            screen.paragraph(entry.phrase.meaning, indent=6)
    for slot, terms in reference.slots.items():
        screen.heading(f"{{{slot}}}")
        for term in terms:
            screen.item(f"{term.name}:", term.meaning, STRONG, hang=6)


def _labelled(known: Known) -> str:
    return words.defect(known) + (f" ({known.label})" if known.label else "")


def _explain_labels(screen: Screen, labels: Iterable[str]) -> None:
    if label := next(filter(None, labels), ""):
        screen.gap()
        screen.paragraph(
            f"A label such as {label} is a defect's catalogue number: B for a fixed defect of Kueue, "
            "O for one between Kueue and Trainer, D for one of Trainer.",
            style=QUIET,
        )


def _known_rows(known: Known) -> list[tuple[str, str]]:
    return [("in", facts.spelt(known.releases)), ("upstream", "; ".join([*known.reports, *words.standing(known)]))]


def _requirement(screen: Screen, spec: Spec, rule: Requirement, witness: str) -> None:
    basis = facts.basis(rule, spec)
    screen.heading(rule.id, rule.title)
    for paragraph in filter(None, rule.prose.split("\n\n")):
        screen.gap()
        screen.paragraph(paragraph, indent=2)
    screen.gap()
    screen.rows(
        [
            ("basis", ": ".join(facts.BASES[basis][1:]) if basis else ""),
            ("status", "" if basis in ("ours", "today") and rule.status == "shipped" else rule.status),
            ("profile", _profile_of(rule)),
            ("releases", facts.releases(rule)),
            ("also", ", ".join(rule.aliases)),
            ("replaces", rule.replaces),
            *(("yields to", f"{other.id}, where that passes") for other in facts.replaced_by(spec, rule)),
            *(("source", links.url(source) or source) for source in rule.sources),
            *(("declined", facts.symptom(each)) for each in rule.declined),
            ("witness", witness),
            ("written", f"{rule.file}:{rule.line}"),
        ]
    )
    for recorded in rule.known:
        known = Known.of(recorded)
        screen.heading("KNOWN VIOLATION", _labelled(known), KNOWN)
        screen.rows(
            [
                *_known_rows(known),
                ("harm", known.harm),
                ("scenarios", ", ".join(recorded.scenarios)),
                *(("symptom", facts.symptom(each)) for each in recorded.symptoms),
            ]
        )
