"""The API versions that objects are stored in, which a new CRD must still have."""

from collections.abc import Mapping

from ktconform.clusters import shipped
from ktconform.kube.api import Api
from ktconform.kube.objects import Obj, name_of
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.plan.configs import Setup


def replay_stored(api: Api, stored_versions: Mapping[str, list[str]]) -> None:
    """Gives the copy's CRDs production's stored versions, so that the API server refuses what it would there."""
    for name, stored in stored_versions.items():
        if crd := api.get(api.resource("apiextensions.k8s.io/v1", shipped.CRD), name):
            known = [each["name"] for each in crd["spec"]["versions"]]
            wanted = [version for version in known if version in (*stored, *crd["status"]["storedVersions"])]
            api.patch(crd, {"status": {"storedVersions": wanted}}, subresource="status")


def note_dropped(old: Mapping[str, Setup], new: Mapping[str, Setup], inventory: Inventory) -> None:
    """A version that the copy never stores, and the new CRD lacks, is a gap unless the input says what is stored."""
    after = _versions(new)
    for name, versions in _versions(old).items():
        kept = {each["name"] for each in after.get(name, versions)}
        dropped = [each["name"] for each in versions if each["name"] not in kept and not each.get("storage")]
        if dropped and name not in inventory.stored_versions:
            what = (
                f"the new CRD drops {', '.join(dropped)}, and is refused if an earlier release stored objects so; "
                "give what `kubectl get crd -o yaml` prints for it"
            )
            inventory.notes.gap("stored-versions", what, f"{shipped.CRD} {name}")


def _versions(setups: Mapping[str, Setup]) -> dict[str, list[Obj]]:
    crds = [crd for setup in setups.values() for crd in shipped.of_kind(setup.install.manifests, shipped.CRD)]
    return {name_of(crd): crd["spec"]["versions"] for crd in crds}
