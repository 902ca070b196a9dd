"""Kueue's configuration file, as each release spells it."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field

from ktconform.kube.objects import Obj, dig, merged, put
from ktconform.spec.versions import Range, Version

EVICTS_UNREADY = "to evict jobs whose Pods stay unready, and retry them once"
MANAGE_ALL = "to manage jobs that name no queue"
_USUAL_NAMESPACE = "kueue-system"
_FRAMEWORK_SINCE = {"deployment": (0, 9), "statefulset": (0, 9), "leaderworkerset.x-k8s.io/leaderworkerset": (0, 11)}
_SECTION_SINCE = {"fairSharing": (0, 7), "admissionFairSharing": (0, 12)}
_SWITCHED = ("waitForPodsReady", "fairSharing")
"""The sections that do nothing in v1beta1 unless they say `enable`."""


@dataclass(frozen=True)
class KueueConfiguration:
    """An entry of `clusters/kueue-configurations.yaml`."""

    name: str
    settings: list[str]
    frameworks_on: list[str] = field(default_factory=list)
    frameworks_off: list[str] = field(default_factory=list)
    frameworks_only: list[str] = field(default_factory=list)
    """In place of the shipped ones."""
    changes: Obj = field(default_factory=dict)
    kueue_gates: dict[str, bool] = field(default_factory=dict)
    """Feature gates, which win over the user's."""
    trainer_gates: dict[str, bool] = field(default_factory=dict)
    only_in: dict[str, str] = field(default_factory=dict)
    """By path, the releases that know one of the changes. The others would refuse to start with it."""
    local_settings: list[str] = field(default_factory=list)
    """Further settings, which are never read from a user's file or an existing cluster."""

    @property
    def all_settings(self) -> frozenset[str]:
        return frozenset(self.settings + self.local_settings)

    def over(self, shipped: Obj, version: Version, namespace: str = _USUAL_NAMESPACE) -> Obj:
        """The configuration that a release ships, with these changes. Kueue will not manage its own `namespace`."""
        config = copy.deepcopy(merged(shipped, self.changes))
        for path, releases in self.only_in.items():
            if not Range.parse(releases).holds({"kueue": version}):
                put(config, path, None)
        for term in dig(config, "managedJobsNamespaceSelector.matchExpressions", []):
            if _USUAL_NAMESPACE in term.get("values", []):
                term["values"] = [namespace if each == _USUAL_NAMESPACE else each for each in term["values"]]
        wanted = dict.fromkeys(
            [*(self.frameworks_only or dig(shipped, "integrations.frameworks", [])), *self.frameworks_on]
        )
        frameworks = [
            name
            for name in wanted
            if name not in self.frameworks_off and version.line >= _FRAMEWORK_SINCE.get(name, (0, 0))
        ]
        put(config, "integrations.frameworks", frameworks)
        if version.line < (0, 10) and "managedJobsNamespaceSelector" in config:
            put(config, "integrations.podOptions.namespaceSelector", config.pop("managedJobsNamespaceSelector"))
        if version.line < (0, 7):
            put(config, "integrations.externalFrameworks", None)
            put(config, "waitForPodsReady.requeuingStrategy.backoffBaseSeconds", None)
        if version.line < (0, 6):
            put(config, "waitForPodsReady.requeuingStrategy", None)
        for section, since in _SECTION_SINCE.items():
            if version.line < since:
                put(config, section, None)
        for section in _SWITCHED:
            if section in self.changes and section in config and config["apiVersion"].endswith("/v1beta1"):
                put(config, f"{section}.enable", True)
        return config


def without_integration(kind: str) -> str:
    """The setting under which Kueue does not manage a kind."""
    return f"without its {kind} integration"


def first_with(settings: frozenset[str], configurations: Iterable[KueueConfiguration]) -> KueueConfiguration | None:
    """The configuration that a scenario with these settings runs under: the first that has them all."""
    return next((each for each in configurations if settings <= each.all_settings), None)
