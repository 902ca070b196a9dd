"""What a step saw."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Look:
    holds: bool
    seen: str
    object: str = ""

    def __bool__(self) -> bool:
        return self.holds


class Broken(AssertionError):
    """A step did not hold."""

    def __init__(self, expected: str, look: Look, waited: float = 0.0, invariant: str = "") -> None:
        self.expected = expected
        self.look = look
        self.waited = waited
        self.invariant = invariant
        super().__init__(f"expected {expected}; saw {look.seen}")
