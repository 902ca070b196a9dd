"""What a run must be allowed to do. `manifests/rbac.yaml` is the only list of it."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ktconform.errors import Outage
from ktconform.files import yaml_documents
from ktconform.kube.api import Api, Resource
from ktconform.kube.objects import dig, name_of
from ktconform.layout import MANIFESTS

RBAC = MANIFESTS / "rbac.yaml"
_REQUIRED_ROLE = "ktconform"
EXTRA_ROLE = "ktconform-extras"


@dataclass(frozen=True)
class Permission:
    group: str
    resource: str
    verb: str
    name: str = ""

    @property
    def subject(self) -> str:
        return ".".join(filter(None, (self.resource, self.group))) + (f" named {self.name}" if self.name else "")


def required() -> list[Permission]:
    return _granted_by(_REQUIRED_ROLE)


def extra() -> list[Permission]:
    """Those without which some scenarios are skipped."""
    return _granted_by(EXTRA_ROLE)


def _granted_by(role_name: str) -> list[Permission]:
    role = next(obj for obj in yaml_documents(RBAC.read_bytes()) if "rules" in obj and name_of(obj) == role_name)
    return [
        Permission(group, resource, verb, name)
        for rule in role["rules"]
        for group in rule["apiGroups"]
        for resource in rule["resources"]
        for verb in rule["verbs"]
        for name in rule.get("resourceNames", [""])
    ]


def served_groups(api: Api) -> dict[str, list[str]]:
    """Each API group's versions, the preferred one first. The core group is the empty string."""
    groups = api.request("GET", "/apis").body["groups"]
    return {"": ["v1"]} | {each["name"]: [version["groupVersion"] for version in each["versions"]] for each in groups}


def serves(api: Api, crd: str) -> bool:
    """Whether the server has it, by discovery, which needs no permission."""
    plural, _, group = crd.partition(".")
    versions = served_groups(api).get(group, [])
    return any(resource.plural == plural for version in versions for resource in api.served(version).values())


def removable(api: Api) -> Iterator[Resource]:
    """The kinds that a run may have created and that may hold finalizers, of those that this cluster serves."""
    groups = served_groups(api)
    for each in required() + (optional := extra()):
        if each.verb == "patch":
            served = (resource for version in groups.get(each.group, []) for resource in api.served(version).values())
            found = next((resource for resource in served if resource.plural == each.resource), None)
            if found and (each not in optional or allows(api, each.group, each.resource, "delete")):
                yield found


def allows(api: Api, group: str, resource: str, verb: str, name: str = "") -> bool:
    """Whether we may do that in every namespace, as ours do not exist yet."""
    resource, _, subresource = resource.partition("/")
    asked = {"group": group, "resource": resource, "subresource": subresource, "verb": verb, "name": name}
    review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview"}
    path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
    return bool(dig(api.request("POST", path, review | {"spec": {"resourceAttributes": asked}}).body, "status.allowed"))


def check(api: Api, user: str, unused: Collection[str] = ()) -> None:
    """Raises Outage unless the identity has them all. `unused` are API groups that the run will leave alone."""
    if allows(api, "*", "*", "*"):
        return
    groups = served_groups(api)
    needed = [each for each in required() if each.group in groups and each.group not in unused]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda each: allows(api, each.group, each.resource, each.verb, each.name), needed))
    if lacking := [each for each, allowed in zip(needed, answers, strict=True) if not allowed]:
        raise Outage("permissions", f"{user} may not {_summary(lacking)}. The roles in {RBAC} are enough")


def _summary(lacking: list[Permission], most: int = 6) -> str:
    verbs: dict[str, list[str]] = {}
    for each in lacking:
        verbs.setdefault(each.subject, []).append(each.verb)
    parts = [f"{', '.join(them)} {subject}" for subject, them in verbs.items()]
    return "; ".join(parts[:most]) + (f"; and more on {len(parts) - most} other kinds" if len(parts) > most else "")
