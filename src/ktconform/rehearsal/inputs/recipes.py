"""Objects that tell a tool what to install: Argo CD's, Flux's and the like."""

import os
import re
from collections.abc import Iterator
from typing import Any

from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal.inputs import unread, values
from ktconform.rehearsal.inputs.documents import Place
from ktconform.rehearsal.inputs.helm import CHARTS, Chart
from ktconform.rehearsal.inputs.unread import GIVE_CONFIGURATION, Unread
from ktconform.rehearsal.inputs.values import Shelf
from ktconform.rehearsal.kinds import group_of
from ktconform.rehearsal.trees import mappings, values_of
from ktconform.spec.versions import TITLES

_KINDS = ("Application", "ApplicationSet", "HelmRelease", "HelmChart", "HelmChartConfig")
_OF_GROUP = {"Kustomization": "kustomize.toolkit.fluxcd.io", "Release": "helm.crossplane.io"}
FLUX_SOURCES = "source.toolkit.fluxcd.io"
_INLINE = ("valuesObject", "values", "valuesContent")
_OVERRIDES = ("fileParameters", "set", "patches", "postRenderers", "plugin", "valuesSecrets")
_SETTINGS = re.compile(r"feature-?gates|config|args|secret", re.IGNORECASE)
_UPSTREAM = re.compile(r"github\.com[/:](?:kubernetes-sigs|kubeflow)/")


def is_recipe(obj: Obj) -> bool:
    group = group_of(obj)
    return (obj["kind"] in _KINDS and group != FLUX_SOURCES) or _OF_GROUP.get(obj["kind"]) == group


def inline_values(recipe: Obj) -> Iterator[Any]:
    """The Helm values that a recipe holds, each as a mapping or as text."""
    return (found for key in _INLINE for found in values_of(recipe.get("spec"), key))


class Recipe:
    """Follows one recipe to the charts that it installs, and to their values in its tool's order."""

    def __init__(self, obj: Obj, place: Place, shown: str, shelf: Shelf) -> None:
        self.charts: list[Chart] = []
        self.unread: list[Unread] = []
        """What it refers to or overrides, which the input has to supply in another way."""
        self.used: list[str] = []
        """The files and objects that it refers to."""
        self._obj, self._shown, self._shelf = obj, shown, shelf
        self._place = place
        for source in _sources(obj.get("spec")):
            installed = list(self._installed(source))
            self.charts += [self._chart(source, *each) for each in installed]
            if not installed:
                self.charts += [self._chart(source, *each) for each in self._wrapped(source)]
                self._doubt_other(source)

    def _installed(self, source: Obj) -> Iterator[tuple[str, str, str]]:
        """Each controller whose chart this is, with the key that its values are under, and the chart's version."""
        chart, path = source.get("chart"), source.get("path")
        if isinstance(reference := source.get("chartRef"), dict):
            namespace = reference.get("namespace") or dig(self._obj, "metadata.namespace")
            found = self._shelf.object(reference.get("kind"), reference.get("name"), namespace, self.used)
            chart = dig(found[0], "spec") if found else {"name": _named_in(f"{reference} {self._shown}")}
        elif isinstance(path, str) and not chart:
            if about := self._shelf.file(f"{path}/Chart.yaml", self.used):
                yield from values.pinned(about[0].values if isinstance(about[0].values, dict) else {})
                return
            chart = path if _UPSTREAM.search(str(source.get("repoURL"))) and "charts/" in path else None
        elif not chart:
            chart = source.get("repoURL") if str(source.get("repoURL")).startswith("oci:") else None
            chart = dig(self._obj, "metadata.name") if self._obj["kind"] == "HelmChartConfig" else chart
        about = dig(chart, "spec", chart)
        names = [about] if isinstance(about, str) else [dig(about, key) for key in ("chart", "name", "url")]
        versions = [dig(about, "version"), dig(about, "ref.tag"), dig(about, "ref.semver")]
        version = next(filter(None, [*versions, source.get("targetRevision"), source.get("version")]), "")
        for name in CHARTS:
            if any(re.search(rf"(?:^|/)(?:kubeflow-)?{name}(?:-v?\d.*)?/?$", str(each)) for each in names):
                yield name, "", str(version).partition("@")[0]

    def _wrapped(self, source: Obj) -> Iterator[tuple[str, str, str]]:
        """Likewise for a chart that is not in the input, going by the values that the recipe gives it."""
        for inline in inline_values({"spec": source}):
            for name, chart in CHARTS.items():
                if isinstance(inline, dict) and name in dict(values.layers(inline.get(chart), self._place)):
                    yield name, chart, ""
            name = "" if source.get("chart") or source.get("chartRef") else _named_in(self._shown)
            if name in {found for found, (part, _) in values.layers(inline, self._place) if part is inline}:
                yield name, "", ""

    def _chart(self, source: Obj, name: str, key: str, version: str) -> Chart:
        chart, helm = Chart(name, Place(str(self._place)), version=version), source.get("helm", source)
        helm = helm if isinstance(helm, dict) else {}
        if self._obj["kind"].startswith("Application"):
            chart.installer = "argo"
        elif self._obj["kind"] == "HelmRelease":
            chart.installer, chart.replaces_crds = "flux", dig(source, "upgrade.crds") == "CreateReplace"
        folder = str(source.get("path") or "") if "chart" not in source else ""
        own = self._shelf.file(f"{folder}/values.yaml", self.used) if folder else None
        found = [(each.values, each.place) for each in own or ()]
        flux_files = _listed(dig(source, "chart.spec.valuesFiles"))
        for file in map(str, [*_listed(helm.get("valueFiles")), *flux_files]):
            path = file.partition("/")[2] if file.startswith("$") else os.path.join(folder, file)
            if (documents := self._shelf.file(path, self.used)) is not None:
                found += [(each.values, each.place) for each in documents]
            elif file != "values.yaml":
                self._lacks(name, f"it takes {TITLES[name]}'s Helm values from {file}; give that file too")
        for reference in _listed(helm.get("valuesFrom")):
            found += self._held(reference, chart)
        # Argo CD passes over `values` if there is a `valuesObject`.
        if inline := next(filter(None, map(helm.get, _INLINE)), None):
            found += values.parsed(inline, self._place) if isinstance(inline, str) else [(inline, self._place)]
        for each, place in found:
            if not isinstance(each, dict):
                raise place.fault("Helm values must be a mapping")
            if isinstance(part := each.get(key) if key else each, dict):
                chart.values.append((part, place))
        self._parameters(_listed(helm.get("parameters")), chart, f"{key}." if key else "")
        for override in _OVERRIDES:
            if any(_SETTINGS.search(str(each[override])) for each in (source, helm) if each.get(override)):
                self._lacks(name, f"{TITLES[name]}'s settings in its `{override}` are not read; {GIVE_CONFIGURATION}")
        return chart

    def _held(self, reference: Any, chart: Chart) -> list[tuple[Any, Place]]:
        """The values in the ConfigMap that Flux refers to. One that is set at a path wins over all the rest."""
        kind, name = dig(reference, "kind", "ConfigMap"), dig(reference, "name")
        key = str(dig(reference, "valuesKey", "values.yaml"))
        found = self._shelf.object(kind, name, dig(self._obj, "metadata.namespace"), self.used)
        data = found[0].get("data") if found else None
        if not (found and isinstance(data, dict) and isinstance(text := data.get(key), str)):
            advice = f"Secrets are never loaded, so {GIVE_CONFIGURATION}" if kind == "Secret" else "give that too"
            self._lacks(chart.name, f"it takes {TITLES[chart.name]}'s Helm values from {kind} {name}; {advice}")
            return []
        if not (path := reference.get("targetPath")):
            return values.parsed(text, found[1] / "data" / key)
        if reference.get("literal"):
            chart.flags.append(f"--set-literal={path}={text}")
        elif len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
            chart.flags.append(f"--set-string={path}={text[1:-1]}")
        else:
            chart.flags.append(f"--set={path}={text}")
        return []

    def _parameters(self, parameters: list[Any], chart: Chart, prefix: str) -> None:
        """Argo CD's, which it passes on with each comma escaped, unless the value is a list."""
        for parameter in parameters:
            name, value = str(dig(parameter, "name", "")), dig(parameter, "value")
            if not isinstance(value, str) or "$ARGOCD_" in value.replace("{", ""):
                self._lacks(chart.name, f"its parameter {name} has no value that is plain text; {GIVE_CONFIGURATION}")
            elif name.startswith(prefix):
                value = value if value.startswith("{") and value.endswith("}") else re.sub(r"(?<!\\),", r"\\,", value)
                flag = "--set-string" if parameter.get("forceString") else "--set"
                chart.flags.append(f"{flag}={name.removeprefix(prefix)}={value}")

    def _lacks(self, controller: str, what: str) -> None:
        self.unread.append(Unread(self._shown, "unread-configuration", what, controller=controller))

    def _doubt_other(self, source: Obj) -> None:
        """A source that is not known to be a controller's chart."""
        folder = source.get("path")
        name = "" if source.get("chart") else _named_in(f"{folder} {self._shown}")
        if isinstance(folder, str) and not source.get("chart"):
            what = f"it installs what is in {folder}; give that folder too"
            gap = "unread-configuration" if name else "unread-input"
            self.unread.append(Unread(self._shown, gap, what, controller=name, folder=folder))
        inline = str([*inline_values({"spec": source}), *values_of(source, "parameters")])
        if source.get("chartRef") and "featureGates" in inline:
            self._lacks("kueue", f"its chart may be a controller's; {GIVE_CONFIGURATION}")
        patches = str([each for key in _OVERRIDES for each in values_of(source, key)])
        if name and _SETTINGS.search(patches):
            self._lacks(name, f"its patches of {TITLES[name]}'s settings are not applied; {GIVE_CONFIGURATION}")
        elif doubt := unread.in_text(self._shown, inline + patches, "its values and patches are not applied"):
            self.unread.append(doubt)


def _sources(spec: Any) -> list[Obj]:
    """Each part that names a chart or a folder. Argo CD's are under `source` or `sources`, perhaps in a template."""
    spec = dig(spec, "template.spec") or dig(spec, "forProvider") or spec
    found = [dig(spec, "source"), *_listed(dig(spec, "sources"))]
    return [each for each in found if isinstance(each, dict)] or list(mappings(spec))[:1]


def _named_in(text: str) -> str:
    return next((name for name in CHARTS if name in text), "")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
