import threading

import pytest

from ktconform.engine.refusals import of_stopped
from ktconform.engine.restarts import Restarts
from ktconform.errors import Outage
from ktconform.spec.model import Switch

STOP, START = Switch(("kueue",), on=False), Switch(("kueue",), on=True)
STOP_OTHER, START_OTHER = Switch(("jobset",), on=False), Switch(("jobset",), on=True)


def run_all(restarts, scripts, log):
    def scenario(name, turns):
        turns.finish()
        log.append(name)
        restarts.leave(turns)

    entered = {name: restarts.enter(script) for name, script in scripts.items()}
    threads = [threading.Thread(target=scenario, args=each) for each in entered.items()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(10)


def test_scenarios_with_one_script_share_it_and_end_before_the_next_begins():
    log = []
    run_all(Restarts(log.append), {"a": [STOP, START], "x": [STOP_OTHER, START_OTHER], "b": [STOP, START]}, log)
    assert log[:2] == [STOP, START]
    assert sorted(log[2:4]) == ["a", "b"]
    assert log[4:] == [STOP_OTHER, START_OTHER, "x"]


def test_what_a_script_leaves_stopped_is_started():
    log = []
    run_all(Restarts(log.append), {"a": [STOP]}, log)
    assert log == [STOP, START, "a"]


def test_nothing_is_stopped_under_a_scenario_that_did_not_ask():
    log = []
    restarts = Restarts(log.append)
    bystander, turns = restarts.enter([]), restarts.enter([STOP, START])
    thread = threading.Thread(target=turns.finish)
    thread.start()
    thread.join(0.2)
    assert not log
    restarts.leave(bystander)
    thread.join(10)
    assert log == [STOP, START]


def test_nobody_starts_while_a_controller_is_stopped():
    restarts = Restarts(lambda _: None)
    turns = restarts.enter([STOP, START])
    assert not restarts.enter([])
    turns.take()
    assert not restarts.enter([STOP, START])
    turns.take()
    assert restarts.enter([])


def test_a_controller_that_does_not_come_back_is_an_outage_for_all_who_wait():
    def fail(_):
        raise Outage("Kueue", "not ready")

    restarts = Restarts(fail)
    with pytest.raises(Outage):
        restarts.enter([STOP]).take()
    with pytest.raises(Outage, match="not ready"):
        restarts.wait_for(restarts._running[0])


@pytest.mark.parametrize(("stopped", "is_refusal"), [({"Kueue"}, True), ({"Trainer"}, False), (set(), False)])
def test_a_silent_webhook_is_a_refusal_only_if_its_controller_was_stopped(stopped, is_refusal):
    outage = Outage("API server", '500 Internal error occurred: failed calling webhook "mjob.kb.io": refused')
    assert bool(of_stopped(outage, stopped)) == is_refusal
