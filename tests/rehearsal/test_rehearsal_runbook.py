"""`runbook.sh` and `corrections.yaml`, used as an operator would use them."""

import json
import os
import shutil
import subprocess
from dataclasses import replace

import pytest
import yaml
from productions import configuration, exported, job, obj, part, queues, runtime, text, trainjob

from ktconform.clusters import shipped
from ktconform.kube.objects import dig
from ktconform.rehearsal import conduct
from ktconform.rehearsal.judge.remedy_plan import RemedyPlan
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.rewrites import rewritten
from ktconform.rehearsal.plan.world import plan
from ktconform.rehearsal.request import Request, releases
from ktconform.rehearsal.runbook import corrections, script
from ktconform.rehearsal.runs.remedy import Operator
from ktconform.rehearsal.runs.scripts import RehearsalRun, SharedState
from ktconform.releases.catalogue import catalogue
from ktconform.releases.tools import tool

OLD, NEW = "kueue=v0.15.0,trainer=v2.1.0", "kueue={kueue},trainer={trainer}".format(**catalogue()["default"])
OVERRIDE = {
    "targetJobs": [{"name": "node"}],
    "spec": {"containers": [{"name": "side", "env": [{"name": "TOKEN", "value": "hunter2 $(x) \"'\\"}]}]},
}


def quiet(_):
    pass


def shared_state(inventory, old, new):
    request = Request(*releases(old, new), catalogue()["kubernetes_patch"]["1.34"])
    world = plan(inventory, request.old)
    setups = (conduct._setups(each, inventory.settings, inventory, world, quiet) for each in (request.old, request.new))
    return SharedState(request, world, *setups, quiet)


class Production:
    """A fresh copy, and a terminal with nothing but bash and kubectl."""

    def __init__(self, shared, runbook):
        self.shared, self.runbook = shared, runbook
        self.run = RehearsalRun(shared, "remedy" if shared.placed_jobs.done() else None)

    def __enter__(self):
        try:
            self.run._build()
            self.api, self.copy = self.run.cluster.api, self.run._copy
            self.show_installed()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.run.cluster.stop()

    def show_installed(self):
        with Operator(self.run.cluster, "") as operator:
            operator.show_installed(self.run.cluster.setups.values())

    def bash(self, *arguments):
        access = self.run.cluster.access
        env = {"PATH": f"{tool('kubectl', quiet).parent}:{os.defpath}", "KUBECONFIG": access.kubeconfig}
        command = ["bash", self.runbook, "--context", access.context, "--timeout", "120", *arguments]
        done = subprocess.run(command, cwd=self.runbook.parent, env=env, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def follow(self, steps, setups, *arguments):
        """Installs each release when the script asks for it, and gives what it prints in the end."""
        for names in steps:
            code, said = self.bash(*arguments)
            assert (code, "Now install" in said) == (script.YOUR_TURN, True), said
            self.run._step(names, setups)
            self.show_installed()
        code, said = self.bash(*arguments)
        assert code == 0, said
        return said

    def views(self):
        self.copy.observer.until(None)
        return {each.ref.name: self.copy.view(each) for each in self.copy.jobs}

    def states(self):
        return {name: view.state for name, view in self.views().items()}

    def stored(self, wanted):
        return self.api.request("GET", self.api.path_of(wanted)).body


def syncing(group, version, kind, name, spec, status):
    """An object of a GitOps tool, and a CRD with no schema for it."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
    definition = {"group": group, "scope": "Namespaced", "names": names, "versions": versions}
    crd = obj("apiextensions.k8s.io/v1", shipped.CRD, f"{names['plural']}.{group}", definition, namespace="")
    return crd, obj(f"{group}/{version}", kind, name, spec, status=status)


@pytest.mark.cluster
def test_it_changes_what_it_must_and_puts_back_only_that(inventory_of, tmp_path):
    held = queues()[1]
    held["metadata"]["name"], held["spec"]["stopPolicy"] = "closed", "HoldAndDrain"
    jobs = [*exported(trainjob("runs"), "running"), *exported(trainjob("rests"), "paused"), trainjob("own", queue=None)]
    shared = shared_state(inventory_of(*queues(), held, runtime(), *jobs, configuration()), NEW, NEW)
    remedy_plan = RemedyPlan(pause=[each.ref for each in shared.world.jobs], settings={"kueue": ["Say '$(touch x)'."]})
    (runbook := tmp_path / script.FILE).write_text(shared.runbook(remedy_plan))
    automated = {"syncPolicy": {"automated": {"selfHeal": True}}}
    argo = "argoproj.io", "v1alpha1", "Application"
    crd, of_queues = syncing(*argo, "queues", automated, {"resources": [{"group": "kueue.x-k8s.io", "name": "main"}]})
    _, of_others = syncing(*argo, "shop", automated, {"resources": [{"name": "cart"}]})
    inventory = {"inventory": {"entries": [{"id": "team_runs_trainer.kubeflow.org_TrainJob"}]}}
    flux_crd, flux = syncing("kustomize.toolkit.fluxcd.io", "v1", "Kustomization", "jobs", {"prune": True}, inventory)

    with Production(shared, runbook) as cluster:
        shipped.install(cluster.api, [crd, flux_crd])
        for each in (of_queues, of_others, flux, trainjob("later", queue=None)):
            cluster.api.create(each)
        before = cluster.states()

        def settings():
            policies = [dig(cluster.stored(each), "spec.stopPolicy") for each in (queues()[1], held)]
            syncs = [dig(cluster.stored(each), "spec.syncPolicy.automated") for each in (of_queues, of_others)]
            return policies, syncs, dig(cluster.stored(flux), "spec.suspend", False)

        untouched = settings()
        code, said = cluster.bash()
        assert (code, "not rehearsed: team/later" in said, settings()) == (1, True, untouched), said

        code, said = cluster.bash("--unrehearsed=leave")
        assert (code, "Say '$(touch x)'." in said) == (script.YOUR_TURN, True), said
        assert settings() == (["Hold", "HoldAndDrain"], [None, {"selfHeal": True}], True)
        assert set(cluster.states().values()) == {"paused"}
        assert "name: runs" in (tmp_path / "runbook-state/backup/trainjobs.trainer.kubeflow.org.yaml").read_text()

        old_jobsets = {name: view.jobsets[0]["metadata"]["uid"] for name, view in cluster.views().items()}
        assert cluster.bash()[0] == script.YOUR_TURN
        for _ in range(2):
            code, said = cluster.bash()
            assert (code, "team/runs: running" in said, "team/rests: paused" in said) == (0, True, True), said
            assert (cluster.states(), settings()) == (before, untouched)
        assert all(view.jobsets[0]["metadata"]["uid"] != old_jobsets[name] for name, view in cluster.views().items())
    assert before == {"runs": "running", "rests": "paused", "own": "running"}
    assert not (tmp_path / "x").exists()


@pytest.mark.on_demand
def test_the_written_runbook_upgrades_a_fresh_copy_and_takes_it_back(rehearse, saved, monkeypatch, tmp_path):
    """The new Kueue has lost a gate, and the new Trainer the field that holds a job's overrides."""
    states = []
    perform = conduct._perform
    monkeypatch.setattr(conduct, "_perform", lambda shared: states.append(shared) or perform(shared))
    paused = trainjob("paused")
    paused["metadata"]["annotations"] = {"ktconform.example/state": "paused"}
    own = trainjob("own", podTemplateOverrides=[OVERRIDE], labels={"team": "a"})
    with_sidecar = runtime(parts=[node := part("node", "trainer")])
    node["template"]["spec"]["template"]["spec"]["containers"].append({"name": "side", "image": "example.com/side"})
    config = configuration(featureGates={"LendingLimit": True})
    objects = [*queues(gpus=3), with_sidecar, trainjob("plain"), own, job("batch"), trainjob("waits"), paused, config]
    result = rehearse("--from", OLD, "--to", NEW, "--no-contention", saved(text(*objects)))
    assert result.record["answer"]["word"] == "safe-after-steps", result.out
    assert "the removed gate `LendingLimit`" in result.record["answer"]["summary"]
    assert "hunter2" not in result.written + result.out

    def has_its_override(view):
        variables = view.running[0]["spec"]["containers"][1].get("env", [])
        return "TOKEN" in [each["name"] for each in variables] and view.jobsets[0]["metadata"]["labels"]["team"] == "a"

    shared = states[0]
    steps = shared.request.steps()
    with Production(shared, tmp_path / "out" / script.FILE) as cluster:
        cluster.api.patch(queues(gpus=4)[1], {"spec": queues(gpus=4)[1]["spec"]})
        before, old = cluster.states(), dict(cluster.run.cluster.setups)
        cluster.follow(steps, shared.new)
        assert cluster.states() == before == dict.fromkeys(before, "running") | {"paused": "paused"}
        assert has_its_override(cluster.views()["own"])
        cluster.follow([names[::-1] for names in steps[::-1]], old, "back")
        assert cluster.states() == before
        assert has_its_override(cluster.views()["own"])


@pytest.mark.cluster
def test_it_needs_a_context_and_keeps_names_as_text(inventory_of, tmp_path):
    shared = shared_state(inventory_of(*queues(), runtime(), trainjob("a")), NEW, NEW)
    hostile = Ref("TrainJob", "team", "x'\n$(touch x)")
    shared.world.jobs[0].stands_for = [replace(shared.world.jobs[0], ref=hostile)]
    written = script.with_heading(shared.runbook(RemedyPlan(pause=[shared.world.jobs[0].ref])), "Safe\ntouch x")
    (runbook := tmp_path / script.FILE).write_text(written)
    done = subprocess.run(["bash", runbook], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (2, "Say with --context which cluster to change.")
    assert "PAUSE=team/a\n" in written
    assert [path.name for path in tmp_path.iterdir() if path.name != "input.yaml"] == [script.FILE]
    if shellcheck := shutil.which("shellcheck"):
        checked = subprocess.run([shellcheck, "--severity=warning", runbook], capture_output=True, text=True)
        assert checked.returncode == 0, checked.stdout


@pytest.mark.cluster
def test_the_corrections_move_environment_values_that_they_do_not_hold(inventory_of, tmp_path):
    manifests = [
        runtime(torch={"numProcPerNode": "auto"}),
        trainjob("own", podTemplateOverrides=[OVERRIDE], trainer={"numProcPerNode": "auto"}),
    ]
    world = plan(inventory_of(*queues(), *manifests), releases(OLD, NEW)[0])
    written = corrections.render(world, RemedyPlan(edits={Ref.of(each): ["an edit"] for each in manifests}))
    assert "hunter2" not in written
    assert "hidden-" not in written
    (tmp_path / "all.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests}))
    (tmp_path / "kustomization.yaml").write_text(f"resources: [all.json]\n{written}")
    built = subprocess.run([tool("kustomize", quiet), "build", tmp_path], capture_output=True, text=True)
    assert list(yaml.safe_load_all(built.stdout)) == [rewritten(each)[0] for each in manifests], built.stderr
