"""What the real helm makes of the user's values, with the chart that a release's module holds."""

import json
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ktconform.errors import BadInput, Outage
from ktconform.files import read_yaml
from ktconform.kube.objects import Obj
from ktconform.rehearsal.inputs.documents import Place, documents
from ktconform.rehearsal.inputs.renderers import NotRendered, render
from ktconform.releases import gomodules
from ktconform.releases.cache import Say
from ktconform.releases.catalogue import program
from ktconform.releases.processes import Processes
from ktconform.spec.versions import TITLES, Releases

CHARTS = {"kueue": "kueue", "trainer": "kubeflow-trainer", "jobset": "jobset"}
_EXTRAS = {
    "the chart's runtimes": re.compile("kind: ClusterTrainingRuntime"),
    "the chart's admission policies": re.compile(r"kind: \w+AdmissionPolicy"),
}
_CRD = re.compile(r"^kind: CustomResourceDefinition$", re.MULTILINE)


class ValuesRefused(BadInput):
    def __init__(self, chart: "Chart", releases: Releases, error: str) -> None:
        self.chart, self.error = chart, error
        self.summary = f"The Helm chart of {TITLES[chart.name]} {releases[chart.name]} refuses these values"
        super().__init__(f"{chart.place}: {self.summary}: {error}")


@dataclass
class Chart:
    """One controller's chart, as the input installs it."""

    name: str
    place: Place
    values: list[tuple[Obj, Place]] = field(default_factory=list)
    """In Helm's order: the last wins."""
    flags: list[str] = field(default_factory=list)
    """Such as `--set=a.b=c`."""
    version: str = ""
    installer: Literal["helm", "flux", "argo"] = "helm"
    """Argo CD applies what the chart renders. The others upgrade with Helm."""
    replaces_crds: bool = False
    """Flux is told to replace those in the chart's `crds` folder, which Helm leaves as they are."""
    _rendered: dict[str, list[Obj]] = field(default_factory=dict, repr=False, compare=False)

    @property
    def written(self) -> str:
        """All that the user sets."""
        return json.dumps([[values for values, _ in self.values], self.flags])

    @property
    def extras(self) -> list[str]:
        """What it was seen to install besides a controller, of the things that have a say in jobs."""
        made = [obj for objects in self._rendered.values() for obj in objects]
        return [words for words, pattern in _EXTRAS.items() if any(pattern.search(_kinds_in(obj)) for obj in made)]

    def objects(self, releases: Releases, say: Say) -> list[Obj]:
        """What it installs, but for CRDs. Trainer's chart brings JobSet's along."""
        key = str([releases[self.name], self.name == "trainer" and releases["jobset"]])
        if key not in self._rendered:
            parts = [part for part in self._template(releases, say).split("\n---\n") if not _CRD.search(part)]
            found = documents(f"{self.place} (rendered)", "\n---\n".join(parts))
            self._rendered[key] = [obj for obj, _ in found if isinstance(obj, dict) and "kind" in obj]
        return self._rendered[key]

    def arguments(self, releases: Releases, folder: Path, say: Say) -> list[str]:
        """What follows `helm template`, `install` or `upgrade`. The chart and the values are written to the folder."""
        chart = _assembled(self.name, releases, folder / "tree", say)
        arguments = [CHARTS[self.name], str(chart), f"--namespace={self.name}-system"]
        for number, (values, _) in enumerate(self.values):
            written = json.dumps(values, ensure_ascii=False)
            (file := folder / f"values-{number}.yaml").write_text(written, encoding="utf-8")
            arguments.append(f"--values={file}")
        return [*arguments, *(flag.replace("\0", "") for flag in self.flags)]

    def _template(self, releases: Releases, say: Say) -> str:
        with Processes() as processes:
            try:
                return render("helm", ["template", *self.arguments(releases, processes.scratch, say)], processes, say)
            except NotRendered as error:
                raise ValuesRefused(self, releases, str(error)) from None


def _kinds_in(obj: Obj) -> str:
    """Trainer's chart may hand its runtimes to an installer, in a ConfigMap."""
    return f"kind: {obj['kind']} {obj.get('data') if obj['kind'] == 'ConfigMap' else ''}"


def chart_folder(name: str, releases: Releases, say: Say) -> Path | None:
    if not (version := releases[name]):
        return None
    try:
        folder = gomodules.source(program(name), version, say) / "charts" / CHARTS[name]
    except Outage:
        gomodules.check_published(program(name), version)
        raise
    return folder if (folder / "values.yaml").is_file() else None


def _assembled(name: str, releases: Releases, scratch: Path, say: Say) -> Path:
    """The chart as it is packaged: with its version, and with JobSet's in place of what helm would download."""
    folder = chart_folder(name, releases, say)
    if folder is None:
        raise BadInput(f"{TITLES[name]} {releases[name]} has no Helm chart; give its ConfigMap and Deployment")
    shutil.copytree(folder, scratch, copy_function=shutil.copyfile)
    about, version = read_yaml(folder / "Chart.yaml"), str(releases[name])
    kept = [each for each in about.get("dependencies", []) if each["name"] == "jobset" and releases["jobset"]]
    for each in kept:
        each["version"] = str(releases["jobset"]).removeprefix("v")
        _assembled("jobset", releases, scratch / "charts" / "jobset", say)
    about |= {"version": version.removeprefix("v"), "appVersion": version, "dependencies": kept}
    (scratch / "Chart.yaml").write_text(json.dumps(about))
    return scratch
