"""Whether two runs saw the same thing go wrong."""

import re

from ktconform.model.controllers import ADD_ONS
from ktconform.report.model import BaselineEntry, Finding, Report, ScenarioResult

_DIFFERS_BETWEEN_RUNS = re.compile(
    r"""
      ;\ last\ warning:.*
    | \bkt-[a-z0-9-]*?-[0-9a-f]{6}\b                                       # a scenario's namespace
    | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b                      # a uid
    | (?<=\w-)(?:[0-9a-f]{5}|[bcdfghj-np-tv-xz24-9]{5,10})\b               # the end of a generated name
    | \b\d{4}-\d\d-\d\d[T\ ][\d:.]+Z? | \btime\.Date\([^)]*\)
    | (?<![\w=.])(?:\d+h)?(?:\d+m)?\d[\d,]*(?:\.\d+)?\ ?(?:ms|s|seconds?)\b
    | \ for\ (?:job|container|init\ container)\ "[^"]*" | (?<=it\ has\ changed):.*    # not said by the first release
    | \b\d+(?:\.\d+){3}:\d+ | \b0x[0-9a-f]{6,}                             # addresses
    """,
    re.VERBOSE | re.DOTALL,
)


def symptom(finding: Finding) -> str:
    """What was seen, without the names, times and warnings that differ from run to run."""
    return " ".join(_DIFFERS_BETWEEN_RUNS.sub("", finding.seen).split())


def stable_part(refusal: str) -> str:
    """Words of a refusal that another cluster will repeat, and that kubectl prints as they are."""
    pieces = _DIFFERS_BETWEEN_RUNS.split(refusal.rpartition(" is invalid: ")[2].rpartition("denied the request: ")[2])
    return max((part for piece in pieces for part in re.split(r"[\n\[\]]|, ", piece)), key=len).strip()[-80:]


def entry_of(result: ScenarioResult) -> BaselineEntry:
    places = sorted({finding.place for finding in result.findings})
    return BaselineEntry(
        outcome=result.outcome,
        places=places,
        races=[known.summary for known in result.known_not_seen if known.racy],
        symptoms={place: [symptom(each) for each in result.findings if each.place == place] for place in places},
        defects=[finding.known.summary for finding in result.findings if finding.known],
    )


def entry_before(old: ScenarioResult, new: ScenarioResult | None, *, same_programs: bool) -> BaselineEntry:
    """The entry of `old`. The same programs have the same races, even if these were not on record at the time."""
    entry = entry_of(old)
    if new and same_programs:
        entry.races += [each.known.summary for each in new.findings if each.known and each.known.racy]
    return entry


def ran_the_same_programs(one: Report, other: Report) -> bool:
    """An add-on that only one of them needed makes no difference."""
    first, second = ({each.name: each.digest for each in side.components if each.digest} for side in (one, other))
    in_one_only = (first.keys() ^ second.keys()).intersection(ADD_ONS)
    return bool(first) and all(first.get(name) == second.get(name) for name in {*first, *second} - in_one_only)


def is_race(finding: Finding, before: BaselineEntry) -> bool:
    """Whether it is a recorded race that the earlier run's releases have too, and that did not show there."""
    return finding.known is not None and finding.known.summary in before.races


def was_seen(finding: Finding, before: BaselineEntry) -> bool:
    """The earlier run had the same recorded defect, or saw the same thing at the same step or invariant."""
    if finding.known and finding.known.summary in before.defects:
        return True
    if finding.place not in before.places:
        return False
    return finding.place not in before.symptoms or symptom(finding) in before.symptoms[finding.place]


def broke_alike(result: ScenarioResult, before: BaselineEntry) -> bool:
    """Whether nothing that it found is new beside the earlier run, as far as that run says what it found."""
    if before.outcome == "violated" and not before.places:
        return True
    if before.outcome not in ("violated", "known-violation") or not before.places:
        return bool(result.findings) and all(is_race(each, before) for each in result.findings)
    return all(is_race(each, before) or was_seen(each, before) for each in result.findings)
