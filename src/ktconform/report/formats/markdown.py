"""Markdown that fits a pull request comment, however large the run."""

from collections.abc import Iterable, Iterator, Sequence

from ktconform.report import account, defects, profiles, words
from ktconform.report.digest import MISMATCH, Defect, Digest
from ktconform.report.escape import markdown, markdown_block, markdown_code
from ktconform.report.model import Outcome, Report, ScenarioResult
from ktconform.spec import links

MARKS = {"pass": "✅", "partial": "🟡", "fail": "❌", "inconclusive": "⚠️"}

# GitHub takes 65,536 characters. These are bytes, and the lists below add up to less.
_LONG_LIST = 18_000
_LIST = 8_000
_SHORT_LIST = 3_000


def render(report: Report) -> str:
    return "\n\n".join(filter(None, _blocks(Digest(report)))) + "\n"


def link(reference: str) -> str:
    address = links.url(reference)
    return f"[{markdown(reference)}]({address})" if address else markdown(reference)


def fitted(items: Sequence[str], budget: int, separator: str = "\n") -> str:
    """As many of the items as `budget` bytes hold, and a count of the rest."""
    for index, item in enumerate(items):
        budget -= len(item.encode()) + len(separator)
        if budget < 0:
            return f"{separator.join(items[:index])}\n\n{len(items) - index:,} more are left out here.".lstrip()
    return separator.join(items)


def folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>" if body else ""


def _blocks(digest: Digest) -> Iterator[str]:
    report, verdict = digest.report, digest.verdict
    yield f"## {MARKS[verdict.word]} ktconform: {verdict.word}"
    yield f"**{markdown(words.sentence(digest.conclusion), 1000)}**"
    yield fitted([f"- {label}: {markdown(text, 400)}" for label, text in _facts(digest) if text], _SHORT_LIST)
    yield from _profiles(digest)
    yield fitted(list(_environment(report)), _LIST, "\n\n")
    if digest.violations:
        yield "### Violations"
        yield fitted([_violation(report, result) for result in digest.violations], _LONG_LIST, "\n\n")
    if untested := _reasons(digest, "could-not-test"):
        yield f"### Could not test\n\n{untested}"
    excused = [f"- {markdown_code(name)}" for name in verdict.excused]
    yield folded(f"{words.count(len(excused), 'violation')} that the baseline has too", fitted(excused, _SHORT_LIST))
    by_harm = [line for harm in digest.harms for line in _harm(harm)]
    yield folded(f"Known violations: {digest.defects_in_brief}", fitted(by_harm, 2 * _LIST))
    yield folded("Known violations that did not show", fitted(_defects(digest.unseen), _SHORT_LIST))
    yield folded(words.outcome_count("skipped", verdict.counts["skipped"]), _reasons(digest, "skipped"))
    yield "Every scenario, with its steps and timeline, is in `report.html`."


def _facts(digest: Digest) -> Iterator[tuple[str, str]]:
    report = digest.report
    yield "Broken", words.some(list(digest.broken_rules), 12)
    yield "Tested", words.setting(report)
    yield "Kueue configuration", words.kueue_config(report)
    yield "Feature gates", words.gates(report)
    yield from (("Note", note) for note in words.notes(report))
    yield "Only", ", ".join(report.selection.only)
    yield "Baseline", report.baseline.path if report.baseline else ""
    yield "Scenarios", words.tally(digest.verdict.counts)
    yield "Time", words.cost(report)


def _profiles(digest: Digest) -> Iterator[str]:
    rows = [
        f"| {markdown(each.profile.name)} | {MARKS.get(each.word, '⚪')} {each.said} | {markdown(each.figures, 200)} |"
        for each in digest.standings
        if each.word != "not-run"
    ]
    if rows:
        yield fitted(["| Profile | Verdict | Scenarios |", "| --- | --- | --- |", *rows], _SHORT_LIST)
    if absent := profiles.not_run(digest.standings):
        yield f"Not run: {markdown(absent, 500)}."


def _environment(report: Report) -> Iterator[str]:
    if report.mismatch:
        yield f"### Mismatched pair\n\n{words.sentence(MISMATCH)}\n\n{markdown(report.mismatch.summary, 1000)}"
        if pairs := report.mismatch.working_pairs:
            yield "\n".join(["These work:", *(f"- {markdown(pair)}" for pair in pairs)])
    for problem in report.problems:
        yield f"### Problem: {markdown(problem.part, 100)}\n\n{markdown_block(problem.cause[:1000])}"
    for crash in report.crashes:
        yield f"### {markdown(words.title_of(crash.controller))} panicked\n\n{markdown_block(crash.trace[:1000])}"


def _violation(report: Report, result: ScenarioResult) -> str:
    heading = f"#### {markdown_code(result.id)} {markdown(result.title, 300)}"
    return f"{heading}\n\n{markdown_block(account.text(report, result))}"


def _harm(harm: defects.Harm) -> list[str]:
    title = f"- **{markdown(words.capital(harm.name), 100)}**: {defects.tally(harm.defects)}"
    return [title, *(f"  {line}" for line in _defects(harm.defects))]


def _defects(found: Iterable[Defect]) -> list[str]:
    def told(defect: Defect) -> str:
        facts = [*map(link, defect.known.reports), *map(markdown, words.standing(defect.known))]
        facts += [markdown(defect.hits, 200)] if defect.hits else []
        return f"- {markdown(words.defect(defect.known), 300)}: {'; '.join(facts)}. {_ids(defect.ids)}"

    return list(map(told, found))


def _reasons(digest: Digest, outcome: Outcome) -> str:
    groups = digest.by_reason(outcome).items()
    return fitted([f"- {markdown(reason, 400)}: {_ids(ids)}" for reason, ids in groups], _SHORT_LIST)


def _ids(ids: list[str]) -> str:
    return words.some([markdown_code(name) for name in ids], 2)
