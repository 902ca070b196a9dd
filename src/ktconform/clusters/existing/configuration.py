"""The configuration that an existing cluster's Kueue has, and what follows from it for a run."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ktconform.clusters.existing import selectors
from ktconform.clusters.existing.survey import CONFIG_MAPS, Sighting, Survey
from ktconform.errors import BadInput
from ktconform.kube.objects import Obj, describe, dig, name_of
from ktconform.releases import documents

_GROUP = "config.kueue.x-k8s.io/"
_EXCLUDED = {"ktconform.example/excluded": "true"}
_WRAPPER = "Wrapper.v1.ktconform.example"
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
FRAMEWORKS = {
    "Job": "batch/job",
    "JobSet": "jobset.x-k8s.io/jobset",
    "TrainJob": "trainer.kubeflow.org/trainjob",
    "Pod": "pod",
    "Deployment": "deployment",
    "StatefulSet": "statefulset",
}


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
        parts = re.findall(r"([\d.]+)(ms|[hms])", str(dig(self._readiness, "timeout", "")))
        return sum(float(number) * _SECONDS[unit] for number, unit in parts) or None

    @property
    def manages_unlabelled_jobs(self) -> bool:
        return bool(self.content.get("manageJobsWithoutQueueName"))

    @property
    def namespace_selector(self) -> Obj:
        return dict(dig(self.content, "managedJobsNamespaceSelector", {}))

    def integrates(self, kind: str) -> bool:
        listed = dig(self.content, "integrations.frameworks") or [FRAMEWORKS["Job"]]
        # Kueue turns on Pods for whatever is built on them.
        implied = kind == "Pod" and any(FRAMEWORKS[each] in listed for each in ("Deployment", "StatefulSet"))
        return implied or FRAMEWORKS[kind] in listed

    def settings(self, namespace_labels: Mapping[str, str]) -> list[str]:
        """Those of `clusters/kueue-configurations.yaml` that hold. One that is not judged here does not."""
        holds = {
            "to ignore excluded namespaces": not selectors.matches(
                self.namespace_selector, {**namespace_labels, **_EXCLUDED}
            ),
            "to treat Wrappers as jobs": _WRAPPER in dig(self.content, "integrations.externalFrameworks", []),
            "to manage jobs that name no queue": self.manages_unlabelled_jobs,
            "without its JobSet integration": not self.integrates("JobSet"),
            "without its Job integration": not self.integrates("Job"),
        }
        return [setting for setting, held in holds.items() if held]


def _without_nulls(section: Obj) -> Obj:
    return {key: value for key, value in section.items() if value is not None}


def find(survey: Survey, kueue: Sighting) -> list[Configuration]:
    """The one that its Deployment mounts. With no Deployment in sight, any in a ConfigMap that is named for Kueue."""
    if kueue.deployment:
        volumes = dig(kueue.deployment, "spec.template.spec.volumes", [])
        sources = [each for volume in volumes for each in (volume, *dig(volume, "projected.sources", []))]
        namespace = kueue.deployment["metadata"]["namespace"]
        places = [(name, namespace) for each in sources if (name := dig(each, "configMap.name"))]
    else:
        listed = survey.listed(CONFIG_MAPS, metadata_only=True)
        places = [(name_of(each), each["metadata"]["namespace"]) for each in listed if "kueue" in describe(each)]
    return [each for place in places for each in _held_by(survey.get(CONFIG_MAPS, *place))]


def _held_by(config_map: Obj) -> Iterator[Configuration]:
    for text in dig(config_map, "data", {}).values():
        try:
            found = documents.parse(text.encode(), "") if _GROUP in text else []
        except BadInput:
            continue
        for each in found:
            if str(dig(each, "apiVersion")).startswith(_GROUP):
                yield Configuration(each, describe(config_map))
