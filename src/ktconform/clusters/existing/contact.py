"""The first words with a cluster that we did not start: who answers, and as whom we are known."""

import re
from dataclasses import dataclass

from ktconform.errors import Outage
from ktconform.kube.access import Access
from ktconform.kube.api import SERVER, Api
from ktconform.kube.errors import Intercepted, Refused
from ktconform.kube.objects import dig
from ktconform.spec.versions import Version

_ANSWER_SECONDS = 6
_ADVICE = {
    "CERTIFICATE_VERIFY_FAILED": "its certificate is not one that the kubeconfig trusts",
    "ProxyError": "the proxy in the kubeconfig or the environment does not get through",
    "Unable to connect to proxy": "the proxy in the kubeconfig or the environment does not get through",
    "WRONG_VERSION_NUMBER": "what answers there does not speak TLS",
    "Connection refused": "the connection was refused",
    "Failed to resolve": "its name does not resolve",
    "timed out": "it does not answer in time; --timeout-scale waits longer",
}


@dataclass(frozen=True)
class Contact:
    server: str
    context: str
    user: str
    git_version: str
    kubernetes: Version


def make(access: Access, timeout_scale: float = 1.0) -> Contact:
    api = Api(access, timeout=_ANSWER_SECONDS * timeout_scale)
    where = f"{SERVER} {api.server} (context {access.context})"
    try:
        version = str(dig(api.request("GET", "/version").body, "gitVersion", ""))
        if not (release := re.match(r"v\d+\.\d+\.\d+", version)):
            raise Outage(SERVER, "what answers there is not Kubernetes")
        user = _user(api)
    except Refused as refusal:
        cause = "what answers there is not Kubernetes" if refusal.code == 404 else f"it refuses us: {refusal.message}"
        raise Outage(where, cause) from refusal
    except Intercepted as answer:
        cause = f"what answers at {api.server} (context {access.context}) is not Kubernetes: {answer.cause}"
        raise Intercepted(answer.code, cause) from answer
    except Outage as outage:
        if outage.part != SERVER:
            raise
        if outage.cause.startswith("401"):
            raise Outage(where, "it does not accept the kubeconfig's credentials (401); log in again") from outage
        cause = next((text for sign, text in _ADVICE.items() if sign in outage.cause), outage.cause)
        raise Outage(where, cause) from outage
    finally:
        api.disconnect()
    return Contact(api.server, access.context, user, version, Version.parse(release[0]))


def _user(api: Api) -> str:
    """Who the server takes us for. Kubernetes answers this from 1.28, and in beta in 1.27."""
    for version in ("authentication.k8s.io/v1", "authentication.k8s.io/v1beta1"):
        try:
            review = {"apiVersion": version, "kind": "SelfSubjectReview"}
            answer = api.request("POST", f"/apis/{version}/selfsubjectreviews", review).body
            return str(dig(answer, "status.userInfo.username"))
        except Refused as refusal:
            if "system:anonymous" in refusal.message:
                raise Outage(SERVER, "it takes us for anonymous, as the context has no credentials") from refusal
        except Intercepted:
            break
    return "unknown, as the server does not say"
