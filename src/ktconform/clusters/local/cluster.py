"""The default cluster, which needs no container engine and no root."""

import copy
from collections.abc import Iterable, Sequence
from pathlib import Path

import psutil
import yaml

from ktconform.clusters import gates, shipped
from ktconform.clusters.base import Cluster
from ktconform.clusters.local import workers
from ktconform.clusters.local.control_plane import ControlPlane
from ktconform.clusters.local.controller import LocalController, local_controller, service_account
from ktconform.clusters.local.host import MEMORY_LIMIT, Host
from ktconform.clusters.user_settings import UserSettings
from ktconform.dialects.kueue_config import KueueConfiguration
from ktconform.dialects.launch import LISTENING_GATES, check_local
from ktconform.errors import BadInput, Outage
from ktconform.kube.api import Api
from ktconform.kube.objects import Obj
from ktconform.model.controllers import ADD_ONS
from ktconform.releases import installs, machine, provisioning, tools
from ktconform.releases.cache import Say
from ktconform.releases.catalogue import NONE, program
from ktconform.releases.installs import Install, Source
from ktconform.report.model import Component, Settings
from ktconform.spec.model import Scenario, Switch
from ktconform.spec.versions import CONTROLLERS, Range, Version

_DEVICE_RESOURCES = Range.parse("Kubernetes from v1.34.0")
"""Where a DeviceClass can provide an extended resource."""

_BYTES_FOR_TWO = 5 << 30
_BYTES_FOR_TWO_AND_WORKERS = 8 << 30
_SECOND_MEMORY_LIMIT = "750MiB"


class LocalCluster(Cluster):
    kind = "local"
    offers = frozenset({"nodes", "quiet nodes", "device classes", "disturbance", "restarts", "workers"})
    disposable = True

    host: Host
    api: Api

    def __init__(
        self,
        sources: Sequence[Source],
        kubernetes: str,
        say: Say,
        *,
        timeout_scale: float = 1.0,
        admission_policies: bool = False,
        kwok: Source | None = None,
        memory_limit: str = MEMORY_LIMIT,
        user: UserSettings | None = None,
    ) -> None:
        """`kubernetes` is what `kubernetes_release` returns. `admission_policies` serves MutatingAdmissionPolicy."""
        for source in sources:
            check_local(source.name, source.version)
        self._user = user or UserSettings()
        for name, gate in LISTENING_GATES.items():
            if self._user.gates.get(name, {}).get(gate):
                raise BadInput(f"--{name}-gates: {gate} opens a port on every interface; use --cluster kind")
        self.namespace_labels = tuple(self._user.namespace_labels.items())
        self._trainer_gates: gates.Gates = {}
        self._add_ons = {source.name: source for source in sources if source.name in ADD_ONS}
        always = [source for source in sources if source.name not in ADD_ONS]
        self._sources = [*always, kwok or Source("kwok", program("kwok").newest)]
        self._kubernetes = kubernetes
        self._say = say
        self._timeout_scale = timeout_scale
        self._admission_policies = admission_policies
        self._memory_limit = memory_limit
        self._installs: dict[str, Install] = {}
        self._observed_kubernetes: str | None = None
        self._started = False
        self.workers = workers.Workers(sources, self._like_this)
        self.controllers: dict[str, LocalController] = {}
        self.releases = {
            **dict.fromkeys((*CONTROLLERS, *ADD_ONS)),
            **{source.name: source.version for source in sources},
            "kubernetes": Version.parse(".".join([*kubernetes.split("."), "0"][:3])),
        }

    def _like_this(self, sources: workers.Sources) -> "LocalCluster":
        """A worker. It has the user's gates if it runs the programs that they are for."""
        return LocalCluster(
            sources,
            self._kubernetes,
            lambda text: self._say(text.replace("the local cluster", "a worker cluster")),
            timeout_scale=self._timeout_scale,
            admission_policies=self._admission_policies,
            kwok=self._sources[-1],
            memory_limit=workers.MEMORY_LIMIT,
            user=self._user if sources == self.workers.managers else None,
        )

    def prepare(self, fetched: Sequence[Install] = ()) -> None:
        """Those that are `fetched` take the place of their controllers' sources."""
        machine.check_runs_local_cluster()
        spared = {each.name for each in fetched} | (set() if self.expects_nodes else {"kwok"})
        missing = [source for source in self._sources if source.name not in spared]
        ready = installs.fetch(missing, self._say, meanwhile=self._fetch_kubernetes)
        self._installs = {install.name: install for install in (*fetched, *ready)}
        self._kwok = self._installs.pop("kwok", None)
        self._fetch_kubernetes()

    def _fetch_kubernetes(self) -> None:
        self._provisioning_crd = provisioning.crd(self._sources, self._say)
        self._etcd = tools.tool("etcd", self._say)
        self._server = tools.kubernetes_server(self._kubernetes, self._say)

    def provide(self, controllers: Iterable[str]) -> None:
        super().provide(controllers)
        fetched = installs.fetch([self._add_ons[name] for name in self.add_ons], self._say)
        self._installs |= {install.name: install for install in fetched}

    def start(self, run: str, configuration: KueueConfiguration) -> None:
        self.boot(self._provisioning_crd)
        self._trainer_gates = self._user.gates_of("trainer", configuration)
        for name, controller in self.controllers.items():
            if name != "kueue":
                controller.start(self.api, gates=self._user.gates_of(name, configuration))
        with self._user.explaining_refusals(configuration, is_first=True):
            self._configure(configuration)

    def boot(self, crds: Sequence[Obj] = ()) -> None:
        """Starts Kubernetes and installs the controllers' manifests. The controllers themselves do not run yet."""
        self._say("Starting the local cluster")
        self.host = Host(self._timeout_scale, self._memory_limit)
        self._started = True
        plane = ControlPlane(self.host, self._etcd, self._server)
        self.controllers = {name: local_controller(each, self.host, plane) for name, each in self._installs.items()}
        accounts = map(service_account, self._installs.values())
        has_gate = _DEVICE_RESOURCES.holds(self.releases)
        self.access = plane.start_server(
            accounts, admission_policies=self._admission_policies, device_resources=has_gate
        )
        self.api = Api(self.access, timeout=30 * self._timeout_scale)
        self._observed_kubernetes = self.api.request("GET", "/version").body["gitVersion"]
        manifests = [obj for controller in self.controllers.values() for obj in controller.manifests()]
        shipped.install(self.api, [*manifests, *shipped.wrapper_kind(), *crds], self._timeout_scale)
        plane.start_controllers(self._kwok, with_scheduler="nodes" in self.offers)

    def configure(self, configuration: KueueConfiguration) -> None:
        with self._user.explaining_refusals(configuration, is_first=False):
            self._configure(configuration)

    def _configure(self, configuration: KueueConfiguration) -> None:
        wanted = self._user.gates_of("trainer", configuration)
        if (trainer := self.controllers.get("trainer")) and wanted != self._trainer_gates:
            trainer.start(self.api, gates=wanted)
            self._trainer_gates = wanted
        if kueue := self.controllers.get("kueue"):
            install = kueue.install
            namespace = shipped.deployment(install.name, install.manifests)["metadata"]["namespace"]
            config = self._user.kueue_config(
                configuration, shipped.configuration(install.manifests), install.version, namespace
            )
            config, flagged = gates.placed(config, self._user.gates_of("kueue", configuration))
            kueue.start(self.api, config, flagged)
            # The process reads a file. Whoever looks in the cluster must find the same.
            for each in shipped.of_kind(install.manifests, "ConfigMap"):
                if shipped.CONFIG_KEY in (each.get("data") or {}):
                    self.api.patch(each, {"data": {shipped.CONFIG_KEY: yaml.safe_dump(config)}})
        for controller in self.controllers.values():
            controller.await_ready()
        self.gates = {name: controller.gates for name, controller in self.controllers.items()}

    def second(self, *, with_workers: bool = False) -> "LocalCluster | None":
        if psutil.virtual_memory().available < (_BYTES_FOR_TWO_AND_WORKERS if with_workers else _BYTES_FOR_TWO):
            return None
        other = copy.copy(self)
        other._say, other._memory_limit = lambda _: None, _SECOND_MEMORY_LIMIT
        other.workers = workers.Workers(self._sources, self._like_this)
        return other

    def switch(self, switch: Switch) -> None:
        controllers = [self.controllers[name] for name in switch.controllers]
        for controller in controllers:
            (self.host.resume if switch.on else self.host.stop)(controller.part)
        for controller in controllers if switch.on else ():
            controller.await_ready()

    def configurations(self) -> list[KueueConfiguration]:
        return self._user.configurations()

    def obstacle(self, scenario: Scenario) -> str:
        return self._user.obstacle(scenario, self._timeout_scale)

    def settings(self) -> Settings:
        settings = self._user.record()
        for name, gate in LISTENING_GATES.items():
            if gate in settings.gates.get(name, {}):
                settings.gates[name][gate] = False
        return settings

    def components(self) -> list[Component]:
        origin = f"conda-forge kubernetes-server={self._kubernetes}"
        kubernetes = Component(
            name="kubernetes", claimed=f"v{self._kubernetes}", observed=self._observed_kubernetes, origin=origin
        )
        return [*map(self._component, (*CONTROLLERS, *self.add_ons)), kubernetes, *self.workers.components()]

    def _component(self, name: str) -> Component:
        version = self.releases[name]
        if version is None:
            return Component(name=name, claimed=NONE)
        found = Component(name=name, claimed=str(version), newer_than_known=program(name).is_newer_than_known(version))
        if install := self._installs.get(name):
            found.observed, found.origin, found.digest = install.observed, install.origin, install.digest()
        return found

    def failure(self) -> Outage | None:
        return self.host.failure() or self.workers.failure() if self._started else None

    def logs(self) -> dict[str, Path]:
        return self.host.logs | self.workers.logs() if self._started else {}

    def pids(self) -> dict[str, int]:
        return self.host.pids() | self.workers.pids() if self._started else {}

    def keep(self) -> list[str]:
        others = (f"For {title}: --kubeconfig {each.access.kubeconfig}" for title, each in self.workers.running.items())
        look, *rest = super().keep()
        return [look, *others, *rest]

    def stop(self) -> None:
        self.workers.stop()
        if self._started:
            self._started = False
            self.host.close()
