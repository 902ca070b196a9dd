"""The configuration that an existing cluster's Kueue has, and what follows from it for a run."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ktconform.clusters.existing import selectors
from ktconform.clusters.existing.survey import CONFIG_MAPS, Sighting, Survey
from ktconform.dialects.kueue_config import MANAGE_ALL, without_integration
from ktconform.errors import BadInput
from ktconform.kube.objects import Obj, describe, dig, name_of
from ktconform.model.kinds import KINDS
from ktconform.releases import documents

_GROUP = "config.kueue.x-k8s.io/"
_EXCLUDED = {"ktconform.example/excluded": "true"}
_WRAPPER = "Wrapper.v1.ktconform.example"
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
_STRATEGIES = ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]
FRAMEWORKS = {kind.name: kind.framework for kind in KINDS.values() if kind.framework}


@dataclass(frozen=True)
class Configuration:
    content: Obj
    source: str

    @property
    def _readiness(self) -> Obj | None:
        """`waitForPodsReady`, if the file turns it on."""
        section = self.content.get("waitForPodsReady")
        if not isinstance(section, dict) or dig(self.content, "featureGates.DisableWaitForPodsReady"):
            return None
        if self.content["apiVersion"].endswith("/v1beta1"):
            return {"blockAdmission": True, **_without_nulls(section)} if section.get("enable") else None
        return section

    @property
    def blocks_admission(self) -> bool:
        return bool(dig(self._readiness, "blockAdmission"))

    @property
    def evicts_unready_after(self) -> float | None:
        return _seconds(dig(self._readiness, "timeout", "")) or None

    @property
    def _fair_sharing(self) -> Obj | None:
        """`fairSharing`, if the file turns it on."""
        section = self.content.get("fairSharing")
        is_switched = self.content["apiVersion"].endswith("/v1beta1")
        return section if isinstance(section, dict) and (section.get("enable") or not is_switched) else None

    @property
    def _shares_cohorts_fairly(self) -> bool:
        return self._fair_sharing is not None and self._fair_sharing.get("preemptionStrategies") in (None, _STRATEGIES)

    @property
    def _records_use_as_we_do(self) -> bool:
        section = dig(self.content, "admissionFairSharing", {})
        times = [_seconds(dig(section, name, "")) for name in ("usageHalfLifeTime", "usageSamplingInterval")]
        return times == [3, 1] and not section.get("resourceWeights")

    @property
    def manages_unlabelled_jobs(self) -> bool:
        return bool(self.content.get("manageJobsWithoutQueueName"))

    @property
    def namespace_selector(self) -> Obj:
        return dict(dig(self.content, "managedJobsNamespaceSelector", {}))

    def integrates(self, kind: str) -> bool:
        listed = dig(self.content, "integrations.frameworks") or [FRAMEWORKS["Job"]]
        # Kueue turns on Pods for whatever is built on them.
        implied = kind == "Pod" and any(
            FRAMEWORKS[each] in listed for each in FRAMEWORKS if "Pod" in KINDS[each].held_by
        )
        return implied or FRAMEWORKS[kind] in listed

    def settings(self, namespace_labels: Mapping[str, str]) -> list[str]:
        """Those of `clusters/kueue-configurations.yaml` that hold. One that is not judged here does not."""
        holds = {
            "to ignore excluded namespaces": not selectors.matches(
                self.namespace_selector, {**namespace_labels, **_EXCLUDED}
            ),
            "to treat Wrappers as jobs": _WRAPPER in dig(self.content, "integrations.externalFrameworks", []),
            MANAGE_ALL: self.manages_unlabelled_jobs,
            "without fair sharing": self._fair_sharing is None,
            "for fair sharing in cohorts": self._shares_cohorts_fairly,
            "for fair sharing": self._shares_cohorts_fairly and self._records_use_as_we_do,
            **{without_integration(kind): not self.integrates(kind) for kind in ("JobSet", "Job")},
        }
        return [setting for setting, held in holds.items() if held]


def _seconds(duration: object) -> float:
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(r"([\d.]+)(ms|[hms])", str(duration)))


def _without_nulls(section: Obj) -> Obj:
    return {key: value for key, value in section.items() if value is not None}


def find(survey: Survey, kueue: Sighting) -> list[Configuration]:
    """The one that its Deployment mounts. With no Deployment in sight, any in a ConfigMap that is named for Kueue."""
    if kueue.deployment:
        places = _config_maps(kueue.deployment)
    else:
        listed = survey.listed(CONFIG_MAPS, metadata_only=True)
        places = [(name_of(each), each["metadata"]["namespace"]) for each in listed if "kueue" in describe(each)]
    found = filter(None, (survey.get(CONFIG_MAPS, *place) for place in places))
    return [Configuration(content, describe(each)) for each in found for content in _within(each)]


def mounted(survey: Survey, controller: Sighting) -> Obj:
    """The configuration file of any controller; empty if its Deployment mounts none that can be read."""
    for place in _config_maps(controller.deployment):
        for text in dig(survey.get(CONFIG_MAPS, *place), "data", {}).values():
            with contextlib.suppress(BadInput):
                for each in documents.parse(text.encode(), ""):
                    if isinstance(each, dict) and each.get("kind") == "Configuration":
                        return each
    return {}


def _config_maps(deployment: Obj) -> list[tuple[str, str]]:
    """The name and namespace of each that it mounts."""
    volumes = dig(deployment, "spec.template.spec.volumes", [])
    sources = [each for volume in volumes for each in (volume, *dig(volume, "projected.sources", []))]
    return [(name, deployment["metadata"]["namespace"]) for each in sources if (name := dig(each, "configMap.name"))]


def read(path: Path) -> Configuration:
    """Reads it from the file itself, or from a ConfigMap, whole manifests or Helm values that hold it as text."""
    given = f"--kueue-config {path}"
    try:
        found = list(_within(documents.parse(path.read_bytes(), given)))
    except OSError as error:
        raise BadInput(f"{given}: {error.strerror}") from error
    if len(found) != 1:
        raise BadInput(f"{given}: it holds {len(found) or 'no'} documents with `apiVersion: {_GROUP}...`; give one")
    configuration = Configuration(found[0], str(path))
    try:
        configuration.settings({})
    except (AttributeError, KeyError, TypeError):
        raise BadInput(f"{given}: its integrations or namespace selector are not as Kueue expects") from None
    return configuration


def _within(node: object) -> Iterator[Obj]:
    if isinstance(node, dict) and str(node.get("apiVersion")).startswith(_GROUP):
        yield node
    elif isinstance(node, dict):
        # An object's annotations may hold an earlier copy of it.
        yield from _within([value for key, value in node.items() if key != "metadata"])
    elif isinstance(node, list):
        for item in node:
            yield from _within(item)
    elif isinstance(node, str) and _GROUP in node:
        with contextlib.suppress(BadInput):
            yield from _within([each for each in documents.parse(node.encode(), "") if isinstance(each, dict)])
