"""Whole runs on what a release engineer offers."""

import copy
import hashlib
import json
import subprocess
import sys

import pytest
import yaml

from ktconform.releases import catalogue, gomodules, images
from ktconform.spec.versions import Version


def run(folder, *flags):
    command = [sys.executable, "-m", "ktconform", "run", "--out", folder / "out", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr + done.stdout
    report = json.loads((folder / "out/report.json").read_text())
    return done.returncode, report, {each["name"]: each for each in report["components"]}


@pytest.mark.cluster
def test_official_images_stand_in_for_the_builds_beside_a_candidate(registry, default_installs, tmp_path):
    """The registry has no KWOK, which PAIR-01 does not need."""
    programs = {name: (each.version, each.binary) for name, each in default_installs.items() if name != "kueue"}
    digests = {}
    for name, (version, binary) in programs.items():
        path = images.official(catalogue.program(name), version).partition("/")[2]
        digests[name] = registry.digest(registry.publish(path, binary))
    kueue = default_installs["kueue"]
    candidate = registry.publish("ci/kueue:rc", kueue.binary)
    (tmp_path / "rc.yaml").write_text(yaml.safe_dump_all(kueue.manifests))
    code, report, components = run(
        tmp_path,
        *("--only", "PAIR-01", "--official-images", "--registry-mirror", registry.host),
        *("--kueue", "v0.20.0-rc.1", "--kueue-image", candidate, "--kueue-manifests", tmp_path / "rc.yaml"),
    )
    assert (code, [each["outcome"] for each in report["scenarios"]]) == (0, ["passed"])
    assert (components["kueue"]["claimed"], components["kueue"]["observed"]) == ("v0.20.0-rc.1", str(kueue.version))
    assert components["kueue"]["digest"] == registry.digest(candidate)
    assert [components[name]["digest"] for name in programs] == [digests[name] for name in programs]


@pytest.mark.on_demand
def test_a_panic_on_a_scenarios_objects_is_a_finding_with_its_trace(default_installs, tmp_path):
    """JobSet's validation relies on its defaults, and these manifests leave one JobSet without them."""
    jobset = default_installs["jobset"]
    manifests = copy.deepcopy(jobset.manifests)
    for each in manifests:
        for hook in each["webhooks"] if each["kind"] == "MutatingWebhookConfiguration" else ():
            hook["matchConditions"] = [{"name": "skip", "expression": "object.?metadata.?name.orValue('') != 'train'"}]
    (tmp_path / "jobset.yaml").write_text(yaml.safe_dump_all(manifests))
    offered = ["--jobset", str(jobset.version), "--jobset-manifests", tmp_path / "jobset.yaml"]
    code, report, _ = run(tmp_path, "--kueue", "none", *offered, "--only", "SUS-04/resume")
    [crash] = report["crashes"]
    assert (code, crash["controller"], crash["scenario"]) == (1, "jobset", "SUS-04/resume")
    assert "nil pointer dereference" in crash["trace"]
    assert "jobset_webhook.go" in crash["trace"]


@pytest.mark.on_demand
def test_an_older_binary_is_held_to_the_release_that_it_claims(tmp_path):
    binary = gomodules.binary(catalogue.program("kueue"), Version.parse("v0.19.0"), print)
    flags = ["--kueue", "v0.19.2", "--kueue-binary", binary, "--only", "PAR-09,PAR-10,TOL-25,TOL-02"]
    code, report, components = run(tmp_path, *flags)
    violated = {each["requirement"] for each in report["scenarios"] if each["outcome"] == "violated"}
    assert (code, violated) == (1, {"PAR-09", "PAR-10", "TOL-25"})
    assert components["kueue"]["observed"] == "v0.19.0"
    assert components["kueue"]["digest"] == f"sha256:{hashlib.sha256(binary.read_bytes()).hexdigest()}"
    (tmp_path / "out").rename(tmp_path / "baseline")
    assert run(tmp_path, *flags, "--baseline", tmp_path / "baseline")[0] == 0
