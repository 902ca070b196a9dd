"""Objects that tell a tool what to install: Argo CD's, Flux's and the like. None is rendered."""

import os
import re
from collections.abc import Iterator
from typing import Any

from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal.inputs.unread import GIVE_CONFIGURATION, Unread
from ktconform.rehearsal.kinds import group_of
from ktconform.rehearsal.trees import values_of
from ktconform.spec.versions import CONTROLLERS, TITLES

_KINDS = ("Application", "ApplicationSet", "HelmRelease", "HelmChart", "HelmChartConfig")
_OF_GROUP = {"Kustomization": "kustomize.toolkit.fluxcd.io", "Release": "helm.crossplane.io"}
_INLINE = ("valuesObject", "values", "valuesContent")
_OVERRIDES = ("parameters", "fileParameters", "set", "patches", "postRenderers", "plugin")
_SETTINGS = re.compile(r"feature-?gates|config|args", re.IGNORECASE)


def is_recipe(obj: Obj) -> bool:
    return obj["kind"] in _KINDS or _OF_GROUP.get(obj["kind"]) == group_of(obj)


def controller_of(recipe: Obj) -> str:
    """The controller that it installs, going by its chart or else by its other names; empty if it is none of them."""
    spec = recipe.get("spec")
    charts = [chart for chart in values_of(spec, "chart") if isinstance(chart, str)]
    names = charts or [*values_of(spec, "path"), *values_of(spec, "chartRef"), dig(recipe, "metadata.name")]
    pattern = r"(?:^|/)(?:kubeflow-)?{}(?:-[v\d].*)?$" if charts else "{}"
    return next((name for name in CONTROLLERS for each in names if re.search(pattern.format(name), str(each))), "")


def inline_values(recipe: Obj) -> Iterator[Any]:
    """The Helm values that a recipe holds, each as a mapping or as text."""
    return (values for key in _INLINE for values in values_of(recipe.get("spec"), key))


def unread_parts(recipe: Obj, shown: str) -> Iterator[Unread]:
    """What it refers to or overrides, which the input has to supply in another way."""
    spec, name = recipe.get("spec"), controller_of(recipe)
    charts = list(values_of(spec, "chart"))
    for folder in () if charts else _folders(spec):
        what = f"it installs what is in {folder}; give that folder too, rendered"
        yield Unread(shown, "unread-configuration" if name else "unread-input", what, controller=name, folder=folder)
    if not name:
        is_unnamed = not charts and any(values_of(spec, "chartRef"))
        if is_unnamed and "featureGates" in str(spec):
            yield Unread(
                shown, "unread-configuration", f"its chart may be a controller's; {GIVE_CONFIGURATION}", "kueue"
            )
        return
    files = [file for files in values_of(spec, "valueFiles") if isinstance(files, list) for file in files]
    held = [dig(each, "name") for found in values_of(spec, "valuesFrom") if isinstance(found, list) for each in found]
    for source in map(str, files + held):
        what = f"it takes {TITLES[name]}'s Helm values from {source}; give those too"
        yield Unread(shown, "unread-configuration", what, controller=name, values=os.path.basename(source))
    for key in _OVERRIDES:
        if any(_SETTINGS.search(str(override)) for override in values_of(spec, key)):
            what = f"{TITLES[name]}'s settings in its `{key}` are not read; {GIVE_CONFIGURATION}"
            yield Unread(shown, "unread-configuration", what, controller=name)


def _folders(spec: Any) -> list[str]:
    sources = [
        spec,
        *values_of(spec, "source"),
        *(each for found in values_of(spec, "sources") for each in _listed(found)),
    ]
    return [path for source in sources if isinstance(path := dig(source, "path"), str)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
