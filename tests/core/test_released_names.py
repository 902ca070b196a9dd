"""Every module, function, class, method and parameter that has been released is still there under that name."""

import functools
import importlib
import inspect
from pathlib import Path

import pytest

from ktconform.compat.names import OLD_KEYWORDS
from ktconform.observe.checks import Broken, CheckResult

RELEASED = [line.split() for line in Path(__file__).with_name("released-names.txt").read_text().splitlines()]


@pytest.mark.parametrize("entry", RELEASED, ids=lambda entry: entry[0])
def test_a_released_module_has_all_that_it_had(entry):
    module = importlib.import_module(f"ktconform.{entry[0]}")
    for written in entry[1:]:
        name, _, listed = written.rstrip(")").partition("(")
        found = functools.reduce(getattr, name.split("."), module)
        if listed and callable(found):
            now = [each for each in inspect.signature(found).parameters if each not in ("self", "cls")]
            for old, new in zip(listed.split(","), [*now, ""], strict=False):
                is_keyword = (
                    old in now and inspect.signature(found).parameters[old].kind is inspect.Parameter.KEYWORD_ONLY
                )
                assert old == new or is_keyword or (old, new) in OLD_KEYWORDS, f"{name}: {old}"


def test_an_old_name_is_the_new_thing_with_its_old_members_and_keywords(monkeypatch):
    from ktconform.scenario.findings import Look

    from ktconform.clusters import lease, tenancy

    assert Look is CheckResult
    assert Broken("it runs", look=Look(False, "it waits")).look.seen == "it waits"
    monkeypatch.setattr(tenancy, "SILENCE_SECONDS", 4)
    assert lease.SILENCE_SECONDS == 4
