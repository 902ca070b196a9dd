"""The user's world on one cluster: which object there is which of theirs, and the writes that are made to them."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from ktconform.errors import Outage
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, name_of, revision_of, uid_of
from ktconform.observe.retry import retrying
from ktconform.observe.timeouts import Timeouts
from ktconform.rehearsal import kinds
from ktconform.rehearsal.judge.findings import Findings
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.jobs import Job, unforeseen
from ktconform.rehearsal.plan.stand_ins import bound_claim
from ktconform.rehearsal.plan.world import PlannedWorld
from ktconform.rehearsal.runs.cluster import CalledOff, UpgradableCluster
from ktconform.rehearsal.runs.logs import shortened
from ktconform.rehearsal.runs.observer import JobObserver
from ktconform.rehearsal.runs.queues import Queues
from ktconform.spec.versions import TITLES

T = TypeVar("T")
R = TypeVar("R")

_JOB_TRACKING = "batch.kubernetes.io/job-tracking"
_CACHE_LAG = ("not found", "must be created before", "owned by another object", "no PriorityClass", "being deleted")


def each(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(work, items))


class Copy:
    queues: Queues
    observer: JobObserver

    def __init__(self, cluster: UpgradableCluster, world: PlannedWorld, findings: Findings) -> None:
        self.cluster = cluster
        self.world = world
        self.unchanged: PlannedWorld | None = None
        """The world as it was, once the changes of `--to-config` are made."""
        self.findings = findings
        self.uids: dict[Ref, str] = {}
        """The jobs that are in the cluster."""
        self.queued: set[Ref] = set()
        """Those that Kueue managed before the upgrade."""
        self.submitted: dict[str, Obj] = {}
        self.own_revisions: set[int] = set()
        self.blamed: set[tuple[str, str]] = set()
        """The objects, by namespace and name, whose panics were laid to a job."""

    @property
    def jobs(self) -> list[Job]:
        """Those that are in the cluster, and have not been given up."""
        return [job for job in self.world.jobs if job.ref in self.uids and job.ref not in self.findings.unbuilt]

    @property
    def setting(self) -> list[Obj]:
        """All but the jobs, as far as it could be built."""
        return [obj for obj in self.world.setting if Ref.of(obj) not in self.findings.unbuilt]

    @contextmanager
    def failing_alone(self, ref: Ref) -> Iterator[None]:
        """Gives up this object and no other on an exception, provided that the cluster still works."""
        try:
            yield
        except CalledOff:
            raise
        except Refused as refusal:
            self.give_up(ref, f"a write to it is refused: {shortened(refusal.message)}")
        except Outage as outage:
            self.cluster.check()
            self.cluster.canaries.try_writes()
            self.give_up(ref, f"a write to it fails: {shortened(outage.cause)}")
        except Exception as error:
            self.give_up(ref, unforeseen(error))

    def give_up(self, ref: Ref, why: str) -> None:
        """Stops disturbing an object. It stays, with any quota that it holds."""
        self.findings.unbuilt.setdefault(ref, why)

    def view(self, job: Job) -> JobView:
        return self.observer.views[self.uids[job.ref]]

    def watch(self) -> None:
        nodes = {name_of(obj): obj for obj in self.setting if obj["kind"] == "Node"}
        self.observer = JobObserver(self.cluster, [self.uids[job.ref] for job in self.jobs], nodes)

    def submit(self, job: Job, manifest: Obj, *, dry_run: bool = False) -> Obj:
        """Creates a job. An export of Kubernetes's own kinds may be newer, and have fields unknown here."""
        strict = not job.exported or job.ref.kind in ("TrainJob", "JobSet")
        namespace = job.ref.namespace
        for template in dig(manifest, "spec.volumeClaimTemplates", []):
            first = dig(manifest, "spec.ordinals.start", 0)
            for ordinal in range(first, first + dig(manifest, "spec.replicas", 1)):
                for obj in bound_claim(namespace, f"{dig(template, 'metadata.name')}-{name_of(manifest)}-{ordinal}"):
                    self.cluster.api.apply(obj)
        created = self._persist(lambda: self.cluster.api.create(manifest, strict=strict, dry_run=dry_run).body)
        if not dry_run:
            self.submitted[uid_of(created)] = manifest
        return created

    def patch(self, obj: Obj, patch: Obj, subresource: str = "") -> Obj:
        return self._persist(lambda: self.cluster.api.patch(obj, patch, subresource=subresource).body)

    def _persist(self, write: Callable[[], Obj]) -> Obj:
        """Repeats a write while a webhook's cache lacks what was just created."""

        def is_lag(refusal: Refused) -> bool:
            return refusal.code != 404 and any(words in refusal.message for words in _CACHE_LAG)

        written = retrying(write, is_lag, Timeouts(self.cluster.scale).cache)
        if written["metadata"].get("resourceVersion"):
            self.own_revisions.add(revision_of(written))
        return written

    def set_paused(self, view: JobView, paused: bool) -> list[Obj]:
        """Pauses or resumes as a person would: on the Workloads where there are any, and otherwise on the job."""
        if view.open_workloads:
            changing = [each for each in view.open_workloads if dig(each, "spec.active", True) == paused]
            return [
                self.patch(self.cluster.as_kubectl_sees(workload), {"spec": {"active": not paused}})
                for workload in changing
            ]
        if view.kind in kinds.SUSPENDABLE and Ref.of(view.job) not in self.queued and view.is_suspended != paused:
            return [self.patch(view.job, {"spec": {"suspend": paused}})]
        return []

    def pause(self, jobs: list[Job], paused: bool) -> None:
        """Returns once the writes are in the views."""
        written = []
        for job in jobs:
            with self.failing_alone(job.ref):
                written += self.set_paused(self.view(job), paused)
        self.observer.wrote(*written)

    def set_ready(self, pod: Obj, ready: bool) -> None:
        self.patch(pod, {"status": {"conditions": [{"type": "Ready", "status": str(ready)}]}}, "status")

    def delete_untracked(self, pod: Obj, *, at_once: bool = False) -> None:
        """Deletes a Pod so that its loss spends none of its Job's retries, and starts no back-off."""
        if _JOB_TRACKING in (finalizers := pod["metadata"].get("finalizers", [])):
            self.patch(pod, {"metadata": {"finalizers": [each for each in finalizers if each != _JOB_TRACKING]}})
        self.cluster.api.delete(pod, at_once=at_once)

    def remove(self, job: Job) -> None:
        uid = self.uids.pop(job.ref)
        self.observer.forget(uid)
        self.cluster.api.delete(job.manifest)

    def errors_about(self, view: JobView) -> list[str]:
        namespace = view.job["metadata"]["namespace"]
        names = dict.fromkeys(map(name_of, (view.job, *view.workloads)))
        return [
            f"{TITLES[controller]}: {error}"
            for controller, log in self.cluster.logs.items()
            for name in names
            for error in log.errors_about(namespace, name)[-2:]
        ]
