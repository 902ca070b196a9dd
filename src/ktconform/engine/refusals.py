"""Who refused a request: a controller under test, a schema, or a policy of the platform's."""

import re
from collections.abc import Collection

from ktconform.errors import Outage
from ktconform.kube.errors import Refused
from ktconform.model.controllers import CONTROLLER_TABLE
from ktconform.model.kinds import KINDS
from ktconform.observe.checks import Unproven

_WEBHOOK = re.compile(r'admission webhook \\?"([^"\\]+)\\?" denied')
_UNREACHED = re.compile(r'failed calling webhook "([^"]+)"')
_POLICIES = {
    "ValidatingAdmissionPolicy": re.compile(r"ValidatingAdmissionPolicy '([^']+)'"),
    "ResourceQuota": re.compile(r"(?:exceeded|failed) quota: ([\w.-]+)"),
    "LimitRange": re.compile(r"(?:maximum|minimum) \S+ usage per|limit to request ratio per"),
    "PodSecurity standard": re.compile(r'violates PodSecurity \\?"([^"\\]+)'),
}


class Obstacle(Unproven):
    """A policy of the platform's is in the way, so no rule is to blame."""

    def __init__(self, cause: str) -> None:
        super().__init__("cluster policy", cause)


def controllers_behind(message: str, kinds: Collection[str] = (), webhook: re.Pattern[str] = _WEBHOOK) -> set[str]:
    """Those under test whose webhook has the name that a refusal gives. `kinds` are any beyond the table's."""
    any_kind = f"(?:{'|'.join(re.escape(kind.lower()) for kind in (*KINDS, *kinds))})"
    return {
        each.name
        for name in webhook.findall(message)
        for each in CONTROLLER_TABLE.values()
        if re.fullmatch(each.webhooks.replace("{kind}", any_kind), name)
    }


def of_stopped(outage: Outage, stopped: Collection[str]) -> Refused | None:
    """The refusal that a failure is, if it only says that the webhook of a `stopped` controller does not answer."""
    if any(CONTROLLER_TABLE[name].title in stopped for name in controllers_behind(outage.cause, (), _UNREACHED)):
        return Refused(500, {"message": outage.cause.removeprefix("500 ")})
    return None


def policy_behind(message: str, code: int = 0, kinds: Collection[str] = (), planted: Collection[str] = ()) -> str:
    """The platform's policy that a refusal comes from; empty if it is a controller's, or the API's own validation.

    A policy of one of the `kinds` that the scenario made is its own, as is one that is named for a `planted` fault.
    """
    if webhook := _WEBHOOK.search(message):
        return "" if controllers_behind(message, kinds) else f'the webhook "{webhook[1]}"'
    for kind, pattern in _POLICIES.items():
        if found := pattern.search(message):
            name = found[1] if pattern.groups else ""
            is_own = kind in kinds or any(name.startswith(f"{fault}-") for fault in planted)
            return "" if is_own else f'the {kind} "{name}"' if name else f"a {kind}"
    return "an admission plugin" if code == 403 else ""
