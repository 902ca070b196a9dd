"""One released controller as a process, under its own manifests and roles."""

import base64
import contextlib
import copy
import http.client
import ipaddress
import json
import socket
from dataclasses import replace

import psutil
import yaml

from ktconform.clusters import shipped
from ktconform.clusters.gates import Gates, in_force, placed, split
from ktconform.clusters.local.control_plane import ControlPlane
from ktconform.clusters.local.host import Host
from ktconform.dialects.launch import LOOPBACK, Endpoints, launch, silent_appwrapper
from ktconform.errors import Outage
from ktconform.files import yaml_documents
from ktconform.kube.api import Api
from ktconform.kube.objects import Obj, dig, name_of, put
from ktconform.releases.installs import Install
from ktconform.releases.manifests import manager
from ktconform.spec.versions import TITLES

# The process takes the place of the Deployment and its Services. An APIService that nobody serves breaks discovery.
_IN_CLUSTER_ONLY = ("Deployment", "Service", "APIService", "NetworkPolicy", "FlowSchema", "PriorityLevelConfiguration")


def _b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def service_account(install: Install) -> str:
    deployment = shipped.deployment(install.name, install.manifests)
    name = dig(deployment, "spec.template.spec.serviceAccountName", "default")
    return f"system:serviceaccount:{deployment['metadata']['namespace']}:{name}"


def with_own_gates(install: Install, config: Obj, gates: Gates) -> tuple[Obj, Gates]:
    """Adds the gates on its Deployment's command line, where a Helm chart puts them. The others win over those."""
    container = manager(install.name, install.manifests)
    own, _ = split([*container.get("command", []), *container.get("args", [])])
    own = {gate: is_on for gate, is_on in own.items() if gate not in in_force(config)}
    return placed(config, own | gates) if own else (config, gates)


def open_addresses(pid: int) -> list[str]:
    """Those beyond loopback on which a process, or any below it, listens."""
    found = []
    with contextlib.suppress(psutil.Error):
        top = psutil.Process(pid)
        for process in (top, *top.children(recursive=True)):
            found += [each.laddr for each in process.net_connections("tcp") if each.status == psutil.CONN_LISTEN]
    return [f"{host}:{port}" for host, port in found if not ipaddress.ip_address(host).is_loopback]


class LocalController:
    """One controller's process. To upgrade it, set `install`, install `manifests()` again and `start`."""

    def __init__(self, install: Install, host: Host, plane: ControlPlane) -> None:
        self.install = install
        self.part = TITLES[install.name]
        self.gates: dict[str, bool] = {}
        """Those that it was last started with."""
        self._host = host
        self._plane = plane
        namespace = shipped.deployment(install.name, install.manifests)["metadata"]["namespace"]
        self._place = Endpoints(namespace, host.port(), host.port(), host.folder / install.name)
        services = [f"{name_of(each)}.{namespace}.svc" for each in shipped.of_kind(install.manifests, "Service")]
        self._certificate, self._key = plane.authority.serving_pair(*services)
        host.write(self._place.certificates / "tls.crt", self._certificate)
        host.write(self._place.certificates / "tls.key", self._key)

    def manifests(self) -> list[Obj]:
        """The release's objects, with each webhook pointed at this process."""
        return [self._pointed_here(obj) for obj in self.install.manifests if obj["kind"] not in _IN_CLUSTER_ONLY]

    def _pointed_here(self, obj: Obj) -> Obj:
        if "webhooks" in obj:
            hooks = [{**hook, "clientConfig": self._address(hook["clientConfig"])} for hook in obj["webhooks"]]
            return {**obj, "webhooks": hooks}
        if dig(obj, "spec.conversion.webhook"):
            conversion = copy.deepcopy(obj["spec"]["conversion"])
            put(conversion, "webhook.clientConfig", self._address(conversion["webhook"]["clientConfig"]))
            return {**obj, "spec": {**obj["spec"], "conversion": conversion}}
        return obj

    def _address(self, client: Obj) -> Obj:
        url = f"https://{LOOPBACK}:{self._place.webhook_port}{dig(client, 'service.path', '')}"
        return {"url": url, "caBundle": _b64(self._plane.authority.certificate)}

    def start(self, api: Api, config: Obj | None = None, gates: dict[str, bool] | None = None) -> None:
        """Starts it, or restarts it. Without `config` it gets the one that its manifests ship."""
        install, place = self.install, self._place
        config, gates = with_own_gates(install, config or shipped.configuration(install.manifests), gates or {})
        plan = launch(install.name, install.version, config, place, gates)
        self.gates = in_force(plan.config, plan.arguments)
        if plan.checks_own_certificate:
            authority = self._plane.authority
            files = {"ca.crt": authority.certificate, "ca.key": authority.key}
            files |= {"tls.crt": self._certificate, "tls.key": self._key}
            for secret in shipped.of_kind(install.manifests, "Secret"):
                api.patch(secret, {"data": {name: _b64(content) for name, content in files.items()}})
        self._spawn(
            f"--config={self._host.write(place.home / 'config.yaml', json.dumps(plan.config))}", *plan.arguments
        )

    def _spawn(self, *arguments: str) -> None:
        install, place = self.install, self._place
        command = [str(install.binary), f"--kubeconfig={self._plane.kubeconfig(service_account(install))}", *arguments]
        self._host.start(self.part, command, {"TMPDIR": str(place.home), "NAMESPACE": place.namespace})

    def is_ready(self) -> bool:
        """Whether it says that it is ready, which shows that its webhooks listen and not that it works."""
        connection = http.client.HTTPConnection(LOOPBACK, self._place.health_port, timeout=2)
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()

    def await_ready(self) -> None:
        """Also ends a release that turns out to listen beyond loopback, as one newer than the suite might."""
        self._host.await_ready(self.part, self.is_ready)
        pid = self._host.pids().get(self.part)
        if pid and (addresses := open_addresses(pid)):
            self._host.stop(self.part)
            raise Outage(self.part, f"it was stopped, as it listened on {addresses[0]}; use --cluster kind")


class _LeaderWorkerSet(LocalController):
    def is_ready(self) -> bool:
        """It says that it is ready before its webhooks listen."""
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self._place.webhook_port)) == 0 and super().is_ready()


class _AppWrapper(LocalController):
    """Runs without its webhooks, and so listens on nothing."""

    def __init__(self, install: Install, host: Host, plane: ControlPlane) -> None:
        kept = [_silenced(obj) for obj in install.manifests if "webhooks" not in obj]
        super().__init__(replace(install, manifests=kept), host, plane)

    def start(self, api: Api, config: Obj | None = None, gates: dict[str, bool] | None = None) -> None:
        """It reads a ConfigMap, and takes its defaults if that is missing. So the ConfigMap is written each time."""
        (settings,) = shipped.of_kind(self.install.manifests, "ConfigMap")
        api.apply(settings)
        self._spawn(f"--config={name_of(settings)}", "--zap-log-level=2")

    def is_ready(self) -> bool:
        """It cannot be asked. Its canary shows that it works."""
        return True


def _silenced(obj: Obj) -> Obj:
    if obj["kind"] != "ConfigMap":
        return obj
    ((key, text),) = obj["data"].items()
    return obj | {"data": {key: yaml.safe_dump(silent_appwrapper(yaml_documents(text)[0]))}}


def local_controller(install: Install, host: Host, plane: ControlPlane) -> LocalController:
    """The process for a release of any controller."""
    special: dict[str, type[LocalController]] = {"lws": _LeaderWorkerSet, "appwrapper": _AppWrapper}
    return special.get(install.name, LocalController)(install, host, plane)
