"""What Kueue's own account is allowed."""

from ktconform.engine.world import World
from ktconform.kube.api import Api
from ktconform.kube.objects import dig, name_of
from ktconform.language import needs
from ktconform.language.phrases import phrase
from ktconform.observe.checks import Broken, CheckResult, Unproven

_RESOURCES = {
    "CRD": ("apiextensions.k8s.io", "customresourcedefinitions"),
    "mutating webhooks": ("admissionregistration.k8s.io", "mutatingwebhookconfigurations"),
    "validating webhooks": ("admissionregistration.k8s.io", "validatingwebhookconfigurations"),
}


def _allows(api: Api, user: str, verb: str, group: str, resource: str, name: str = "") -> bool:
    asked = {"user": user, "resourceAttributes": {"verb": verb, "group": group, "resource": resource, "name": name}}
    review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": asked}
    answer = api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
    return bool(dig(answer.body, "status.allowed"))


def _kueues_account(api: Api) -> str:
    """The one service account that a binding of Kueue's names, and that may create Workloads."""
    bindings = api.request("GET", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings").body["items"]
    bound = {
        f"system:serviceaccount:{subject['namespace']}:{subject['name']}"
        for binding in bindings
        for subject in binding.get("subjects", [])
        if "kueue" in name_of(binding) and subject["kind"] == "ServiceAccount"
    }
    found = [user for user in bound if _allows(api, user, "create", "kueue.x-k8s.io", "workloads")]
    if len(found) != 1:
        raise Unproven("scenario", f"{len(found)} service accounts could be Kueue's")
    return found[0]


@phrase(
    'Kueue {may} update the {what} "{name}"',
    role="check",
    needs=lambda: needs.KUEUE,
    may="may|may not",
    what="|".join(_RESOURCES),
)
def may_update(world: World, may: str, what: str, name: str) -> None:
    """Asks the API server whether Kueue's service account is allowed that. Nothing is updated, or need exist."""
    api = world.sandbox.api
    account = _kueues_account(api)
    is_allowed = _allows(api, account, "update", *_RESOURCES[what], name)
    if is_allowed != (may == "may"):
        raise Broken(world.step.text, CheckResult(False, "it is allowed" if is_allowed else "it is denied", account))
