"""Messages on standard error, which leave standard output to results."""

import contextlib
import logging
import sys
import textwrap

from ktconform.text import printable, redacted


def say(message: str) -> None:
    """Tells the user what is happening now. A full disk under a redirected stream must not end the run."""
    with contextlib.suppress(OSError):
        print(printable(redacted(message)), file=sys.stderr, flush=True)


def log_requests() -> None:
    """Prints a line for each request to the API server from now on."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s.%(msecs)03d %(message)s", "%H:%M:%S"))
    logger = logging.getLogger("ktconform")
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)


def complain(message: str, log: str = "") -> None:
    say(f"ktconform: {message}")
    if log:
        say(textwrap.indent(log, "  | "))
