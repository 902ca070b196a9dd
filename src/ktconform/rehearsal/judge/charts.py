"""What the new releases' charts make of the user's Helm values."""

from collections.abc import Iterator

from ktconform.files import read_yaml
from ktconform.kube.objects import Obj
from ktconform.rehearsal.inputs.helm import ValuesRefused, chart_folder
from ktconform.rehearsal.inputs.settings import AllSettings, Settings
from ktconform.rehearsal.model import Setting
from ktconform.releases.cache import Say
from ktconform.spec.versions import TITLES, Releases

_FREE_FORM = ("global", "commonLabels", "kueue", "kubeflow-trainer")


def upgraded(settings: AllSettings, releases: Releases, say: Say) -> tuple[AllSettings, list[Setting]]:
    """The settings for the new releases, and the values that their charts refuse or ignore."""
    try:
        result = settings.on(releases, say)
    except ValuesRefused as refusal:
        chart, summary = refusal.chart, f"{refusal.summary}."
        told = {"summary": summary, "error": refusal.error, "source": str(chart.place)}
        return settings, [Setting(controller=chart.name, effect="refused", **told)]
    return result, [found for each in settings.values() for found in unread_values(each, releases, say)]


def unread_values(settings: Settings, releases: Releases, say: Say) -> Iterator[Setting]:
    """The values that a chart does not read. Helm accepts any key, and says nothing."""
    if not settings.helm_values or not (folder := chart_folder(settings.name, releases, say)):
        return
    known = read_yaml(folder / "values.yaml")
    if "jobset" in known and (subchart := chart_folder("jobset", releases, say)):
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
