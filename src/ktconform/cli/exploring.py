"""From the flags of `ktconform explore` to an exploration, its progress and its files."""

import os
import time
from argparse import Namespace
from collections.abc import Callable
from datetime import UTC, datetime
from importlib.metadata import version

from ktconform.cli import cluster_choice, cluster_options
from ktconform.cli.commands.explore import RESULTS
from ktconform.cli.console import say
from ktconform.cli.progress import StatusLine
from ktconform.clusters.local.cluster import LocalCluster
from ktconform.engine.world import JUDGED_AT_REST
from ktconform.errors import BadInput, Outage
from ktconform.explore import comparison, record, terminal
from ktconform.explore.explorer import Explorer, Scope
from ktconform.explore.ledger import Cause
from ktconform.explore.model import FILE, FORMAT, Exploration
from ktconform.explore.shifts import Shifts
from ktconform.explore.table import explorable_kinds
from ktconform.files import claimed_folder
from ktconform.language.suite import load_spec
from ktconform.model.controllers import ADD_ONS, with_dependencies
from ktconform.model.kinds import KINDS
from ktconform.observe.timeouts import Timeouts
from ktconform.report import schema
from ktconform.report.model import Problem
from ktconform.report.screen import emit
from ktconform.spec.model import Spec
from ktconform.spec.versions import CONTROLLERS, TITLES


def print_schema() -> int:
    emit(schema.render(Exploration, FILE))
    return 0


def _kinds(given: list[str] | None, cluster: LocalCluster) -> list[str]:
    def lacking(kind: str) -> list[str]:
        """The controllers that it needs and that are not there, its own first."""
        return [TITLES[name] for name in with_dependencies([KINDS[kind].controller]) if not cluster.releases[name]]

    if not given:
        return [kind for kind in explorable_kinds() if KINDS[kind].controller not in ADD_ONS and not lacking(kind)]
    by_word = {kind.lower(): kind for kind in explorable_kinds()}
    words = [word.strip() for each in given for word in each.split(",") if word.strip()]
    for word in words or [""]:
        if word.lower() not in by_word:
            raise BadInput(f"--kinds: {word!r} is not one of {', '.join(by_word.values())}")
        if absent := lacking(by_word[word.lower()]):
            raise BadInput(f"--kinds {word} needs {absent[0]}, which is declared none")
    return list(dict.fromkeys(by_word[word.lower()] for word in words))


def _against(arguments: Namespace) -> Namespace:
    """The same flags, with the released programs of `--against`. A release that it leaves out is the same."""
    named = dict(part.strip().partition("=")[::2] for part in arguments.against.split(","))
    if not named.keys() <= set(CONTROLLERS) or not all(named.values()):
        raise BadInput(f"--against {arguments.against}: give releases, as in kueue=v0.19.0,trainer=v2.3.0")
    released = {f"{name}_{part}": None for name in named for part in ("binary", "image", "manifests")}
    return Namespace(**vars(arguments) | released | named)


def _clusters(arguments: Namespace) -> tuple[LocalCluster, Callable[[], LocalCluster]]:
    """One that is only prepared, and a maker of its like, which says nothing."""
    cluster = cluster_choice.local(arguments, say)
    if not JUDGED_AT_REST.holds(cluster.releases):
        raise BadInput(f"an exploration needs {JUDGED_AT_REST}, as the oracles have not been tried on older releases")
    return cluster, lambda: cluster_choice.local(arguments, lambda _: None)


def _status(explorer: Explorer) -> str:
    ledger, left = explorer.ledger, round(explorer.seconds_left)
    tried = ledger.outcomes.total()
    stage = f"sweep {tried}/{len(explorer.sweep)}" if tried < len(explorer.sweep) else f"{tried} sequences"
    known = sum(map(len, ledger.known.values()))
    found = f"{len(ledger.causes)} found, {len(ledger.unexamined)} to confirm, {known} known"
    return f"{f'{left // 60}:{left % 60:02} left' if left else 'finishing'}; {stage}; {found}"


def explore(arguments: Namespace) -> int:
    cluster, new_cluster = _clusters(arguments)
    other = _clusters(_against(arguments)) if arguments.against is not None else None
    kinds = _kinds(arguments.kinds, cluster)
    scope = Scope(kinds, arguments.minutes, arguments.seed, arguments.shard or (1, 1), not arguments.no_sweep)
    controllers = frozenset(KINDS[kind].controller for kind in kinds)
    began, started = time.monotonic(), datetime.now(UTC).isoformat(timespec="seconds")
    result = Exploration(format=FORMAT, ktconform=version("ktconform"), started=started)
    tallies: list[comparison.Tally] = []

    def on_cause(cause: Cause) -> None:
        tallies.append(comparison.Tally(cause))
        record.save_finding(len(tallies), cause, out)
        say(f"{record.name_of(len(tallies))}: {cause.shrunk.sighting.title}")

    with claimed_folder(arguments.out, RESULTS) as out:
        shifts = Shifts(new_cluster, Timeouts(arguments.timeout_scale), arguments.workers, controllers)
        explorer = Explorer(scope, cluster, shifts, Spec(()) if arguments.all_findings else load_spec(), on_cause)
        try:
            for each in (cluster, *(other[:1] if other else ())):
                each.prepare()
                each.provide(controllers)
            began = time.monotonic()
            with StatusLine() as line:
                shifts.tick = lambda: line.show(_status(explorer))
                explorer.explore()
            if other and tallies:
                say("Trying each finding on the releases of --against")
                comparison.compare(tallies, Shifts(other[1], shifts.timeouts, shifts.workers, controllers))
        except Outage as outage:
            result.problems.append(Problem(part=outage.part, cause=outage.cause, log=outage.log))
        except KeyboardInterrupt:
            result.problems.append(Problem(part="the exploration", cause="it was interrupted"))
        record.fill(result, explorer)
        if other:
            result.against = other[0].components()
            for finding, tally in zip(result.findings, tallies, strict=False):
                finding.comparison, finding.shown_against = tally.word(cluster.releases, other[0].releases), tally.shown
        result.components, result.settings = cluster.components(), cluster.settings()
        result.seconds, result.folder = round(time.monotonic() - began, 1), os.fspath(out)
        result.shard = "/".join(map(str, arguments.shard or ()))
        result.rerun = cluster_options.rerun_arguments(arguments)
        record.save(result, explorer.ledger.causes, out)
    terminal.show(result)
    return result.exit_code
