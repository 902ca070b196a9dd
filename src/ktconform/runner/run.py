"""A run: the selected scenarios, phase by phase."""

import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version

from ktconform.clusters.base import Cluster
from ktconform.engine.outcome import Conclusion, result_of
from ktconform.errors import Outage
from ktconform.language.suite import Suite, Vocabulary, our_vocabulary
from ktconform.observe.timeouts import Timeouts
from ktconform.report.model import FORMAT, Problem, Report, ScenarioResult
from ktconform.runner import logs, pairing, plan, schedule
from ktconform.runner.beside import Beside
from ktconform.runner.fleet import Fleet
from ktconform.runner.health import HealthCheck
from ktconform.runner.meter import Meter
from ktconform.runner.phases import Phases
from ktconform.runner.pool import Pool, Task
from ktconform.spec.model import Scenario, Spec


@dataclass(frozen=True)
class Options:
    timeouts: Timeouts
    workers: int
    shuffle: int | None = None
    """A seed for the order of the scenarios."""
    on_result: Callable[[ScenarioResult, int, int], None] = lambda *_: None
    """Told of each scenario that ran, with how many have and how many are to."""
    vocabulary: Vocabulary | None = None
    """The steps, if they are more than our own."""
    keep: bool = False
    """The scenarios that do not pass leave their objects."""


class Run:
    """One run. `execute` gives a report with every selected scenario in it, however early the run ends."""

    def __init__(self, spec: Spec, selected: Sequence[Scenario], cluster: Cluster, options: Options) -> None:
        self._suite = pairing.with_trial(Suite(spec, options.vocabulary or our_vocabulary()))
        self._spec = self._suite.spec
        self._selected = selected
        self._cluster = cluster
        self._second: Cluster | None = None
        self._lock = threading.RLock()
        self._options = options
        self._phases = Phases(cluster, options.timeouts)
        self._health = HealthCheck(cluster)
        self._meter = Meter(cluster, options.workers)
        self._results: dict[str, ScenarioResult] = {}
        self._conclusions: dict[str, Conclusion] = {}
        self._to_run: list[Scenario] = []
        self._held: list[tuple[Task, Conclusion]] = []
        """What ended before the pair's trial, on which it depends."""
        self._began = time.monotonic()
        started = datetime.now(UTC).isoformat(timespec="seconds")
        self._report = Report(format=FORMAT, scenarios=[], ktconform=version("ktconform"), started=started)
        self.evidence: dict[str, dict[str, str]] = {}
        """The files of each scenario that did not pass, by name."""
        self.kept: list[str] = []
        """How to look at what `keep` has left, and how to remove it; empty if nothing was left."""

    def execute(self, collector: object = None) -> Report:
        """Runs the scenarios, and stops the cluster. `collector` is not used."""
        try:
            self._attempt()
            self._read_logs()
        finally:
            self._report.components = self._cluster.components()
            if self._second:
                self._second.stop()
            try:
                self._leave()
            except Outage as outage:
                self._note(outage)
        return self._finish()

    def _attempt(self) -> None:
        try:
            # A user's own step may add a Node and not declare it.
            self._cluster.expects_nodes = any("nodes" in each.needs or not each.profile for each in self._wanted())
            self._cluster.prepare()
            self._plan()
            self._cluster.provide(name for scenario in self._to_run for name in scenario.controllers)
            self._run_phases()
        except Outage as outage:
            self._note(self._health.behind(outage))
        except KeyboardInterrupt:
            self._note(Outage("the run", "it was interrupted"))
        self._meter.sample(final=True)

    def _leave(self) -> None:
        """Stops the cluster, unless it works and holds the objects of a scenario that are to be kept."""
        failed = {name: each for name, each in self._conclusions.items() if each.result.outcome != "passed"}
        if self._options.keep and failed and not self._report.problems:
            self.kept = [f"Kept {name} in the namespace {each.namespace}" for name, each in failed.items()]
            self.kept += self._cluster.keep()
            return
        try:
            if not self._report.problems:
                self._phases.leave()
        finally:
            self._cluster.stop()

    def _note(self, outage: Outage) -> None:
        self._report.problems.append(Problem(part=outage.part, cause=outage.cause, log=outage.log))

    def _wanted(self) -> list[Scenario]:
        """The selection, and the scenarios of the rules that may replace a part of it."""
        rules = {each.requirement for each in self._selected}
        extra = [each for rule in self._spec.requirements.values() if rule.replaces in rules for each in rule.scenarios]
        return list(dict.fromkeys([*self._selected, *extra]))

    def _plan(self) -> None:
        """Settles what runs: the selection, and whatever decides if a part of it applies, as the pair's trial does."""
        spec = self._spec
        for scenario in self._wanted():
            if ruling := plan.ruling(spec, scenario, self._cluster):
                self._results[scenario.id] = ruling
            else:
                self._to_run.append(scenario)
        trial = spec.scenarios.get(pairing.TRIAL)
        if trial and self._to_run and trial not in self._to_run and not plan.ruling(spec, trial, self._cluster):
            self._to_run.append(trial)
        self._to_run.sort(key=self._expected_length, reverse=True)
        if self._options.shuffle is not None:
            random.Random(self._options.shuffle).shuffle(self._to_run)

    def _expected_length(self, scenario: Scenario) -> tuple[bool, int]:
        """A key by which the longest start first. One that is known to break may wait out a timeout."""
        known = self._spec.requirements[scenario.requirement].known
        will_break = any(
            scenario.id in each.scenarios and each.releases.holds(self._cluster.releases) for each in known
        )
        return will_break, len(scenario.steps)

    def _run_phases(self) -> None:
        """Runs the phases, the short ones on a second cluster if that saves time."""
        options, fleet = self._options, Fleet(self._phases)
        planned = schedule.phases(self._to_run, self._cluster)
        # Phases with worker clusters go first, while the main cluster is still small.
        first = [phase for phase in planned if schedule.has_workers(phase[1])]
        main, side = schedule.lanes([phase for phase in planned if phase not in first], self._cluster, options.workers)
        second = self._cluster.second(with_workers=bool(first)) if side and not options.keep else None
        if not second:
            self._run_lane(fleet, schedule.phases(self._to_run, self._cluster, options.workers), lambda: None)
            return
        self._second = second
        self._meter.clusters.append(second)
        with Beside(lambda check: self._run_lane(Fleet(Phases(second, options.timeouts)), side, check)) as beside:
            self._run_lane(fleet, first + main, beside.check)

    def _run_lane(self, fleet: Fleet, planned: Sequence[schedule.Phase], check: Callable[[], None]) -> None:
        """Runs phases on one cluster, until `check` raises. The last leaves its objects, if the cluster is to go."""

        def tick() -> None:
            check()
            with self._lock:
                self._meter.sample()

        health, usage = HealthCheck(fleet.phases.cluster), self._meter.usage
        pool = Pool(self._suite, self._options.workers, health, tick)
        try:
            for number, (configuration, scenarios) in enumerate(planned, 1):
                tick()
                session = fleet.enter(configuration, scenarios)
                usage.ready_seconds = usage.ready_seconds or round(self._elapsed(), 1)
                is_thrown_away = number == len(planned) and session.disposable and not self._options.keep
                session = replace(session, clean_up=not is_thrown_away, keep=self._options.keep)
                pool.run(session, self._tasks(scenarios), self._on_done)
        except Outage as outage:
            raise health.behind(outage) from None

    def _tasks(self, scenarios: Sequence[Scenario]) -> Iterator[Task]:
        for scenario in scenarios:
            with self._lock:
                is_called_off = self._is_called_off(scenario)
            if not is_called_off:
                yield Task(scenario)

    def _on_done(self, task: Task, conclusion: Conclusion) -> None:
        """Records a result. That of a scenario which queues a TrainJob waits for the pair's trial."""
        with self._lock:
            is_on_trial = pairing.TRIAL not in self._results and any(each.id == pairing.TRIAL for each in self._to_run)
            if is_on_trial and pairing.depends_on_it(task.scenario):
                self._held.append((task, conclusion))
            elif not self._is_called_off(task.scenario):
                self._record(task.scenario, conclusion)
            while task.scenario.id == pairing.TRIAL and self._held:
                self._on_done(*self._held.pop(0))

    def _is_called_off(self, scenario: Scenario) -> bool:
        """Skips a scenario that could only show the mismatch again."""
        if not (self._report.mismatch and pairing.depends_on_it(scenario)):
            return False
        self._results[scenario.id] = result_of(self._spec, scenario, "skipped", pairing.REASON)
        self._to_run.remove(scenario)
        return True

    def _record(self, scenario: Scenario, conclusion: Conclusion) -> None:
        self._results[scenario.id] = conclusion.result
        self._conclusions[scenario.id] = conclusion
        if scenario.id == pairing.TRIAL:
            self._report.mismatch = pairing.mismatch(conclusion.result)
        if conclusion.problem and conclusion.problem.log:
            conclusion.files["problem.txt"] = conclusion.problem.log
        self._options.on_result(conclusion.result, len(self._conclusions), len(self._to_run))

    def _read_logs(self) -> None:
        namespaces = {each.namespace: name for name, each in self._conclusions.items()}
        lines, crashes = logs.scan(self._cluster.logs(), namespaces)
        if self._second:
            more_lines, more_crashes = logs.scan(self._second.logs(), namespaces)
            lines, crashes = lines | more_lines, crashes + more_crashes
        self.evidence = {
            name: each.files | lines.get(name, {}) for name, each in self._conclusions.items() if each.files
        }
        # A controller that falls over once the ground has gone from under it is no finding.
        if not any(each.part.startswith(("etcd", "API server", "disk")) for each in self._report.problems):
            self._report.crashes = logs.unexcused(crashes, self._results)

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
            result = self._results.get(scenario.id) or result_of(spec, scenario, "could-not-test", stopped)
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
                    self._results[each.id] = result_of(self._spec, each, "not-applicable", reason)
