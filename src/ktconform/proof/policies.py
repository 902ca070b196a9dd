"""The admission policies and webhook selectors that confine a fault to the objects that bear its label."""

import json
from collections.abc import Collection, Mapping

from ktconform.kube.objects import Obj, dig, put
from ktconform.model.kinds import KINDS
from ktconform.proof import cel
from ktconform.proof.faults import WRITE, Interception

FAULT_LABEL = "ktconform.example/fault"
"""On a scenario's namespace and cluster-wide objects, with the name of the fault that it runs under."""
REFUSAL = "refused by a planted fault"

_GROUP = "admissionregistration.k8s.io"
_OPERATIONS = {"creates": ["CREATE"], "updates": ["UPDATE"], "writes": ["CREATE", "UPDATE"], "deletes": ["DELETE"]}


def policy_and_binding(name: str, label: str, change: Interception, users: Mapping[str, str]) -> list[Obj]:
    """The admission policy for a fault, and its binding. `users` gives each controller's user name, by title."""
    parsed = WRITE.fullmatch(change.write)
    assert parsed
    who, verb, kind, subresource = parsed.groups()
    resource = "/".join(filter(None, (f"{kind.lower()}s", subresource)))
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": _OPERATIONS[verb], "resources": [resource]}
    selector = "namespaceSelector" if KINDS[kind].namespaced else "objectSelector"
    spec: Obj = {"matchConstraints": {"resourceRules": [rule], selector: {"matchLabels": {FAULT_LABEL: label}}}}
    if who != "anyone":
        spec["matchConditions"] = [
            {"name": "who", "expression": f"request.userInfo.username == {json.dumps(users[who])}"}
        ]
    binding: Obj = {"policyName": name}
    if change.refuse:
        sort, version = "Validating", "v1"
        spec["validations"] = [{"expression": f"!({cel.expand(change.condition, kind)})", "message": REFUSAL}]
        binding["validationActions"] = ["Deny"]
    else:
        sort, version = "Mutating", "v1beta1"
        # Policies run before the webhooks. Being run again after them gives a fault the last word.
        spec["reinvocationPolicy"] = "IfNeeded"
        spec["mutations"] = [{"patchType": "JSONPatch", "jsonPatch": {"expression": cel.patches(change, kind)}}]
    head = {"apiVersion": f"{_GROUP}/{version}", "metadata": {"name": name}}
    return [
        head | {"kind": f"{sort}AdmissionPolicy", "spec": spec},
        head | {"kind": f"{sort}AdmissionPolicyBinding", "spec": binding},
    ]


def exempt(webhook: Obj, labels: Collection[str]) -> None:
    """Has the webhook skip these faults' objects."""
    other = {"key": FAULT_LABEL, "operator": "NotIn", "values": sorted(labels)}
    for path in ("namespaceSelector.matchExpressions", "objectSelector.matchExpressions"):
        put(webhook, path, [*dig(webhook, path, []), other])
