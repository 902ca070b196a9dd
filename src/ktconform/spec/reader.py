"""Feature files to requirements."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast, get_args

from gherkin.errors import ParserError
from gherkin.parser import Parser

from ktconform.errors import BadInput
from ktconform.layout import FEATURES
from ktconform.spec import links, notes
from ktconform.spec.harms import HARMS
from ktconform.spec.model import Feature, KnownViolation, Requirement, Scenario, Status, Step
from ktconform.spec.notes import Note
from ktconform.spec.profiles import profile_of
from ktconform.spec.versions import CONTROLLERS, Range

Node = dict[str, Any]

RULE_ID = re.compile(r"[A-Z]{3,4}-\d{2}")
NEEDS = {
    "needs-nodes": "nodes",
    "needs-containers": "containers",
    "disturbs-controllers": "disturbance",
    "needs-quiet-nodes": "quiet nodes",
}
_SLUG = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_KEYWORDS = {"Context": "Given", "Action": "When", "Outcome": "Then", "Conjunction": "And"}


def feature_files(path: Path) -> list[Path]:
    """The file itself, or the features at any depth in a folder."""
    return sorted(each for each in path.rglob("*.feature") if each.is_file()) if path.is_dir() else [path]


def parse_tree(path: Path) -> Node:
    """The Gherkin syntax tree of a file's Feature."""
    try:
        tree = Parser().parse(path.read_text(encoding="utf-8-sig"))
    except ParserError as error:
        raise BadInput(f"{path}: {error}") from error
    except UnicodeError:
        raise BadInput(f"{path}: it is not UTF-8, as Gherkin must be") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    if not tree.get("feature"):
        raise BadInput(f"{path}: there is no Feature")
    return cast(Node, tree["feature"])


def children(node: Node, kind: str) -> list[Node]:
    return [child[kind] for child in node["children"] if kind in child]


def line_of(node: Node) -> int:
    return int(node["location"]["line"])


def parse_feature(path: Path, folder: Path, *, from_here: bool = False) -> Feature:
    """A feature as it is written. What its steps need is added when they are bound to phrases.

    Its file is named from the folder on. With `from_here`, a user's is named from the working directory if it is below.
    """
    return _Reader(path, folder, from_here).feature()


@contextmanager
def _at(file: str, node: Node) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise BadInput(f"{file}:{line_of(node)}: {error}") from error


def _tags(*nodes: Node) -> list[str]:
    return [tag["name"][1:] for node in nodes for tag in node["tags"]]


def _slug(text: str, node: Node) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60].strip("-") or f"line-{line_of(node)}"


class _Reader:
    """Reads one file. A user's may be plain Gherkin: a Feature then counts as a Rule, and ids come from titles."""

    def __init__(self, path: Path, folder: Path, from_here: bool) -> None:
        self._path = path
        self._tree = parse_tree(path)
        self._plain = folder != FEATURES
        self._stem = path.relative_to(folder).with_suffix("").as_posix()
        self._profile = "" if self._plain else profile_of(path.relative_to(folder))
        whole = path.resolve()
        is_near = from_here and self._plain and whole.is_relative_to(Path.cwd())
        shown = whole.relative_to(Path.cwd()) if is_near else Path(folder.resolve().name, path.relative_to(folder))
        self._file = shown.as_posix()

    def feature(self) -> Feature:
        tree = self._tree
        is_rule = bool(children(tree, "scenario"))
        with _at(self._file, tree):
            prose, _ = self._notes(tree, notes.RULE_KEYS if is_rule else {"Releases"})
        rules = [tree, *children(tree, "rule")] if is_rule else children(tree, "rule")
        return Feature(tree["name"], prose, self._file, tuple(map(self._requirement, rules)), self._profile)

    def _notes(self, node: Node, allowed: set[str]) -> tuple[str, list[Note]]:
        return notes.split(node["description"], allowed, plain=self._plain)

    def _ranges(self, *nodes: Node) -> tuple[Range, ...]:
        found = (self._notes(node, notes.RULE_KEYS)[1] for node in nodes)
        return tuple(Range.parse(text) for listed in found for text in notes.values(listed, "Releases"))

    def _rule_id(self, rule: Node) -> str:
        ids = [tag for tag in _tags(rule) if RULE_ID.fullmatch(tag)]
        if len(ids) > 1 or not (ids or self._plain):
            raise ValueError("a Rule needs exactly one id tag, such as @TOL-02")
        return ids[0] if ids else _slug(self._stem if rule is self._tree else f"{self._stem} {rule['name']}", rule)

    def _requirement(self, rule: Node) -> Requirement:
        scope = (rule,) if rule is self._tree else (self._tree, rule)
        with _at(self._file, rule):
            rule_id = self._rule_id(rule)
            prose, listed = self._notes(rule, notes.RULE_KEYS)
            status = notes.single(listed, "Status", "shipped")
            if status not in get_args(Status):
                raise ValueError(f"'Status:' is one of {', '.join(get_args(Status))}, and not {status!r}")
            expectation = notes.single(listed, "Expectation", "upstream's")
            if expectation not in ("ours", "upstream's"):
                raise ValueError("'Expectation:' is either ours or upstream's")
            nodes = children(rule, "scenario")
            scenarios = tuple(scenario for node in nodes for scenario in self._scenarios(rule_id, scope, node))
            sources = notes.items(listed, "Source")
            return Requirement(
                id=rule_id,
                title=rule["name"],
                prose=prose,
                feature=self._tree["name"],
                file=self._file,
                line=line_of(rule),
                status=cast(Status, status),
                founding="founding" in _tags(*scope),
                ours=expectation == "ours",
                sources=sources if self._plain else _references(sources),
                releases=self._ranges(*scope),
                aliases=notes.items(listed, "Also known as"),
                replaces=notes.single(listed, "Replaces", ""),
                declined=tuple(each for note in listed if note.key == "Declined" for each in notes.symptoms(note)),
                known=tuple(_known(note, rule_id, scenarios, rule) for note in listed if note.key == "Known violation"),
                scenarios=scenarios,
            )

    def _scenarios(self, rule_id: str, above: tuple[Node, ...], node: Node) -> Iterator[Scenario]:
        backgrounds = [background for each in above for background in children(each, "background")]
        written = [step for block in (*backgrounds, node) for step in block["steps"]]
        with _at(self._file, node):
            _, listed = self._notes(node, {"Releases", "Also known as"})
            for number, (row, line, examples) in enumerate(_rows(node), 1):
                scope = (*above, node, *examples)
                releases = self._ranges(*scope)
                yield Scenario(
                    id=f"{rule_id}/{self._scenario_id(rule_id, node, row, number)}",
                    requirement=rule_id,
                    title=_fill(node["name"], row),
                    file=self._file,
                    line=line,
                    steps=tuple(_step(step, row) for step in written),
                    aliases=notes.items(listed, "Also known as") + tuple(filter(None, row.get("was", "").split(", "))),
                    releases=releases,
                    controllers=frozenset(name for name in CONTROLLERS if any(each.needs(name) for each in releases)),
                    needs=frozenset(NEEDS[tag] for tag in _tags(*scope) if tag in NEEDS),
                    settings=frozenset(),
                    folder=self._path.parent,
                    profile=self._profile,
                )

    def _scenario_id(self, rule_id: str, node: Node, row: dict[str, str], number: int) -> str:
        tagged = [tag.partition("/")[2] for tag in _tags(node) if tag.startswith(f"{rule_id}/")]
        given = [row["id"]] if "id" in row else [] if row else tagged
        if len(given) == 1 and _SLUG.fullmatch(given[0]):
            return given[0]
        if not self._plain:
            where = "an 'id' column in its Examples" if row else f"one id tag, such as @{rule_id}/matching"
            raise ValueError(f"a scenario needs {where}, of lower-case words and hyphens")
        return _slug(_fill(node["name"], row), node) + (f"-{number}" if row else "")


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
    harm = notes.single(block.inner, "Harm", "")
    if notes.values(block.inner, "Harm") and harm not in HARMS:
        raise ValueError(f"'Harm:' is one of {', '.join(HARMS)}, and not {harm!r}")
    return KnownViolation(
        label=labelled[2] if labelled else "",
        summary=labelled[1] if labelled else block.value,
        releases=Range.parse(notes.single(block.inner, "In")),
        scenarios=named or tuple(scenario.id for scenario in scenarios),
        symptoms=notes.symptoms(block),
        reports=() if reports == "none known" else _references(tuple(reports.split(", "))),
        racy=bool(notes.values(block.inner, "Racy")),
        line=line_of(rule),
        harm=harm,
        explored=tuple(way for line in notes.values(block.inner, "Explored") for way in notes.explored(line)),
        gate=notes.single(block.inner, "Gate", ""),
    )


def _rows(node: Node) -> Iterator[tuple[dict[str, str], int, tuple[Node, ...]]]:
    """Each row of an outline with its line and its Examples, or one empty row for a plain Scenario."""
    if not node["examples"]:
        yield {}, line_of(node), ()
    for examples in node["examples"]:
        if not examples.get("tableBody"):
            raise ValueError("an Examples table has no rows")
        for row in examples["tableBody"]:
            yield dict(zip(_cells(examples["tableHeader"]), _cells(row), strict=True)), line_of(row), (examples,)


def _cells(row: Node) -> list[str]:
    return [cell["value"] for cell in row["cells"]]


def _fill(text: str, row: dict[str, str], *, strict: bool = True) -> str:
    def value(match: re.Match[str]) -> str:
        if row and strict and match[1] not in row:
            raise ValueError(f"no Examples column is called {match[0]}")
        return row.get(match[1], match[0])

    return re.sub(r"<([^<>]+)>", value, text)


def _step(node: Node, row: dict[str, str]) -> Step:
    rows = node.get("dataTable", {}).get("rows", [])
    table = tuple(tuple(_fill(cell, row) for cell in _cells(each)) for each in rows)
    doc_string = _fill(node["docString"]["content"], row, strict=False) if "docString" in node else None
    return Step(_KEYWORDS.get(node["keywordType"], "*"), _fill(node["text"], row), line_of(node), table, doc_string)
