"""A cluster under one Kueue configuration after another."""

import contextlib
import secrets
from dataclasses import replace

from ktconform.clusters.base import Cluster
from ktconform.dialects.apis import Dialect
from ktconform.dialects.kueue_config import KueueConfiguration, without_integration
from ktconform.engine.policies import Policies
from ktconform.engine.restarts import Restarts
from ktconform.engine.sandbox import Sandbox
from ktconform.engine.session import Session
from ktconform.errors import Outage
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.model.controllers import CONTROLLER_TABLE
from ktconform.observe.canaries import NAME, Canaries, prove_alive
from ktconform.observe.checks import Unproven
from ktconform.observe.timeouts import Timeouts
from ktconform.spec.model import Switch
from ktconform.spec.versions import CONTROLLERS, TITLES


class Phases:
    def __init__(self, cluster: Cluster, timeouts: Timeouts) -> None:
        """The cluster has been prepared, and not started."""
        self.cluster = cluster
        self.timeouts = timeouts
        self.session: Session | None = None
        self._configuration: KueueConfiguration | None = None
        self._sandbox: Sandbox | None = None

    def enter(self, configuration: KueueConfiguration) -> Session:
        """Returns once every controller has been seen to work under this configuration."""
        if self.session and configuration == self._configuration:
            return self.session
        if self.session:
            self.cluster.configure(configuration)
        session = self.session or self._start(configuration)
        gates_on = frozenset(gate for gate, is_on in self.cluster.gates.get("kueue", {}).items() if is_on)
        self.session = replace(session, settings=configuration.all_settings, gates_on=gates_on)
        try:
            self.session = self._with_canaries(self.session)
        except Refused as refusal:
            raise Outage("the first test objects", f"they were refused: {refusal.message}") from refusal
        self._configuration = configuration
        return self.session

    def _with_canaries(self, session: Session) -> Session:
        if session.canaries:
            session.canaries.restart(session.dialect, session.releases)
        else:
            session = self._plant(session)
        assert session.canaries
        session.canaries.await_notice()
        if session.releases["kueue"] and without_integration("Job") not in session.settings:
            try:
                cause = "" if session.canaries.of_kind("Job") else "it did not suspend a queued Job"
            except Unproven as unproven:
                cause = unproven.cause
            if cause:
                raise Outage("Kueue", f"{cause}. {self.cluster.advice}".strip())
        return session

    def _plant(self, session: Session) -> Session:
        """Makes the canaries' sandbox, and finds out there what the platform does to Pods."""
        sandbox = self._sandbox = Sandbox(session.connect(), session, NAME)
        sandbox.open_namespace(sandbox.namespace)
        canaries = Canaries(sandbox.api, session.dialect, session.releases, session.timeouts, sandbox.put)
        if not session.disposable:
            # By the time that the controllers have answered, whatever sets up new namespaces has had its turn too.
            canaries.await_notice()
            sandbox.policies = Policies.probe(sandbox.put)
        return replace(session, canaries=canaries, policies=sandbox.policies)

    def _switch(self, switch: Switch) -> None:
        """Stops controllers, or starts them and returns once they have been seen to work."""
        assert self.session and self.session.canaries
        canaries, parts = self.session.canaries, {TITLES[name] for name in switch.controllers}
        canaries.stopped |= parts
        self.cluster.switch(switch)
        if switch.on:
            canaries.stopped -= parts
            prove_alive(self.session.connect(), canaries, self.timeouts.canary)

    def leave(self) -> None:
        """Removes the canaries, as a namespace that still holds a Workload takes twice as long to go."""
        if self._sandbox:
            self._sandbox.history.close()
            if not self.cluster.disposable:
                with contextlib.suppress(Outage):
                    self._sandbox.clean_up()

    def _start(self, configuration: KueueConfiguration) -> Session:
        cluster, run = self.cluster, secrets.token_hex(4)
        cluster.start(run, configuration)
        api = Api(cluster.access, self.timeouts.request)
        found = Dialect.of(api)
        wanted = [name for name in CONTROLLERS if cluster.releases[name]]
        for name in wanted:
            if name not in found.versions:
                raise Outage(TITLES[name], f"its CRDs are not installed; pass --{name} none to test without it")
        add_ons = {name: CONTROLLER_TABLE[name].add_on for name in cluster.add_ons}
        dialect = replace(found, versions={name: found.versions[name] for name in wanted} | add_ons)
        return Session(
            access=cluster.access,
            run=run,
            releases=dict(cluster.releases),
            dialect=dialect,
            settings=frozenset(),
            timeouts=self.timeouts,
            disposable=cluster.disposable,
            namespace_labels=cluster.namespace_labels,
            container_image=cluster.container_image,
            container_node_labels=cluster.container_node_labels,
            api=api,
            restarts=Restarts(self._switch),
            served={version: api.served(version) for version in set(dialect.api_versions().values())},
        )
