"""The files that a run leaves in its folder."""

from collections.abc import Callable
from pathlib import Path

from ktconform.files import write_atomically
from ktconform.report import profiles, store
from ktconform.report.formats import cucumber, html, junit, markdown
from ktconform.report.model import Report

DRAWN: dict[str, Callable[[Report], str]] = {
    "junit.xml": junit.render,
    "report.html": html.render,
    "report.md": markdown.render,
    "cucumber.json": cucumber.render,
}


def write_all(report: Report, out: Path) -> None:
    """Writes every format, the record first, as the rest can be drawn from it again."""
    out.mkdir(parents=True, exist_ok=True)
    profiles.record_verdicts(report)
    store.save(report, out / store.FILE)
    write_drawn(report, out)


def write_drawn(report: Report, out: Path) -> None:
    # If writing stops half way, no earlier run's verdict may be left beside this one's record.
    for name in DRAWN:
        (out / name).unlink(missing_ok=True)
    for name, render in DRAWN.items():
        write_atomically(out / name, render(report))
