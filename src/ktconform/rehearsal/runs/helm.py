"""Upgrading each chart with the real helm, on an API server with no controller, to see what becomes of its CRDs."""

import re
from dataclasses import dataclass, field

from ktconform.clusters import shipped
from ktconform.clusters.local.control_plane import ControlPlane
from ktconform.clusters.local.host import MEMORY_LIMIT, Host
from ktconform.kube.access import Access
from ktconform.kube.api import Api
from ktconform.kube.objects import Obj, is_deleting, name_of
from ktconform.rehearsal.inputs.helm import CHARTS, Chart
from ktconform.rehearsal.inputs.renderers import NotRendered, render
from ktconform.rehearsal.inputs.settings import AllSettings
from ktconform.rehearsal.model import Setting
from ktconform.rehearsal.request import Request
from ktconform.releases import documents, tools
from ktconform.releases.cache import Say
from ktconform.releases.processes import Processes
from ktconform.report.words import some
from ktconform.spec.versions import MAIN_CRD, TITLES, Releases

_FLAGS_FOR = {"cannot be imported": "--take-ownership", "conflict": "--force-conflicts"}
"""Words of Helm's errors, each with the flag that gets past them."""


@dataclass
class HelmFindings:
    settings: list[Setting] = field(default_factory=list)
    stale: set[str] = field(default_factory=set)
    """The CRDs that stay as the old chart made them."""
    untried: dict[str, str] = field(default_factory=dict)
    """By the place of a chart's values, why the old chart could not be installed."""


def try_charts(request: Request, old: AllSettings, new: AllSettings, say: Say) -> HelmFindings:
    """Starts nothing unless Helm is to upgrade a chart."""
    findings = HelmFindings()
    changing = {name for name in old if request.old[name] != request.new[name]}
    changing |= {"trainer"} if "jobset" in changing else set()
    pairs = [(old[name].chart, new[name].chart) for name in old if name in changing and request.old[name]]
    if charts := [(was, now) for was, now in pairs if was and now and was.installer != "argo"]:
        say("Upgrading the charts with helm")
        etcd, server = tools.tool("etcd", say), tools.kubernetes_server(request.kubernetes, say)
        host = Host(request.timeout_scale, MEMORY_LIMIT)
        try:
            access = ControlPlane(host, etcd, server).start_server((), webhooks=False)
            for was, now in charts:
                _Trial(access, request, findings, say).run(was, now)
        finally:
            host.close()
    return findings


class _Trial:
    def __init__(self, access: Access, request: Request, findings: HelmFindings, say: Say) -> None:
        self._api, self._request, self._findings, self._say = Api(access), request, findings, say
        self._kubeconfig = f"--kubeconfig={access.kubeconfig}"

    def run(self, was: Chart, now: Chart) -> None:
        request, self._chart = self._request, now
        self._serve([*was.objects(request.old, self._say), *now.objects(request.new, self._say)])
        try:
            self._helm("install", was, request.old, "--create-namespace", "--no-hooks")
        except NotRendered as error:
            self._findings.untried[str(was.place)] = str(error)
            return
        installed = self._crds()
        if self._upgrade():
            self._note_stale()
            if request.rollback:
                self._roll_back(installed)

    def _upgrade(self) -> bool:
        """Flux takes over what it finds. A person has to add the flags for that."""
        chart, first_error = self._chart, ""
        flags = [*_FLAGS_FOR.values()] if chart.installer == "flux" else []
        while True:
            try:
                self._helm("upgrade", chart, self._request.new, "--no-hooks", *flags)
                break
            except NotRendered as error:
                first_error = first_error or str(error)
                more = [flag for words, flag in _FLAGS_FOR.items() if words in str(error) and flag not in flags]
                if not more:
                    self._note("refused", f"`helm upgrade` to {self._title} fails.", error=str(error))
                    return False
                flags += more
        if first_error:
            summary = f"`helm upgrade` to {self._title} fails without `{' '.join(flags)}`."
            remedy = f"Add `{' '.join(flags)}` to the `helm upgrade` of {TITLES[chart.name]}."
            self._note("refused", summary, error=first_error, remedy=remedy, corrected=True)
        return True

    def _note_stale(self) -> None:
        chart, live = self._chart, self._crds()
        text = self._helm("template", chart, self._request.new, "--include-crds")
        parts = [part for part in text.split("\n---\n") if re.search(r"^# Source: .*/crds/", part, re.MULTILINE)]
        wanted = documents.objects("\n---\n".join(parts).encode(), "helm template") if parts else []
        stale = [name_of(crd) for crd in wanted if _schemas(crd) != _schemas(live.get(name_of(crd), {}))]
        if stale and not chart.replaces_crds:
            self._findings.stale.update(stale)
            by_hand = "Apply the new chart's CRDs before it is upgraded, with `kubectl apply --server-side`."
            remedy = "Set `upgrade.crds: CreateReplace` in the HelmRelease." if chart.installer == "flux" else by_hand
            summary = f"Helm does not upgrade the CRD {some(stale, 4)}, so the jobs were rehearsed under the old one."
            self._note("ignored", summary, field="crds", remedy=remedy)

    def _roll_back(self, installed: dict[str, Obj]) -> None:
        name = self._chart.name
        try:
            with Processes() as processes:
                command = ["rollback", CHARTS[name], "1", f"--namespace={name}-system", "--no-hooks", self._kubeconfig]
                render("helm", command, processes, self._say)
        except NotRendered as error:
            self._note("refused", f"`helm rollback` from {self._title} fails.", error=str(error), phase="rollback")
        live = self._crds()
        if lost := [each for each in installed if each not in live or is_deleting(live[each])]:
            summary = f"`helm rollback` from {self._title} deletes the CRD {some(lost, 4)}, with every such object."
            remedy = "First annotate those CRDs with `helm.sh/resource-policy=keep`."
            self._note("refused", summary, remedy=remedy, phase="rollback")

    @property
    def _title(self) -> str:
        return f"{TITLES[self._chart.name]} {self._request.new[self._chart.name]}"

    def _note(self, effect: str, summary: str, **more: object) -> None:
        known = {"controller": self._chart.name, "effect": effect, "summary": summary, "source": str(self._chart.place)}
        self._findings.settings.append(Setting.model_validate(known | more))

    def _helm(self, verb: str, chart: Chart, releases: Releases, *flags: str) -> str:
        with Processes() as processes:
            arguments = chart.arguments(releases, processes.scratch, self._say)
            return render("helm", [verb, *arguments, *flags, self._kubeconfig], processes, self._say)

    def _crds(self) -> dict[str, Obj]:
        return {name_of(crd): crd for crd in self._api.list(self._api.resource("apiextensions.k8s.io/v1", shipped.CRD))}

    def _serve(self, objects: list[Obj]) -> None:
        """Adds a CRD with no schema for each kind of another project that a chart makes, such as a ServiceMonitor."""
        own = {name.partition(".")[2] for name in MAIN_CRD.values()}
        crds = {}
        for obj in objects:
            group, _, version = obj["apiVersion"].rpartition("/")
            if "." in group and group not in own and obj["kind"] not in self._api.served(obj["apiVersion"]):
                plural, schema = (
                    f"{obj['kind'].lower()}s",
                    {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
                )
                served = {"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
                spec = {
                    "group": group,
                    "scope": "Namespaced",
                    "names": {"kind": obj["kind"], "plural": plural},
                    "versions": [served],
                }
                crds[plural] = {
                    "apiVersion": "apiextensions.k8s.io/v1",
                    "kind": shipped.CRD,
                    "metadata": {"name": f"{plural}.{group}"},
                    "spec": spec,
                }
        shipped.install(self._api, list(crds.values()), self._request.timeout_scale)


def _schemas(crd: Obj) -> list[tuple[str, Obj]]:
    return [(each["name"], each["schema"]) for each in crd.get("spec", {}).get("versions", [])]
