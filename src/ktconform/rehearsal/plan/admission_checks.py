"""Which admission checks a copy can keep: those that Kueue itself answers, through ProvisioningRequests."""

from ktconform.kube.objects import Obj, dig, name_of
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.kinds import Ref
from ktconform.releases import provisioning
from ktconform.spec.versions import Releases

_CONTROLLER = "kueue.x-k8s.io/provisioning-request"


def playable(inventory: Inventory, releases: Releases) -> dict[str, Obj]:
    """By name. One whose ProvisioningRequestConfig the input lacks would keep its queue inactive."""
    if not (kueue := releases["kueue"]) or kueue.line < provisioning.SINCE:
        return {}
    return {
        name_of(check): check
        for check in inventory.of_kind("AdmissionCheck")
        if dig(check, "spec.controllerName") == _CONTROLLER
        and Ref("ProvisioningRequestConfig", "", dig(check, "spec.parameters.name", "")) in inventory.objects
    }
