"""A local cluster whose controllers can be swapped for other releases."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from ktconform.clusters import gates, shipped
from ktconform.clusters.local.cluster import LocalCluster
from ktconform.dialects.apis import Dialect
from ktconform.errors import Outage
from ktconform.kube.access import Access
from ktconform.kube.api import SERVER, Api, Resource
from ktconform.kube.objects import Obj, describe, name_of
from ktconform.kube.watch import can_watch
from ktconform.model.controllers import CONTROLLER_TABLE
from ktconform.rehearsal import kinds
from ktconform.rehearsal.model import Setting
from ktconform.rehearsal.plan.configs import Setup
from ktconform.rehearsal.plan.extras import Extras
from ktconform.rehearsal.runs.canaries import ClusterCanaries
from ktconform.rehearsal.runs.logs import Log, Unreadable, shortened
from ktconform.releases.installs import Source
from ktconform.spec.versions import TITLES

_WEBHOOKS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
_MEMORY = "950MiB"
"""Up to three clusters run at once, and an API server that has served two sets of CRDs would take 1.5 GB."""
_ANSWER_SECONDS = 60
_RECOVERY_SECONDS = 120


class Rejection(Exception):
    """A release cannot be brought up over what is there, which is a result and no outage."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting


class CalledOff(Exception):
    """Nobody needs this run any more."""


class UpgradableCluster:
    api: Api
    dialect: Dialect
    canaries: ClusterCanaries

    def __init__(
        self, setups: Mapping[str, Setup], kubernetes: str, timeout_scale: float, extras: Extras | None = None
    ) -> None:
        self._extras = extras or Extras()
        sources = [*(Source(name, setup.install.version) for name, setup in setups.items()), *self._extras.add_ons]
        self.setups = dict(setups)
        self.scale = timeout_scale
        self.logs: dict[str, Log] = {}
        self.corrected: list[Setting] = []
        """Settings that an upgraded controller refused, and runs without."""
        self.stale_crds: Collection[str] = ()
        """The CRDs that an upgrade leaves as they are."""
        self._old_gates: dict[str, gates.Gates] = {}
        self._local = LocalCluster(
            sources, kubernetes, lambda _: None, timeout_scale=timeout_scale, memory_limit=_MEMORY
        )
        self._abandoned = False

    def start(self) -> list[Setting]:
        """Starts the old releases. One that refuses the user's settings is run without them, and that is returned."""
        self._local.prepare([setup.install for setup in self.setups.values()])
        self._local.provide(add_ons := [source.name for source in self._extras.add_ons])
        self._local.boot(self._extras.crds)
        self.api = self._local.api
        self._read_dialect()
        self.canaries = ClusterCanaries(self.api, _ANSWER_SECONDS * self.scale)
        for name in self.setups:
            self._launch(self.setups[name])
        for name in add_ons:
            self._local.controllers[name].start(self.api)
            self._local.controllers[name].await_ready()
        refusals = []
        while refusal := self._await(list(self.setups), self._is_ready):
            refusals.append(refusal.model_copy(update={"effect": "refused-before"}))
        self._old_gates = {name: each.gates for name, each in self._local.controllers.items()}
        self.canaries.create(self.dialect)
        return refusals

    def _read_dialect(self) -> None:
        found = Dialect.of(self.api)
        add_ons = {source.name: CONTROLLER_TABLE[source.name].add_on for source in self._extras.add_ons}
        self.dialect = replace(found, versions=found.versions | add_ons)

    def abandon(self) -> None:
        """Makes the next wait fail. Safe from any thread."""
        self._abandoned = True

    def stop(self) -> None:
        self._local.stop()

    def check(self) -> None:
        if self._abandoned:
            raise CalledOff
        if outage := self._local.failure():
            raise outage

    @property
    def access(self) -> Access:
        return self._local.access

    def failure(self) -> Outage | None:
        return self._local.failure()

    def resource(self, kind: str) -> Resource | None:
        if kind == "Cohort" and "kueue" in self.dialect.versions:
            # The oldest releases have none, and the next have it in an alpha version alone.
            versions = (self.dialect.versions["kueue"], f"{kinds.KUEUE}/v1alpha1")
            return next(filter(None, (self.api.served(each, refresh=True).get(kind) for each in versions)), None)
        version = self.dialect.api_versions().get(kind)
        if version and kind in (*kinds.HALVES, "ProvisioningRequest"):
            return self.api.served(version).get(kind)
        return self.api.resource(version, kind) if version else None

    def await_watchable(self, resource: Resource) -> None:
        """Waits until a kind can be watched. Its cache cannot fill while its conversion webhook is down."""
        self._local.host.await_ready(SERVER, lambda: can_watch(self.api, resource), _RECOVERY_SECONDS)

    def as_kubectl_sees(self, obj: Obj) -> Obj:
        """The object in the preferred version, in which a person edits it and whose rules differ."""
        preferred = self.api.request("GET", f"/apis/{kinds.KUEUE}").body["preferredVersion"]["groupVersion"]
        return {**obj, "apiVersion": preferred}

    def swap(self, setups: list[Setup], set_aside: Callable[[str, Unreadable], None]) -> list[Setting]:
        """Applies each release's manifests over what is there, and returns once it works.

        `set_aside` is told of stored objects that a controller cannot read, and must remove them.
        """
        leftovers = []
        for setup in setups:
            name = setup.install.name
            controller = self._local.controllers[name]
            was = shipped.of_kind(controller.manifests(), *_WEBHOOKS)
            if controller.install != setup.install:
                controller.install = setup.install
                self._install(setup)
            kept = set(map(describe, controller.manifests()))
            leftovers += [(name, obj) for obj in was if describe(obj) not in kept]
            self._launch(setup)
        self._read_dialect()
        self.canaries.restart(self.dialect)

        def works(name: str) -> bool:
            for reader, log in self.logs.items():
                for unreadable in log.take_unreadable():
                    set_aside(TITLES[reader], unreadable)
            return self._is_ready(name) and self._answers(name)

        if refusal := self._await([setup.install.name for setup in setups], works):
            raise Rejection(refusal)
        return [found for name, obj in leftovers if (found := self._remove_if_harmful(name, obj))]

    def _install(self, setup: Setup) -> None:
        name, version = setup.install.name, setup.install.version
        try:
            manifests = self._local.controllers[name].manifests()
            shipped.install(self.api, [obj for obj in manifests if name_of(obj) not in self.stale_crds], self.scale)
        except Outage as outage:
            if outage.part != "installation" or " was refused" not in outage.cause:
                raise
            summary = f"The manifests of {TITLES[name]} {version} cannot be applied over the installed ones."
            setting = Setting(controller=name, effect="refused", summary=summary, error=shortened(outage.cause))
            raise Rejection(setting) from outage

    def _launch(self, setup: Setup) -> None:
        name = setup.install.name
        controller, host = self._local.controllers[name], self._local.host
        host.stop(controller.part)
        start = host.logs[controller.part].stat().st_size if controller.part in host.logs else 0
        controller.start(self.api, setup.config, setup.gates)
        self.setups[name], self.logs[name] = setup, Log(host.logs[controller.part], start)

    def _is_ready(self, name: str) -> bool:
        return self._local.controllers[name].is_ready()

    def _answers(self, name: str) -> bool:
        try:
            return self.canaries.answers(TITLES[name], 1.0)
        except Outage:
            # The API server is still finding its way back to a conversion webhook.
            return False

    def _await(self, names: list[str], holds: Callable[[str], bool]) -> Setting | None:
        """Waits for controllers. Settings are to blame only if one exits twice with them and starts without."""
        exited = set()
        while True:
            try:
                for name in names:
                    self._until(name, holds)
                return None
            except Outage as outage:
                name = next((name for name in self.setups if TITLES[name] == outage.part), "")
                if not name or not (setup := self.setups[name]).fallback or "exited with code" not in outage.cause:
                    raise
                panic = next(iter(self.logs[name].panics().values()), "")
                error = panic or self.logs[name].last_error() or outage.log.partition("\n")[0]
            if self._drop_removed_gate(setup, error):
                continue
            if name in exited:
                break
            exited.add(name)
            self._launch(setup)
        self._launch(setup.fallback)
        self._until(name, self._is_ready)
        failure = "panics as it starts" if panic else "does not start with this configuration"
        summary = f"{TITLES[name]} {setup.install.version} {failure}."
        return Setting(controller=name, effect="refused", summary=summary, error=error[:4000], source=setup.source)

    def _drop_removed_gate(self, setup: Setup, error: str) -> bool:
        """Starts a controller without a gate that the old release ran with, if it exited for not knowing that one."""
        name, named = setup.install.name, re.search(r"unrecognized feature gate: (\w+)", error)
        if not named or (gate := named[1]) not in self._old_gates.get(name, {}) or setup.without(gate) == setup:
            return False
        self._launch(setup.without(gate))
        self.corrected.append(
            Setting(
                controller=name,
                effect="refused",
                field=f"featureGates.{gate}",
                summary=f"{TITLES[name]} {setup.install.version} does not start with the removed gate `{gate}`.",
                error=error[:4000],
                source=setup.source,
                remedy=f"Remove the feature gate `{gate}` from {TITLES[name]}'s settings.",
                corrected=True,
            )
        )
        return True

    def _until(self, name: str, holds: Callable[[str], bool]) -> None:
        def ask() -> bool:
            self.check()
            return holds(name)

        self._local.host.await_ready(TITLES[name], ask, _RECOVERY_SECONDS)

    def _remove_if_harmful(self, name: str, webhooks: Obj) -> Setting | None:
        """Removes a webhook that fails writes. Applying manifests leaves one that the release does not serve."""
        try:
            self.canaries.try_writes()
        except Outage as outage:
            if not any(f'webhook "{hook["name"]}"' in outage.cause for hook in webhooks["webhooks"]):
                raise
            self.api.delete(webhooks)
            self._until(name, lambda _: self._takes_writes())
            return Setting(
                controller=name,
                effect="left-behind",
                field=describe(webhooks),
                summary=f"{describe(webhooks)} stays behind when its release is replaced, and fails writes.",
                error=outage.cause,
                remedy=f"Run `kubectl delete {webhooks['kind'].lower()} {name_of(webhooks)}`, as the rehearsal did.",
            )
        return None

    def _takes_writes(self) -> bool:
        try:
            self.canaries.try_writes()
        except Outage:
            return False
        return True
