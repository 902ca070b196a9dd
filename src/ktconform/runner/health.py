"""Which part of a cluster has failed, if any has."""

import contextlib
import re
import shutil
import time

import psutil
from tenacity import Retrying, retry_if_exception_message, stop_after_delay, wait_fixed

from ktconform.clusters.base import Cluster
from ktconform.engine.session import Session
from ktconform.errors import Outage
from ktconform.kube.api import SERVER, Api
from ktconform.kube.errors import Intercepted, Refused
from ktconform.observe.canaries import prove_alive
from ktconform.report.model import Problem

_FROZEN_SECONDS = 5
_FULL_BYTES = 1 << 20


def await_readiness(api: Api, seconds: float) -> None:
    """Raises Outage if the server stays unready. It gives etcd only 2 s to answer, which a busy one misses at times."""
    again = retry_if_exception_message(match=r"(?s).*\[-\]")
    with contextlib.suppress(Refused, Intercepted):
        Retrying(retry=again, stop=stop_after_delay(seconds), wait=wait_fixed(0.5), reraise=True)(
            api.open, "GET", "/readyz"
        )


class HealthCheck:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._stopped_since: dict[int, float] = {}

    def glance(self) -> Outage | None:
        """What can be told at once, of parts that are processes on this machine."""
        return self._full_disk() or self._cluster.failure() or self._frozen(_FROZEN_SECONDS)

    def _full_disk(self) -> Outage | None:
        for folder in {log.parent for log in self._cluster.logs().values()}:
            with contextlib.suppress(FileNotFoundError):
                if shutil.disk_usage(folder).free < _FULL_BYTES:
                    return Outage("disk", f"there is no space left in {folder.parent}")
        return None

    def _frozen(self, seconds: float) -> Outage | None:
        for part, pid in self._cluster.pids().items():
            with contextlib.suppress(psutil.Error):
                if psutil.Process(pid).status() != psutil.STATUS_STOPPED:
                    self._stopped_since.pop(pid, None)
                elif time.monotonic() - self._stopped_since.setdefault(pid, time.monotonic()) >= seconds:
                    return Outage(part, "the process is frozen")
        return None

    def behind(self, outage: Outage) -> Outage:
        """The cause, where a failure in one part was noticed in another."""
        return self._full_disk() or self._cluster.failure() or self._frozen(0) or outage

    def examine(self, session: Session, problem: Problem) -> Outage | None:
        """The outage, if any, that kept one scenario from being tested and would stop the others too."""
        reported = Outage(problem.part, problem.cause, problem.log)
        cause = self.behind(reported)
        if cause is not reported or any(problem.part == canary.part for canary in session.canaries or ()):
            return cause
        api = Api(session.access, session.timeouts.request / 3, session.served)
        try:
            await_readiness(api, session.timeouts.cache)
            prove_alive(api, session.canaries or (), session.timeouts.canary)
        except Outage as outage:
            if outage.part == SERVER and re.search(r"\[-\]etcd", outage.cause):
                return self.behind(Outage("etcd", "the API server cannot reach it"))
            return self.behind(outage)
        return None
