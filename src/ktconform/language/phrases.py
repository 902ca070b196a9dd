"""Step definitions: a phrase, its role, what it needs, and the function that carries it out."""

import importlib.util
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from ktconform.errors import BadInput
from ktconform.language import needs, readers, states, subjects, traits
from ktconform.language.needs import Needs
from ktconform.layout import STEPS
from ktconform.model.kinds import KINDS
from ktconform.observe.invariants import INVARIANTS
from ktconform.spec.model import Phrase, Role, Step, Term

Function = TypeVar("Function", bound=Callable[..., Any])

_TOKEN = re.compile(r"\{(\w+)\}|(?<![\w'])(\w+(?:/\w+)+)|(.)")


@dataclass(frozen=True)
class Slot:
    pattern: str
    convert: Callable[[Any], Any] = lambda text: text or ""
    needs: Callable[[Any], Needs] = lambda _: Needs()
    """What a step needs for having this value in the slot."""


@cache
def _slots() -> dict[str, Slot]:
    fixtures = "|".join(name for name in subjects.FIXTURES if name not in ("LocalQueue", "worker"))
    return {
        "subject": Slot(subjects.PATTERN, lambda text: text and subjects.Subject.parse(text), needs.of_subject),
        "traits": Slot(traits.pattern(), traits.parse, needs.of_traits),
        "qualities": Slot(f"{states.COUNT}|{traits.pattern()}", readers.checked, needs.of_qualities),
        "state": Slot(states.STATE),
        "thing": Slot(states.THING, needs=needs.of_thing),
        "kind": Slot("|".join(kind.name for kind in KINDS.values() if kind.role == "job"), needs=needs.of_kind),
        "adjectives": Slot("(?:queued )?(?:suspended )?"),
        "fixture": Slot(fixtures, needs=lambda word: needs.of_kind(subjects.FIXTURES[word])),
        "invariant": Slot("|".join(re.escape(text) for text, _ in INVARIANTS.values()), needs=lambda _: needs.KUEUE),
        "number": Slot(r"\d+", lambda text: text and int(text)),
        "setting": Slot('[^"]+', needs=lambda setting: needs.KUEUE + Needs(settings=(setting,))),
    }


def compile_template(template: str, choices: dict[str, str]) -> tuple[str, dict[str, Callable[[Any], Any]]]:
    """The pattern of a phrase, and the converter of each slot.

    `{slot}` is filled by a step, `[words]` may be left out, and `is/are` is either. A slot that is not one of the
    language's takes any text without a quotation mark.
    """
    converters = {}

    def part(match: re.Match[str]) -> str:
        name, either, character = match.groups()
        if name:
            slot = Slot(choices[name]) if name in choices else _slots().get(name, Slot('[^"]+'))
            converters[name] = slot.convert
            return f"(?P<{name}>{slot.pattern})"
        if either:
            return f"(?:{either.replace('/', '|')})"
        return {"[": "(?:", "]": ")?"}.get(character) or re.escape(character)

    return _TOKEN.sub(part, template), converters


def call_with(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    """Calls a function with those of the values that it has parameters for."""
    return function(**{name: values[name] for name in _parameters(function) if name in values})


@cache
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


@dataclass(frozen=True)
class Definition:
    phrase: Phrase
    function: Callable[..., Any]
    converters: dict[str, Callable[[Any], Any]]
    read_table: Callable[[list[list[str]]], object] | None
    role: Role = "request"
    declare: Callable[..., Needs] | None = None
    """Gives what the step needs beyond its slots, from any of the function's arguments and `folder`."""
    choices: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.phrase.pattern)

    @property
    def takes_doc_string(self) -> bool:
        return "docstring" in _parameters(self.function)

    def arguments(self, step: Step) -> dict[str, Any]:
        """The values of a matching step, by the names of parameters. Raises ValueError for one that makes no sense."""
        match = self.pattern.fullmatch(step.action)
        assert match
        values = {name: self.converters[name](text) for name, text in match.groupdict().items()}
        return values | {"datatable": list(map(list, step.table)), "docstring": step.doc_string}

    def needs(self, step: Step, folder: Path) -> Needs:
        """What a matching step needs: by the values in its slots, and by what the phrase declares."""
        values = self.arguments(step)
        slots = [name for name in self.converters if values[name] and name in _slots() and name not in self.choices]
        found = needs.total(_slots()[name].needs(values[name]) for name in slots)
        if step.worker:
            found += needs.of_subject(subjects.Subject.parse(f'the worker "{step.worker}"'))
        return found + call_with(self.declare, values | {"folder": folder}) if self.declare else found


_defined: list[Definition] = []


def phrase(
    template: str,
    *,
    role: Role,
    needs: Callable[..., Needs] | None = None,
    table: Callable[[list[list[str]]], object] | None = None,
    **choices: str,
) -> Callable[[Function], Function]:
    """Defines a step. `choices` gives the words that fit a slot, as `one|other`; `table` checks its data table."""

    def define(function: Function) -> Function:
        pattern, converters = compile_template(template, choices)
        shown = re.sub(r"\{(\w+)\}", lambda slot: f"({choices[slot[1]]})" if slot[1] in choices else slot[0], template)
        described = Phrase(
            template=shown,
            pattern=pattern,
            meaning=" ".join((function.__doc__ or "").split()),
            group=(function.__globals__["__doc__"] or "Your own steps").strip().splitlines()[0].rstrip("."),
            takes_table="datatable" in _parameters(function),
            is_async=inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function),
        )
        _defined.append(Definition(described, function, converters, table, role, needs, choices))
        return function

    return define


@cache
def definitions_in(path: Path) -> tuple[Definition, ...]:
    """Runs one Python file, and gives the steps that it defines."""
    _defined.clear()
    found = importlib.util.spec_from_file_location(f"ktconform_steps_{path.stem}", path)
    assert found and found.loader
    module = sys.modules[found.name] = importlib.util.module_from_spec(found)
    try:
        found.loader.exec_module(module)
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == found.origin]
        raise BadInput(f"{path}{f':{lines[-1]}' if lines else ''}: {type(error).__name__}: {error}") from error
    if any(name.startswith("pytestbdd_stepdef") for name in vars(module)):
        raise BadInput(f"{path}: define steps with @phrase, @action or @check; pytest-bdd's hide them from the linter")
    return tuple(_defined)


def definitions(folder: Path = STEPS) -> tuple[Definition, ...]:
    """The steps of every Python file in a folder, but for tests."""
    files = (path for path in sorted(folder.glob("*.py")) if not path.name.startswith("test_"))
    return tuple(each for path in files for each in definitions_in(path))


def load() -> tuple[list[Phrase], list[Term]]:
    """Our phrases, and the words that fill their slots, for the step reference."""
    terms = [Term("subject", name, meaning) for name, meaning in subjects.MEANINGS.items()]
    terms += [Term("state", name, meaning) for name, (meaning, _) in states.STATES.items()]
    terms += [Term("state", name, meaning) for name, meaning in states.OVER_TIME.items()]
    terms += [Term("traits", name, definition["means"]) for name, definition in traits.definitions().items()]
    return [each.phrase for each in definitions()], terms
