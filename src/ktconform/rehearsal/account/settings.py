"""The account of the controllers' settings."""

from collections.abc import Iterator

from ktconform.dialects.launch import LISTENING_GATES, replaced_fields
from ktconform.kube.objects import dig
from ktconform.rehearsal import kinds
from ktconform.rehearsal.account.items import Account
from ktconform.rehearsal.inputs import versions
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.inputs.settings import Settings
from ktconform.rehearsal.request import Request
from ktconform.rehearsal.wording import SHIPPED
from ktconform.spec.versions import TITLES

_NEW = " (--to-config)"


def enter(account: Account, request: Request, inventory: Inventory) -> None:
    for name, old in inventory.settings.items():
        _given(account, request, old, "")
        for release, evidence in versions.evidence(old):
            if release != request.old[name]:
                what = f"{evidence} {release}, and --from says {request.old[name] or 'none'}"
                account.gap("other-release", what, TITLES[name])
        if inventory.new:
            _given(account, request, inventory.new.settings[name], _NEW)
            _installation_changes(account, old, inventory.new.settings[name])
    kueue = inventory.settings["kueue"]
    if request.old["kueue"] and kueue.config is None:
        account.exercised(SHIPPED, "Kueue's configuration")
        if any(map(kinds.is_exported, inventory.objects.values())):
            what = "the shipped one takes its place; add `kubectl get -n kueue-system -o yaml configmap,deployment`"
            account.gap("no-configuration", what, "Kueue's configuration")
    for each in filter(None, (inventory, inventory.new)):
        for subject, what in each.consulted.items():
            account.exercised(what, subject)


def _given(account: Account, request: Request, settings: Settings, suffix: str) -> None:
    name, title = settings.name, TITLES[settings.name]
    replaced = replaced_fields(name, settings.config or {})
    for field in _fields(settings, replaced):
        subject = f"{title} {field}{suffix}"
        if request.old[name] is None:
            account.gap("absent-controller", f"not tried, as {title} is given as none", subject)
        elif field in replaced:
            account.irrelevant("it says where or how fast a controller runs, and the copy has its own", subject)
        elif field == f"gate {LISTENING_GATES.get(name)}":
            account.irrelevant("it opens a port for reports, and is off in the copy", subject)
        else:
            account.exercised("settings that a controller is started with", subject)
    if settings.chart and request.old[name] is None:
        account.gap("absent-controller", f"not tried, as {title} is given as none", f"{title}'s Helm chart{suffix}")
    elif settings.chart:
        subject = f"the rest of what {title}'s Helm chart makes{suffix}"
        account.irrelevant("it runs the controller, which the copy does with the release's own manifests", subject)
        for extra in settings.chart.extras:
            what = f"{title}'s Helm chart installs or changes them with these values, and the copy does not"
            account.gap("policies" if "polic" in extra else "objects-not-rehearsed", what, extra)


def _fields(settings: Settings, replaced: list[str]) -> Iterator[str]:
    """Each gate, and each section of the configuration. A section with a replaced field is given field by field."""
    config = settings.config or {}
    split = {field.partition(".")[0] for field in replaced if "." in field}
    for key, value in config.items():
        if key in split:
            yield from (f"{key}.{inner}" for inner in value)
        elif key not in ("apiVersion", "kind", "featureGates"):
            yield key
    yield from (f"gate {gate}" for gate in (config.get("featureGates") or {}) | settings.gates)


def _installation_changes(account: Account, old: Settings, new: Settings) -> None:
    for field in replaced_fields(old.name, old.config or {}):
        was, now = dig(old.config, field), dig(new.config, field)
        is_faster = field.startswith("clientConnection.") and type(was) is type(now) is int and now > was >= 0
        if now not in (None, was) and not is_faster:
            what = "it changes, and the copy has a value of its own before and after"
            account.gap("installation-changes", what, f"{TITLES[old.name]} {field}{_NEW}")
