"""GitHub Actions workflow commands, which put a note on the line of the feature that broke.

GitHub shows only the first few annotations of each level, so the gravest come first and the rest are grouped.
"""

from collections.abc import Iterator

from ktconform.report import account, profiles, words
from ktconform.report.digest import MISMATCH, Digest
from ktconform.report.escape import plain
from ktconform.report.model import Report

_IN_MESSAGE = {ord("%"): "%25", ord("\n"): "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ord(":"): "%3A", ord(","): "%2C"}


def render(report: Report) -> str:
    return "".join(f"{command}\n" for command in _commands(Digest(report)))


def _commands(digest: Digest) -> Iterator[str]:
    report, verdict = digest.report, digest.verdict
    summary = f"{digest.conclusion}\n{words.setting(report)}\n{words.tally(verdict.counts)}"
    if digest.standings:
        summary += f"\nprofiles: {profiles.in_brief(digest.standings)}"
    if report.mismatch:
        advice = [MISMATCH, report.mismatch.summary, *(f"These work: {pair}" for pair in report.mismatch.working_pairs)]
        yield _command("error", "\n".join(advice), title="Mismatched pair")
    yield _command("error" if verdict.exit_code else "notice", summary, title=f"ktconform: {verdict.word}")
    for crash in report.crashes:
        yield _command("error", crash.trace[:2000], title=f"{words.title_of(crash.controller)} panicked")
    for result in digest.violations:
        place = {"file": result.file, "line": str(account.line_of(result) or 1)} if result.file else {}
        yield _command("error", account.text(report, result), **place, title=f"{result.id}: {result.title}")
    for outcome in ("could-not-test", "skipped"):
        for reason, ids in digest.by_reason(outcome).items():
            yield _command("warning", f"{reason}\n{words.some(ids, 10)}", title=words.outcome_count(outcome, len(ids)))


def _command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{name}={plain(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {listed}::{plain(message).translate(_IN_MESSAGE)}"
