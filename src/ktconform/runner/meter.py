"""What a run costs."""

import contextlib
import time

import psutil

from ktconform.clusters.base import Cluster
from ktconform.releases import machine
from ktconform.report.model import Usage

_MEMORY_EVERY = 10.0


class Meter:
    def __init__(self, cluster: Cluster, workers: int) -> None:
        self.clusters = [cluster]
        self._cpu: dict[int, float] = {}
        self._memory_at = 0.0
        self.usage = Usage(cores=machine.cores(), workers=workers)

    def sample(self, pytest_pid: int = 0, *, final: bool = False) -> None:
        """Brings `usage` up to date. `pytest_pid` is not used."""
        for pid in (pid for cluster in self.clusters for pid in cluster.pids().values()):
            with contextlib.suppress(psutil.Error):
                self._cpu[pid] = sum(psutil.Process(pid).cpu_times()[:2])
        self.usage.suite_cpu_seconds = round(time.process_time(), 1)
        self.usage.cluster_cpu_seconds = round(sum(self._cpu.values()), 1) if self._cpu else None
        if final or time.monotonic() - self._memory_at > _MEMORY_EVERY:
            self._memory_at = time.monotonic()
            self.usage.peak_memory_bytes = max(self.usage.peak_memory_bytes or 0, _memory())


def _memory() -> int:
    """The memory of this process and all below it, with shared pages counted once; outside Linux, not at all."""
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total
