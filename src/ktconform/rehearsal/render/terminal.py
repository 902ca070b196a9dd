"""A rehearsal as the terminal shows it. The answer comes first, and again last, where the eye lands."""

from pathlib import Path

from ktconform.rehearsal import wording
from ktconform.rehearsal.model import Item, Outcome, Rehearsal
from ktconform.rehearsal.render.digest import Digest, Entry
from ktconform.report.escape import one_line
from ktconform.report.screen import BAD, DOUBT, GOOD, KNOWN, QUIET, STRONG, Screen
from ktconform.report.words import count, some, title_of

_ANSWERS = {"safe": GOOD, "safe-after-steps": KNOWN, "not-safe": BAD, "inconclusive": DOUBT}
_OUTCOMES = {"broken": BAD, "not-rehearsed": DOUBT, "already-broken": KNOWN, "changed": KNOWN, "unaffected": GOOD}
_IN_FULL = 20


def show(rehearsal: Rehearsal, out: Path | None = None) -> None:
    screen, digest = Screen(), Digest(rehearsal)
    screen.heading(digest.title.upper(), digest.answer.summary, _ANSWERS[digest.answer.word])
    screen.rows(digest.facts)
    for problem in rehearsal.problems:
        screen.heading("PROBLEM", f"{problem.part}: {problem.cause}", DOUBT)
        screen.verbatim(problem.log)
    _steps(screen, digest)
    show_gaps(screen, digest.gaps)
    for outcome, entries in digest.sections.items():
        _objects(screen, digest, outcome, entries)
    _configuration(screen, rehearsal)
    show_rest_of_account(screen, rehearsal.account)
    if digest.notes:
        screen.heading("HOW THE COPY DIFFERS FROM THE INPUT")
    for note in digest.notes:
        screen.item(note.action.ljust(11), note.what + (f": {some(note.objects, 2)}" if note.objects else ""), QUIET)
    screen.heading("NOT COVERED")
    for limit in rehearsal.limits:
        screen.item("-", limit)
    page = f"; all of it is in {out / 'rehearsal.html'}" if out else ""
    screen.heading(digest.title.upper(), f"(exit {digest.answer.exit_code}{page})", _ANSWERS[digest.answer.word])


def show_gaps(screen: Screen, account: list[Item]) -> None:
    by_name: dict[str, list[Item]] = {}
    for item in account:
        if item.gap:
            by_name.setdefault(item.gap, []).append(item)
    if by_name:
        screen.heading("GAPS", "not tried, and could hide harm", DOUBT)
    for name, items in by_name.items():
        screen.item(name, "(accepted)" if items[0].accepted else "", KNOWN if items[0].accepted else DOUBT)
        for item in items[:_IN_FULL]:
            screen.item("-", f"{some(item.subjects, 6)}: {item.what}" if item.subjects else item.what, QUIET, indent=4)
        if rest := items[_IN_FULL:]:
            screen.item(
                "-", f"also {some([subject for item in rest for subject in item.subjects], 6)}", QUIET, indent=4
            )
    if flag := wording.accept_flag(account):
        screen.rows([("to accept", flag)], commands=("to accept",))


def show_rest_of_account(screen: Screen, account: list[Item]) -> None:
    for status, title in wording.STATUSES.items():
        if items := [item for item in account if item.status == status]:
            screen.heading(title.upper())
        for item in items:
            screen.item("-", f"{item.what}: {some(item.subjects, 4)}")


def _steps(screen: Screen, digest: Digest) -> None:
    if path := digest.rehearsal.path:
        screen.heading(digest.steps_title.upper())
        for number, step in enumerate(path.steps, 1):
            screen.item(f"{number}.", step.text)
            screen.paragraph(some(step.objects, 8), indent=5, style=QUIET)
            screen.verbatim(step.command, prefix="     $ ")
        for wrong in path.remaining[:_IN_FULL]:
            screen.item("still", wrong, BAD)


def _objects(screen: Screen, digest: Digest, outcome: Outcome, entries: list[Entry]) -> None:
    screen.heading(wording.outcome(outcome).upper(), digest.size(outcome), _OUTCOMES[outcome])
    in_full = [entry for entry in entries[:_IN_FULL] if not entry.is_plain]
    explained: set[str] = set()
    for entry in in_full:
        verdict = entry.verdict
        screen.gap()
        screen.item(entry.name, f"({entry.aside})" if entry.aside else "", STRONG, hang=4)
        rows = [("seen", f"{when}: {seen}" if when else seen) for when, seen in entry.findings]
        rows += [("lost", ", ".join(verdict.lost_fields)), *(("error", one_line(e, 260)) for e in verdict.errors[:3])]
        rows += [("why", text) for text in verdict.explanations if text not in explained]
        rows += [("upstream", ", ".join(verdict.reports))]
        rows += [("remedy", each.text + (" (rehearsed)" if each.rehearsed else "")) for each in verdict.remedies]
        explained.update(verdict.explanations)
        for label, text in rows:
            if text:
                screen.item(label.ljust(8), text, QUIET, indent=4)
    if rest := entries[len(in_full) :]:
        names = [entry.name + (f" (and {count(len(entry.members), 'other')})" * bool(entry.members)) for entry in rest]
        if in_full:
            screen.gap()
        screen.paragraph(("Also " if in_full else "") + some(names, _IN_FULL), indent=2)
    for entry in [entry for entry in rest if wording.RAN_IN in entry.verdict.summary][:_IN_FULL]:
        screen.item("-", f"{entry.name} ran in {entry.verdict.summary.partition(wording.RAN_IN)[2]}", QUIET)


def _configuration(screen: Screen, rehearsal: Rehearsal) -> None:
    if rehearsal.configuration:
        screen.heading("CONFIGURATION")
    for setting in rehearsal.configuration:
        style = BAD if setting.effect in ("refused", "left-behind") else KNOWN
        screen.item(
            wording.EFFECTS[setting.effect].ljust(8), f"{title_of(setting.controller)}: {setting.summary}", style
        )
        for label, text in (
            ("file", setting.source if setting.error else ""),
            ("error", setting.error),
            ("remedy", setting.remedy),
        ):
            if text:
                screen.item(label.ljust(6), text, QUIET, indent=4)
