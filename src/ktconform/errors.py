"""The two ways in which work ends without a verdict."""

from ktconform.text import redacted


class BadInput(Exception):
    """The user's flags or files are wrong, and nothing was started. Exit code 2."""


class Outage(Exception):
    """The environment failed, so no rule is to blame. Exit code 3."""

    def __init__(self, part: str, cause: str, log: str = "") -> None:
        self.part = part
        self.cause = redacted(cause)
        self.log = redacted(log)
        super().__init__(f"{part}: {self.cause}")

    def __reduce__(self) -> tuple[type["Outage"], tuple[str, str, str]]:
        return Outage, (self.part, self.cause, self.log)
