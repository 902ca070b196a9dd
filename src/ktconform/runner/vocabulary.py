"""The step definitions in `steps/`, as data for pytest-bdd, the linter and the step reference."""

import importlib.util
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from ktconform.errors import BadInput
from ktconform.layout import STEPS
from ktconform.scenario.invariants import INVARIANTS
from ktconform.scenario.language import claims, states, subjects, traits
from ktconform.spec.model import Phrase, Term

Function = TypeVar("Function", bound=Callable[..., Any])

_KINDS = "TrainJob|JobSet|Job|CronJob|Deployment|StatefulSet|Pod|Wrapper"
_TOKEN = re.compile(r"\{(\w+)\}|(?<![\w'])(\w+(?:/\w+)+)|(\[)|(\])|(.)")


@dataclass(frozen=True)
class Slot:
    pattern: str
    convert: Callable[[Any], Any] = lambda text: text or ""


@dataclass(frozen=True)
class Definition:
    phrase: Phrase
    function: Callable[..., Any]
    converters: dict[str, Callable[[Any], Any]]
    read_table: Callable[[list[list[str]]], object] | None


_definitions: list[Definition] = []


@cache
def _slots() -> dict[str, Slot]:
    return {
        "subject": Slot(subjects.PATTERN, subjects.Subject.parse),
        "traits": Slot(traits.pattern(), traits.parse),
        "qualities": Slot(f"{claims.COUNT}|{traits.pattern()}", claims.checked),
        "state": Slot(claims.STATE),
        "thing": Slot(claims.THING),
        "kind": Slot(_KINDS),
        "adjectives": Slot("(?:queued )?(?:suspended )?"),
        "fixture": Slot("|".join(name for name in subjects.FIXTURES if name != "LocalQueue")),
        "invariant": Slot("|".join(re.escape(text) for text, _ in INVARIANTS.values())),
        "number": Slot(r"\d+", int),
        "setting": Slot('[^"]+'),
    }


def compile_template(template: str, choices: dict[str, str]) -> tuple[str, dict[str, Callable[[Any], Any]]]:
    """`{slot}` is filled by a step, `[words]` may be left out, and `is/are` is either. A slot in quotes is any text."""
    converters = {}

    def part(match: re.Match[str]) -> str:
        name, either, opens, closes, character = match.groups()
        if name:
            slot = Slot(choices[name]) if name in choices else _slots().get(name, Slot('[^"]+'))
            converters[name] = slot.convert
            return f"(?P<{name}>{slot.pattern})"
        return (
            f"(?:{either.replace('/', '|')})"
            if either
            else "(?:"
            if opens
            else ")?"
            if closes
            else re.escape(character)
        )

    return _TOKEN.sub(part, template), converters


def phrase(
    template: str, *, table: Callable[[list[list[str]]], object] | None = None, **choices: str
) -> Callable[[Function], Function]:
    """Defines a step. `choices` gives the words that fit a slot, as `one|other`; `table` reads its data table."""

    def define(function: Function) -> Function:
        pattern, converters = compile_template(template, choices)
        shown = re.sub(r"\{(\w+)\}", lambda slot: f"({choices[slot[1]]})" if slot[1] in choices else slot[0], template)
        described = Phrase(
            template=shown,
            pattern=pattern,
            meaning=" ".join((function.__doc__ or "").split()),
            group=str(function.__globals__["__doc__"]).splitlines()[0].rstrip("."),
            takes_table="datatable" in inspect.signature(function).parameters,
            is_async=inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function),
        )
        _definitions.append(Definition(described, function, converters, table))
        return function

    return define


@cache
def definitions(folder: Path = STEPS) -> tuple[Definition, ...]:
    _definitions.clear()
    for path in sorted(folder.glob("*.py")):
        found = importlib.util.spec_from_file_location(f"ktconform_steps_{path.stem}", path)
        if found and found.loader and not path.name.startswith("test_"):
            found.loader.exec_module(module := importlib.util.module_from_spec(found))
            if any(name.startswith("pytestbdd_stepdef") for name in vars(module)):
                raise BadInput(
                    f"{path}: define steps with @phrase; pytest-bdd's own decorators hide them from the linter"
                )
    return tuple(_definitions)


def load() -> tuple[list[Phrase], list[Term]]:
    terms = [Term("subject", name, meaning) for name, meaning in subjects.MEANINGS.items()]
    terms += [Term("state", name, meaning) for name, (meaning, _) in states.STATES.items()]
    terms += [Term("state", name, meaning) for name, meaning in states.OVER_TIME.items()]
    terms += [Term("traits", name, definition["means"]) for name, definition in traits.definitions().items()]
    return [each.phrase for each in definitions()], terms
