"""Which scenarios may not run at the same time, as one could hide a defect from the other."""

from typing import NamedTuple

from ktconform.spec.model import Scenario


class Footprint(NamedTuple):
    kueue: bool
    topology: bool
    nodes: bool
    quiet_nodes: bool

    @classmethod
    def of(cls, scenario: Scenario) -> "Footprint":
        # No rule about worker clusters is about retries of waiting jobs.
        topology = "workers" not in scenario.needs and any(each.kind == "Topology" for each in scenario.creates)
        return cls(
            "kueue" in scenario.controllers, topology, "nodes" in scenario.needs, "quiet nodes" in scenario.needs
        )

    def clashes_with(self, other: "Footprint") -> bool:
        return self._disturbs(other) or other._disturbs(self)

    def _disturbs(self, other: "Footprint") -> bool:
        """Kueue tries every waiting job again when a flavor with a topology comes, or when one of its nodes changes.

        That would pass a rule which says that something else brings a retry.
        """
        return (self.nodes and other.quiet_nodes) or (self.topology and other.kueue and not other.topology)
