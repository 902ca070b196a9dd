"""Creating, filling and deleting the kind cluster."""

import contextlib
import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path

import filelock

from ktconform.clusters import shipped
from ktconform.clusters.base import Cluster
from ktconform.clusters.kind import installation, node_images
from ktconform.clusters.kind.claims import Claim
from ktconform.clusters.kind.controller import REAL_NODE, KindController
from ktconform.clusters.kind.engine import Engine
from ktconform.clusters.kind.shape import Shape
from ktconform.clusters.kind.simulator import Simulator
from ktconform.clusters.lease import RunLease
from ktconform.clusters.user_settings import UserSettings
from ktconform.dialects.kueue_config import KueueConfiguration
from ktconform.errors import BadInput, Outage
from ktconform.kube.api import Api
from ktconform.kube.objects import Obj, dig
from ktconform.releases import images, installs, manifests, provisioning, ways
from ktconform.releases.cache import Say
from ktconform.releases.catalogue import NONE, catalogue, program
from ktconform.releases.installs import Install, Source
from ktconform.releases.processes import Processes, tail
from ktconform.report.model import Component, Settings
from ktconform.spec.model import Scenario, Switch
from ktconform.spec.versions import CONTROLLERS, TITLES, Version


class KindCluster(Cluster):
    kind = "kind"
    offers = frozenset({"nodes", "quiet nodes", "containers", "disturbance", "restarts"})
    container_node_labels = (REAL_NODE,)

    def __init__(
        self,
        sources: Sequence[Source],
        kwok: Source,
        shape: Shape,
        say: Say,
        *,
        container_image: str = "",
        mirror: str = "",
        timeout_scale: float = 1.0,
        user: UserSettings | None = None,
    ) -> None:
        """Every source names an image or a binary. KWOK runs on this machine, so it may come from a build."""
        self._sources = {source.name: source for source in sources}
        self._user = user or UserSettings()
        self.namespace_labels = tuple(self._user.namespace_labels.items())
        self._kwok_source = kwok
        self._shape = shape
        self._say = say
        self._wanted_container_image = container_image
        self._mirror = mirror
        self._scale = timeout_scale
        self._images: dict[str, node_images.LoadableImage] = {}
        self._built: dict[str, Install] = {}
        self._controllers: dict[str, KindController] = {}
        self._observed_kubernetes: str | None = None
        self._simulator: Simulator | None = None
        self._reused = False
        self._logs: dict[str, Path] = {}
        self._undo = contextlib.ExitStack()
        self.disposable = not shape.keep
        self.releases = {
            **dict.fromkeys(CONTROLLERS),
            **{source.name: source.version for source in sources},
            "kubernetes": shape.kubernetes,
        }

    def prepare(self) -> None:
        engine = self._engine = Engine(self._say, self._scale)
        found = {name: node_images.unless_built(source, engine, self._say) for name, source in self._sources.items()}
        self._reused = bool(self._shape.name) and self._shape.name in engine.clusters()
        self.disposable = not (self._reused or self._shape.keep)
        if not self._reused:
            engine.check_can_create(self._shape.kubernetes)
        if self._shape.node_image and not self._reused:
            node_images.find(self._shape.node_image, engine, self._say)
        self._manifests = installs.fetch_manifests(list(self._sources.values()), self._say)
        if self._user.file and not shipped.configuration(self._manifests["kueue"]):
            raise BadInput(f"--kueue-config: Kueue's manifests have no ConfigMap with {shipped.CONFIG_KEY} to hold it")
        self._provisioning_crd = provisioning.crd(self._sources.values(), self._say)
        self._shell = self._find_shell()
        unbuilt = [self._sources[name] for name, each in found.items() if not each]
        as_modules = [Source(each.name, each.version, manifests=each.manifests, way="go") for each in unbuilt]
        self._built = {each.name: each for each in installs.fetch(as_modules, self._say)}
        for name, each in found.items():
            image = each or node_images.of_binary(name, self._built[name].binary)
            command = dig(manifests.manager(name, self._manifests[name]), "command[0]", "/manager")
            self._images[name] = dataclasses.replace(node_images.fetch(image, engine, self._say), command=command)
        (self._kwok,) = installs.fetch([self._kwok_source], self._say)

    def _find_shell(self) -> node_images.LoadableImage | None:
        wanted = self._wanted_container_image
        reference = wanted or images.mirrored(catalogue()["kind"]["container_image"], self._mirror)
        asks_registries = wanted or self._mirror or ways.chosen(self._kwok_source.way) != "go"
        if not (asks_registries or self._engine.image_id(reference)):
            return None
        try:
            found = node_images.find(reference, self._engine, self._say, permanent=not wanted)
            return node_images.fetch(found, self._engine, self._say)
        except (BadInput, Outage):
            if wanted:
                raise
            self._say(f"{reference} is out of reach, so real containers will use kube-proxy's image for its shell")
            return None

    def start(self, run: str, configuration: KueueConfiguration) -> None:
        name = self._shape.name or f"ktconform-{run}"
        self._create(name)
        api = self._api = Api(self.access, timeout=30 * self._scale)
        self._installation = installation.Installation(api, self._scale)
        self._installation.mark_real_nodes()
        self._observe_kubernetes()
        for each, image in self._images.items():
            log = self._logs[TITLES[each]] = self._processes.scratch / f"{each}.log"
            log.touch()
            self._controllers[each] = KindController(each, self._manifests[each], image, log, self._scale)
            self._undo.callback(self._controllers[each].close)
        nodes = self._engine.node_images(name) if self._reused else []
        for image in filter(None, (*self._images.values(), self._shell)):
            if not (nodes and all(map(image.is_among, nodes))):
                self._say(f"Loading {image.reference}")
                image.load(self._engine, name)
        self.container_image = self._shell.name if self._shell else self._kube_proxy_image()
        with self._user.explaining_refusals(configuration, is_first=True):
            self._install(configuration)
        self._simulator = Simulator(self._kwok, self.access, self._processes)
        self._logs[Simulator.part] = self._simulator.log
        if not self.disposable:
            self._undo.enter_context(RunLease(self.access, run, self._say, self._scale))

    def _create(self, name: str) -> None:
        engine, shape = self._engine, self._shape
        try:
            claim = Claim(name)
        except filelock.Timeout:
            raise BadInput(f"--kind-name {name}: another run is using that cluster") from None
        self._undo.callback(claim.release)
        deletion = engine.kind_command("delete", "cluster", "--name", name, "--kubeconfig", "/dev/null")
        self._processes = self._undo.enter_context(Processes(if_killed=deletion if self.disposable else ()))
        scratch = self._processes.scratch
        if self.disposable:
            claim.mark_due(engine.identity)
            self._undo.callback(self._delete, claim)
        else:
            claim.settle()
            self._undo.callback(self._say_kept, name)
        if self._reused:
            self._say(f"Reusing the kind cluster {name}")
        else:
            self._say(f"Creating the kind cluster {name}")
            (scratch / "kind.json").write_text(shape.config_text(self._scale))
            image = ["--image", shape.node_image] if shape.node_image else []
            engine.kind(["create", "cluster", "--name", name, "--config", scratch / "kind.json", *image])
        self.access = engine.access(name, scratch)

    def _delete(self, claim: Claim) -> None:
        self._say(f"Deleting the kind cluster {claim.name}")
        self._engine.delete(claim.name)
        claim.settle()

    def _say_kept(self, name: str) -> None:
        self._say(f"The kind cluster stays. Reuse it with --kind-name {name}, or: kind delete cluster --name {name}")

    def _observe_kubernetes(self) -> None:
        self._observed_kubernetes = observed = self._api.request("GET", "/version").body["gitVersion"]
        if match := re.match(r"v\d+\.\d+\.\d+", observed):
            self.releases = {**self.releases, "kubernetes": Version.parse(match[0])}

    def _kube_proxy_image(self) -> str:
        daemons = self._api.get(self._api.resource("apps/v1", "DaemonSet"), "kube-proxy", "kube-system")
        if not daemons:
            raise Outage("kind", "real containers need an image with a shell; give --container-image")
        return str(dig(daemons, "spec.template.spec.containers[0].image"))

    def _objects(self, name: str, configuration: KueueConfiguration) -> list[Obj]:
        controller = self._controllers[name]
        config = controller.shipped_configuration()
        if name == "kueue":
            config = self._user.kueue_config(configuration, config, self._sources[name].version, controller.namespace)
        return controller.manifests(config, self._user.gates_of(name, configuration))

    def _install(self, configuration: KueueConfiguration) -> None:
        """Installs the controllers, Kueue last: it looks for the others' CRDs, and its webhooks block their Pods."""
        self._say(f"Installing {', '.join(each.part for each in self._controllers.values())}")
        others = {name: each for name, each in self._controllers.items() if name != "kueue"}
        first = [obj for name in others for obj in self._objects(name, configuration)] + shipped.wrapper_kind()
        first += self._provisioning_crd
        last = self._objects("kueue", configuration) if "kueue" in self._controllers else []
        if self._reused:
            self._installation.take_over(first + last)
        self._installation.put(installation.passive(first))
        self._installation.put(installation.active(first))
        self._installation.put(installation.passive(last))
        for controller in others.values():
            self._await(controller)
        self._configure(configuration)

    def configure(self, configuration: KueueConfiguration) -> None:
        with self._user.explaining_refusals(configuration, is_first=False):
            self._configure(configuration)

    def _configure(self, configuration: KueueConfiguration) -> None:
        for name in ("trainer", "kueue"):
            if controller := self._controllers.get(name):
                before = controller.gates
                objects = self._objects(name, configuration)
                self._installation.put(installation.passive(objects))
                self._installation.put(installation.active(objects))
                if name == "kueue" or controller.gates != before:
                    self._await(controller)
        self.gates = {name: controller.gates for name, controller in self._controllers.items()}

    def _await(self, controller: KindController) -> None:
        self._say(f"Waiting for {controller.part}")
        self._installation.scale(controller.deployment, 1)  # An interrupted run may have left it stopped.
        controller.await_ready(self._api)
        try:
            self._installation.await_admission(controller.name, self._manifests[controller.name])
        except Outage as outage:
            cause = f"its Pod is ready, but its webhook does not answer: {outage.cause}"
            raise controller.failure() or Outage(controller.part, cause, tail(controller.log)) from outage

    def switch(self, switch: Switch) -> None:
        """Scales Deployments. Kueue starts first, as its webhooks would refuse the others' Pods."""
        for name in sorted(switch.controllers, key=lambda name: name != "kueue"):
            controller = self._controllers[name]
            if switch.on:
                self._await(controller)
            else:
                with controller.stopping():
                    self._installation.scale(controller.deployment, 0)

    def configurations(self) -> list[KueueConfiguration]:
        return self._user.configurations()

    def obstacle(self, scenario: Scenario) -> str:
        kueue_runs = True
        for switch in scenario.switches:
            kueue_runs = switch.on if "kueue" in switch.controllers else kueue_runs
            if switch.on and not kueue_runs:
                return "it starts a controller while Kueue is stopped, whose webhooks then refuse that controller's Pod"
        return self._user.obstacle(scenario, self._scale)

    def settings(self) -> Settings:
        return self._user.record()

    def components(self) -> list[Component]:
        kubernetes = Component(
            name="kubernetes",
            claimed=str(self.releases["kubernetes"]),
            observed=self._observed_kubernetes,
            origin="kind" if self._reused else f"kind {self._shape.node_image}".strip(),
        )
        return [*map(self._component, CONTROLLERS), kubernetes]

    def _component(self, name: str) -> Component:
        if not (source := self._sources.get(name)):
            return Component(name=name, claimed=NONE)
        image, observed = self._images.get(name), None
        origin = installs.with_manifests(
            f"binary {source.binary}" if source.binary else f"image {source.image}", source
        )
        if built := self._built.get(name):
            origin, observed = built.origin, built.observed
        elif image and image.binary:
            observed = installs.observed(image.binary)
        elif image and image.archive and source.official:  # Anyone can give an image in the engine a release's name.
            observed = str(source.version)
        return Component(
            name=name,
            claimed=str(source.version),
            observed=observed,
            origin=origin,
            digest=image.digest if image else None,
            newer_than_known=program(name).is_newer_than_known(source.version),
        )

    def failure(self) -> Outage | None:
        parts: list[Simulator | KindController | None] = [self._simulator, *self._controllers.values()]
        return next(filter(None, (each.failure() for each in parts if each)), None)

    def logs(self) -> dict[str, Path]:
        return dict(self._logs)

    def stop(self) -> None:
        self._simulator, self._controllers, self._logs = None, {}, {}
        self._undo.close()
