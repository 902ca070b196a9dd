"""The controllers' own settings: a bare configuration, its ConfigMap, a Deployment's flags, or Helm values."""

import os
import re
from dataclasses import dataclass, field, replace
from typing import Any

from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal.inputs import recipes
from ktconform.rehearsal.inputs.checks import check_configuration
from ktconform.rehearsal.inputs.documents import Place, documents
from ktconform.rehearsal.inputs.placeholders import Placeholders
from ktconform.rehearsal.kinds import group_of
from ktconform.rehearsal.trees import copied
from ktconform.spec.versions import TITLES

CONFIGURATION_GROUPS = {
    "config.kueue.x-k8s.io": "kueue",
    "config.trainer.kubeflow.org": "trainer",
    "config.jobset.x-k8s.io": "jobset",
}
_EMBEDDED = re.compile(
    rf"""^\s*\{{?\s*["']?apiVersion["']?: *["']?(?:{"|".join(CONFIGURATION_GROUPS)})/""", re.MULTILINE
)
_IMAGES = {
    "kueue": re.compile(r"(?:odh-)?kueue(?:-controller)?(?:-rhel\d+)?"),
    "trainer": re.compile("trainer-controller-manager"),
    "jobset": re.compile(r"jobset(?:-rhel\d+)?"),
}
_CONFIG_FILE = "controller_manager_config.yaml"
_CONTAINERS = ("manager", "controller")
_CHART_KEYS = {
    "kueue": {"managerConfig", "controllerManager", "enableCertManager", "enablePrometheus", "enableKueueViz"},
    "trainer": {"manager", "jobset", "dataCache", "runtimes"},
}
_KUEUE_VALUES = re.compile(r"^(?:managerConfig|controllerManager):", re.MULTILINE)
_GATE = re.compile(r"[A-Za-z][A-Za-z0-9]*")


@dataclass
class Settings:
    """What the files say of one controller."""

    name: str
    config: Obj | None = None
    config_place: Place | None = None
    gates: dict[str, bool] = field(default_factory=dict)
    """From its command line."""
    gates_place: Place | None = None
    helm_values: list[tuple[Obj, Place]] = field(default_factory=list)
    image_tag: str = ""
    has_deployment: bool = False
    is_unedited: bool = False
    """Its configuration is known to be the one that a release ships."""
    values_from: set[str] = field(default_factory=set)
    """The names of the files and ConfigMaps that held its Helm values."""

    @property
    def is_given(self) -> bool:
        return bool(self.config or self.gates or self.helm_values or self.has_deployment)

    def overlaid(self, new: "Settings") -> "Settings":
        """Lays new settings over these. Helm values replace all; a configuration or Deployment only its part."""
        if new.helm_values:
            return new
        result = self
        if new.config:
            result = replace(self, config=new.config, config_place=new.config_place, is_unedited=False)
        return (
            replace(result, gates=new.gates, gates_place=new.gates_place) if new.gates or new.has_deployment else result
        )

    def set_config(self, config: Obj, place: Place) -> None:
        self._check_gates(config.get("featureGates") or {}, place / "featureGates")
        check_configuration(config, place)
        if self.config is not None and self.config != config:
            raise place.fault(
                f"a second {TITLES[self.name]} configuration, which differs from the one at {self.config_place}; "
                "give one, and pass the one for the new release with --to-config"
            )
        self.config, self.config_place = config, place

    def set_gates(self, gates: dict[str, Any], place: Place) -> None:
        self._check_gates(gates, place)
        if self.gates and gates and self.gates != gates:
            raise place.fault(f"these {TITLES[self.name]} feature gates differ from those at {self.gates_place}")
        if gates:
            self.gates, self.gates_place = gates, place

    def _check_gates(self, gates: Any, place: Place) -> None:
        if not isinstance(gates, dict) or not all(_GATE.fullmatch(g) and type(on) is bool for g, on in gates.items()):
            raise place.fault("each feature gate must be a name that is set to true or false")


class AllSettings(dict[str, Settings]):
    def __init__(self, placeholders: Placeholders | None = None) -> None:
        super().__init__({name: Settings(name) for name in CONFIGURATION_GROUPS.values()})
        self._placeholders = Placeholders() if placeholders is None else placeholders

    def overlaid(self, other: "AllSettings | None") -> "AllSettings":
        """These, with what the other gives in their place."""
        result = AllSettings()
        result.update({name: each.overlaid(other[name]) if other else each for name, each in self.items()})
        return result

    def take_object(self, obj: Obj, place: Place) -> bool:
        """Whether the object held a controller's settings."""
        if obj["kind"] == "Configuration" and group_of(obj) in CONFIGURATION_GROUPS:
            self[CONFIGURATION_GROUPS[group_of(obj)]].set_config(self._placeholders.hide(copied(obj)), place)
            return True
        if obj["kind"] == "ConfigMap" and isinstance(data := obj.get("data"), dict):
            return self._take_config_map(data, str(dig(obj, "metadata.name")), place / "data")
        if obj["kind"] == "Deployment":
            return self._take_deployment(obj, place)
        if recipes.is_recipe(obj) and recipes.controller_of(obj) in _CHART_KEYS:
            taken = [self._take_inline(values, place) for values in recipes.inline_values(obj)]
            return any(taken)
        return False

    def _take_inline(self, values: Any, place: Place) -> bool:
        found = _embedded(values, place) if isinstance(values, str) else [(values, place)]
        return any([self.take_values(*each) for each in found])  # noqa: C419

    def _take_config_map(self, data: Obj, name: str, place: Place) -> bool:
        texts = {key: text for key, text in data.items() if isinstance(text, str)}
        found = False
        for key, text in texts.items():
            if _KUEUE_VALUES.search(text) and ("kueue" in name + text):
                found |= self._take_inline(text, place / key)
                self["kueue"].values_from.add(name)
            elif _EMBEDDED.search(text):
                self._take_embedded(text, place / key)
                found = True
        return found

    def take_values(self, values: Any, place: Place, depth: int = 0) -> bool:
        """Whether these are Helm values for Kueue or Trainer, perhaps nested in those of an umbrella chart."""
        if not isinstance(values, dict) or depth > 3:
            return False
        chart = next((name for name, keys in _CHART_KEYS.items() if keys & values.keys()), None)
        if chart is None or (depth and chart == "trainer" and "trainer" not in str(place.path[-1])):
            return any([self.take_values(inner, place / key, depth + 1) for key, inner in values.items()])  # noqa: C419
        self[chart].helm_values.append((values, place))
        self[chart].values_from.add(os.path.basename(place.source))
        if chart == "trainer":
            self[chart].set_gates(dig(values, "manager.config.featureGates", {}), place / "manager" / "config")
        else:
            self._take_kueue_values(values, place)
        for name in ("kueue", "kubeflow-trainer"):
            self.take_values(values.get(name), place / name, depth + 1)
        return True

    def _take_kueue_values(self, values: Obj, place: Place) -> None:
        if text := dig(values, "managerConfig.controllerManagerConfigYaml"):
            self._take_embedded(text, place / "managerConfig" / "controllerManagerConfigYaml")
        gates, at = dig(values, "controllerManager.featureGates", []), place / "controllerManager" / "featureGates"
        if not isinstance(gates, list) or not all(isinstance(gate, dict) for gate in gates):
            raise at.fault("featureGates must be a list of name and enabled pairs")
        self["kueue"].set_gates({str(gate.get("name", "")): _truth(gate.get("enabled")) for gate in gates}, at)

    def _take_embedded(self, text: Any, place: Place) -> None:
        found = _embedded(text, place)
        config = found[0][0] if len(found) == 1 else None
        if not (isinstance(config, dict) and {"apiVersion", "kind"} <= config.keys() and self.take_object(*found[0])):
            raise place.fault("this must be the text of one Configuration, with its apiVersion and kind")

    def _take_deployment(self, obj: Obj, place: Place) -> bool:
        containers = dig(obj, "spec.template.spec.containers")
        for container in containers if isinstance(containers, list) else []:
            image, _, tag = str(dig(container, "image", "")).partition("@")[0].rpartition("/")[2].partition(":")
            by_image = (name for name, pattern in _IMAGES.items() if pattern.fullmatch(image))
            if name := next(by_image, "") or (_named(obj) if dig(container, "name") in _CONTAINERS else ""):
                words = " ".join(str(word) for key in ("command", "args") for word in _as_list(container.get(key)))
                flags = re.findall(r"-feature-gates[= ](\S+)", words)
                pairs = [pair.partition("=") for flag in flags for pair in flag.split(",") if pair]
                self[name].set_gates({gate: _truth(on) for gate, _, on in pairs}, place)
                self[name].image_tag, self[name].has_deployment = tag, True
                return True
        return False


def _named(deployment: Obj) -> str:
    """The controller that it is, whatever its image. An add-on's name may end as a controller's does."""
    name, labels = str(dig(deployment, "metadata.name")), dig(deployment, "metadata.labels")
    app = str(labels.get("app.kubernetes.io/name")) if isinstance(labels, dict) else ""
    for controller in _IMAGES:
        own = f"(?:kubeflow-)?{controller}"
        is_labelled = re.fullmatch(own, app) and name.endswith("controller-manager")
        reads_its_file = name.endswith(f"{controller}-controller-manager") and _CONFIG_FILE in str(deployment)
        if is_labelled or reads_its_file or re.fullmatch(f"{own}-controller-manager", name):
            return controller
    return ""


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _truth(value: Any) -> Any:
    return {"true": True, "false": False}.get(str(value).lower(), value)


def _embedded(text: Any, place: Place) -> list[tuple[Any, Place]]:
    """The documents in a string. Their lines are right where it is a block, as it nearly always is."""
    return list(documents(place.source, text, place.line() + 1)) if isinstance(text, str) else []
