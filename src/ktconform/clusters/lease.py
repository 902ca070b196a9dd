"""A run's lease on a cluster that outlives it: showing that the run is alive, and leaving nothing."""

import contextlib
import json
import os
import socket
import threading
from pathlib import Path
from typing import Self

import psutil

from ktconform.clusters.base import RUN_LABEL
from ktconform.clusters.sweep import Sweeper
from ktconform.errors import Outage
from ktconform.kube.access import Access
from ktconform.kube.api import NAMESPACES, Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, is_deleting, labels_of
from ktconform.kube.watch import await_object
from ktconform.releases.cache import Say

_HOLDER = "ktconform.example/holder"
_PULSE = "ktconform.example/pulse"
_PULSE_SECONDS = 3
SILENCE_SECONDS = 20


def marker_name(run: str) -> str:
    return f"ktconform-run-{run}"


def _machine() -> str:
    """Processes with the same answer can look each other up by number."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip() + os.readlink("/proc/self/ns/pid")
    except OSError:
        return f"{socket.gethostname()} {psutil.boot_time():.0f}"


def _age_at_birth(process: psutil.Process) -> float:
    """Seconds from boot, which tell a process from a later one with its number, whatever the clock does."""
    return round(process.create_time() - psutil.boot_time(), 1)


class RunLease:
    """Marks a run as alive, by a Namespace that names its process and shows a pulse. Leaving removes its objects."""

    def __init__(
        self, access: Access, run: str, say: Say, timeout_scale: float = 1.0, labels: dict[str, str] | None = None
    ) -> None:
        self._api = Api(access, timeout=30 * timeout_scale)
        self._run = run
        self._say = say
        self._scale = timeout_scale
        self._leaving = threading.Event()
        holder = {"machine": _machine(), "pid": os.getpid(), "born": _age_at_birth(psutil.Process())}
        labels = {**(labels or {}), RUN_LABEL: run}
        metadata = {"name": marker_name(run), "labels": labels, "annotations": {_HOLDER: json.dumps(holder)}}
        self._marker = {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}

    def __enter__(self) -> Self:
        try:
            self._api.create(self._marker)
        except Refused as refusal:
            raise Outage("cluster", f"it refuses our Namespace: {refusal.message}") from refusal
        except KeyboardInterrupt:
            self.__exit__()
            raise
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def _beat(self) -> None:
        pulse = 0
        while not self._leaving.wait(_PULSE_SECONDS):
            pulse += 1
            with contextlib.suppress(Outage, Refused):
                self._api.patch(self._marker, {"metadata": {"annotations": {_PULSE: str(pulse)}}})

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._say("Removing what this run created")
        advice = "`ktconform clean`, with the same cluster flags, removes what is left"
        try:
            Sweeper(self._api, self._scale).sweep([self._run])
        except Outage as outage:
            raise Outage("clean-up", f"{outage.cause}; {advice}") from outage
        except KeyboardInterrupt:
            self._say(advice)
            raise


def is_alive(api: Api, run: str, say: Say, timeout_scale: float = 1.0) -> bool:
    """Whether a run lives: by its process on this machine, and elsewhere by a pulse, so no clocks are compared."""
    marker = api.get(NAMESPACES, marker_name(run))
    if marker is None or is_deleting(marker) or labels_of(marker).get(RUN_LABEL) != run:
        return False
    annotations = dig(marker, "metadata.annotations", {})
    with contextlib.suppress(ValueError, KeyError, TypeError, psutil.AccessDenied):
        holder = json.loads(annotations[_HOLDER])
        if holder["machine"] == _machine():
            try:
                process = psutil.Process(holder["pid"])
                return process.status() != psutil.STATUS_ZOMBIE and abs(_age_at_birth(process) - holder["born"]) < 2
            except psutil.NoSuchProcess:
                return False

    def moved(now: Obj | None) -> bool:
        return now is None or dig(now, "metadata.annotations", {}).get(_PULSE) != annotations.get(_PULSE)

    seconds = SILENCE_SECONDS * timeout_scale
    say(f"Run {run} began on another machine; waiting up to {seconds:.0f} s for a sign of life")
    return await_object(api, marker, moved, seconds)
