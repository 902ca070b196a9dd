"""The half of the linter that holds each step to the definitions, and the reading of users' own features."""

import difflib
import inspect
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ktconform.clusters.base import kueue_configurations
from ktconform.dialects.kueue_config import first_with
from ktconform.errors import BadInput
from ktconform.language import needs, phrases
from ktconform.language.phrases import Definition
from ktconform.language.suite import Suite, Vocabulary, load_spec, our_suite
from ktconform.language.vacuity import Walk
from ktconform.layout import FEATURES, STEPS
from ktconform.observe.invariants import INVARIANTS
from ktconform.spec.lint import lint
from ktconform.spec.model import Scenario, Spec, Step
from ktconform.spec.reader import feature_files

_STEP_FILES = ("steps.py", "*_steps.py")
_QUOTED = re.compile(r'"[^"]*"')


def read_suite(paths: Sequence[Path], steps: Path = STEPS) -> tuple[Suite, list[str]]:
    """The features in these files and folders, with our steps and those beside them, and every mistake in them."""
    for path in paths:
        if not path.exists() or not feature_files(path):
            raise BadInput(f"{path}: there is no {'*.feature file there' if path.exists() else 'such file or folder'}")
    spec, mistakes = lint(*(FEATURES if path.resolve() == FEATURES else path for path in paths))
    beside = (path.rglob(name) if path.is_dir() else path.parent.glob(name) for path in paths for name in _STEP_FILES)
    files = sorted({file.resolve() for found in beside for file in found if "site-packages" not in file.parts})
    try:
        own = [each for file in files for each in phrases.definitions_in(file)]
        vocabulary = Vocabulary([*phrases.definitions(steps), *own])
    except BadInput as error:
        return Suite(spec, Vocabulary(())), [*mistakes, str(error)]
    suite = Suite(vocabulary.bind(spec.features), vocabulary)
    return suite, list(dict.fromkeys([*mistakes, *mistakes_in(suite)]))


def suite_from(paths: Sequence[Path] | None) -> Suite:
    """The suite that `--features` names, or else ours. Any mistake in a user's is bad input."""
    if not paths:
        return our_suite()
    suite, mistakes = read_suite(paths)
    if mistakes:
        raise BadInput("\n".join(mistakes))
    return suite


def mistakes_in(suite: Suite) -> Iterator[str]:
    for each in suite.vocabulary.definitions:
        where = f"{each.function.__code__.co_filename}:{each.function.__code__.co_firstlineno}"
        if each.phrase.is_async or inspect.isgeneratorfunction(each.function):
            yield f"{where}: {'an async' if each.phrase.is_async else 'a generator as a'} step never runs"
        given = {"world", "datatable", "docstring", *each.converters}
        for name, parameter in inspect.signature(each.function).parameters.items():
            if name not in given and parameter.default is parameter.empty:
                yield f"{where}: the phrase has no slot for the parameter {name!r}"
    for scenario in suite.spec.each_scenario():
        yield from (f"{scenario.file}:{line}: {text}" for line, text in _in_scenario(scenario, suite.vocabulary))
    for rule in suite.spec.requirements.values():
        named = {symptom.invariant for known in rule.known for symptom in known.symptoms} - {"", *INVARIANTS}
        yield from (f"{rule.file}:{rule.line}: there is no invariant {name}" for name in sorted(named))


def _in_scenario(scenario: Scenario, vocabulary: Vocabulary) -> Iterator[tuple[int, str]]:
    if not first_with(scenario.settings, kueue_configurations()):
        yield scenario.line, "no configuration in clusters/kueue-configurations.yaml has these settings"
    if len({gate[:2] for gate in scenario.gates}) < len(scenario.gates):
        yield scenario.line, "it asks for a feature gate both on and off"
    read = []
    for step in scenario.steps:
        try:
            definition = _definition_of(step, vocabulary)
            read.append((step, definition.needs(step, scenario.folder), definition.arguments(step)))
        except (ValueError, BadInput) as error:
            yield step.line, str(error)
            return
    walk, before = Walk(needs.total(needed for _, needed, _ in read)), None
    for step, needed, values in read:
        yield from ((step.line, mistake) for mistake in walk.mistakes(needed, values))
        if step.role == "answer" and before != "request":
            yield step.line, "the step before makes no request"
        before = step.role
    if before in ("setup", "request"):
        yield scenario.line, "the last step looks at nothing"


def _definition_of(step: Step, vocabulary: Vocabulary) -> Definition:
    """Raises ValueError unless one definition matches the step, and takes what stands under it."""
    matching = vocabulary.matching(step)
    if not matching:
        raise ValueError(
            f"no definitions match the step: {step.text}\n    the nearest is: {_nearest(step, vocabulary)}"
        )
    if len(matching) > 1:
        raise ValueError(f"{len(matching)} definitions match the step: {step.text}")
    [definition] = matching
    for what, is_given, is_taken in (
        ("table", bool(step.table), definition.phrase.takes_table),
        ("doc string", step.doc_string is not None, definition.takes_doc_string),
    ):
        if is_given != is_taken:
            raise ValueError(f"the step's {what} would be ignored" if is_given else f"the step needs a {what}")
    if definition.read_table:
        definition.read_table(list(map(list, step.table)))
    return definition


def _nearest(step: Step, vocabulary: Vocabulary) -> str:
    """The most like step among those that our features use, with this one's quoted words, or else a phrase."""
    used = {_QUOTED.sub('""', each.text) for scenario in load_spec().each_scenario() for each in scenario.steps}
    templates = {_QUOTED.sub('""', each.phrase.template) for each in vocabulary.definitions}
    [nearest] = difflib.get_close_matches(_QUOTED.sub('""', step.text), sorted(used | templates), 1, 0)
    words = iter(_QUOTED.findall(step.text))
    return _QUOTED.sub(lambda _: next(words, '"..."'), nearest)


def check_wording(spec: Spec, folder: Path) -> list[str]:
    """The mistakes that features have against the step definitions in a folder."""
    try:
        vocabulary = Vocabulary(phrases.definitions(folder))
    except BadInput as error:
        return [str(error)]
    return list(mistakes_in(Suite(vocabulary.bind(spec.features), vocabulary)))
