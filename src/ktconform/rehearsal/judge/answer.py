"""The one answer, and the exit code. Safety needs positive evidence."""

from ktconform.rehearsal import wording
from ktconform.rehearsal.model import Answer, Rehearsal, Verdict
from ktconform.report.words import count, some, title_of

_CULPRITS = {
    "upgrade": "As it stands, the {}",
    "interval": "The interval between the two upgrades",
    "rollback": "Rolling back",
}
_EXIT_CODES = {"safe": 0, "safe-after-steps": 1, "not-safe": 1, "inconclusive": 3}
_SETTINGS_SHOWN = _NAMES_SHOWN = 6


def answer(rehearsal: Rehearsal) -> Answer:
    word, finding = _decided(rehearsal)
    sentences = [finding, *_starved(rehearsal)]
    if not was_cut_short(rehearsal):
        sentences += [wording.open_gaps(rehearsal.account), wording.accepted_gaps(rehearsal.account)]
        if halves := [subject for item in rehearsal.account if item.what == wording.HALF for subject in item.subjects]:
            sentences.append(
                f"Only Kueue's half was rehearsed of {some(halves, 3)}, as no operator or device driver ran."
            )
    sentences += _settings(rehearsal)
    summary = " ".join(filter(None, sentences))
    return Answer.model_validate({"word": word, "summary": summary, "exit_code": _EXIT_CODES[word]})


def was_cut_short(rehearsal: Rehearsal) -> bool:
    """Whether a refusal or a failure ended it. Every job may then be a gap, and accepting that changes nothing."""
    return bool(_refusals(rehearsal) or rehearsal.problems)


def _decided(rehearsal: Rehearsal) -> tuple[str, str]:
    """The word, and the reason for it. Harm that was seen counts first, and then all that was not seen."""
    broken = _with_outcome(rehearsal, "broken")
    corrected = [each.summary for each in rehearsal.configuration if each.corrected]
    if refusals := _refusals(rehearsal):
        return "not-safe", " ".join(corrected + refusals + _harm(rehearsal, broken))
    if broken or corrected or _refusals(rehearsal, "rollback"):
        word, steps = _after_steps(rehearsal, broken)
        return word, " ".join(corrected + _harm(rehearsal, broken) + steps)
    if rehearsal.problems:
        problem = rehearsal.problems[0]
        return "inconclusive", f"The rehearsal failed. {problem.part}: {problem.cause}"
    jobs = [each for each in rehearsal.objects if each.is_job]
    tried = [each for each in jobs if each.outcome != "not-rehearsed"]
    if not jobs:
        started = " The new releases start." if rehearsal.phases else ""
        return "inconclusive", f"The input has no job to rehearse.{started}"
    if not tried:
        return "inconclusive", f"{wording.objects(jobs)} could not be rehearsed, and there is no other."
    if _has_open_gaps(rehearsal):
        seen = f"Nothing broke in the {count(len(tried), 'job')} tried."
        return "inconclusive", " ".join([seen, *_lesser(rehearsal), "Only the gaps keep the answer from being safe."])
    none = "no job" if len(tried) == 1 else f"none of the {len(tried):,} jobs"
    rehearsed = " that could be rehearsed" if len(tried) < len(jobs) else ""
    return "safe", " ".join([f"The {_subject(rehearsal)} breaks {none}{rehearsed}.", *_lesser(rehearsal)])


def _with_outcome(rehearsal: Rehearsal, outcome: str) -> list[Verdict]:
    return [each for each in rehearsal.objects if each.outcome == outcome]


def _subject(rehearsal: Rehearsal) -> str:
    return "change" if rehearsal.old and rehearsal.old == rehearsal.new else "upgrade"


def _refusals(rehearsal: Rehearsal, phase: str | None = None) -> list[str]:
    found = [each for each in rehearsal.configuration if each.effect in ("refused", "left-behind")]
    return [each.summary for each in found if each.phase == phase and not each.corrected]


def _starved(rehearsal: Rehearsal) -> list[str]:
    """Names the jobs that fare differently under contention, or that a change of quota makes wait or never fit."""
    sentences = []
    contending = [each for each in rehearsal.objects if any(check.disturbance == "contention" for check in each.checks)]
    if contending:
        sentences.append(
            f"Would fare differently under contention: {some(list(map(wording.name, contending)), _NAMES_SHOWN)}."
        )
    for words, label in ((wording.NEVER_FITS, "Would never fit"), (wording.WOULD_WAIT, "Would wait")):
        names = [
            wording.name(verdict)
            for verdict in rehearsal.objects
            for check in verdict.checks
            if check.phase == "upgrade" and check.outcome in ("broken", "changed") and words in check.seen
        ]
        sentences += [f"{label}: {some(names, _NAMES_SHOWN)}."] if names else []
    return sentences


def _has_open_gaps(rehearsal: Rehearsal) -> bool:
    """Whether a gap is open. An object that was not rehearsed counts as one, unless it is in a gap already."""
    if any(item.gap and not item.accepted for item in rehearsal.account):
        return True
    return any(not each.gaps for each in _with_outcome(rehearsal, "not-rehearsed"))


def _after_steps(rehearsal: Rehearsal, broken: list[Verdict]) -> tuple[str, list[str]]:
    if not (rehearsal.path and rehearsal.path.works) or rehearsal.problems:
        return "not-safe", []
    steps = f"With the {count(len(rehearsal.path.steps), 'step')} below, rehearsed on a fresh copy"
    if _has_open_gaps(rehearsal):
        why = "Only the gaps keep the answer from being safe after these steps."
        return "not-safe", [f"{steps}, nothing that was tried breaks.", why]
    sentences = [f"{steps}, nothing breaks."]
    if _refusals(rehearsal, "rollback") or any(_breaking_phases(each) & {"interval", "rollback"} for each in broken):
        sentences.append("They do not make the interval or a rollback safe.")
    return "safe-after-steps", sentences


def _harm(rehearsal: Rehearsal, broken: list[Verdict]) -> list[str]:
    """What breaks, phase by phase. A job that another stood for breaks when that one does."""
    phases = {(each.kind, each.namespace, each.name): _breaking_phases(each) or {"upgrade"} for each in broken}
    sentences = []
    for phase, culprit in _CULPRITS.items():
        hit = [each for each in broken if phase in phases[each.kind, each.namespace, each.represented_by or each.name]]
        if hit:
            sentences.append(f"{culprit.format(_subject(rehearsal))} breaks {wording.objects(hit)}.")
        elif phase == "upgrade" and not was_cut_short(rehearsal):
            sentences.append(f"The {_subject(rehearsal)} itself breaks nothing that was tried.")
    return sentences + _refusals(rehearsal, "rollback")


def _breaking_phases(verdict: Verdict) -> set[str]:
    return {check.phase for check in verdict.checks if check.outcome == "broken"}


def _lesser(rehearsal: Rehearsal) -> list[str]:
    """The outcomes that do not make an upgrade unsafe, and what the copy ran with for want of input."""
    sentences = []
    for outcome, told in (("changed", "Changed by it"), ("already-broken", "Broken with or without it")):
        if found := _with_outcome(rehearsal, outcome):
            sentences.append(f"{told}: {wording.objects(found)}.")
    if any(item.what == wording.TRIALS for item in rehearsal.account):
        sentences.append("The input has no queued job, so plain ones were tried in its queues.")
    if any(item.what == wording.SHIPPED for item in rehearsal.account):
        sentences.append("The input has no configuration for Kueue, so the one that it ships was used.")
    return sentences


def _settings(rehearsal: Rehearsal) -> list[str]:
    """The changed settings, for the headline: sections that come or go, then fields, then gates."""
    changed = [each for each in rehearsal.configuration if each.effect in ("changed", "ignored")]
    changed.sort(key=lambda each: (each.field.startswith("featureGates"), "." in each.field))
    shown, rest = changed[:_SETTINGS_SHOWN], changed[_SETTINGS_SHOWN:]
    sentences = []
    for controller in dict.fromkeys(each.controller for each in shown):
        sentences.append(f"{title_of(controller)}'s settings change:")
        sentences += [each.summary for each in shown if each.controller == controller]
    if rest:
        sentences.append(f"Also changed: {', '.join(dict.fromkeys(f'`{each.field}`' for each in rest))}.")
    return sentences
