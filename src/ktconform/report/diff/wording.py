"""A comparison in words, alike in every format."""

from collections import defaultdict
from dataclasses import dataclass

from ktconform.report import account, profiles, words
from ktconform.report.diff.changes import BROKEN, Change, Diff, Kind, profile_left_out
from ktconform.report.model import Report, ScenarioResult

_SECTIONS: dict[Kind, tuple[str, str, str]] = {
    "newly-broken": ("Newly broken", "bad", "These break now, and did not break in this way in the old run."),
    "no-longer-tested": ("No longer tested", "doubt", "These ran before. Nothing is known about them now."),
    "no-longer-applicable": ("No longer applicable", "info", "The new releases do not have these features."),
    "newly-known": ("New known violations", "warn", "The old run neither showed these defects nor passed these."),
    "fixed": ("Fixed", "good", "These broke before, and were seen to hold now."),
    "gained": ("Gained", "good", "These hold now, and the old releases did not have the feature."),
    "newly-tested": ("Newly tested", "neutral", "The old run did not test these."),
    "race": ("Races", "warn", "Both runs' releases have these defects, which show on some runs only."),
    "still-broken": ("Still broken", "warn", "These break in both runs."),
}


@dataclass(frozen=True)
class Group:
    """The changes that have one cause."""

    cause: str
    reports: tuple[str, ...]
    changes: list[Change]


@dataclass(frozen=True)
class Section:
    kind: Kind
    title: str
    tone: str
    meaning: str
    size: int
    groups: list[Group]


def sections(diff: Diff) -> list[Section]:
    """Losses before gains, and without those that are empty."""
    return [
        Section(kind, *told, len(diff.changes[kind]), _groups(diff, diff.changes[kind]))
        for kind, told in _SECTIONS.items()
        if diff.changes[kind]
    ]


def word(diff: Diff) -> str:
    return {1: "worse", 3: "inconclusive", 0: "no worse"}[diff.exit_code]


def conclusion(diff: Diff) -> str:
    if reasons := diff.worse + diff.doubts:
        return "; ".join(reasons)
    if diff.new.mismatch:
        return "nothing is newly broken, but neither pair of releases can run a TrainJob together"
    if known := diff.changes["newly-known"]:
        return f"nothing that held before is broken, but see {words.count(len(known), 'new known violation')}"
    return "nothing is newly broken, and all that ran before is accounted for"


def tally(diff: Diff) -> str:
    counted = [f"{section.title.lower()}: {section.size:,}" for section in sections(diff)]
    return ", ".join([*counted, f"unchanged: {len(diff.changes['unchanged']):,}"])


def notes(diff: Diff) -> list[str]:
    """What concerns the runs as wholes, and what else than the releases may explain a change."""
    old, new = diff.old, diff.new
    found = [
        f"the {name} releases cannot run a TrainJob together: {side.mismatch.summary}"
        for name, side in (("old", old), ("new", new))
        if side.mismatch
    ]
    for what, before, after in (
        ("selections", words.selection(old), words.selection(new)),
        ("shards", _shard(old), _shard(new)),
        ("feature gates", words.gates(old) or "none set", words.gates(new) or "none set"),
        ("kinds of cluster", old.cluster, new.cluster),
        ("releases of ktconform", old.ktconform, new.ktconform),
    ):
        if before and after and before != after:
            found.append(f"the {what} differ: {before}, then {after}")
    if old.settings.kueue_config_digest != new.settings.kueue_config_digest:
        before, after = (words.kueue_config(side) or "the shipped one" for side in (old, new))
        found.append(f"Kueue's configurations differ{_differing_sections(old, new)}: {before}, then {after}")
    return found


def profile_changes(diff: Diff) -> str:
    """Each profile whose verdict differs, such as `kinds: not run -> pass`."""
    old, new = ({each.profile.name: each.said for each in profiles.standings(side)} for side in (diff.old, diff.new))
    return "; ".join(f"{name}: {old[name]} -> {said}" for name, said in new.items() if old.get(name, said) != said)


def _shard(report: Report) -> str:
    return f"{shard.index}/{shard.count}" if (shard := report.selection.shard) else "the whole run"


def _differing_sections(old: Report, new: Report) -> str:
    before, after = old.settings.kueue_config, new.settings.kueue_config
    keys = sorted(key for key in before | after if before.get(key) != after.get(key)) if before and after else []
    return f" in {words.some(keys, 6)}" if keys else ""


def outcome(result: ScenarioResult | None) -> str:
    return words.OUTCOMES[result.outcome] if result else "not in the run"


def transition(change: Change) -> str:
    before, after = outcome(change.old), outcome(change.new)
    return f"{before} in both" if before == after else f"{before} -> {after}"


def _groups(diff: Diff, changes: list[Change]) -> list[Group]:
    groups = defaultdict(list)
    for change in changes:
        groups[_cause(diff, change)].append(change)
    return [Group(cause, reports, members) for (cause, reports), members in groups.items()]


def _cause(diff: Diff, change: Change) -> tuple[str, tuple[str, ...]]:
    for kind, name, report in (("no-longer-tested", "new", diff.new), ("newly-tested", "old", diff.old)):
        if change.kind == kind and (profile := profile_left_out(report, change.latest)):
            return f"the {name} run did not include the profile {profile}", ()
    if change.kind in ("no-longer-tested", "no-longer-applicable"):
        return (change.new.reason if change.new else "the new run does not have them"), ()
    broken = next((side for side in (change.new, change.old) if side and side.outcome in BROKEN), None)
    if broken is None:
        return (change.old.reason if change.kind == "gained" and change.old else ""), ()
    if not broken.findings:
        return broken.reason, ()
    first = account.findings_of(broken)[0]
    if first.known:
        return words.defect(first.known), tuple(first.known.reports)
    return account.headline(broken), ()
