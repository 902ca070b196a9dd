"""The two ways in which work ends without a verdict."""


class BadInput(Exception):
    """The user's flags or files are wrong, and nothing was started. Exit code 2."""


class Outage(Exception):
    """The environment failed, so no rule is to blame. Exit code 3."""

    def __init__(self, part: str, cause: str, log: str = "") -> None:
        super().__init__(f"{part}: {cause}")
        self.part = part
        self.cause = cause
        self.log = log
