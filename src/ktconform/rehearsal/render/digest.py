"""A record, arranged as every format shows it."""

from collections import defaultdict
from dataclasses import dataclass

from ktconform.rehearsal import wording
from ktconform.rehearsal.judge.answer import answer, was_cut_short
from ktconform.rehearsal.model import WORST_FIRST, Check, Item, Note, Outcome, Rehearsal, Verdict
from ktconform.report.words import count, seconds


@dataclass(frozen=True)
class Entry:
    """A rehearsed object, with those that it stood for."""

    verdict: Verdict
    members: list[str]

    @property
    def name(self) -> str:
        return wording.name(self.verdict)

    @property
    def aside(self) -> str:
        others = f"stood for {count(len(self.members), 'other')}" if self.members else ""
        gaps = f"gap: {', '.join(self.verdict.gaps)}" if self.verdict.gaps else ""
        return ", ".join(filter(None, (self.verdict.state, others, gaps)))

    @property
    def is_plain(self) -> bool:
        """Whether its name says all that there is to say."""
        return self.verdict.outcome == "unaffected" and not self.verdict.gaps

    @property
    def findings(self) -> list[tuple[str, str]]:
        """What was seen, once each, with the occasions. The steps have their own section."""
        checks = [check for check in self.verdict.checks if check.phase != "remedy"]
        shown: dict[tuple[str, str], list[Check]] = defaultdict(list)
        for check in checks:
            if check.outcome in (self.verdict.outcome, "broken") or check.disturbance == "contention":
                shown[check.phase, check.seen].append(check)
        if self.verdict.outcome in ("not-rehearsed", "unaffected") or not shown:
            return [("", self.verdict.summary)]
        return [
            (
                ", ".join(
                    [*(wording.DISTURBANCES[each.disturbance] for each in same[:-1]), wording.occasion(same[-1])]
                ),
                seen,
            )
            for (_, seen), same in shown.items()
        ]


class Digest:
    def __init__(self, rehearsal: Rehearsal) -> None:
        self.rehearsal = rehearsal
        self.answer = rehearsal.answer or answer(rehearsal)
        members = defaultdict(list)
        for each in rehearsal.objects:
            if each.represented_by:
                members[each.kind, each.namespace, each.represented_by].append(each.name)
        entries = [
            Entry(each, members[each.kind, each.namespace, each.name])
            for each in rehearsal.objects
            if not each.represented_by
        ]
        entries.sort(key=lambda entry: entry.is_plain)
        self.sections: dict[Outcome, list[Entry]] = {
            outcome: found for outcome in WORST_FIRST if (found := [e for e in entries if e.verdict.outcome == outcome])
        }

    def size(self, outcome: Outcome) -> str:
        return wording.objects([each for each in self.rehearsal.objects if each.outcome == outcome])

    @property
    def title(self) -> str:
        title, rehearsal = wording.ANSWERS[self.answer.word], self.rehearsal
        caveats = []
        if accepted := wording.gap_names(rehearsal.account, accepted=True):
            caveats.append(count(len(accepted), "accepted gap"))
        if any(setting.effect == "changed" for setting in rehearsal.configuration):
            caveats.append("changed settings")
        return f"{title}, with {' and '.join(caveats)}" if caveats and self.answer.word.startswith("safe") else title

    @property
    def gaps(self) -> list[Item]:
        """The gaps to show. What a rehearsal that was cut short did not reach is only under its outcome."""
        unreached = ("jobs-not-rehearsed", "objects-not-rehearsed") if was_cut_short(self.rehearsal) else ()
        return [item for item in self.rehearsal.account if item.gap and item.gap not in unreached]

    @property
    def rest_of_account(self) -> list[Item]:
        return [item for item in self.rehearsal.account if not item.gap]

    @property
    def notes(self) -> list[Note]:
        """The notes to show, without what was skipped if the account has that."""
        accounted = {subject for item in self.rehearsal.account for subject in item.subjects}
        return [
            note
            for note in self.rehearsal.notes
            if not (note.action == "skipped" and note.objects and accounted.issuperset(note.objects))
        ]

    @property
    def steps_title(self) -> str:
        path = self.rehearsal.path
        if path and wording.UNFINISHED in path.remaining:
            return "Steps that may help, and are not proven"
        return "Steps, as rehearsed" if path and path.works else "Steps that were rehearsed, and are not enough"

    @property
    def runbook_heading(self) -> str:
        path = self.rehearsal.path
        ran = "was not run on a copy" if not path else "worked on a copy" if path.works else "did NOT work on a copy"
        return f"{wording.releases(self.rehearsal)}: {self.title.lower()}. This script {ran}."

    @property
    def facts(self) -> list[tuple[str, str]]:
        rehearsal = self.rehearsal
        jobs, others = ([each for each in rehearsal.objects if each.is_job is wanted] for wanted in (True, False))
        extra = [wording.PHASES[phase] for phase in rehearsal.phases if phase in ("interval", "rollback")]
        rows = [
            ("releases", wording.releases(rehearsal)),
            ("order", wording.order(rehearsal.order) + (f"; also judged {' and '.join(extra)}" if extra else "")),
            ("jobs", wording.tally(jobs)),
            ("others", wording.tally(others) if others else ""),
            ("time", seconds(rehearsal.seconds) if rehearsal.seconds else ""),
        ]
        return [(label, text) for label, text in rows if text]
