"""A run's progress on standard error: a bar on a terminal, and a few plain lines anywhere else."""

import time
from collections import Counter
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.text import Text

from ktconform.cli.console import say
from ktconform.report.model import ScenarioResult

_LINES = 10
_SECONDS_BETWEEN_LINES = 60


class Ticker:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        columns = (BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
        self._bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=2)
        self._task: TaskID | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._task is not None:
            self._bar.stop()

    def __call__(self, result: ScenarioResult, done: int, total: int) -> None:
        self._counts[result.outcome] += 1
        tally = ", ".join(f"{count} {outcome}" for outcome, count in self._counts.most_common())
        if result.outcome in ("violated", "could-not-test"):
            say(f"{result.outcome}: {result.id}")
        if not self._bar.console.is_terminal:
            if done * _LINES // total > (done - 1) * _LINES // total:
                say(f"{done}/{total}: {tally}")
            return
        if self._task is None:
            self._task = self._bar.add_task("")
            self._bar.start()
        self._bar.update(self._task, completed=done, total=total, description=tally)


class StatusLine:
    """One line that is rewritten on a terminal, and printed once a minute anywhere else."""

    def __init__(self) -> None:
        self._live = Live(console=Console(stderr=True), transient=True, refresh_per_second=2)
        self._said_at = time.monotonic()

    def __enter__(self) -> Self:
        if self._live.console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, text: str) -> None:
        if self._live.is_started:
            self._live.update(Text(text))
        elif time.monotonic() - self._said_at >= _SECONDS_BETWEEN_LINES:
            self._said_at = time.monotonic()
            say(text)
