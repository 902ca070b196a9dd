"""Mistakes in the shape of features. pytest-bdd lets most of them pass in silence."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ktconform.errors import BadInput
from ktconform.layout import FEATURES
from ktconform.model.controllers import CONTROLLER_TABLE
from ktconform.spec.model import Feature, Requirement, Spec
from ktconform.spec.reader import NEEDS, Node, children, feature_files, line_of, parse_feature, parse_tree
from ktconform.spec.selection import FOUNDING

_STRAY_STEP = re.compile(r"^\s*(given|when|then|and|but)\b", re.IGNORECASE | re.MULTILINE)


def known_tags(spec: Spec) -> list[str]:
    aliases = [alias for rule in spec.requirements.values() for alias in rule.aliases]
    return [*spec.requirements, *aliases, *spec.scenarios, *NEEDS, *CONTROLLER_TABLE, FOUNDING]


def lint(folder: Path, *more: Path) -> tuple[Spec, list[str]]:
    """The features that could be read from these folders or files, and the mistakes, each with its file and line."""
    read: dict[Path, tuple[Feature, Node, bool]] = {}
    mistakes = []
    for given in (folder, *more):
        for path in feature_files(given):
            try:
                feature = parse_feature(path, given if given.is_dir() else given.parent, from_here=True)
                read.setdefault(path.resolve(), (feature, parse_tree(path), given == FEATURES))
            except BadInput as error:
                mistakes.append(str(error))
    spec = Spec(tuple(feature for feature, _, _ in read.values()))
    tags = set(known_tags(spec))
    ids = Counter(name for feature in spec.features for rule in feature.requirements for name in _ids_of(rule))
    for feature, tree, is_ours in read.values():
        found = [*_in_tree(tree, tags, is_ours), *(_against_our_style(feature, tree) if is_ours else ())]
        for rule in feature.requirements:
            found += [(rule.line, f"the id {name} is used more than once") for name in _ids_of(rule) if ids[name] > 1]
            found += [(rule.line, text) for text in _in_rule(rule, spec)]
        mistakes += [f"{feature.file}:{line}: {text}" for line, text in sorted(found)]
    return spec, mistakes


def _ids_of(rule: Requirement) -> tuple[str, ...]:
    return rule.id, *rule.aliases, *(each.id for each in rule.scenarios)


def _in_tree(feature: Node, tags: set[str], is_ours: bool) -> Iterator[tuple[int, str]]:
    holders = [feature, *children(feature, "rule")]
    scenarios = [scenario for holder in holders for scenario in children(holder, "scenario")]
    backgrounds = [each for holder in holders for each in children(holder, "background")]
    examples = [each for scenario in scenarios for each in scenario["examples"]]
    if len(holders) == 1 and not scenarios:
        yield line_of(feature), "the Feature has no scenario"
    for tag in (tag for node in (*holders, *scenarios, *examples) for tag in node["tags"]):
        # Users may have tags of their own, but not one that looks as if it told the suite something.
        name = tag["name"][1:]
        if name not in tags and (
            is_ours or re.search(r":v\d", name) or difflib.get_close_matches(name, NEEDS, 1, 0.85)
        ):
            yield line_of(tag), f"unknown tag @{name}"
    titles = Counter(scenario["name"] for scenario in scenarios)
    for node in scenarios:
        if titles[node["name"]] > 1:
            yield (
                line_of(node),
                "another scenario in this file has this title, and under pytest only the last would run",
            )
    for node in (*scenarios, *backgrounds):
        if not node["steps"]:
            yield line_of(node), "there are no steps"
        if stray := _STRAY_STEP.search(node["description"]):
            yield line_of(node), f"a line that starts with {stray[1]!r} is read as description, and would not run"


def _against_our_style(feature: Feature, tree: Node) -> Iterator[tuple[int, str]]:
    if not feature.prose:
        yield line_of(tree), "a Feature opens with why it matters"
    if not feature.profile:
        yield line_of(tree), "it is in no profile; features/profiles.yaml lists the folders"
    for stray in children(tree, "scenario"):
        yield line_of(stray), "a scenario belongs under a Rule"
    for rule in feature.requirements:
        if not rule.sources:
            yield rule.line, "the Rule has no 'Source:'"
        for scenario in rule.scenarios:
            if all(step.keyword != "Then" for step in scenario.steps):
                yield scenario.line, "there is no Then step"


def _in_rule(rule: Requirement, spec: Spec) -> Iterator[str]:
    steps = {each.id: [step.text for step in each.steps] for each in rule.scenarios}
    if not rule.scenarios:
        yield "the Rule has no scenario"
    if (rule.status == "proposed") != bool(rule.declined):
        yield "a proposed Rule, and no other, says how it is 'Declined:'"
    if rule.replaces and rule.replaces not in spec.requirements:
        yield f"there is no {rule.replaces} to replace"
    recorded = [(known.scenarios, known.symptoms) for known in rule.known]
    for names, symptoms in (*recorded, (tuple(steps), rule.declined)):
        yield from (f"a known violation names {name}, which does not exist" for name in names if name not in steps)
        texts = [text for name in names for text in steps.get(name, [])]
        for symptom in symptoms:
            if symptom.step and not any(text.startswith(symptom.step) for text in texts):
                yield f"no step starts with {symptom.step!r}"
