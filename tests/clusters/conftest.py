import contextlib
import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from ktconform.clusters.permissions import served_groups
from ktconform.kube.access import Access
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import describe


@dataclass
class Ended:
    code: int
    said: str
    report: dict

    @property
    def outcomes(self):
        return {each["id"]: each["outcome"] for each in self.report["scenarios"]}

    def component(self, name):
        return next(each for each in self.report["components"] if each["name"] == name)


@pytest.fixture
def ktconform(tmp_path):
    """Runs the program as a user would, in the test's folder."""

    def call(*words, answer=""):
        report = tmp_path / "ktconform-out/report.json"
        report.unlink(missing_ok=True)
        command = [sys.executable, "-m", "ktconform", *map(str, words)]
        with (tmp_path / "output.log").open("w") as log:  # It shows the progress of a long run.
            done = subprocess.run(command, cwd=tmp_path, input=answer, stdout=log, stderr=log, text=True)
        said = " ".join((tmp_path / "output.log").read_text().split())
        return Ended(done.returncode, said, json.loads(report.read_text()) if report.exists() else {})

    return call


class Staging:
    """A cluster that `ktconform up` runs, as its administrator sees it."""

    def __init__(self, flags):
        self.flags = flags
        self.kubeconfig = Path(flags[flags.index("--kubeconfig") + 1])
        self.access = Access(str(self.kubeconfig), flags[flags.index("--context") + 1])
        self.api = Api(self.access)

    def flags_as(self, user, folder):
        document = json.loads(self.kubeconfig.read_text())
        document["users"][0]["user"]["as"] = user
        (folder / "kubeconfig").write_text(json.dumps(document))
        return [*self.flags, "--kubeconfig", folder / "kubeconfig"]

    def objects(self):
        """The revision of everything that can be listed, but for the Leases that Kubernetes keeps renewing."""
        found = {}
        for versions in served_groups(self.api).values():
            for resource in self.api.served(versions[0]).values():
                if resource.kind in ("Lease", "ComponentStatus"):
                    continue
                with contextlib.suppress(Refused):
                    for obj in self.api.list(resource, metadata_only=True):
                        found[describe(obj)] = obj["metadata"]["resourceVersion"]
        return found

    @contextlib.contextmanager
    def holding(self, *objects):
        created = [self.api.create(obj).body for obj in objects]
        try:
            yield
        finally:
            for obj in reversed(created):
                self.api.delete(obj)


@pytest.fixture(scope="module")
def staging(request):
    """With the flags in the test module's UP."""
    command = [sys.executable, "-m", "ktconform", "up", *request.module.UP]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as up:
        try:
            flags = shlex.split(up.stdout.readline())
            assert flags, "the cluster did not start"
            yield Staging(flags)
        finally:
            up.terminate()
