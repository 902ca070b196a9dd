"""A run: the selected scenarios, phase by phase, on one cluster."""

import random
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version

from ktconform.clusters.base import Cluster
from ktconform.errors import Outage
from ktconform.report.model import FORMAT, Problem, Report, ScenarioResult
from ktconform.runner import logs, pairing, plan, schedule
from ktconform.runner.collector import Collector
from ktconform.runner.conclusion import Conclusion
from ktconform.runner.meter import Meter
from ktconform.runner.phases import Phases
from ktconform.runner.vitals import Vitals
from ktconform.runner.workers import Workers
from ktconform.scenario.session import Session, Timeouts
from ktconform.spec.model import Scenario, Spec

_GLANCE_SECONDS = 1.0


@dataclass(frozen=True)
class Options:
    timeouts: Timeouts
    workers: int
    shuffle: int | None = None
    """A seed for the order of the scenarios."""
    on_result: Callable[[ScenarioResult, int, int], None] = lambda *_: None
    """Told of each scenario that ran, with how many have and how many are to."""


class Run:
    """`execute` always gives a report with every selected scenario in it, however early the run ends."""

    def __init__(self, spec: Spec, selected: Sequence[Scenario], cluster: Cluster, options: Options) -> None:
        self._spec = spec
        self._selected = selected
        self._cluster = cluster
        self._options = options
        self._phases = Phases(cluster, options.timeouts)
        self._vitals = Vitals(cluster)
        self._meter = Meter(cluster, options.workers)
        self._results: dict[str, ScenarioResult] = {}
        self._conclusions: dict[str, Conclusion] = {}
        self._to_run: list[Scenario] = []
        self._began = time.monotonic()
        started = datetime.now(UTC).isoformat(timespec="seconds")
        self._report = Report(format=FORMAT, scenarios=[], ktconform=version("ktconform"), started=started)
        self.evidence: dict[str, dict[str, str]] = {}
        """The files of each scenario that did not pass, by name."""

    def execute(self, collector: Collector | None = None) -> Report:
        try:
            with Workers(collector) as workers:
                self._attempt(workers)
            self._read_logs()
        finally:
            self._report.components = self._cluster.components()
            try:
                self._cluster.stop()
            except Outage as outage:
                self._note(outage)
        return self._finish()

    def _attempt(self, workers: Workers) -> None:
        try:
            self._cluster.prepare()
            self._plan()
            self._run_phases(workers)
            self._phases.leave()
        except Outage as outage:
            self._note(self._vitals.behind(outage))
        except KeyboardInterrupt:
            self._note(Outage("the run", "it was interrupted"))
        self._meter.sample(workers.pid, final=True)

    def _note(self, outage: Outage) -> None:
        self._report.problems.append(Problem(part=outage.part, cause=outage.cause, log=outage.log))

    def _plan(self) -> None:
        """Beside the selection, whatever decides if a part of it applies: the pair's trial, and replacing rules."""
        spec, rules = self._spec, {each.requirement for each in self._selected}
        extra = [each for rule in spec.requirements.values() if rule.replaces in rules for each in rule.scenarios]
        for scenario in dict.fromkeys([*self._selected, *extra]):
            if ruling := plan.ruling(spec, scenario, self._cluster):
                self._results[scenario.id] = ruling
            else:
                self._to_run.append(scenario)
        trial = spec.scenarios[pairing.TRIAL]
        if self._to_run and trial not in self._to_run and not plan.ruling(spec, trial, self._cluster):
            self._to_run.append(trial)
        self._to_run.sort(key=self._expected_length, reverse=True)
        if self._options.shuffle is not None:
            random.Random(self._options.shuffle).shuffle(self._to_run)

    def _expected_length(self, scenario: Scenario) -> tuple[bool, int]:
        """One that is known to break may wait out a timeout, so it starts early."""
        known = self._spec.requirements[scenario.requirement].known
        will_break = any(
            scenario.id in each.scenarios and each.releases.holds(self._cluster.releases) for each in known
        )
        return will_break, len(scenario.steps)

    def _run_phases(self, workers: Workers) -> None:
        """The last phase leaves its objects, if the cluster is to be thrown away."""
        phases = schedule.phases(self._to_run, self._cluster)
        for number, (configuration, scenarios) in enumerate(phases, 1):
            self._meter.sample(workers.pid)
            session = self._phases.enter(configuration)
            self._meter.usage.ready_seconds = self._meter.usage.ready_seconds or round(self._elapsed(), 1)
            is_last = number == len(phases)
            self._run_phase(workers, replace(session, clean_up=not (is_last and session.disposable)), scenarios)

    def _run_phase(self, workers: Workers, session: Session, scenarios: list[Scenario]) -> None:
        queue = deque(scenarios)
        running: dict[Future[Conclusion], Scenario] = {}
        pool = ThreadPoolExecutor(self._options.workers)
        try:
            while True:
                while len(running) < self._options.workers and queue:
                    if not self._is_called_off(scenario := queue.popleft()):
                        running[pool.submit(workers.perform, scenario.id, session)] = scenario
                if not running:
                    return
                done, _ = wait(_ready_to_judge(running), _GLANCE_SECONDS, FIRST_COMPLETED)
                ended = [(running.pop(future), future.result()) for future in done]
                problems = [self._record(*each) for each in ended if not self._is_called_off(each[0])]
                problem = next(filter(None, problems), None)
                if outage := self._vitals.examine(session, problem) if problem else self._vitals.glance():
                    raise outage
                self._meter.sample(workers.pid)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _is_called_off(self, scenario: Scenario) -> bool:
        """Skips a scenario that could only show the mismatch again."""
        if not (self._report.mismatch and pairing.depends_on_it(scenario)):
            return False
        self._results[scenario.id] = plan.result_of(self._spec, scenario, "skipped", pairing.REASON)
        self._to_run.remove(scenario)
        return True

    def _record(self, scenario: Scenario, conclusion: Conclusion) -> Problem | None:
        self._results[scenario.id] = conclusion.result
        self._conclusions[scenario.id] = conclusion
        self._meter.scenario_cpu += conclusion.cpu_seconds
        if scenario.id == pairing.TRIAL:
            self._report.mismatch = pairing.mismatch(conclusion.result)
        if conclusion.problem and conclusion.problem.log:
            conclusion.files["problem.txt"] = conclusion.problem.log
        self._options.on_result(conclusion.result, len(self._conclusions), len(self._to_run))
        return conclusion.problem

    def _read_logs(self) -> None:
        namespaces = {each.namespace: name for name, each in self._conclusions.items()}
        lines, crashes = logs.scan(self._cluster.logs(), namespaces)
        self.evidence = {
            name: each.files | lines.get(name, {}) for name, each in self._conclusions.items() if each.files
        }
        # A controller that falls over once the ground has gone from under it is no finding.
        if not any(each.part in ("etcd", "API server", "disk") for each in self._report.problems):
            self._report.crashes = crashes

    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def _finish(self) -> Report:
        report, spec = self._report, self._spec
        self._retire_replaced_rules()
        stopped = f"{report.problems[0].part}: {report.problems[0].cause}" if report.problems else "it never ran"
        shown = list(self._selected)
        trial = self._results.get(pairing.TRIAL)
        if trial and (report.mismatch or trial.outcome == "could-not-test") and spec.scenarios[trial.id] not in shown:
            shown.insert(0, spec.scenarios[trial.id])
        for scenario in shown:
            result = self._results.get(scenario.id) or plan.result_of(spec, scenario, "could-not-test", stopped)
            if result.outcome == "could-not-test" and report.problems:
                result.reason = stopped
            report.scenarios.append(result)
        report.cluster, report.usage, report.seconds = self._cluster.kind, self._meter.usage, round(self._elapsed(), 1)
        report.dialect = str(self._phases.session.dialect) if self._phases.session else ""
        return report

    def _retire_replaced_rules(self) -> None:
        for rule in self._spec.requirements.values():
            outcomes = {self._results[each.id].outcome if each.id in self._results else "" for each in rule.scenarios}
            if rule.replaces and outcomes == {"passed"}:
                for each in self._spec.requirements[rule.replaces].scenarios:
                    reason = f"{rule.id} replaces it, and holds"
                    self._results[each.id] = plan.result_of(self._spec, each, "not-applicable", reason)


def _ready_to_judge(running: Mapping[Future[Conclusion], Scenario]) -> list[Future[Conclusion]]:
    """Scenarios that queue a TrainJob run beside the pair's trial, and their results wait for its."""
    is_on_trial = any(each.id == pairing.TRIAL for each in running.values())
    return [future for future, each in running.items() if not (is_on_trial and pairing.depends_on_it(each))]
