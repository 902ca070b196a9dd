"""How a rehearsal is put into words, alike in every format."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ktconform.rehearsal.gaps import GAPS
from ktconform.rehearsal.model import WORST_FIRST, Check, Disturbance, Item, Outcome, Phase, Rehearsal, Verdict
from ktconform.report.words import count, some
from ktconform.spec.versions import TITLES

RAN_IN = ", and ran in "
WOULD_WAIT, NEVER_FITS = "it would wait", "it would never fit"
ANSWERS = {
    "safe": "Safe",
    "safe-after-steps": "Safe after these steps",
    "not-safe": "Not safe",
    "inconclusive": "Inconclusive",
}
UNFINISHED = "The steps could not be rehearsed to their end."
SHIPPED = "the input has none, so the one that each release ships is used"
TRIALS = "the input has no queued job, so one of each enabled kind is tried in each queue"
HALF = "only Kueue's half is rehearsed, as no operator or device driver runs: webhooks, charge, holding, placement"
CONTENDED = "jobs that competed for the real quota, on the old releases and on the new"
STATUSES = {"exercised": "exercised", "irrelevant": "does not matter"}
MEANINGS: Mapping[Outcome, str] = {
    "broken": "Something goes wrong after the upgrade that does not go wrong without it.",
    "not-rehearsed": "Nothing is known about these.",
    "already-broken": "Something goes wrong with or without the upgrade.",
    "changed": "These work, but not quite as before.",
    "unaffected": "These behave as they do without the upgrade.",
}
DISTURBANCES: Mapping[Disturbance, str] = {
    "left-alone": "left alone",
    "replace-pod": "Pod deleted",
    "free-quota": "quota freed",
    "resume": "resumed",
    "evict": "evicted",
    "re-admit": "re-admitted",
    "finish": "finished",
    "resubmit": "submitted anew",
    "next-step": "upgrade completed",
    "in-turn": "submitted in turn",
    "contention": "under contention",
}
PHASES: Mapping[Phase, str] = {
    "upgrade": "after the upgrade",
    "interval": "between the two upgrades",
    "rollback": "after a rollback",
    "remedy": "with the steps",
}
EFFECTS = {
    "refused": "refused",
    "left-behind": "left behind",
    "refused-before": "refused before",
    "ignored": "ignored",
    "changed": "changed",
}
LIMITS = [
    "No container runs. Pods start and stop at once, so real termination times and your code go untested.",
    "Your own webhooks, policies, schedulers, autoscalers and admission checks do not run.",
    "Upstream's releases are upgraded by applying their manifests. Helm's hooks and vendors' builds may differ.",
    "Each job is rebuilt in its present state, without its past: earlier evictions, retries and older stored versions.",
    "Contention is compared for one order of arrivals, and with no usage from the past.",
]


def occasion(check: Check) -> str:
    phase = "" if check.phase == "upgrade" else f" {PHASES[check.phase]}"
    return DISTURBANCES[check.disturbance] + phase


def outcome(name: Outcome) -> str:
    return name.replace("-", " ")


def name(verdict: Verdict) -> str:
    return f"{verdict.kind} {verdict.namespace + '/' if verdict.namespace else ''}{verdict.name}"


def objects(verdicts: Sequence[Verdict]) -> str:
    """A count, such as `3 jobs and 1 other object`."""
    jobs = sum(each.is_job for each in verdicts)
    others = count(len(verdicts) - jobs, "other object" if jobs else "object")
    return " and ".join(text for text, number in ((count(jobs, "job"), jobs), (others, len(verdicts) - jobs)) if number)


def tally(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(each.outcome for each in verdicts)
    text = ", ".join(f"{counts[each]:,} {outcome(each)}" for each in WORST_FIRST if counts[each]) or "none"
    partly = sum(bool(each.gaps) for each in verdicts if each.outcome == "unaffected")
    return text + (f" ({partly:,} of these with a gap)" if partly else "")


def gap_names(account: Sequence[Item], *, accepted: bool) -> list[str]:
    return list(dict.fromkeys(item.gap for item in account if item.gap and item.accepted is accepted))


def accept_flag(account: Sequence[Item]) -> str:
    """The option that accepts every open gap; empty if there is none."""
    names = gap_names(account, accepted=False)
    return f"--accept {','.join(names)}" if names else ""


def open_gaps(account: Sequence[Item]) -> str:
    if not (names := gap_names(account, accepted=False)):
        return ""
    gaps = "; ".join(_gap(account, each) for each in names)
    them = "it" if len(names) == 1 else "them"
    return f"{count(len(names), 'gap')} could hide harm: {gaps}. Close {them}, or add `{accept_flag(account)}`."


def accepted_gaps(account: Sequence[Item]) -> str:
    names = gap_names(account, accepted=True)
    gaps = "; ".join(f"`{each}`, {_gap(account, each)}" for each in names)
    return f"You accepted {count(len(names), 'gap')}: {gaps}." if names else ""


def _gap(account: Sequence[Item], gap: str) -> str:
    subjects = list(dict.fromkeys(subject for item in account if item.gap == gap for subject in item.subjects))
    return GAPS.get(gap, gap) + (f" ({some(subjects, 2)})" if subjects else "")


def moves(old: Mapping[str, str], new: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each controller's change, such as (`Kueue`, `v0.15.0 to v0.19.2`)."""
    return [
        (TITLES.get(part, part), was if was == new.get(part, was) else f"{was} to {new[part]}")
        for part, was in old.items()
        if was != "none"
    ]


def releases(rehearsal: Rehearsal) -> str:
    return ", ".join(f"{title} {move}" for title, move in moves(rehearsal.old, rehearsal.new))


def order(names: Sequence[str]) -> str:
    return ", then ".join(TITLES.get(each, each) for each in names)
