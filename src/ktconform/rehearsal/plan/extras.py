"""The further controllers and CRDs that the input's jobs need. None is fetched for an input that has no such job."""

from dataclasses import dataclass, field

from ktconform.kube.objects import Obj
from ktconform.model.controllers import ADD_ONS
from ktconform.model.kinds import KINDS
from ktconform.rehearsal.plan.world import PlannedWorld
from ktconform.releases import dependencies, installs, provisioning
from ktconform.releases.cache import Say
from ktconform.releases.catalogue import program
from ktconform.releases.installs import Source
from ktconform.spec.versions import Releases


@dataclass(frozen=True)
class Extras:
    add_ons: list[Source] = field(default_factory=list)
    crds: list[Obj] = field(default_factory=list)


def fetch(world: PlannedWorld, old: Releases, say: Say) -> Extras:
    """Each is at the newest release that the suite knows, before and after the upgrade."""
    used = {job.ref.kind for job in world.jobs}
    # Kueue reads the RayCluster of a RayJob.
    used |= {"RayCluster"} if "RayJob" in used else set()
    records = [kind for kind in KINDS.values() if kind.name in used]
    add_ons = [
        Source(each.controller, program(each.controller).newest) for each in records if each.controller in ADD_ONS
    ]
    installs.fetch(add_ons, say)
    kueue = program("kueue").newest
    crds = [
        crd for each in records if each.crd for crd in dependencies.crd(each.name, each.module, each.crd, kueue, say)
    ]
    if (release := old["kueue"]) and any(obj["kind"] == "AdmissionCheck" for obj in world.setting):
        crds += provisioning.crd([Source("kueue", release)], say)
    return Extras(add_ons, crds)
