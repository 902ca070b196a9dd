"""Text laid out for a terminal or a CI log. Nothing that it is given is read as markup."""

import io
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TextIO

from rich.console import Console
from rich.style import Style

from ktconform.report.escape import for_log, one_line, plain

BAD, DOUBT, KNOWN, GOOD, QUIET, STRONG = "bold red", "bold magenta", "bold yellow", "bold green", "dim", "bold"
TONES = {"bad": BAD, "doubt": DOUBT, "warn": KNOWN, "good": GOOD, "info": "bold blue", "neutral": STRONG}
"""By the names that the pages' style sheet gives them."""

_WIDEST = 110
_LABEL = 10


def emit(document: str) -> None:
    """Prints a whole document in UTF-8, which its format promises whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(document)


class Screen:
    """The terminal. Lines wrap between words, so that ids, paths and addresses stay whole."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream or sys.stdout
        console = Console(file=self._stream)
        self._coloured = console.color_system is not None and not console.no_color
        self._width = max(40, min(shutil.get_terminal_size().columns, _WIDEST))
        self._blank = True

    def gap(self) -> None:
        if not self._blank:
            self._write("")

    def heading(self, label: str, text: str = "", style: str = STRONG) -> None:
        self.gap()
        self.item(label + " ", text, style=style, indent=0, hang=2)

    def paragraph(self, text: str, indent: int = 0, style: str = "") -> None:
        for line in self._wrapped(one_line(text), " " * indent, " " * indent):
            self._write(self._styled(line, style))

    def item(self, label: str, text: str, style: str = "", indent: int = 2, hang: int | None = None) -> None:
        """A label, and text that hangs beside it, or at column `hang`."""
        start = " " * indent + for_log(plain(label).replace("\n", " "))
        under = " " * (len(start) + 1 if hang is None else hang)
        first, *rest = self._wrapped(one_line(text), start + " ", under) or [start]
        self._write(self._styled(start, style) + first[len(start) :], *rest)

    def rows(self, rows: Iterable[tuple[str, str]], commands: tuple[str, ...] = ("rerun",)) -> None:
        """Labelled lines. A command stays on one line, to be copied."""
        for label, text in rows:
            if label in commands:
                self._write(self._styled(f"  {label:<{_LABEL}} ", QUIET) + for_log(plain(text).replace("\n", "\\n")))
            elif text:
                self.item(label.ljust(_LABEL), text, QUIET)

    def grid(self, rows: Sequence[Sequence[tuple[str, str]]]) -> None:
        """Aligned columns of short texts, each with its style."""
        cells = [[(one_line(text), style) for text, style in row] for row in rows]
        widths = [max(len(text) for text, _ in column) for column in zip(*cells, strict=True)]
        for row in cells:
            padded = ((for_log(text.ljust(width)), style) for (text, style), width in zip(row, widths, strict=True))
            self._write("   ".join(self._styled(*cell) for cell in padded))

    def verbatim(self, text: str, prefix: str = "  | ") -> None:
        """Lines that are not wrapped, such as a log's."""
        self._write(*(for_log(prefix + line).rstrip() for line in plain(text).splitlines()))

    def _wrapped(self, text: str, first: str, rest: str) -> list[str]:
        lines = textwrap.wrap(
            text,
            self._width,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [for_log(line) for line in lines]

    def _styled(self, text: str, style: str) -> str:
        return Style.parse(style).render(text) if style and self._coloured else text

    def _write(self, *lines: str) -> None:
        encoding = self._stream.encoding or "utf-8"
        for line in lines:
            print(line.rstrip().encode(encoding, "backslashreplace").decode(encoding), file=self._stream)
            self._blank = not line
