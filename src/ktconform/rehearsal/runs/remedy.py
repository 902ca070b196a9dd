"""Running `runbook.sh` against a copy, as its operator would."""

import os
import subprocess
from collections.abc import Iterable
from typing import Self

from ktconform.clusters import shipped
from ktconform.kube.objects import name_of
from ktconform.rehearsal.plan.configs import Setup
from ktconform.rehearsal.runbook import script
from ktconform.rehearsal.runs.cluster import UpgradableCluster
from ktconform.releases.catalogue import program
from ktconform.releases.processes import Processes, tail
from ktconform.releases.tools import tool

_WAIT_SECONDS = 90


class RunbookStopped(Exception):
    """The script did not end as it should have. The message is the last that it printed."""


class Operator:
    def __init__(self, cluster: UpgradableCluster, text: str) -> None:
        self._cluster = cluster
        self._processes = Processes()
        (self._processes.scratch / script.FILE).write_text(text)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._processes.close()

    def run(self, *arguments: str, expecting: int = 0) -> str:
        """All that the script has printed so far."""
        cluster, log = self._cluster, self._processes.scratch / "runbook.log"
        kubectl = tool("kubectl", lambda _: None)
        env = {
            "KUBECONFIG": cluster.access.kubeconfig,
            "PATH": f"{kubectl.parent}:{os.environ.get('PATH', os.defpath)}",
        }
        options = (
            f"--context={cluster.access.context}",
            f"--timeout={round(_WAIT_SECONDS * cluster.scale)}",
            "--unrehearsed=leave",
        )
        child = self._processes.spawn("the runbook", ["bash", script.FILE, *options, *arguments], log, env)
        while child.returncode is None:
            try:
                child.wait(1)
            except subprocess.TimeoutExpired:
                cluster.check()
        if child.returncode != expecting:
            cluster.check()
            raise RunbookStopped(f"{script.FILE} ended with exit code {child.returncode}: {tail(log, 2)}")
        return log.read_text()

    def show_installed(self, setups: Iterable[Setup]) -> None:
        """Says which releases run, where the script looks for that: in Deployments, which have no Pods here."""
        for install in (setup.install for setup in setups):
            original = shipped.deployment(install.name, install.manifests)
            labels = {"ktconform.example/release-of": install.name}
            containers = [{"name": "manager", "image": f"{program(install.name).image}:{install.version}"}]
            template = {"metadata": {"labels": labels}, "spec": {"containers": containers}}
            self._cluster.api.apply(
                {
                    "apiVersion": "apps/v1",
                    "kind": "Deployment",
                    "metadata": {"name": name_of(original), "namespace": "kube-system"},
                    "spec": {"replicas": 0, "selector": {"matchLabels": labels}, "template": template},
                }
            )
