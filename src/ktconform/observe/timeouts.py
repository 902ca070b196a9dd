"""How long each wait on a cluster may last."""

from dataclasses import dataclass

LOOP_TURNS = 6
"""An object that comes back to one state this often during a wait is going round in a loop."""


@dataclass(frozen=True)
class Timeouts:
    """How long each wait may last, in seconds, all stretched by `--timeout-scale`."""

    scale: float = 1.0

    @property
    def request(self) -> float:
        """For the API server to answer."""
        return 30 * self.scale

    @property
    def patience(self) -> float:
        """The time with no change to the objects, or in a loop, after which an expectation is given up."""
        return 15 * self.scale

    @property
    def limit(self) -> float:
        """The longest wait on objects that keep changing without going round in a loop."""
        return 120 * self.scale

    @property
    def quiet(self) -> float:
        """The stillness before and after the canaries answer. Kueue and the Job controller batch events for 1 s."""
        return 1.5 * self.scale

    @property
    def canary(self) -> float:
        """For a controller to show that it is alive."""
        return 30 * self.scale

    @property
    def cache(self) -> float:
        """For a webhook's cache to have what was just created."""
        return 5 * self.scale

    @property
    def stuck(self) -> float:
        """For Kubernetes to act on a Pod while nothing else happens."""
        return 90 * self.scale

    @property
    def step(self) -> float:
        """The time after which a step counts as hanging, and its scenario is abandoned."""
        return 5 * self.limit


LOST_WORKER_SECONDS = 12
"""The `workerLostTimeout` of the configuration `multikueue`."""


class AcrossClusters(Timeouts):
    """The timeouts of a scenario with workers. MultiKueue acts on timers, and has no canary."""

    @property
    def patience(self) -> float:
        return super().patience + LOST_WORKER_SECONDS

    @property
    def quiet(self) -> float:
        """It batches a worker's events for 1 s, and may put off copying a status for 2 s."""
        return 2.5 * self.scale
