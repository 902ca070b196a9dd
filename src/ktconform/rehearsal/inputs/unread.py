"""Whether input that a rehearsal does not use could hide harm."""

import os
import re
from dataclasses import dataclass

from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal import kinds

GIVE_CONFIGURATION = "give the ConfigMap and the Deployment that result, from `kubectl get -o yaml`"
_GIVE_RED_HATS = (
    "give what `kubectl get -n openshift-kueue-operator -o yaml configmap/kueue-manager-config "
    "deployment/kueue-controller-manager` prints"
)
_RED_HATS = ("kueue.openshift.io", "operator.openshift.io")

_GROUPS = r"(?:kueue\.x-k8s\.io|trainer\.kubeflow\.org|jobset\.x-k8s\.io)"
_CONTROLLERS = re.compile("kueue|trainer|jobset", re.IGNORECASE)
_GATES = re.compile("feature[-_]?gates", re.IGNORECASE)
_CONFIGURATION = re.compile(
    rf"config\.{_GROUPS}/|managerConfig|controller_manager_config|(?:kueue|jobset)-manager-config|trainer-config"
    "|waitForPodsReady|manageJobsWithoutQueueName|managedJobsNamespaceSelector"
)
_PATCH = re.compile(r"""\bpath["']?: *["']?/(?:data/|spec/template/spec/containers/\d+/(?:args|command))""")
_OBJECTS = re.compile(
    rf"""{_GROUPS}/(?:v\d|queue-name)|\bkind["']?: *["']?(?:Job|CronJob|{"|".join(sorted(kinds.FOREIGN_JOBS))})\b"""
)
_KINDS_THAT_MATTER = "|".join([*kinds.GROUPS, "ResourceQuota", r"\w*Configuration", r"\w*Policy"])
_KNOWN_KIND = re.compile(rf"""\bkind["']?: *["']?(?:{_KINDS_THAT_MATTER})\b""")
_ARCHIVES = (".gz", ".tgz", ".zip", ".xz", ".bz2", ".zst")
_INERT = {
    *("Service", "Endpoints", "EndpointSlice", "Event", "Lease", "ControllerRevision", "Secret", "APIService"),
    *("CustomResourceDefinition", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "NetworkPolicy"),
    *("PodDisruptionBudget", "FlowSchema", "ServiceMonitor", "PrometheusRule", "Certificate", "Issuer"),
}
"""Kinds that may name a job, a queue or a configuration, and never make or change one."""
_WEBHOOKS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
POLICIES = (*_WEBHOOKS, "MutatingAdmissionPolicy", "ValidatingAdmissionPolicy")
_OWN_WEBHOOKS = re.compile(r"(?:kueue|jobset)-\w+-webhook-configuration|\w+\.trainer\.kubeflow\.org")
_POLICY_ENGINES = ("kyverno.io", "gatekeeper.sh", "kubewarden.io")
_POLICED = re.compile(
    r"'(?:\*|\*/\*|(?:\S*/)?(?:pod|\w*job|jobset|deployment|statefulset|workload|\w+queue|\w*runtime)s?)'",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Unread:
    """A gap, unless the rest of the input closes it in one of the ways that its last three fields name."""

    subject: str
    gap: str
    what: str
    controller: str = ""
    """This controller's configuration and its Deployment are both given."""
    folder: str = ""
    """Files were read from this folder."""
    namespace: str = ""
    """There is no job in this namespace."""


def in_text(subject: str, text: str, why: str) -> Unread | None:
    """The gap, if any, of a file or a document that is passed over for the reason `why`."""
    if subject.lower().endswith(_ARCHIVES):
        return Unread(subject, "unread-input", "an archive; unpack it")
    if (
        _CONFIGURATION.search(text)
        or _PATCH.search(text)
        or (_GATES.search(text) and _CONTROLLERS.search(subject + text))
    ):
        what = f"{why}, but it holds or patches a controller's settings; {GIVE_CONFIGURATION}"
        return Unread(subject, "unread-configuration", what, controller=_named_in(os.path.basename(subject) + text))
    if _OBJECTS.search(text):
        return Unread(
            subject, "unread-input", f"{why}, but it mentions jobs or queues; give them as manifests, by name"
        )
    return None


def in_broken(subject: str, text: str) -> Unread | None:
    """The gap, if any, of a file in a folder that is no valid YAML, and that says nothing of jobs or queues."""
    if not _KNOWN_KIND.search(text):
        return None
    return Unread(subject, "unread-input", "it cannot be read, and may hold objects that matter; name it to see why")


def in_object(obj: Obj, shown: str) -> Unread | None:
    """The gap, if any, of an object of a kind that is not created in the copy."""
    kind, group = obj["kind"], kinds.group_of(obj)
    if kind in _INERT or group in (kinds.KUEUE, "source.toolkit.fluxcd.io"):
        return None
    if kind == "ResourceQuota":
        namespace = str(dig(obj, "metadata.namespace", ""))
        return Unread(shown, "policies", "the copy has no ResourceQuota, which may refuse Pods", namespace=namespace)
    body = str({key: value for key, value in obj.items() if key not in ("apiVersion", "kind", "metadata", "status")})
    if kind in POLICIES or group.endswith(_POLICY_ENGINES):
        if _is_the_releases_own(obj) or not _POLICED.search(body):
            return None
        return Unread(shown, "policies", "it may change or refuse jobs and their Pods, and does not run in the copy")
    if name := _operated(obj):
        advice = _GIVE_RED_HATS if group in _RED_HATS and name == "kueue" else GIVE_CONFIGURATION
        what = f"an operator makes a controller's configuration from it, each version in its own way; {advice}"
        return Unread(shown, "unread-configuration", what, controller=name)
    if kind == "ConfigMap":
        body += str(dig(obj, "metadata.name"))
    return in_text(shown, body, "a kind that is not rehearsed")


def _named_in(text: str) -> str:
    """The controller that a text is about. Kueue's configuration names the other two, so Kueue comes first."""
    return next((name for name in ("kueue", "trainer", "jobset") if name in text.lower()), "kueue")


def _operated(obj: Obj) -> str:
    """The controller that this custom resource has an operator install."""
    if "." not in (group := kinds.group_of(obj)):
        return ""
    components = dig(obj, "spec.components")
    names = f"{obj['kind']} {group} {list(components) if isinstance(components, dict) else ''}"
    return _named_in(names) if _CONTROLLERS.search(names) else ""


def _is_the_releases_own(obj: Obj) -> bool:
    hooks = obj.get("webhooks")
    if obj["kind"] not in _WEBHOOKS or not isinstance(hooks, list):
        return False
    if _OWN_WEBHOOKS.fullmatch(str(dig(obj, "metadata.name"))):
        return True
    services = [str(dig(hook, "clientConfig.service.name")) for hook in hooks]
    return all(re.search("(?:kueue|jobset)-webhook-service$|trainer-controller-manager$", each) for each in services)
