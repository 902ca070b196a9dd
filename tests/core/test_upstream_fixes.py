"""docs/upstream-fixes.md says what the features' known violations say, and its script counts as it says."""

import re
import runpy

import pytest

from ktconform.engine.outcome import result_of
from ktconform.language.suite import load_spec
from ktconform.layout import FEATURES
from ktconform.proof.witnesses import release_sets
from ktconform.report.model import Report

ROOT = FEATURES.parent
PAGE = (ROOT / "docs/upstream-fixes.md").read_text()
ROWS = [[cell.strip() for cell in line.split("|")[1:-1]] for line in PAGE.splitlines() if re.match(r"\| \d{5}", line)]
RULE = r"\b[A-Z]{3}-\d+\b"


def known_on(rule, name):
    """The rule's known violations that have a scenario to show in, on that release set."""
    releases = release_sets()[name]
    running = {each.id for each in rule.scenarios if all(wanted.holds(releases) for wanted in each.releases)}
    return [each for each in rule.known if each.releases.holds(releases) and running.intersection(each.scenarios)]


def mended_rules():
    return {
        name
        for name, rule in load_spec().requirements.items()
        if any(not each.racy for each in known_on(rule, "previous")) and not known_on(rule, "default")
    }


def test_the_page_is_about_the_releases_that_prove_runs():
    old, new = (release_sets()[name]["kueue"] for name in ("previous", "default"))
    assert f"**{len(mended_rules())} requirements fail on Kueue {old} and pass on {new}.**" in PAGE


def test_the_table_has_each_mended_rule_and_no_other():
    assert {rule for row in ROWS if len(row) == 3 for rule in re.findall(RULE, row[2])} == mended_rules()


def test_each_fix_is_listed_once_and_counted():
    with_rule, without = ([fix for row in ROWS if len(row) == cells for fix in row[0].split(", ")] for cells in (3, 2))
    assert len({*with_rule, *without}) == len(with_rule) + len(without)
    assert f"list {len(with_rule) + len(without)} fixes, and {len(with_rule)} have a rule" in PAGE


def test_every_rule_that_the_page_names_exists():
    assert set(re.findall(RULE, PAGE)) <= load_spec().requirements.keys()


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        (("known-violation", "passed"), ("passed", "passed"), True),
        (("violated", "violated"), ("passed", "passed"), True),
        (("passed", "passed"), ("passed", "passed"), False),
        (("could-not-test", "passed"), ("passed", "passed"), False),
        (("violated", "passed"), ("skipped", "passed"), False),
        (("violated", "violated"), ("passed", "known-violation"), False),
        (("violated", "passed"), ("passed", "could-not-test"), False),
    ],
)
def test_a_requirement_counts_only_if_it_broke_and_now_passes_whole(old, new, counts):
    spec = load_spec()

    def report(outcomes):
        pairs = zip(spec.requirements["WKL-02"].scenarios, outcomes, strict=True)
        return Report.model_construct(scenarios=[result_of(spec, *pair) for pair in pairs])

    mended = runpy.run_path(str(ROOT / "benchmarks/upstream_fixes.py"))["mended"]
    assert mended(report(old), report(new)) == ["WKL-02"] * counts
