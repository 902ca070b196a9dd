"""The controllers' own settings: a bare configuration, its ConfigMap, a Deployment's flags, or Helm values."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal.inputs.checks import check_configuration
from ktconform.rehearsal.inputs.documents import Place
from ktconform.rehearsal.inputs.helm import Chart
from ktconform.rehearsal.inputs.placeholders import Placeholders
from ktconform.rehearsal.inputs.values import parsed
from ktconform.rehearsal.kinds import group_of
from ktconform.rehearsal.trees import copied
from ktconform.releases.cache import Say
from ktconform.spec.versions import TITLES, Releases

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
INSTALLATION = (
    *("webhook", "health", "metrics", "leaderElection", "clientConnection", "namespace", "pprofBindAddress"),
    *("internalCertManagement", "certManagement"),
)
"""The sections that say where and how a controller is installed. The local cluster has its own."""
_OWN_CERTIFICATE = "internalCertManagement"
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
    chart: Chart | None = None
    has_config_file: bool = False
    """Its configuration was given as such, and not only as Helm values."""
    from_chart: frozenset[str] = frozenset()
    """Which of `config` and `gates` a chart makes, and so makes anew for another release."""

    @property
    def is_given(self) -> bool:
        return bool(self.config or self.gates or self.chart or self.has_deployment)

    @property
    def has_manifests(self) -> bool:
        """Whether the input has what any tool's rendering results in."""
        return self.has_config_file and self.has_deployment

    def overlaid(self, new: "Settings") -> "Settings":
        """Lays new settings over these. Helm values replace all; a configuration or Deployment only its part."""
        if new.chart:
            return new
        result = self
        if new.config:
            result = replace(self, config=new.config, config_place=new.config_place, is_unedited=False)
            result.from_chart -= {"config"}
        if new.gates or new.has_deployment:
            result = replace(result, gates=new.gates, gates_place=new.gates_place)
            result.from_chart -= {"gates"}
        return result

    def following(self, made: "Settings") -> "Settings":
        """These, with the parts that come from a chart as it has now made them."""
        result = replace(self)
        if "config" in self.from_chart:
            result.config, result.config_place, result.is_unedited = made.config, made.config_place, False
        if "gates" in self.from_chart:
            result.gates, result.gates_place = made.gates, made.gates_place
        return result

    def set_config(self, config: Obj, place: Place) -> None:
        self._check_gates(config.get("featureGates") or {}, place / "featureGates")
        check_configuration(config, place)
        if self.config is not None and self.config != config:
            raise place.fault(
                f"a second {TITLES[self.name]} configuration, which differs from the one at {self.config_place}; "
                "give one, and pass the one for the new release with --to-config"
            )
        self.config, self.config_place, self.has_config_file = config, place, True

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

    def install(self, charts: dict[str, Chart], releases: Releases, say: Say) -> None:
        """Takes what the charts make. A ConfigMap or Deployment of the input wins over a chart's defaults."""
        for name, chart in charts.items():
            self[name].chart, self[name].helm_values = chart, chart.values
        for name, (chart, made) in self._made(releases, say).items():
            own = self[name]
            own.from_chart = frozenset({"config", "gates"})
            if own.config and made.config and _behaviour(own.config) != _behaviour(made.config):
                default = self._read(Chart(chart.name, chart.place), releases, say)[name].config
                if _behaviour(made.config) != _behaviour(default or {}):
                    own.set_config(made.config, chart.place)
                own.from_chart -= {"config"}
            if own.has_deployment and own.gates != made.gates:
                own.set_gates(made.gates, chart.place)
                own.from_chart -= set() if made.gates else {"gates"}
            if made.image_tag and made.image_tag in chart.written:
                own.image_tag = own.image_tag or made.image_tag
            self[name] = own.following(made)

    def on(self, releases: Releases, say: Say) -> "AllSettings":
        """These, with what the charts of those releases make of the same values."""
        result = self.overlaid(None)
        result.update({name: self[name].following(made) for name, (_, made) in self._made(releases, say).items()})
        return result

    def _made(self, releases: Releases, say: Say) -> dict[str, tuple[Chart, Settings]]:
        """What each controller gets from a chart. JobSet's own comes last, and so wins over the one in Trainer's."""
        charts = [each.chart for each in self.values() if each.chart and releases[each.name]]
        read = [(chart, made) for chart in charts for made in self._read(chart, releases, say).values()]
        return {made.name: (chart, made) for chart, made in read if made.is_given}

    def _read(self, chart: Chart, releases: Releases, say: Say) -> "AllSettings":
        made = AllSettings(self._placeholders)
        for obj in chart.objects(releases, say):
            made.take_manifest(obj, chart.place)
        if chart.name == "kueue" and made["kueue"].config is None:
            raise chart.place.fault("controllerManagerConfigYaml must be a Configuration, in valid YAML")
        for each in made.values():
            each.config_place = each.config_place and chart.place
        if (config := made["kueue"].config) and _OWN_CERTIFICATE not in chart.written:
            # The chart names a Service and a Secret after the Helm release, which is not the user's here.
            config.pop(_OWN_CERTIFICATE, None)
        return made

    def take_manifest(self, obj: Obj, place: Place) -> bool:
        """Whether the object held a controller's settings."""
        if obj["kind"] == "Configuration" and group_of(obj) in CONFIGURATION_GROUPS:
            self[CONFIGURATION_GROUPS[group_of(obj)]].set_config(self._placeholders.hide(copied(obj)), place)
            return True
        if obj["kind"] == "ConfigMap" and isinstance(data := obj.get("data"), dict):
            keys = [key for key, text in data.items() if isinstance(text, str) and _EMBEDDED.search(text)]
            for key in keys:
                self._take_embedded(data[key], place / "data" / key)
            return bool(keys)
        return obj["kind"] == "Deployment" and self._take_deployment(obj, place)

    def _take_embedded(self, text: Any, place: Place) -> None:
        found = parsed(text, place)
        config = found[0][0] if len(found) == 1 else None
        if not (isinstance(config, dict) and {"apiVersion", "kind"} <= config.keys() and self.take_manifest(*found[0])):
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
                self[name].image_tag, self[name].has_deployment = tag or _labelled_version(obj), True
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


def _labelled_version(deployment: Obj) -> str:
    labels = dig(deployment, "metadata.labels")
    return str(labels.get("app.kubernetes.io/version", "")) if isinstance(labels, dict) else ""


def _behaviour(config: Obj) -> Obj:
    return {key: value for key, value in config.items() if key not in INSTALLATION}


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _truth(value: Any) -> Any:
    return {"true": True, "false": False}.get(str(value).lower(), value)
