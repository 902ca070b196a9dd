"""One report from those of a run's shards."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from ktconform.errors import BadInput
from ktconform.model.controllers import ADD_ONS
from ktconform.report import words
from ktconform.report.model import Baseline, Component, Problem, Report, ScenarioResult, Shard, Usage
from ktconform.report.verdict import RAN

Item = TypeVar("Item")

_ALIKE: dict[str, Callable[[Report], object]] = {
    "numbers of shards": lambda report: _shard(report).count,
    "releases of ktconform": lambda report: report.ktconform,
    "selections": lambda report: _shard(report).whole,
    "kinds of cluster": lambda report: report.cluster,
}
_ALIKE_ONCE_STARTED: dict[str, Callable[[Report], object]] = {
    "releases": lambda report: [(each.name, each.claimed, each.observed) for each in _always_there(report)],
    "builds of the controllers": lambda report: [each.digest for each in _always_there(report)],
    "settings": lambda report: (report.settings.gates, report.settings.kueue_config_digest),
}


def merge(given: Sequence[tuple[str, Report]]) -> Report:
    """The report of the whole run, without a baseline. Each shard comes with the name that errors call it by."""
    shards = _checked(given)
    first = next((each for each in shards if _started(each)), shards[0])
    whole = first.model_copy(update={"baseline": None, "scenarios": _scenarios(shards)})
    whole.selection = first.selection.model_copy(
        update={"shard": None, "strict": any(each.selection.strict for each in shards)}
    )
    whole.components = [*_always_there(first), *_add_ons(shards)]
    whole.started = min(each.started for each in shards)
    whole.seconds = max(each.seconds for each in shards)
    whole.usage = _usage([each.usage for each in shards if each.usage])
    whole.mismatch = next((each.mismatch for each in shards if each.mismatch), None)
    whole.crashes = _distinct(crash for each in shards for crash in each.crashes)
    whole.problems = _missing(shards) + _distinct(problem for each in shards for problem in each.problems)
    return whole


def shared_baseline(given: Sequence[tuple[str, Report]]) -> Baseline | None:
    """The baseline that the shards were each judged against, whole again."""
    _check_alike(given, {"baselines": lambda report: report.baseline and report.baseline.path})
    baselines = [report.baseline for _, report in given if report.baseline]
    if not baselines:
        return None
    first = baselines[0]
    unclaimed = {name: entry for name, entry in first.elsewhere.items() if all(name in b.elsewhere for b in baselines)}
    claimed = {name: entry for each in baselines for name, entry in each.scenarios.items()}
    return Baseline(path=first.path, scenarios=claimed | unclaimed)


def _always_there(report: Report) -> list[Component]:
    return [each for each in report.components if each.name not in ADD_ONS]


def _add_ons(shards: Sequence[Report]) -> list[Component]:
    """A shard has only those that its own scenarios need."""
    found = _distinct(each for shard in filter(_started, shards) for each in shard.components if each.name in ADD_ONS)
    if len({(each.name, each.claimed, each.digest) for each in found}) > len({each.name for each in found}):
        raise BadInput("these are not shards of one run: their releases of LeaderWorkerSet or AppWrapper differ")
    return list({each.name: each for each in found}.values())


def _shard(report: Report) -> Shard:
    assert report.selection.shard is not None
    return report.selection.shard


def _started(report: Report) -> bool:
    """Whether its cluster came up. If not, it may not know what would have run there."""
    return not report.problems or any(each.outcome in RAN for each in report.scenarios)


def _checked(given: Sequence[tuple[str, Report]]) -> list[Report]:
    for name, report in given:
        if report.selection.shard is None:
            raise BadInput(f"{name} is not the report of a shard, as `ktconform run --shard K/N` writes it")
    _check_alike(given, _ALIKE)
    _check_alike([(name, report) for name, report in given if _started(report)], _ALIKE_ONCE_STARTED)
    names: dict[int, str] = {}
    for name, report in given:
        shard = _shard(report)
        if shard.index in names:
            raise BadInput(f"{names[shard.index]} and {name} are both shard {shard.index}/{shard.count}")
        names[shard.index] = name
    return sorted((report for _, report in given), key=lambda report: _shard(report).index)


def _check_alike(given: Sequence[tuple[str, Report]], aspects: Mapping[str, Callable[[Report], object]]) -> None:
    for name, report in given[1:]:
        for aspect, read in aspects.items():
            if read(report) != read(given[0][1]):
                raise BadInput(f"{given[0][0]} and {name} are not shards of one run: their {aspect} differ")


def _scenarios(shards: Sequence[Report]) -> list[ScenarioResult]:
    """Every scenario of the selection once. A shard may show one more, the trial of the pair, if that went wrong."""
    results = {result.id: result for each in shards for result in each.scenarios}
    for each in shards:
        own = set(_shard(each).own)
        results |= {result.id: result for result in each.scenarios if result.id in own}
    first = shards[0]
    selected = [results.pop(name) if name in results else _untested(name, first) for name in _shard(first).whole]
    return [*results.values(), *selected]


def _untested(name: str, shard: Report) -> ScenarioResult:
    rule, reason = name.partition("/")[0], "no shard that was given has it"
    return ScenarioResult(
        id=name, requirement=rule, title=name, outcome="could-not-test", reason=reason, profile=shard.profile_of(rule)
    )


def _missing(shards: Sequence[Report]) -> list[Problem]:
    count, present = _shard(shards[0]).count, {_shard(each).index for each in shards}
    missing = [f"{index}/{count}" for index in range(1, count + 1) if index not in present]
    return [Problem(part="shards", cause=f"there is no report of {words.some(missing, 8)}")] if missing else []


def _distinct(items: Iterable[Item]) -> list[Item]:
    return list({repr(each): each for each in items}.values())


def _usage(usages: Sequence[Usage]) -> Usage | None:
    """The shards' usage together. Work and cores add up, as they run side by side."""
    if not usages:
        return None
    measured = [each.cluster_cpu_seconds for each in usages if each.cluster_cpu_seconds is not None]
    return Usage(
        ready_seconds=max(each.ready_seconds for each in usages),
        suite_cpu_seconds=sum(each.suite_cpu_seconds for each in usages),
        cluster_cpu_seconds=sum(measured) if measured else None,
        peak_memory_bytes=max(each.peak_memory_bytes or 0 for each in usages) or None,
        cores=sum(each.cores for each in usages),
        workers=sum(each.workers for each in usages),
    )
