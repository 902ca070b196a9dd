"""The table for the terminal, as Markdown and as HTML."""

from pathlib import Path

from ktconform.files import write_atomically
from ktconform.report import pages, words
from ktconform.report.escape import markdown, one_line
from ktconform.report.matrix import table as tables
from ktconform.report.matrix.table import NOT_RUN, STANDINGS, Run, Table, heading
from ktconform.report.screen import QUIET, TONES, Screen

PAGE = "matrix.html"


def write_all(table: Table, out: Path) -> None:
    write_atomically(out / PAGE, as_html(table, out))
    write_atomically(out / "matrix.md", as_markdown(table))


def show(table: Table) -> None:
    screen = Screen()
    for run in table.runs:
        screen.heading(run.standing.upper(), run.pair, TONES[STANDINGS[run.standing][0]])
        screen.rows([("with", ", ".join(run.circumstances)), ("scenarios", run.figures)])
        screen.rows([("profiles", run.profiles), ("why", why(run))])
    grid = [[("Kueue \\ Trainer", QUIET), *((trainer, QUIET) for trainer in table.trainers)]]
    for kueue in table.kueues:
        grid.append([(kueue, QUIET), *(_text_cell(table.cell(kueue, trainer)) for trainer in table.trainers)])
    screen.gap()
    screen.grid(grid)
    screen.gap()
    for standing in table.legend:
        screen.item(f"{standing}:", STANDINGS[standing][2], QUIET, indent=0, hang=2)


def as_markdown(table: Table) -> str:
    rows = [["", *(markdown(heading("trainer", each)) for each in table.trainers)], ["---"] * (len(table.trainers) + 1)]
    for kueue in table.kueues:
        cells = ("<br>".join(_markdown_cell(table, run) for run in table.cell(kueue, each)) for each in table.trainers)
        rows.append([f"**{markdown(heading('kueue', kueue))}**", *(cell or NOT_RUN for cell in cells)])
    legend = [f"- {STANDINGS[each][1]} **{each}**: {STANDINGS[each][2]}." for each in table.legend]
    runs = [["Pair", "Run with", "Profiles", "Seen"], ["---"] * 4]
    runs += [
        [
            markdown(run.pair),
            markdown(", ".join(run.circumstances), 300),
            markdown(run.profiles, 300),
            markdown(why(run) or run.digest.conclusion),
        ]
        for run in table.runs
    ]
    return "\n\n".join([_markdown_table(rows), "\n".join(legend), _markdown_table(runs)]) + "\n"


def as_html(table: Table, out: Path | None = None) -> str:
    """The page, to be written to `out`. It links to each run's own page, if that lies beside its report."""

    def page_of(run: Run) -> str:
        return pages.beside(run.path, out) if out else ""

    assets = ["matrix.css", "tables.js"]
    return pages.render("matrix.html", assets=assets, table=table, tables=tables, page_of=page_of, why=why)


def why(run: Run) -> str:
    """What is amiss; empty if nothing is."""
    digest = run.digest
    if digest.report.mismatch:
        return one_line(digest.report.mismatch.summary, 400)
    if digest.verdict.word == "partial":
        return one_line(f"{digest.conclusion} ({words.some(list(digest.by_reason('skipped')), 2)})", 400)
    violated = words.some(list(dict.fromkeys(result.requirement for result in digest.violations)), 6)
    return one_line("; ".join([*digest.verdict.reasons, *([f"broken: {violated}"] if violated else [])]), 400)


def _text_cell(runs: list[Run]) -> tuple[str, str]:
    standings = list(dict.fromkeys(run.standing for run in runs))
    return "/".join(standings) or NOT_RUN, TONES[STANDINGS[standings[0]][0]] if len(standings) == 1 else ""


def _markdown_cell(table: Table, run: Run) -> str:
    distinction = table.distinction(run)
    title = f"{STANDINGS[run.standing][1]} **{run.standing}**" + (f" ({markdown(distinction)})" if distinction else "")
    return f"{title}<br>{run.figures}" if run.figures else title


def _markdown_table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
