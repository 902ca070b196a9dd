"""Feature files to requirements."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, cast, get_args

from gherkin.errors import ParserError
from gherkin.parser import Parser

from ktconform.errors import BadInput
from ktconform.layout import FEATURES
from ktconform.spec import links, notes
from ktconform.spec.model import Feature, KnownViolation, Requirement, Scenario, Spec, Status, Step
from ktconform.spec.notes import Note
from ktconform.spec.versions import Range

Node = dict[str, Any]

RULE_ID = re.compile(r"[A-Z]{3,4}-\d{2}")
SETTING = "Kueue is configured "
NEEDS = {"needs-nodes": "nodes", "needs-containers": "containers", "disturbs-controllers": "disturbance"}
_SLUG = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_MENTIONS = {
    "kueue": re.compile(r"queue|Queue|Kueue|Workload|flavor"),
    "trainer": re.compile(r"TrainJob|[rR]untime"),
    "jobset": re.compile(r"TrainJob|[rR]untime|JobSet"),
}


@cache
def load_spec(folder: Path = FEATURES) -> Spec:
    return Spec(tuple(read_feature(path, folder) for path in sorted(folder.rglob("*.feature"))))


def parse_tree(path: Path) -> Node:
    """The Gherkin syntax tree of a file's Feature."""
    try:
        tree = Parser().parse(path.read_text(encoding="utf-8-sig"))
    except (ParserError, UnicodeError) as error:
        raise BadInput(f"{path}: {error}") from error
    if not tree.get("feature"):
        raise BadInput(f"{path}: there is no Feature")
    return cast(Node, tree["feature"])


def children(node: Node, kind: str) -> list[Node]:
    return [child[kind] for child in node["children"] if kind in child]


def line_of(node: Node) -> int:
    return int(node["location"]["line"])


def read_feature(path: Path, folder: Path) -> Feature:
    tree = parse_tree(path)
    file = f"{folder.name}/{path.relative_to(folder).as_posix()}"
    for stray in children(tree, "scenario"):
        raise BadInput(f"{file}:{line_of(stray)}: a scenario belongs under a Rule")
    with _at(file, tree):
        prose, _ = notes.split(tree["description"], {"Releases"})
    return Feature(tree["name"], prose, file, tuple(_requirement(file, tree, rule) for rule in children(tree, "rule")))


@contextmanager
def _at(file: str, node: Node) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise BadInput(f"{file}:{line_of(node)}: {error}") from error


def _tags(*nodes: Node) -> list[str]:
    return [tag["name"][1:] for node in nodes for tag in node["tags"]]


def _ranges(*nodes: Node) -> tuple[Range, ...]:
    found = (notes.split(node["description"], notes.RULE_KEYS)[1] for node in nodes)
    return tuple(Range.parse(text) for listed in found for text in notes.values(listed, "Releases"))


def _requirement(file: str, feature: Node, rule: Node) -> Requirement:
    with _at(file, rule):
        ids = [tag for tag in _tags(rule) if RULE_ID.fullmatch(tag)]
        if len(ids) != 1:
            raise ValueError("a Rule needs exactly one id tag, such as @TOL-02")
        prose, listed = notes.split(rule["description"], notes.RULE_KEYS)
        status = notes.single(listed, "Status", "shipped")
        if status not in get_args(Status):
            raise ValueError(f"unknown status {status!r}")
        expectation = notes.single(listed, "Expectation", "upstream's")
        if expectation not in ("ours", "upstream's"):
            raise ValueError("'Expectation:' is either ours or upstream's")
        releases = _ranges(feature, rule)
        scenarios = tuple(
            scenario
            for node in children(rule, "scenario")
            for scenario in _scenarios(file, ids[0], feature, rule, node)
        )
        return Requirement(
            id=ids[0],
            title=rule["name"],
            prose=prose,
            feature=feature["name"],
            file=file,
            line=line_of(rule),
            status=cast(Status, status),
            founding="founding" in _tags(feature, rule),
            ours=expectation == "ours",
            sources=_references(notes.items(listed, "Source")),
            releases=releases,
            aliases=notes.items(listed, "Also known as"),
            replaces=notes.single(listed, "Replaces", ""),
            declined=tuple(each for note in listed if note.key == "Declined" for each in notes.symptoms(note)),
            known=tuple(_known(note, ids[0], scenarios, rule) for note in listed if note.key == "Known violation"),
            scenarios=scenarios,
        )


def _references(references: tuple[str, ...]) -> tuple[str, ...]:
    for reference in references:
        if not links.url(reference):
            raise ValueError(f"{reference!r} is not a reference such as kueue#1304 or kueue:pkg/podset/podset.go")
    return references


def _known(block: Note, rule_id: str, scenarios: tuple[Scenario, ...], rule: Node) -> KnownViolation:
    labelled = re.fullmatch(r"(.*) \(([BDO]\d+(?:, [BDO]\d+)*)\)", block.value)
    named = tuple(f"{rule_id}/{slug}" for slug in notes.items(block.inner, "Scenarios"))
    if not named and len(scenarios) > 1:
        raise ValueError("a known violation must name its 'Scenarios:' where the Rule has several")
    reports = notes.single(block.inner, "Report")
    return KnownViolation(
        label=labelled[2] if labelled else "",
        summary=labelled[1] if labelled else block.value,
        releases=Range.parse(notes.single(block.inner, "In")),
        scenarios=named or tuple(scenario.id for scenario in scenarios),
        symptoms=notes.symptoms(block),
        reports=() if reports == "none known" else _references(tuple(reports.split(", "))),
        racy=bool(notes.values(block.inner, "Racy")),
        line=line_of(rule),
    )


def _scenarios(file: str, rule_id: str, feature: Node, rule: Node, node: Node) -> Iterator[Scenario]:
    backgrounds = children(feature, "background") + children(rule, "background")
    written = [step for block in (*backgrounds, node) for step in block["steps"]]
    with _at(file, node):
        _, listed = notes.split(node["description"], {"Releases", "Also known as"})
        for row, line, examples in _rows(rule_id, node):
            if not _SLUG.fullmatch(row["id"]):
                raise ValueError(f"{row['id']!r} is not an id of lower-case words and hyphens")
            scope = (feature, rule, node, *examples)
            steps = tuple(_step(step, row) for step in written)
            unquoted = " ".join(re.sub(r'"[^"]*"', "", step.text) for step in steps)
            releases = _ranges(*scope)
            yield Scenario(
                id=f"{rule_id}/{row['id']}",
                requirement=rule_id,
                title=_fill(node["name"], row),
                file=file,
                line=line,
                steps=steps,
                aliases=notes.items(listed, "Also known as") + tuple(filter(None, row.get("was", "").split(", "))),
                releases=releases,
                controllers=frozenset(
                    name
                    for name, words in _MENTIONS.items()
                    if words.search(unquoted) or any(each.needs(name) for each in releases)
                ),
                needs=frozenset(NEEDS[tag] for tag in _tags(*scope) if tag in NEEDS),
                settings=frozenset(step.text.removeprefix(SETTING) for step in steps if step.text.startswith(SETTING)),
            )


def _rows(rule_id: str, node: Node) -> Iterator[tuple[dict[str, str], int, tuple[Node, ...]]]:
    if not node["examples"]:
        ids = [tag for tag in _tags(node) if tag.startswith(f"{rule_id}/")]
        if len(ids) != 1:
            raise ValueError(f"a scenario needs exactly one id tag, such as @{rule_id}/matching")
        yield {"id": ids[0].partition("/")[2]}, line_of(node), ()
    for examples in node["examples"]:
        if not examples.get("tableBody"):
            raise ValueError("an Examples table has no rows")
        header = _cells(examples["tableHeader"])
        if "id" not in header:
            raise ValueError("an Examples table needs an 'id' column")
        for row in examples["tableBody"]:
            yield dict(zip(header, _cells(row), strict=True)), line_of(row), (examples,)


def _cells(row: Node) -> list[str]:
    return [cell["value"] for cell in row["cells"]]


def _fill(text: str, row: dict[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        if match[1] not in row:
            raise ValueError(f"no Examples column is called {match[0]}")
        return row[match[1]]

    return re.sub(r"<([^<>]+)>", value, text)


def _step(node: Node, row: dict[str, str]) -> Step:
    if "docString" in node:
        raise ValueError("no step takes a doc string")
    rows = node.get("dataTable", {}).get("rows", [])
    table = tuple(tuple(_fill(cell, row) for cell in _cells(each)) for each in rows)
    return Step(node["keyword"].strip(), _fill(node["text"], row), line_of(node), table)
