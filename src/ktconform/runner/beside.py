"""Work on a thread beside the main one, such that a failure of either ends both."""

import threading
from collections.abc import Callable
from typing import Self

from ktconform.errors import Outage

_STOP_SECONDS = 30


class Beside:
    """Runs `work(check)` during a `with` block, and waits for it at the end. Its `check` raises once the block has."""

    def __init__(self, work: Callable[[Callable[[], None]], object]) -> None:
        self._work = work
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, failed: object, *_: object) -> None:
        try:
            if not failed:
                self._thread.join()
                self.check()
        finally:
            self._failure = self._failure or Outage("the run", "it has ended")
            self._thread.join(_STOP_SECONDS)

    def check(self) -> None:
        """Raises what the other side has raised, if anything."""
        if self._failure:
            raise self._failure

    def _run(self) -> None:
        try:
            self._work(self.check)
        except BaseException as failure:
            self._failure = self._failure or failure
