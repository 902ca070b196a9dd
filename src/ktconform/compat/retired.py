"""What earlier releases offered and nothing here needs, written over what has taken its place."""

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ktconform.clusters.base import Cluster
from ktconform.clusters.existing import suitability
from ktconform.clusters.existing.configuration import Configuration
from ktconform.dialects.kueue_config import without_integration
from ktconform.engine.outcome import Conclusion
from ktconform.engine.policies import Policies
from ktconform.engine.run import run_scenario
from ktconform.engine.sandbox import Sandbox
from ktconform.engine.session import Session
from ktconform.kube.api import Api
from ktconform.kube.objects import Obj
from ktconform.language import needs, phrases
from ktconform.language.needs import Needs
from ktconform.language.phrases import Function
from ktconform.language.suite import our_suite, our_vocabulary
from ktconform.language.traits import Trait
from ktconform.observe.canaries import NAME, Canaries
from ktconform.observe.invariants import INVARIANTS
from ktconform.observe.retry import retrying
from ktconform.observe.timeouts import Timeouts
from ktconform.rehearsal.inputs import recipes, values, versions
from ktconform.rehearsal.inputs.documents import Place
from ktconform.rehearsal.inputs.helm import Chart
from ktconform.rehearsal.inputs.renderers import quiet
from ktconform.rehearsal.inputs.settings import AllSettings
from ktconform.rehearsal.runs.canaries import ClusterCanaries
from ktconform.spec.model import Feature, Role, Scenario, Step
from ktconform.spec.reader import parse_feature

ABOUT_THE_ANSWER = "the request "
CHANNEL = "KTCONFORM_CHANNEL"
FIRST_INVARIANTS = {name: each for name, each in INVARIANTS.items() if name <= "INV-12"}
SETTING = "Kueue is configured "
WITHOUT_JOBS, WITHOUT_JOBSETS = without_integration("Job"), without_integration("JobSet")


def phrase(template: str, *, table: Any = None, **choices: str) -> Callable[[Function], Function]:
    """Defines a step that declares no role, which then follows from its words and its module, as it used to."""

    def needed(name: str = "", kind: str = "TrainJob", fixture: str = "", adjectives: str | None = None,
               how: str = "", traits: Sequence[Trait] = ()) -> Needs:  # fmt: skip
        if fixture:
            return needs.of_fixture(fixture, name)
        return Needs(is_opaque=True) if adjectives is None else needs.of_new_job(adjectives, name, how, traits, kind)

    def define(function: Function) -> Function:
        is_check = str(function.__globals__["__doc__"]).startswith("Saying what holds")
        role: Role = "answer" if template.startswith(ABOUT_THE_ANSWER) else "check" if is_check else "request"
        return phrases.phrase(template, role=role, needs=None if is_check else needed, table=table, **choices)(function)

    return define


def read_feature(path: Path, folder: Path) -> Feature:
    return our_vocabulary().bind([parse_feature(path, folder)]).features[0]


def _scenario(steps: str) -> Scenario:
    written = tuple(Step("*", text, 0) for text in steps.splitlines())
    return our_vocabulary().bound(Scenario("", "", "", "", 0, written, (), (), frozenset(), frozenset(), frozenset()))


def cluster_lacks(cluster: Cluster, steps: str) -> str:
    return cluster.obstacle(_scenario(steps))


def configuration_lacks(configuration: Configuration, steps: str) -> str:
    return suitability.obstacle(configuration, _scenario(steps))


def check_pods_allowed(api: Api, namespace: str, timeout_scale: float) -> None:
    def try_out(pod: Obj) -> Obj:
        pod = pod | {"apiVersion": "v1", "metadata": pod["metadata"] | {"namespace": namespace}}
        return retrying(lambda: api.create(pod, dry_run=True).body, lambda _: False, Timeouts(timeout_scale).patience)

    Policies.probe(try_out)


class Aviary:
    def __init__(self, session: Session, advice: str) -> None:
        self._sandbox = sandbox = Sandbox(session.connect(), session, NAME)
        sandbox.open_namespace(sandbox.namespace)
        self._canaries = Canaries(sandbox.api, session.dialect, session.releases, session.timeouts, sandbox.put)

    def remove(self) -> None:
        self._sandbox.clean_up()

    def echoes(self, settings: frozenset[str]) -> Canaries:
        self._canaries.restart(self._sandbox.session.dialect, self._sandbox.session.releases)
        self._canaries.await_notice()
        return self._canaries


class Rounds:
    def __init__(self, session: Session) -> None:
        self._canaries = session.canaries

    def after(self, moment: float) -> list[str]:
        return self._canaries.after(moment, ("Job", "TrainJob")) if self._canaries else []


def drain(canaries: ClusterCanaries, workloads: list[Obj]) -> None:
    canaries.catch_up(["TrainJob"] if workloads else [])


def take_values(settings: AllSettings, written: Any, place: Place, depth: int = 0) -> bool:
    charts = {name: Chart(name, place, [layer]) for name, layer in values.layers(written, place, depth)}
    settings.install(charts, versions.for_charts(charts, {}), quiet)
    return bool(charts)


def take_object(settings: AllSettings, obj: Obj, place: Place) -> bool:
    if not recipes.is_recipe(obj):
        return settings.take_manifest(obj, place)
    charts = {chart.name: chart for chart in recipes.Recipe(obj, place, "", values.Shelf()).charts}
    settings.install(charts, versions.for_charts(charts, {}), quiet)
    return bool(charts)


class Collector(contextlib.nullcontext["Collector"]):
    """Scenarios run in this process, so there is none to start or to close."""

    def __init__(self) -> None:
        super().__init__(self)
        self.pid = os.getpid()

    def hand_over(self, connection: object) -> NoReturn:
        raise NotImplementedError("scenarios no longer run in other processes; call Workers.perform")

    def log(self) -> str:
        return ""

    def close(self) -> None:
        pass


class Workers(Collector):
    def __init__(self, collector: Collector | None = None) -> None:
        super().__init__()

    def perform(self, scenario: str, session: Session) -> Conclusion:
        return run_scenario(our_suite(), our_suite().spec.scenarios[scenario], session)


def serve(descriptor: int, perform: object) -> NoReturn:
    Collector().hand_over(descriptor)


def pytest_runtestloop(session: object) -> None:
    """Leaves pytest's own loop to run the tests."""
