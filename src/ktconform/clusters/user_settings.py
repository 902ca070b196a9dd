"""The user's own Kueue configuration and feature gates, on a cluster whose controllers the suite starts."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from ktconform.clusters.base import RUN_LABEL, kueue_configurations
from ktconform.clusters.existing import selectors, suitability
from ktconform.clusters.existing.configuration import Configuration
from ktconform.clusters.gates import Gates, in_force
from ktconform.dialects.kueue_config import EVICTS_UNREADY, KueueConfiguration
from ktconform.errors import BadInput, Outage
from ktconform.kube.objects import Obj, merged
from ktconform.report.model import Settings
from ktconform.spec.model import Scenario
from ktconform.spec.versions import TITLES, Version

SAMPLE_NAMESPACE = {"kubernetes.io/metadata.name": "kt-sample", RUN_LABEL: "sample"}
_ABOUT_SETTINGS = re.compile(r"(?i)feature.?gate|(load|validate|invalid)\b.*\bconfig")
_IS_ERROR = re.compile(r"(?i)\berror\b|flag provided but not defined")


@dataclass(frozen=True)
class UserSettings:
    file: Configuration | None = None
    gates: Mapping[str, Gates] = field(default_factory=dict)
    """By controller."""

    @property
    def namespace_labels(self) -> dict[str, str]:
        """What a namespace needs to be one that the file has Kueue manage."""
        return selectors.wanted(self.file.namespace_selector, SAMPLE_NAMESPACE) if self.file else {}

    def configurations(self) -> list[KueueConfiguration]:
        """The file as it is, and then the suite's configurations, as far as they add to it and change nothing in it."""
        if not self.file:
            return kueue_configurations()
        labels, content = SAMPLE_NAMESPACE | self.namespace_labels, self.file.content
        found = [KueueConfiguration("given", self.file.settings(labels))]
        for each in kueue_configurations():
            changes = {key: value for key, value in each.changes.items() if key == "integrations" or key not in content}
            holding = Configuration(merged(changes, content), self.file.source).settings(labels)
            if "waitForPodsReady" in changes:
                holding.append(EVICTS_UNREADY)
            if not any(set(holding) <= set(other.settings) for other in found):
                added = replace(each, changes=changes, frameworks_on=[], frameworks_off=[])
                found.append(replace(added, settings=holding, local_settings=[]))
        return found

    def obstacle(self, scenario: Scenario, timeout_scale: float) -> str:
        """Why the file rules out a scenario; empty if it does not."""
        if not self.file:
            return ""
        try:
            suitability.check_readiness(self.file, timeout_scale)
            suitability.check_managed(self.file, SAMPLE_NAMESPACE | self.namespace_labels)
        except Outage as unsuitable:
            return unsuitable.cause
        return suitability.obstacle(self.file, scenario)

    def kueue_config(self, configuration: KueueConfiguration, shipped: Obj, version: Version, namespace: str) -> Obj:
        """Kueue's file under one of `configurations`."""
        if not self.file:
            return configuration.over(shipped, version, namespace)
        added = configuration.over({"apiVersion": self.file.content["apiVersion"]}, version, namespace)
        del added["integrations"]["frameworks"]
        return merged({key: value for key, value in added.items() if value}, self.file.content)

    def gates_of(self, name: str, configuration: KueueConfiguration) -> Gates:
        asked = {"kueue": configuration.kueue_gates, "trainer": configuration.trainer_gates}
        return self.gates.get(name, {}) | asked.get(name, {})

    def record(self) -> Settings:
        gates = {name: dict(each) for name, each in self.gates.items() if each}
        if not self.file:
            return Settings(gates=gates)
        content = self.file.content
        if kueue := in_force(content) | gates.get("kueue", {}):
            gates["kueue"] = kueue
        return Settings(
            gates=gates,
            kueue_config=_without_commands(content),
            kueue_config_source=self.file.source,
            kueue_config_digest="sha256:" + hashlib.sha256(yaml.safe_dump(content).encode()).hexdigest(),
        )

    @contextlib.contextmanager
    def explaining_refusals(self, configuration: KueueConfiguration, *, is_first: bool) -> Iterator[None]:
        """Quotes a controller that exits over its settings. That is bad input if they are the user's alone."""
        try:
            yield
        except Outage as outage:
            name = next((name for name, title in TITLES.items() if title == outage.part), "")
            flags = [f"--kueue-config {self.file.source}"] if self.file and name == "kueue" else []
            flags += [f"--{name}-gates"] if self.gates.get(name) else []
            is_asked = bool(UserSettings().gates_of(name, configuration))
            if not (flags or is_asked) or not (said := _refusal(outage.log)):
                raise
            if is_first and not is_asked:
                raise BadInput(f"{' with '.join(flags)}: {outage.part} refuses to start: {said}") from outage
            raise Outage(outage.part, f"it refuses its settings: {said}", outage.log) from outage


def _refusal(log: str) -> str:
    """A controller's last complaint about its file or its gates."""
    for line in reversed(log.splitlines()):
        with contextlib.suppress(ValueError, TypeError, KeyError):
            entry = json.loads(line)
            line = f"{entry['msg']}: {entry['error']}"
            if _ABOUT_SETTINGS.search(entry["msg"]):
                return line
        if _IS_ERROR.search(line) and _ABOUT_SETTINGS.search(line):
            return " ".join(line.split())
    # Go follows an unknown flag with its whole usage, which leaves no room for the complaint in the log's end.
    return "this release has no --feature-gates flag" if "-zap-log-level" in log and "-zap-encoder" in log else ""


def _without_commands(value: Any) -> Any:
    """Hides the arguments and environment of credential plugins, which may hold secrets."""
    if isinstance(value, dict):
        return {
            str(key): "[redacted]" if key == "execConfig" else _without_commands(each) for key, each in value.items()
        }
    return [_without_commands(each) for each in value] if isinstance(value, list) else value
