import threading
from types import SimpleNamespace

import pytest

from ktconform.clusters.base import kueue_configurations
from ktconform.dialects.kueue_config import MANAGE_ALL
from ktconform.errors import Outage
from ktconform.language.suite import load_spec
from ktconform.runner import schedule
from ktconform.runner.beside import Beside
from ktconform.runner.footprints import Footprint

CLUSTER = SimpleNamespace(configurations=kueue_configurations, is_configurable=True)
SCENARIOS = load_spec().scenarios


def ids(phases):
    return sorted(scenario.id for _, its in phases for scenario in its)


def test_every_scenario_runs_once_whether_phases_are_filled_or_split():
    everything = list(SCENARIOS.values())
    main, side = schedule.lanes(schedule.phases(everything, CLUSTER), CLUSTER, 56)
    assert side
    assert ids(main + side) == ids(schedule.phases(everything, CLUSTER, 56)) == sorted(SCENARIOS)


def test_only_what_needs_no_kueue_fills_a_phase_and_never_one_that_manages_all():
    plain = schedule.phases(list(SCENARIOS.values()), CLUSTER)
    filled = schedule.phases(list(SCENARIOS.values()), CLUSTER, 56)
    moved = [(name, each) for (name, old), (_, new) in zip(plain, filled, strict=True) for each in set(new) - set(old)]
    assert moved
    assert not any("kueue" in each.controllers or MANAGE_ALL in where.settings for where, each in moved)


def test_a_small_run_has_one_cluster():
    few = [each for each in SCENARIOS.values() if each.requirement.startswith(("RST", "EVI"))]
    assert not schedule.lanes(schedule.phases(few, CLUSTER), CLUSTER, 56)[1]


@pytest.mark.parametrize(
    ("other", "clashes"), [("TOL-02/matching", True), ("RST-06/lost", False), ("SUS-01", False), ("RST-03/ended", True)]
)
def test_a_topology_never_runs_beside_another_rule_of_kueue(other, clashes):
    found = next(each for name, each in SCENARIOS.items() if name.startswith(other))
    assert Footprint.of(SCENARIOS["TAS-01/rack"]).clashes_with(Footprint.of(found)) == clashes


def test_a_failure_on_the_second_cluster_ends_the_run():
    def work(_):
        raise Outage("Kueue", "it exited")

    with pytest.raises(Outage, match="it exited"), Beside(work):
        pass


def test_a_failure_on_the_first_cluster_ends_the_work_on_the_second():
    ended = threading.Event()

    def work(check):
        try:
            while not ended.wait(0.01):
                check()
        finally:
            ended.set()

    with pytest.raises(KeyboardInterrupt), Beside(work):
        raise KeyboardInterrupt
    assert ended.is_set()
