"""Times ktconform and Chainsaw on the same twenty scenarios, on one cluster.

    python benchmarks/chainsaw.py [--rounds 3] [--parallel 10,24]

Each tool is timed as a user would run it, from the start of its program until it has removed what it made. They take
turns, after one run each that is not counted. A run counts only if all twenty pass and nothing is left behind.
Both run as the administrator. ktconform is also timed with only its own role, which makes its clean-up slower.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ktconform.cli.console import say
from ktconform.clusters import permissions
from ktconform.files import yaml_documents
from ktconform.kube.access import Access
from ktconform.kube.api import Api
from ktconform.kube.objects import describe
from ktconform.releases import tools
from ktconform.releases.cache import cache_root, cached
from ktconform.releases.processes import Processes
from ktconform.report import store

CHAINSAW = "v0.2.12"
GO = "go-nocgo=1.25"
"""That release does not build with Go 1.26."""
TESTS = Path(__file__).resolve().parent / "chainsaw"
SCENARIOS = [each["spec"]["description"] for each in yaml_documents((TESTS / "chainsaw-test.yaml").read_bytes())]
KINDS = {
    "v1": ["Namespace", "ConfigMap", "Event", "Pod", "ServiceAccount"],
    "kueue.x-k8s.io/v1beta2": ["ClusterQueue", "ResourceFlavor", "WorkloadPriorityClass"],
    "trainer.kubeflow.org/v1alpha1": ["ClusterTrainingRuntime"],
}


def build_chainsaw() -> Path:
    def fill(folder: Path) -> None:
        say(f"Building Chainsaw {CHAINSAW} (once)")
        home = cache_root() / "go"
        settings = {"GOROOT": "", "GOWORK": "off", "GOFLAGS": "-modcacherw", "CGO_ENABLED": "0", "GOTOOLCHAIN": "local"}
        folders = {"GOPATH": home, "GOMODCACHE": home / "mod", "GOCACHE": home / "build", "GOBIN": folder}
        install = ["install", "-trimpath", "-ldflags=-s -w", f"github.com/kyverno/chainsaw@{CHAINSAW}"]
        with Processes() as processes:
            environment = settings | {name: str(path) for name, path in folders.items()}
            processes.run("build of Chainsaw", [tools.package(GO, say) / "go", *install], environment)

    return cached(f"programs/chainsaw-{CHAINSAW}", fill, say) / "chainsaw"


class Contest:
    def __init__(self, chainsaw: Path, cluster_flags: list[str], scratch: Path) -> None:
        self._chainsaw = chainsaw
        self._flags = cluster_flags
        self._scratch = scratch
        self._kubeconfig = cluster_flags[cluster_flags.index("--kubeconfig") + 1]
        self._api = Api(Access(self._kubeconfig, cluster_flags[cluster_flags.index("--context") + 1]))

    def least_privilege(self) -> str:
        """A kubeconfig whose user has the required role, and no more."""
        for role in yaml_documents(permissions.RBAC.read_bytes()):
            self._api.create(role)
        binding = {"apiVersion": role["apiVersion"], "kind": "ClusterRoleBinding", "metadata": {"name": "tester"}}
        granted = {"kind": "ClusterRole", "name": "ktconform"}
        self._api.create(binding | {"roleRef": granted, "subjects": [{"kind": "User", "name": "tester"}]})
        document = json.loads(Path(self._kubeconfig).read_text())
        document["users"][0]["user"]["as"] = "tester"
        (file := self._scratch / "tester.kubeconfig").write_text(json.dumps(document))
        return str(file)

    def ktconform(self, parallel: int, kubeconfig: str = "") -> float:
        flags = ["--yes", "--only", ",".join(SCENARIOS), "--workers", str(parallel), "--out", str(self._scratch)]
        flags += ["--kubeconfig", kubeconfig or self._kubeconfig]

        def passed() -> int:
            return sum(each.outcome == "passed" for each in store.load(self._scratch).scenarios)

        return self._time([sys.executable, "-m", "ktconform", "run", *self._flags, *flags], passed)

    def chainsaw(self, parallel: int) -> float:
        flags = ["--values", str(TESTS / "values.yaml"), "--parallel", str(parallel), "--no-color"]
        flags += ["--report-format", "JSON", "--report-path", str(self._scratch)]
        flags += [f"--{each}-timeout=60s" for each in ("apply", "assert", "error", "cleanup")]

        def passed() -> int:
            return len(json.loads((self._scratch / "chainsaw-report.json").read_text())["tests"])

        return self._time([str(self._chainsaw), "test", str(TESTS), *flags], passed)

    def _time(self, command: list[str], passed: Callable[[], int]) -> float:
        before, began = self._objects(), time.monotonic()
        ended = subprocess.run(["env", f"KUBECONFIG={self._kubeconfig}", *command], capture_output=True, text=True)
        seconds = time.monotonic() - began
        if ended.returncode or passed() != len(SCENARIOS):
            sys.exit(f"{ended.stdout}{ended.stderr}\nNot every scenario passed: {shlex.join(command)}")
        if left := self._objects() - before:
            sys.exit(f"{', '.join(sorted(left))} was left behind by {shlex.join(command)}")
        return seconds

    def _objects(self) -> set[str]:
        resources = (self._api.resource(version, kind) for version, kinds in KINDS.items() for kind in kinds)
        return {describe(obj) for each in resources for obj in self._api.list(each)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--parallel", type=lambda text: list(map(int, text.split(","))), default=[10, 24])
    arguments = parser.parse_args()
    chainsaw = build_chainsaw()
    seconds: dict[tuple[str, int], list[float]] = defaultdict(list)
    up = [sys.executable, "-m", "ktconform", "up"]
    with Processes() as processes, subprocess.Popen(up, stdout=subprocess.PIPE, text=True) as cluster:
        try:
            assert cluster.stdout
            flags = shlex.split(cluster.stdout.readline()) or sys.exit("The cluster did not start.")
            contest = Contest(chainsaw, flags, processes.scratch)
            entrants: dict[str, Callable[[int], float]] = {
                "ktconform": contest.ktconform,
                "Chainsaw": contest.chainsaw,
                "ktconform, with only its role": partial(contest.ktconform, kubeconfig=contest.least_privilege()),
            }
            for run in entrants.values():
                run(max(arguments.parallel))
            for _ in range(arguments.rounds):
                for parallel in arguments.parallel:
                    for name, run in entrants.items():
                        seconds[name, parallel].append(run(parallel))
                        say(f"{name}, {parallel} at once: {seconds[name, parallel][-1]:.1f} s")
        finally:
            cluster.terminate()
    print("| Tool | At once | Median | Range |\n|---|---|---|---|")
    for (name, parallel), each in sorted(seconds.items()):
        print(f"| {name} | {parallel} | {statistics.median(each):.1f} s | {min(each):.1f} to {max(each):.1f} s |")


if __name__ == "__main__":
    os.environ.setdefault("KTCONFORM_SOURCE", "go")
    main()
