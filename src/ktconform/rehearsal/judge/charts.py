"""Helm values that the new release's chart does not read. Helm accepts any key, and says nothing."""

from collections.abc import Iterator
from pathlib import Path

from ktconform.files import read_yaml
from ktconform.kube.objects import Obj
from ktconform.rehearsal.inputs.settings import Settings
from ktconform.rehearsal.model import Setting
from ktconform.releases import gomodules
from ktconform.releases.cache import Say
from ktconform.releases.catalogue import program
from ktconform.spec.versions import TITLES, Releases

_CHARTS = {"kueue": "charts/kueue", "trainer": "charts/kubeflow-trainer", "jobset": "charts/jobset"}
_FREE_FORM = ("global", "commonLabels", "kueue", "kubeflow-trainer")


def unread_values(settings: Settings, releases: Releases, say: Say) -> Iterator[Setting]:
    def chart(name: str) -> Path | None:
        version = releases[name]
        folder = gomodules.source(program(name), version, say) / _CHARTS[name] if version else None
        return folder if folder and (folder / "values.yaml").is_file() else None

    if not settings.helm_values or not (folder := chart(settings.name)):
        return
    known = read_yaml(folder / "values.yaml")
    if "jobset" in known and (subchart := chart("jobset")):
        known["jobset"] = read_yaml(subchart / "values.yaml") | known["jobset"]
    templates = "".join(file.read_text() for file in (folder / "templates").rglob("*") if file.is_file())
    for values, place in settings.helm_values:
        if unread := [path for path in _unknown(values, known) if f".Values.{path}" not in templates]:
            title = f"{TITLES[settings.name]} {releases[settings.name]}"
            summary = f"The Helm chart of {title} does not read {', '.join(f'`{path}`' for path in unread)}."
            yield Setting(
                controller=settings.name, effect="ignored", field=unread[0], summary=summary, source=place.source
            )


def _unknown(values: Obj, known: Obj) -> Iterator[str]:
    """The keys that the chart lacks, two levels deep. Below that, charts copy whole sections."""
    for key, value in values.items():
        if key in _FREE_FORM:
            continue
        if key not in known:
            yield key
        elif isinstance(value, dict) and isinstance(known[key], dict) and known[key]:
            yield from (f"{key}.{inner}" for inner in value if inner not in known[key])
