"""What a queue's settings mean in each release."""

from collections.abc import Mapping

from ktconform.spec.versions import Version


def honours_lending_limits(kueue: Version | None, gates: Mapping[str, bool]) -> bool:
    """Whether they have any effect. A release whose gate for them is off stores them and lends all."""
    return gates.get("LendingLimit", not kueue or kueue.line >= (0, 9))
