"""The container engine and the `kind` program."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from ktconform.errors import BadInput, Outage
from ktconform.kube.access import Access
from ktconform.releases.cache import Say
from ktconform.releases.catalogue import catalogue
from ktconform.releases.processes import Processes
from ktconform.releases.tools import tool
from ktconform.spec.versions import Version

PART = "container engine"
_PROVIDER = "KIND_EXPERIMENTAL_PROVIDER"
_ENGINES = ("docker", "podman", "nerdctl")
_ADDRESSES = ("DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST")
_ANSWER_SECONDS = 15
_CTR = ("ctr", "--namespace=k8s.io", "images")
_MACHINES = {"x86_64": "amd64", "aarch64": "arm64"}


class Engine:
    def __init__(self, say: Say, timeout_scale: float = 1.0) -> None:
        """Raises Outage unless an engine answers."""
        self._say = say
        self._timeout = _ANSWER_SECONDS * timeout_scale
        wanted = [os.environ[_PROVIDER]] if os.environ.get(_PROVIDER) else _ENGINES
        cause = f"there is no {' or '.join(wanted)} on the PATH"
        for self.program in filter(shutil.which, wanted):
            field = "{{.Host.Arch}}" if self.program == "podman" else "{{.Architecture}}"
            try:
                machine = self._ask("info", "--format", field)
            except Outage as outage:
                cause = f"{self.program} says: {(outage.log or outage.cause).strip().splitlines()[0]}"
                continue
            if machine:
                self.machine = _MACHINES.get(machine, machine)
                return
            cause = f"{self.program} reaches no engine"
        raise Outage(
            PART, f"--cluster kind needs one, and {cause.rstrip('.?')}. --cluster local, the default, needs none"
        )

    @property
    def identity(self) -> str:
        """Tells this engine from another that the same user has."""
        return " ".join([self.program, *(os.environ.get(name, "") for name in _ADDRESSES)]).strip()

    def _ask(self, *arguments: str) -> str:
        with Processes() as processes:
            return processes.run(PART, [self.program, *arguments], timeout=self._timeout).decode().strip()

    def image_id(self, reference: str) -> str | None:
        """The id of an image; None unless the engine holds it."""
        try:
            found = self._ask("image", "inspect", "--format", "{{.Id}}", reference)
        except Outage as outage:
            if "did not finish" in outage.cause:
                raise
            return None
        return f"sha256:{found.removeprefix('sha256:')}"

    def stored_name(self, reference: str) -> str:
        """The name that an image which the engine holds has in its archive. Podman puts `localhost/` before some."""
        if self.program != "podman":
            return reference
        tags = self._ask("image", "inspect", "--format", "{{range .RepoTags}}{{.}} {{end}}", reference).split()
        return next((tag for tag in tags if tag == f"localhost/{reference}"), reference)

    def load(self, archive: Path, cluster: str) -> None:
        """Loads an image into every node. kind cannot where the nodes' containerd is newer than it knows."""
        try:
            self.kind(["load", "image-archive", archive, "--name", cluster])
        except Outage as outage:
            if "containerd config version" not in outage.log:
                raise
            for node in self._nodes(cluster):
                command = [self.program, "exec", "--privileged", "-i", node, *_CTR, "import", "--digests", "-"]
                with Processes() as processes, archive.open("rb") as content:
                    processes.run(f"loading an image into {node}", command, stdin=content)

    def _nodes(self, cluster: str) -> list[str]:
        nodes = self.kind(["get", "nodes", "--name", cluster], self._timeout).split()
        return [node for node in nodes if not node.endswith("-external-load-balancer")]

    def save(self, reference: str, archive: Path) -> None:
        """Exports an image for one platform, as an engine would otherwise export layers that it lacks."""
        command: list[str | Path] = [self.program, "save", "--output", archive]
        with Processes() as processes:
            try:
                processes.run(PART, [*command, f"--platform=linux/{self.machine}", reference])
            except Outage:
                processes.run(PART, [*command, reference])

    def kind_command(self, *arguments: str | Path) -> list[str | Path]:
        """The user's own kind, which suits their clusters and node images, or else ours."""
        kind = shutil.which("kind") or tool("kind", self._say)
        provider = [] if self.program == "docker" else ["env", f"{_PROVIDER}={self.program}"]
        return [*provider, Path(kind).absolute(), *arguments]

    def kind(self, arguments: Sequence[str | Path], timeout: float | None = None) -> str:
        with Processes() as processes:
            # kind edits the kubeconfig that it finds, and leaves archives in TMPDIR if it is interrupted.
            env = {"KUBECONFIG": str(processes.scratch / "kubeconfig"), "TMPDIR": str(processes.scratch)}
            part = f"kind {' '.join(map(str, arguments[:2]))}"
            return processes.run(part, self.kind_command(*arguments), env, timeout=timeout, cwd=None).decode()

    def check_can_create(self, kubernetes: Version) -> None:
        """Raises BadInput if this kind is known to be too old for that Kubernetes."""
        floor = {name: Version.parse(text) for name, text in catalogue()["kind"]["floor"].items()}
        if kubernetes.line < floor["kubernetes"].line:
            return
        found = re.search(r"v\d+\.\d+\.\d+", self.kind(["version"], self._timeout))
        if found and Version.parse(found[0]).line < floor["kind"].line:
            raise BadInput(
                f"Kubernetes {kubernetes} needs kind {floor['kind']} or later, and this is {found[0]}: "
                "put a newer one on the PATH, such as with `go install sigs.k8s.io/kind@latest`"
            )

    def clusters(self) -> list[str]:
        return self.kind(["get", "clusters"], self._timeout).split()

    def node_images(self, cluster: str) -> list[dict[str, str]]:
        """For each node, the digest that each name of an image stands for."""
        listings = []
        for node in self._nodes(cluster):
            rows = self._ask("exec", node, *_CTR, "list").splitlines()
            listings.append({row[0]: row[2] for row in map(str.split, rows) if len(row) > 2})
        return listings

    def access(self, name: str, folder: Path) -> Access:
        """Writes a kubeconfig into the folder, which must be private, and gives access by it."""
        (folder / "kubeconfig").write_text(self.kind(["get", "kubeconfig", "--name", name], self._timeout))
        return Access(str(folder / "kubeconfig"), f"kind-{name}")

    def delete(self, name: str) -> None:
        self.kind(["delete", "cluster", "--name", name], self._timeout * 8)
