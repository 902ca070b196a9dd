"""The user's world on one cluster: which object there is which of theirs, and the writes that are made to them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential

from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, name_of, revision_of, uid_of
from ktconform.rehearsal import kinds
from ktconform.rehearsal.judge.findings import Findings
from ktconform.rehearsal.judge.looks import Look
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.plan.stand_ins import bound_claim
from ktconform.rehearsal.plan.world import World
from ktconform.rehearsal.stage.lookout import Lookout
from ktconform.rehearsal.stage.queues import Queues
from ktconform.rehearsal.stage.site import Site
from ktconform.spec.versions import TITLES

T = TypeVar("T")
R = TypeVar("R")

_CACHE_LAG = ("not found", "must be created before", "owned by another object", "no PriorityClass", "being deleted")
_CACHE_SECONDS = 5


def each(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(work, items))


class Copy:
    queues: Queues
    lookout: Lookout

    def __init__(self, site: Site, world: World, findings: Findings) -> None:
        self.site = site
        self.world = world
        self.findings = findings
        self.uids: dict[Ref, str] = {}
        """The jobs that are in the cluster."""
        self.queued: set[Ref] = set()
        """Those that Kueue managed before the upgrade."""
        self.submitted: dict[str, Obj] = {}
        self.own_revisions: set[int] = set()

    @property
    def jobs(self) -> list[Job]:
        return [job for job in self.world.jobs if job.ref in self.uids]

    def look(self, job: Job) -> Look:
        return self.lookout.looks[self.uids[job.ref]]

    def watch(self) -> None:
        self.lookout = Lookout(self.site, self.uids.values())

    def submit(self, job: Job, manifest: Obj, *, dry_run: bool = False) -> Obj:
        """Production's Kubernetes may be newer, so its own kinds may have fields that are unknown here."""
        strict = not job.exported or job.ref.kind in ("TrainJob", "JobSet")
        namespace = job.ref.namespace
        for template in dig(manifest, "spec.volumeClaimTemplates", []):
            first = dig(manifest, "spec.ordinals.start", 0)
            for ordinal in range(first, first + dig(manifest, "spec.replicas", 1)):
                for obj in bound_claim(namespace, f"{dig(template, 'metadata.name')}-{name_of(manifest)}-{ordinal}"):
                    self.site.api.apply(obj)
        created = self._persist(lambda: self.site.api.create(manifest, strict=strict, dry_run=dry_run).body)
        if not dry_run:
            self.submitted[uid_of(created)] = manifest
        return created

    def patch(self, obj: Obj, patch: Obj, subresource: str = "") -> Obj:
        return self._persist(lambda: self.site.api.patch(obj, patch, subresource=subresource).body)

    def _persist(self, write: Callable[[], Obj]) -> Obj:
        """A webhook reads a cache, which may not have what was just created."""
        lags = retry_if_exception(
            lambda error: (
                isinstance(error, Refused)
                and (
                    error.is_stale_write or (error.code != 404 and any(words in error.message for words in _CACHE_LAG))
                )
            )
        )
        stop = stop_after_delay(_CACHE_SECONDS * self.site.scale)
        written = Retrying(retry=lags, stop=stop, wait=wait_exponential(0.05, max=1), reraise=True)(write)
        if written["metadata"].get("resourceVersion"):
            self.own_revisions.add(revision_of(written))
        return written

    def set_paused(self, look: Look, paused: bool) -> list[Obj]:
        """As a person would: on the Workloads where there are any, and otherwise on the job."""
        if look.open_workloads:
            changing = [each for each in look.open_workloads if dig(each, "spec.active", True) == paused]
            return [
                self.patch(self.site.as_kubectl_sees(workload), {"spec": {"active": not paused}})
                for workload in changing
            ]
        if look.kind in kinds.SUSPENDABLE and Ref.of(look.job) not in self.queued and look.is_suspended != paused:
            return [self.patch(look.job, {"spec": {"suspend": paused}})]
        return []

    def set_ready(self, pod: Obj, ready: bool) -> None:
        self.patch(pod, {"status": {"conditions": [{"type": "Ready", "status": str(ready)}]}}, "status")

    def remove(self, job: Job) -> None:
        uid = self.uids.pop(job.ref)
        self.lookout.forget(uid)
        self.site.api.delete(job.manifest)

    def errors_about(self, look: Look) -> list[str]:
        namespace = look.job["metadata"]["namespace"]
        names = dict.fromkeys(map(name_of, (look.job, *look.workloads)))
        return [
            f"{TITLES[controller]}: {error}"
            for controller, log in self.site.logs.items()
            for name in names
            for error in log.errors_about(namespace, name)[-2:]
        ]
