"""Mistakes in the shape of features. pytest-bdd lets most of them pass in silence."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ktconform.errors import BadInput
from ktconform.spec.model import Feature, Requirement, Spec
from ktconform.spec.reader import NEEDS, Node, children, line_of, parse_tree, read_feature
from ktconform.spec.selection import FOUNDING
from ktconform.spec.versions import CONTROLLERS

_STRAY_STEP = re.compile(r"^\s*(given|when|then|and|but)\b", re.IGNORECASE | re.MULTILINE)


def known_tags(spec: Spec) -> list[str]:
    aliases = [alias for rule in spec.requirements.values() for alias in rule.aliases]
    return [*spec.requirements, *aliases, *spec.scenarios, *NEEDS, *CONTROLLERS, FOUNDING]


def lint(folder: Path) -> tuple[Spec, list[str]]:
    """The features that could be read, and the mistakes, each with its file and line."""
    read: list[tuple[Feature, Node]] = []
    mistakes = []
    for path in sorted(folder.rglob("*.feature")):
        try:
            read.append((read_feature(path, folder), parse_tree(path)))
        except BadInput as error:
            mistakes.append(str(error))
    spec = Spec(tuple(feature for feature, _ in read))
    tags = set(known_tags(spec))
    rules = [rule for feature in spec.features for rule in feature.requirements]
    ids = Counter(name for rule in rules for name in (rule.id, *rule.aliases, *(each.id for each in rule.scenarios)))
    for feature, tree in read:
        found = [*_in_tree(tree, tags), *((1, "a Feature opens with why it matters") for _ in [0] if not feature.prose)]
        for rule in feature.requirements:
            names = (rule.id, *rule.aliases, *(each.id for each in rule.scenarios))
            found += [(rule.line, f"the id {name} is used more than once") for name in names if ids[name] > 1]
            found += [(rule.line, text) for text in _in_rule(rule, spec)]
        mistakes += [f"{feature.file}:{line}: {text}" for line, text in sorted(found)]
    return spec, mistakes


def _in_tree(feature: Node, tags: set[str]) -> Iterator[tuple[int, str]]:
    rules = children(feature, "rule")
    scenarios = [scenario for rule in rules for scenario in children(rule, "scenario")]
    backgrounds = [each for node in (feature, *rules) for each in children(node, "background")]
    examples = [each for scenario in scenarios for each in scenario["examples"]]
    if not rules:
        yield line_of(feature), "the Feature has no Rule"
    for node in (feature, *rules, *scenarios, *examples):
        yield from ((line_of(tag), f"unknown tag {tag['name']}") for tag in node["tags"] if tag["name"][1:] not in tags)
    titles = Counter(scenario["name"] for scenario in scenarios)
    for node in (*scenarios, *backgrounds):
        if titles[node["name"]] > 1:
            yield line_of(node), "another scenario in this file has this title, and only the last would run"
        if not node["steps"]:
            yield line_of(node), "there are no steps"
        if stray := _STRAY_STEP.search(node["description"]):
            yield line_of(node), f"a line that starts with {stray[1]!r} is read as description, and would not run"
    for node in scenarios:
        if node["steps"] and not any(step["keywordType"] == "Outcome" for step in node["steps"]):
            yield line_of(node), "there is no Then step"


def _in_rule(rule: Requirement, spec: Spec) -> Iterator[str]:
    steps = {each.id: [step.text for step in each.steps] for each in rule.scenarios}
    if not rule.scenarios:
        yield "the Rule has no scenario"
    if not rule.sources:
        yield "the Rule has no 'Source:'"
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
