"""Text from a cluster or a user's file stays text, wherever it is shown."""

import re
from functools import lru_cache

from ktconform.text import printable, redacted

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]|(?<!\S)#|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )")
_MENTION = re.compile(r"@(?=\w)")
_LOG_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[|vso\[|teamcity\[)", re.MULTILINE)


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """The text without credentials, and with control characters spelt out, so that it is legal in XML."""
    return printable(redacted(text))


def one_line(text: str, limit: int | None = None) -> str:
    """Plain, on one line, and cut to `limit` characters."""
    line = " ".join(plain(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 3] + "..."


def for_log(text: str) -> str:
    """Breaks up what CI servers obey in a log, such as `::error::` and `##[group]`, with a backslash."""
    return _LOG_COMMAND.sub(r"\g<0>\\", text)


def markdown(text: str, limit: int | None = None) -> str:
    """One line that is safe in a paragraph, a heading or a table cell, and that notifies nobody."""
    return _MENTION.sub("@&#8288;", _MARKDOWN.sub(r"\\\g<0>", one_line(text, limit)))


def markdown_code(text: str, limit: int | None = None) -> str:
    """A code span. Not for table cells, where `|` would end it."""
    line = one_line(text, limit)
    ticks = _longer_than_any_in(line, 1)
    return f"{ticks} {line} {ticks}" if "`" in line or not line else f"`{line}`"


def markdown_block(text: str, language: str = "text") -> str:
    """A fenced block that nothing in the text can close."""
    body = plain(text).rstrip("\n")
    fence = _longer_than_any_in(body, 3)
    return f"{fence}{language}\n{body}\n{fence}"


def _longer_than_any_in(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
