"""Checking, entering and leaving a cluster that belongs to somebody else."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from ktconform.clusters import gates, permissions, podlogs
from ktconform.clusters.base import Cluster
from ktconform.clusters.existing import configuration, contact, plan, suitability
from ktconform.clusters.existing.extras import Extras
from ktconform.clusters.existing.survey import Sighting, Survey, group_of
from ktconform.clusters.lease import RunLease
from ktconform.clusters.user_settings import SAMPLE_NAMESPACE, UserSettings
from ktconform.dialects.kueue_config import KueueConfiguration
from ktconform.errors import BadInput, Outage
from ktconform.kube.access import Access
from ktconform.kube.api import Api
from ktconform.model.controllers import CONTROLLER_TABLE
from ktconform.releases import catalogue
from ktconform.releases.cache import Say
from ktconform.releases.processes import Processes
from ktconform.report.model import Component, Settings
from ktconform.spec.model import Scenario
from ktconform.spec.versions import CONTROLLERS, MAIN_CRD, TITLES, Releases, Version


class ExistingCluster(Cluster):
    kind = "existing"
    disposable = False
    is_configurable = False
    advice = "if Kueue manages only the namespaces that opt in, give their label with --namespace-label KEY=VALUE"

    def __init__(
        self,
        access: Access,
        claimed: Releases,
        say: Say,
        *,
        confirm: Callable[[], None],
        namespace_labels: Mapping[str, str] | None = None,
        container_image: str = "",
        kueue_config: configuration.Configuration | None = None,
        timeout_scale: float = 1.0,
    ) -> None:
        """`claimed` holds only the releases that the user gave. `confirm` raises if the plan is not agreed to."""
        self.access = access
        self.namespace_labels = tuple((namespace_labels or {}).items())
        self.container_image = container_image
        self.offers = frozenset({"containers"} if container_image else ())
        self._claimed = claimed
        self._say = say
        self._confirm = confirm
        self._scale = timeout_scale
        self._contact: contact.Contact | None = None
        self._sightings: dict[str, Sighting] = {}
        self._add_ons: dict[str, Sighting] = {}
        self._configuration = kueue_config
        self._logs: dict[str, Path] = {}
        self._undo = contextlib.ExitStack()
        self.releases = {**dict.fromkeys((*CONTROLLERS, "kubernetes")), **claimed}

    def prepare(self) -> None:
        self._contact = reached = contact.make(self.access, self._scale)
        self._api = Api(self.access, timeout=30 * self._scale)
        wanted = self._wanted()
        self._check_installed(wanted)
        permissions.check(self._api, reached.user, unused=[group_of(name) for name in set(CONTROLLERS) - set(wanted)])
        self._extras = Extras(self._api)
        survey = Survey(self._api)
        self._sightings = {name: survey.find(name) for name in wanted}
        reasons = self._settle_releases(reached.kubernetes)
        if "kueue" in wanted:
            self._check_configuration(configuration.find(survey, self._sightings["kueue"]))
        self.gates = {name: self._gates_of(name, survey) for name in wanted}
        self._survey_add_ons(survey)
        labels = dict(self.namespace_labels)
        self._say(
            plan.text(
                reached, self.releases, reasons, self._sightings, self._configuration, labels, self.container_image
            )
        )
        self._confirm()

    def _survey_add_ons(self, survey: Survey) -> None:
        """An add-on that does not show its release is taken to be the default one."""
        for name, usual in catalogue.choose_add_ons({}).items():
            if permissions.serves(self._api, CONTROLLER_TABLE[name].crd):
                found = self._add_ons[name] = survey.find(name)
                self.releases = {name: found.release or usual, **self.releases}

    def provide(self, controllers: Iterable[str]) -> None:
        super().provide(controllers)
        self._sightings |= {name: self._add_ons[name] for name in self.add_ons}

    def _wanted(self) -> list[str]:
        absent = {name for name, version in self._claimed.items() if version is None}
        if "trainer" in absent and "jobset" not in self._claimed:
            absent.add("jobset")
        return [name for name in CONTROLLERS if name not in absent]

    def _check_installed(self, wanted: list[str]) -> None:
        if missing := [name for name in wanted if not permissions.serves(self._api, MAIN_CRD[name])]:
            absent = dict.fromkeys("trainer" if name == "jobset" and "trainer" in wanted else name for name in missing)
            cause = f"it lacks the CRD {', '.join(MAIN_CRD[name] for name in missing)}"
            advice = f"install {' and '.join(TITLES[name] for name in missing)}"
            if set(missing) == set(wanted):
                advice += ", or check the context"
            else:
                advice += f", or test the rest with {' '.join(f'--{name} none' for name in absent)}"
            raise Outage(f"cluster {self._api.server}", f"{cause}; {advice}")

    def _settle_releases(self, kubernetes: Version) -> dict[str, str]:
        """Returns how each was settled."""
        releases, reasons = dict(self.releases), dict.fromkeys(CONTROLLERS, "as given")
        for name, found in self._sightings.items():
            if name not in self._claimed and found.release:
                releases[name], reasons[name] = found.release, f"from {found.evidence}"
        if unknown := [name for name in ("kueue", "trainer") if name in self._sightings and not releases[name]]:
            flags = " ".join(f"--{name} {catalogue.program(name).newest}" for name in unknown)
            titles = " and ".join(TITLES[name] for name in unknown)
            raise BadInput(f"the cluster does not show its release of {titles}; say whose rules apply, as in {flags}")
        if "jobset" not in self._claimed and not releases["jobset"]:
            trainer = releases["trainer"]
            releases["jobset"] = catalogue.choose(None, str(trainer or catalogue.NONE), None)["jobset"]
            reasons["jobset"] = "assumed from Trainer's; --jobset V says otherwise"
        self.releases = releases | {"kubernetes": kubernetes}
        return reasons

    def _check_configuration(self, found: list[configuration.Configuration]) -> None:
        """Refuses the run if any configuration that may be in force forbids it, and relies on a given or sole one."""
        for each in filter(None, (self._configuration, *found)):
            suitability.check_readiness(each, self._scale)
        if found and all(each.content == found[0].content for each in found):
            self._configuration = self._configuration or found[0]
        if self._configuration:
            suitability.check_managed(self._configuration, SAMPLE_NAMESPACE | dict(self.namespace_labels))

    def _gates_of(self, name: str, survey: Survey) -> dict[str, bool]:
        found = self._sightings[name]
        if name == "kueue":
            config = self._configuration.content if self._configuration else {}
        else:
            config = configuration.mounted(survey, found)
        return gates.in_force(config, [*found.container.get("command", []), *found.container.get("args", [])])

    def settings(self) -> Settings:
        return UserSettings(self._configuration, self.gates).record()

    def configurations(self) -> list[KueueConfiguration]:
        labels = SAMPLE_NAMESPACE | dict(self.namespace_labels)
        return [KueueConfiguration("existing", self._configuration.settings(labels) if self._configuration else [])]

    def obstacle(self, scenario: Scenario) -> str:
        unsuitable = suitability.obstacle(self._configuration, scenario) if self._configuration else ""
        return unsuitable or self._extras.obstacle(scenario)

    def start(self, run: str, configuration: KueueConfiguration) -> None:
        self._undo.enter_context(RunLease(self.access, run, self._say, self._scale, dict(self.namespace_labels)))
        self._follow_logs()

    def _follow_logs(self) -> None:
        for name, found in self._sightings.items():
            if found.pods:
                file = self._logs[TITLES[name]] = self._undo.enter_context(Processes()).scratch / f"{name}.log"
                file.touch()
                for pod in found.pods:
                    podlogs.follow(self._api, pod, found.container["name"], file, from_now=True)

    def configure(self, configuration: KueueConfiguration) -> None:
        raise Outage("Kueue", "the configuration of an existing cluster is never changed")

    def components(self) -> list[Component]:
        found = [self._component(name) for name in CONTROLLERS if name in self._claimed or self.releases["kubernetes"]]
        found += map(self._component, self.add_ons)
        if reached := self._contact:
            claimed, observed = str(reached.kubernetes), reached.git_version
            found.append(Component(name="kubernetes", claimed=claimed, observed=observed, origin=reached.server))
        return found

    def _component(self, name: str) -> Component:
        version, found = self.releases[name], self._sightings.get(name, Sighting())
        if version is None:
            return Component(name=name, claimed=catalogue.NONE)
        return Component(
            name=name,
            claimed=str(version),
            observed=str(found.release) if found.release else None,
            origin=found.origin,
            digest=found.digest,
            newer_than_known=catalogue.program(name).is_newer_than_known(version),
        )

    def logs(self) -> dict[str, Path]:
        return dict(self._logs)

    def stop(self) -> None:
        self._logs = {}
        self._undo.close()
