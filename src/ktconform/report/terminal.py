"""A run as the terminal shows it. The gravest news comes first, and the verdict last, where the eye lands."""

from pathlib import Path

from ktconform.report import account, defects, profiles, words
from ktconform.report.digest import MISMATCH, Defect, Digest
from ktconform.report.escape import one_line
from ktconform.report.model import Outcome, Report
from ktconform.report.screen import BAD, DOUBT, GOOD, KNOWN, QUIET, STRONG, Screen

VERDICT_STYLES = {"pass": GOOD, "partial": KNOWN, "fail": BAD, "inconclusive": DOUBT}

_IN_FULL = 25
_WORST = 5
_REASONS = 12
_LOG_LINES = 12


def show(report: Report, out: Path | None = None, everything: bool = False) -> None:
    """Prints on standard output. `out` holds the run's files. `everything` lists each defect, and not the worst few."""
    screen, digest = Screen(), Digest(report)
    _environment(screen, report)
    _violations(screen, digest, out)
    _known(screen, digest, everything)
    _by_reason(screen, digest, "could-not-test", DOUBT)
    _by_reason(screen, digest, "skipped", KNOWN)
    _profiles(screen, digest)
    _summary(screen, digest, out)


def _environment(screen: Screen, report: Report) -> None:
    if report.mismatch:
        screen.heading("MISMATCHED PAIR", MISMATCH, BAD)
        screen.rows([("releases", words.releases(report)), ("seen", report.mismatch.summary)])
        screen.rows(("" if index else "these work", pair) for index, pair in enumerate(report.mismatch.working_pairs))
    for problem in report.problems:
        screen.heading("PROBLEM", f"{problem.part}: {problem.cause}", DOUBT)
        screen.verbatim("\n".join(problem.log.splitlines()[-_LOG_LINES:]))
    for crash in report.crashes:
        during = f", on the objects of {crash.scenario}" if crash.scenario else ""
        screen.heading("CRASH", f"{words.title_of(crash.controller)} panicked{during}", BAD)
        screen.verbatim("\n".join(crash.trace.splitlines()[:_LOG_LINES]))


def _violations(screen: Screen, digest: Digest, out: Path | None) -> None:
    for result in digest.violations[:_IN_FULL]:
        label = "REGRESSION" if digest.has_regressed(result) else "VIOLATION"
        screen.heading(f"{label} {result.id}", result.title, BAD)
        screen.rows(account.rows(digest.report, result, out))
    if rest := digest.violations[_IN_FULL:]:
        screen.heading("MORE VIOLATIONS", f"{words.count(len(rest), 'scenario')}, told in full in report.html", BAD)
        for result in rest:
            screen.item(result.id, one_line(account.headline(result), 150), STRONG, hang=6)
    if excused := digest.verdict.excused:
        screen.heading("EXCUSED", f"{words.count(len(excused), 'violation')} that the baseline has too", KNOWN)
        screen.paragraph(words.some(excused, 12), indent=2)


def _known(screen: Screen, digest: Digest, everything: bool) -> None:
    found = digest.defects
    if found:
        screen.heading("KNOWN VIOLATIONS", digest.defects_in_brief, KNOWN)
    if everything or len(found) <= _WORST + 1:
        _defects(screen, found)
    else:
        width = max(len(harm.name) for harm in digest.harms)
        for harm in digest.harms:
            told = [defects.tally(harm.defects), ", ".join(harm.kinds)]
            screen.item(f"{len(harm.defects):>2} {harm.name:<{width}} ", "; ".join(filter(None, told)), STRONG)
        screen.gap()
        screen.paragraph("The worst few; report.html and `ktconform report --all` have the rest:", 2, QUIET)
        gravest = {each.rules[0]: each for each in reversed(found)}
        _defects(screen, [each for each in found if each is gravest[each.rules[0]]][:_WORST])
    if digest.unseen:
        screen.heading("NOT SEEN", "known violations of these releases that did not show in this run", STRONG)
        _defects(screen, digest.unseen)


def _defects(screen: Screen, found: list[Defect]) -> None:
    for defect in found:
        known, (first, *others) = defect.known, defect.rules
        facts = [known.harm, defect.hits, *known.reports, *words.standing(known)]
        facts += [f"also {words.some(others, 3)}"] if others else []
        screen.item(first.ljust(7), f"{words.defect(known)} [{'; '.join(filter(None, facts))}]", STRONG)


def _by_reason(screen: Screen, digest: Digest, outcome: Outcome, style: str) -> None:
    groups = list(digest.by_reason(outcome).items())
    if groups:
        screen.heading(words.OUTCOMES[outcome].upper(), words.count(digest.verdict.counts[outcome], "scenario"), style)
    for reason, ids in groups[:_REASONS]:
        screen.item("-", one_line(reason, 400))
        screen.paragraph(words.some(ids, 2), indent=4, style=QUIET)
    if rest := groups[_REASONS:]:
        screen.item("-", f"{words.count(len(rest), 'other reason')}, listed in report.html")


def _profiles(screen: Screen, digest: Digest) -> None:
    if not digest.standings:
        return
    screen.heading("PROFILES")
    ran = [each for each in digest.standings if each.word != "not-run"]
    names = max((len(each.profile.name) for each in ran), default=0)
    said = max(len(each.said) for each in digest.standings)
    for each in ran:
        label = f"{each.said:<{said}}  {each.profile.name:<{names}} "
        screen.item(label, each.figures, VERDICT_STYLES.get(each.word, STRONG))
    if absent := profiles.not_run(digest.standings):
        screen.item(f"{'not run':<{said}} ", absent, STRONG)


def _summary(screen: Screen, digest: Digest, out: Path | None) -> None:
    report, verdict = digest.report, digest.verdict
    page = out / "report.html" if out else None
    screen.heading("SUMMARY")
    screen.rows(
        [
            ("tested", words.setting(report)),
            ("config", words.kueue_config(report)),
            ("gates", words.gates(report)),
            *(("note", note) for note in words.notes(report)),
            ("only", words.some(report.selection.only, 12)),
            ("baseline", report.baseline.path if report.baseline else ""),
            ("scenarios", words.tally(verdict.counts)),
            ("broken", words.some(list(digest.broken_rules), 12)),
            ("time", words.cost(report)),
            ("report", str(page) if page and page.is_file() else ""),
        ]
    )
    screen.heading(
        verdict.word.upper(), f"{digest.conclusion} (exit {verdict.exit_code})", VERDICT_STYLES[verdict.word]
    )
