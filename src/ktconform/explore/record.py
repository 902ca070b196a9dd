"""From what an explorer has seen to its record, and the files beside that."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ktconform.explore import gherkin, page
from ktconform.explore.explorer import Explorer
from ktconform.explore.ledger import Cause
from ktconform.explore.model import FILE, FINDINGS, Cell, Covered, Discovery, Exploration, Seen
from ktconform.explore.sightings import Sighting
from ktconform.files import write_atomically
from ktconform.report import store
from ktconform.report.model import Known, Usage
from ktconform.report.words import step_lines
from ktconform.text import redacted

PAGE = "exploration.html"
_GIST = 120
"""How much of an error is compared. The objects that it quotes come later."""


def name_of(number: int) -> str:
    return f"finding-{number}"


def fill(record: Exploration, explorer: Explorer) -> None:
    ledger, scope, usages = explorer.ledger, explorer.scope, explorer.shifts.usages
    record.kinds, record.seed, record.minutes = scope.kinds, scope.seed, scope.minutes
    record.sequences = ledger.outcomes.total() - ledger.untested.total()
    record.trials, record.untested = explorer.trials, dict(ledger.untested.most_common())
    record.findings = [_discovery(name_of(number), cause) for number, cause in enumerate(ledger.causes, 1)]
    for finding, first in zip(record.findings, first_of_each_cause(ledger.causes), strict=True):
        finding.same_as = name_of(first) if name_of(first) != finding.id else ""
    record.known = [
        Covered(requirement=rule, known=Known.of(known), sightings=len(sightings))
        for (rule, known), sightings in ledger.known.items()
    ]
    record.unrepeated, record.unexamined = list(map(_seen, ledger.unrepeated)), list(map(_seen, ledger.unexamined))
    record.cells = [
        Cell(kind=each.kind, state=each.state, operation=each.operations[0], outcome=ledger.word_for(each))
        for each in explorer.sweep
        if each.is_cell
    ]
    record.crashes, record.memory = explorer.shifts.crashes, [each.peak_memory_bytes or 0 for each in usages]
    record.usage = _total(usages) if usages else None


def first_of_each_cause(causes: Iterable[Cause]) -> Iterator[int]:
    """For each finding, the number of the first with its symptom and its error. One with no error stands alone."""
    first: dict[object, int] = {}
    for number, cause in enumerate(causes, 1):
        errors = cause.shrunk.shown[0].result.logged
        key = (cause.shrunk.sighting.signature, errors[0][:_GIST]) if errors else number
        yield first.setdefault(key, number)


def _total(usages: list[Usage]) -> Usage:
    cpu = round(sum(each.cluster_cpu_seconds or 0 for each in usages), 1)
    peak = max(each.peak_memory_bytes or 0 for each in usages)
    return usages[-1].model_copy(update={"cluster_cpu_seconds": cpu, "peak_memory_bytes": peak})


def _seen(sighting: Sighting) -> Seen:
    sequence = sighting.sequence
    return Seen(
        title=sighting.title,
        oracle=sighting.oracle,
        seen=sighting.finding.seen,
        kind=sequence.kind,
        state=sequence.state,
        operations=list(sequence.operations),
        settled=sequence.settled,
        steps=[line.strip() for line in step_lines(sighting.script)],
    )


def _discovery(name: str, cause: Cause) -> Discovery:
    shrunk, feature = cause.shrunk, f"{FINDINGS}/{name}.feature"
    seen_on: dict[str, dict[str, None]] = {}
    for each in (shrunk.sighting, *cause.sightings):
        seen_on.setdefault(each.sequence.kind, {})[each.sequence.state] = None
    own = {"id": f"{name}/{gherkin.SLUG}", "requirement": name, "file": feature, "aliases": []}
    own |= {"rule": _rule(shrunk.sighting), "evidence": f"{FINDINGS}/{name}"}
    return Discovery(
        **dict(_seen(shrunk.sighting)),
        id=name,
        feature=feature,
        shown=len(shrunk.shown),
        tries=shrunk.tries,
        sightings=len(cause.sightings),
        seen_on={kind: list(states) for kind, states in seen_on.items()},
        result=shrunk.shown[0].result.model_copy(update=own),
    )


def _rule(sighting: Sighting) -> str:
    return sighting.finding.expected if sighting.finding.invariant else f"In the end, {sighting.finding.expected}"


def save_finding(number: int, cause: Cause, out: Path) -> None:
    """Writes its feature and its evidence."""
    shrunk, folder = cause.shrunk, out / FINDINGS / name_of(number)
    folder.mkdir(parents=True, exist_ok=True)
    tally = f"\n# It broke in this way in {len(shrunk.shown)} of {shrunk.tries} tries.\n"
    write_atomically(folder.with_suffix(".feature"), gherkin.text_of(shrunk.sighting, folder.name) + tally)
    for name, text in shrunk.shown[0].files.items():
        write_atomically(folder / name, redacted(text))


def save(record: Exploration, causes: Iterable[Cause], out: Path) -> None:
    for number, cause in enumerate(causes, 1):
        save_finding(number, cause, out)
    store.save(record, out / FILE)
    write_atomically(out / PAGE, page.render(record))
