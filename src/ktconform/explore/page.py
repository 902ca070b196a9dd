"""An exploration as one HTML file."""

import shlex

from ktconform.explore import wording
from ktconform.explore.model import Cell, Exploration
from ktconform.report import pages, timeline

Grid = tuple[list[str], dict[str, dict[str, Cell]]]
"""A kind's states, and by operation its cell in each."""


def render(record: Exploration) -> str:
    return pages.render(
        "exploration.html",
        package=__package__,
        assets=["report.css", "exploration.css"],
        record=record,
        grids=_grids(record.cells),
        wording=wording,
        draw=timeline.draw,
        join=shlex.join,
    )


def _grids(cells: list[Cell]) -> dict[str, Grid]:
    grids: dict[str, Grid] = {}
    for cell in cells:
        states, rows = grids.setdefault(cell.kind, ([], {}))
        states += [cell.state] * (cell.state not in states)
        rows.setdefault(cell.operation, {})[cell.state] = cell
    return grids
