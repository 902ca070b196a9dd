"""What a check saw, and the ways in which one ends without a pass."""

from dataclasses import dataclass

from ktconform.errors import Outage


@dataclass(frozen=True)
class CheckResult:
    holds: bool
    seen: str
    object: str = ""

    def __bool__(self) -> bool:
        return self.holds


class Broken(AssertionError):
    """A step did not hold."""

    def __init__(self, expected: str, result: CheckResult, waited: float = 0.0, invariant: str = "") -> None:
        self.expected = expected
        self.result = result
        self.waited = waited
        self.invariant = invariant
        super().__init__(f"expected {expected}; saw {result.seen}")


class Unproven(Outage):
    """The evidence for a pass is lacking, though the cluster works. What was seen to be wrong still counts."""
