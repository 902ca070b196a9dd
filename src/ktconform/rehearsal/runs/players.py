"""The parts that a rehearsal plays, as they do not run: the kubelet, the autoscaler, and a half's operator."""

import contextlib

from ktconform.dialects import marks
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, controller_of, dig, is_deleting, is_true, uid_of
from ktconform.model.kinds import KINDS
from ktconform.observe.snapshot import Snapshot
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.runs.queues import now


class Players:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._ended: set[str] = set()

    def act(self, view: JobView, objects: Snapshot, *, is_finishing: bool) -> None:
        """Does for one job whatever is due."""
        for request in objects.below(uid_of(view.job), "ProvisioningRequest"):
            if not is_true(request, "Provisioned"):
                granted = {"type": "Provisioned", "status": "True", "reason": "Provisioned", "message": ""}
                self._set_status(request, {"conditions": [granted | {"lastTransitionTime": now()}]})
        if view.is_half:
            self._report_readiness(view)
        else:
            self._end_pods(view, is_finishing)

    def _report_readiness(self, view: JobView) -> None:
        """Says whether a half's Pods are ready. Kueue may admit nothing more until they are."""
        running = KINDS[view.kind].when_running
        is_said = all(dig(view.job, f"status.{key}") for key in running)
        if not view.gone and is_said == view.is_suspended:
            self._set_status(view.job, dict.fromkeys(running) if view.is_suspended else running)

    def _end_pods(self, view: JobView, is_finishing: bool) -> None:
        """Ends the job's Pods that are due to end. No container runs, so a Pod ends only when it is told to."""
        awaited = set(map(uid_of, view.prerequisites))
        for pod in (*view.running, *view.unschedulable) if awaited or is_finishing else ():
            if is_finishing or dig(controller_of(pod), "uid") in awaited:
                self._end(pod, "Succeeded")
        # A Pod that is being deleted is ended by its kubelet, or by Kubernetes's Pod collector if it has no node.
        # Kueue may wait for that before it lets go.
        for pod in view.pods:
            is_held = is_deleting(pod) and marks.MANAGED in pod["metadata"].get("finalizers", [])
            if is_held and dig(pod, "status.phase") in ("Pending", "Running"):
                self._end(pod, "Failed")

    def _end(self, pod: Obj, phase: str) -> None:
        if uid_of(pod) not in self._ended:
            self._ended.add(uid_of(pod))
            self._set_status(pod, {"phase": phase})

    def _set_status(self, obj: Obj, status: Obj) -> None:
        with contextlib.suppress(Refused):
            self._api.patch(obj, {"metadata": {"uid": uid_of(obj)}, "status": status}, subresource="status")
