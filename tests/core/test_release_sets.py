"""Whole runs on real releases."""

import subprocess
import sys
from pathlib import Path

import pytest
from runs import outcomes, run

from ktconform.language.suite import load_spec
from ktconform.layout import SUITE
from ktconform.spec.profiles import default_profiles

pytestmark = pytest.mark.cluster
on_demand = pytest.mark.on_demand
OUTCOMES = Path(__file__).with_name("outcomes")
"""For a release set, each scenario of the default run that does not pass."""
EITHER = ("passed", "known-violation")


@pytest.mark.parametrize(
    ("kueue", "trainer", "expected"),
    [
        pytest.param(
            None,
            None,
            {"TOL-02/matching": "passed", "ADM-16/runtime": "known-violation", "OWN-11/two-users": "not-implemented"},
            id="default",
        ),
        pytest.param(
            "v0.19.2", "v2.3.0", {"LIF-08/stays-failed": "known-violation"}, marks=on_demand, id="trainer-2.3"
        ),
        pytest.param("v0.19.0", "v2.3.0", {"PAR-09/wrong-uid": "known-violation"}, marks=on_demand, id="kueue-0.19.0"),
        pytest.param("v0.15.0", "v2.1.0", {"OWN-07/conflict": "passed"}, marks=on_demand, id="kueue-0.15"),
        pytest.param("v0.5.3", "none", {"TOL-02/matching": "known-violation"}, marks=on_demand, id="kueue-0.5"),
    ],
)
def test_a_release_set_breaks_exactly_what_is_recorded(kueue, trainer, expected, tmp_path):
    code, report, said = run(tmp_path, *(["--kueue", kueue, "--trainer", trainer] if kueue else []))
    assert code == 0, said
    assert expected.items() <= outcomes(report).items()
    if (pinned := OUTCOMES / f"kueue-{kueue or 'default'}.txt").exists():
        spec = load_spec()
        by_default = [each.id for each in spec.each_scenario() if each.profile in default_profiles()]
        wanted = dict.fromkeys(by_default, "passed") | dict(map(str.split, pinned.read_text().splitlines()))
        races = {
            name for rule in spec.requirements.values() for each in rule.known if each.racy for name in each.scenarios
        }
        differing = outcomes(report).items() ^ wanted.items()
        assert not {(name, outcome) for name, outcome in differing if name not in races or outcome not in EITHER}
    unseen = [each.id for each in report.scenarios if any(not known.racy for known in each.known_not_seen)]
    assert not unseen
    for result in report.scenarios:
        if result.outcome == "known-violation":
            assert (tmp_path / result.evidence / "objects.yaml").read_text()
    assert (tmp_path / "junit.xml").exists()


@on_demand
@pytest.mark.parametrize(
    ("kueue", "trainer", "seen"),
    [("v0.19.2", "v2.1.0", "never start"), ("v0.15.0", "v2.3.0", "without their placement")],
)
def test_a_mismatched_pair_is_found_by_trying_it_once(kueue, trainer, seen, tmp_path):
    code, report, said = run(tmp_path, "--kueue", kueue, "--trainer", trainer, "--only", "ADM-17,TOL-01")
    assert code == 1, said
    assert seen in report.mismatch.summary
    assert outcomes(report)["ADM-17/every-level"] == "skipped"
    assert outcomes(report)["TOL-01/tolerated"] == "passed"


def test_a_scenario_that_ends_with_a_cycle_of_cohorts_leaves_kueue_working(tmp_path):
    flags = ["--trainer", "none", "--kueue-gates", "UnadmittedWorkloadsObservability=true", "--workers", "1"]
    code, report, said = run(tmp_path, *flags, "--only", "PRE-24,TOL-02/matching")
    assert (code, outcomes(report)["PRE-24/cycle"]) == (0, "known-violation"), said


def test_plain_pytest_runs_scenarios_by_keyword_and_mark():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", "TOL-02 or OWN-11 or OWN-07"]
    done = subprocess.run([*command, "-m", "founding"], cwd=SUITE, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    assert "2 passed, 1 skipped" in done.stdout
    assert "1 xfailed" in done.stdout
