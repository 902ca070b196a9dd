"""A cluster under one Kueue configuration after another."""

import contextlib
import secrets
from dataclasses import replace

from ktconform.clusters.base import Cluster
from ktconform.dialects.apis import Dialect
from ktconform.dialects.kueue_config import KueueConfiguration
from ktconform.errors import Outage
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.scenario.aviary import Aviary
from ktconform.scenario.session import Session, Timeouts
from ktconform.spec.versions import CONTROLLERS, TITLES


class Phases:
    def __init__(self, cluster: Cluster, timeouts: Timeouts) -> None:
        """The cluster has been prepared, and not started."""
        self.cluster = cluster
        self.timeouts = timeouts
        self.session: Session | None = None
        self._configuration = ""
        self._aviary: Aviary | None = None

    def enter(self, configuration: KueueConfiguration) -> Session:
        """Returns once every controller has been seen to work under this configuration."""
        if self.session and configuration.name == self._configuration:
            return self.session
        if self.session:
            self.cluster.configure(configuration)
        else:
            self.session = self._start(configuration)
        session = replace(self.session, settings=frozenset(configuration.settings))
        try:
            self._aviary = self._aviary or Aviary(session, self.cluster.advice)
            self.session = replace(session, echoes=self._aviary.echoes(session.settings))
        except Refused as refusal:
            raise Outage("the first test objects", f"they were refused: {refusal.message}") from refusal
        self._configuration = configuration.name
        return self.session

    def leave(self) -> None:
        """After the last scenario. Whatever this cannot remove, stopping the cluster does."""
        if self._aviary and not self.cluster.disposable:
            with contextlib.suppress(Outage):
                self._aviary.remove()

    def _start(self, configuration: KueueConfiguration) -> Session:
        cluster, run = self.cluster, secrets.token_hex(4)
        cluster.start(run, configuration)
        api = Api(cluster.access, self.timeouts.request)
        found = Dialect.of(api)
        wanted = [name for name in CONTROLLERS if cluster.releases[name]]
        for name in wanted:
            if name not in found.versions:
                raise Outage(TITLES[name], f"its CRDs are not installed; pass --{name} none to test without it")
        dialect = replace(found, versions={name: found.versions[name] for name in wanted})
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
            served={version: api.served(version) for version in set(dialect.api_versions().values())},
        )
