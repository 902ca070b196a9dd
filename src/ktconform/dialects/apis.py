"""The APIs that a cluster serves, found from its CRDs. The suite thinks in the newest; this translates."""

import copy
from dataclasses import dataclass

from ktconform.dialects import overrides
from ktconform.kube.api import Api, Resource
from ktconform.kube.objects import Obj, dig, put
from ktconform.model.kinds import KINDS
from ktconform.spec.versions import MAIN_CRD

_CRDS = Resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", False)


@dataclass(frozen=True)
class Dialect:
    versions: dict[str, str]
    """The API version of each controller whose CRDs are installed: the one that it stores."""
    override_field: str = ""

    @classmethod
    def of(cls, api: Api) -> "Dialect":
        versions, field = {}, ""
        for controller, name in MAIN_CRD.items():
            if crd := api.get(_CRDS, name):
                stored = next(version for version in crd["spec"]["versions"] if version["storage"])
                versions[controller] = f"{crd['spec']['group']}/{stored['name']}"
                if controller == "trainer":
                    fields = dig(stored, "schema.openAPIV3Schema.properties.spec.properties", {})
                    field = next((each for each in overrides.FIELDS if each in fields), overrides.PATCHES)
        return cls(versions, field)

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.versions.get("kueue"), self.override_field)))

    def api_versions(self) -> dict[str, str]:
        """The API version of each kind that the suite uses and this cluster has."""
        versions = {kind.name: kind.api or self.versions.get(kind.controller) for kind in KINDS.values()}
        return {kind: version for kind, version in versions.items() if version}

    @property
    def _is_v1beta1(self) -> bool:
        return self.versions.get("kueue", "").endswith("/v1beta1")

    def read(self, obj: Obj) -> Obj:
        """A stored object as the newest releases spell it. The argument is not changed."""
        if obj["kind"] == "TrainJob":
            return overrides.as_patches(obj)
        if obj["kind"] == "Workload" and (name := dig(obj, "spec.priorityClassName")):
            return {**obj, "spec": {**obj["spec"], "priorityClassRef": {"name": name}}}
        return obj

    def write(self, obj: Obj) -> Obj:
        """The reverse of `read`."""
        obj = obj if "apiVersion" in obj else {"apiVersion": self.api_versions()[obj["kind"]], **obj}
        if obj["kind"] == "TrainJob":
            return overrides.in_dialect(obj, self.override_field)
        if self._is_v1beta1 and obj["kind"] in ("Workload", "ClusterQueue"):
            obj = copy.deepcopy(obj)
            spec = obj["spec"]
            spec.pop("priorityClassRef", None)
            if "cohortName" in spec:
                spec["cohort"] = spec.pop("cohortName")
            if checks := spec.pop("admissionChecksStrategy", None):
                put(spec, "admissionChecks", [check["name"] for check in checks["admissionChecks"]])
        return obj
