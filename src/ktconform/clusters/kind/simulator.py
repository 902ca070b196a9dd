"""KWOK beside a real kubelet."""

from ktconform.clusters.base import RUN_LABEL
from ktconform.clusters.kwok_stages import stages
from ktconform.errors import Outage
from ktconform.kube.access import Access
from ktconform.releases.installs import Install
from ktconform.releases.processes import Processes, tail

_STAGES = ("node-initialize", "node-heartbeat-with-lease", "pod-ready", "pod-delete")


class Simulator:
    """KWOK, acting only for the Nodes of a run. It keeps their leases, so that Kubernetes takes them as alive."""

    part = "KWOK"

    def __init__(self, kwok: Install, access: Access, processes: Processes) -> None:
        config = processes.scratch / "kwok.yaml"
        config.write_text(stages(kwok, _STAGES))
        self.log = processes.scratch / "kwok.log"
        command = [
            str(kwok.binary),
            f"--kubeconfig={access.kubeconfig}",
            f"--config={config}",
            "--manage-all-nodes=false",
            f"--manage-nodes-with-label-selector={RUN_LABEL}",
            "--node-lease-duration-seconds=40",
            "--cidr=10.0.0.0/16",
        ]
        self._process = processes.spawn(self.part, command, self.log, {"HOME": str(processes.scratch)})

    def failure(self) -> Outage | None:
        code = self._process.poll()
        return None if code is None else Outage(self.part, f"the process ended with code {code}", tail(self.log))
