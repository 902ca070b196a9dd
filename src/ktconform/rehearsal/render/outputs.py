"""The files that a rehearsal leaves in its folder."""

from pathlib import Path

from ktconform.files import write_atomically
from ktconform.rehearsal import wording
from ktconform.rehearsal.model import FILE, FORMAT, Rehearsal
from ktconform.rehearsal.render import markdown
from ktconform.rehearsal.render.digest import Digest
from ktconform.rehearsal.runbook import corrections, script
from ktconform.report import pages, store


def html(rehearsal: Rehearsal) -> str:
    assets = ["rehearsal.css", "rehearsal.js"]
    context = {"rehearsal": rehearsal, "digest": Digest(rehearsal), "wording": wording}
    return pages.render("rehearsal.html", package=__package__, assets=assets, **context)


DRAWN = {"rehearsal.html": html, "rehearsal.md": markdown.render}
RESULTS = [FILE, *DRAWN, script.FILE, corrections.FILE]


def load(path: Path) -> Rehearsal:
    return store.load_document(path, Rehearsal, FILE, FORMAT)


def write_all(rehearsal: Rehearsal, out: Path) -> None:
    """Writes the record and its pages, so that a stop half way leaves no earlier answer beside this one."""
    for name in RESULTS[1:]:
        (out / name).unlink(missing_ok=True)
    store.save(rehearsal, out / FILE)
    for name, render in DRAWN.items():
        write_atomically(out / name, render(rehearsal))
    if rehearsal.runbook:
        write_atomically(out / script.FILE, script.with_heading(rehearsal.runbook, Digest(rehearsal).runbook_heading))
    if rehearsal.corrections:
        write_atomically(out / corrections.FILE, rehearsal.corrections)
