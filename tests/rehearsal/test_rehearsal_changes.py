"""Changes to queues, flavors and runtimes, API versions that go, and what only a rollback breaks."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from productions import GPU, KUEUE, configuration, job, obj, queues, runtime, serving, text, trainjob

from ktconform.kube.errors import Refused
from ktconform.rehearsal.inputs.inventory import read_settings
from ktconform.rehearsal.judge import cases, compare
from ktconform.rehearsal.judge.answer import answer
from ktconform.rehearsal.judge.faults import faults
from ktconform.rehearsal.judge.findings import Findings, Sighting
from ktconform.rehearsal.judge.rules import Rules
from ktconform.rehearsal.judge.views import JobView
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Item, Path, Rehearsal, Setting, Step, Verdict
from ktconform.rehearsal.plan.world import plan
from ktconform.rehearsal.runs import api_versions
from ktconform.rehearsal.trees import copied
from ktconform.releases import installs
from ktconform.releases.catalogue import catalogue, choose

NEWEST = catalogue()["default"]["kueue"]
SAME = ("--from", f"kueue={NEWEST}")
RELEASES = choose(None, None, None)
OLDER = "kueue.x-k8s.io/v1beta1"
CRD = "CustomResourceDefinition"


def test_a_dry_run_shows_only_the_objects_that_change_and_keeps_the_releases(rehearse, saved):
    new = saved(text(*queues(gpus=1), obj(KUEUE, "Cohort", "all", namespace="")), "new.json")
    said = rehearse("--from", "kueue=v0.19.0", "--dry-run", "--to-config", new, saved(text(*queues(), job("a")))).words
    assert said.startswith("UPGRADE Kueue v0.19.0, Trainer")
    changed = said.partition("CHANGED OBJECTS")[2].partition("EXERCISED")[0]
    assert "Cohort all: it is new" in changed
    assert "nominalQuota` goes from 4 to 1" in changed
    assert "ResourceFlavor" not in changed
    assert "GAPS" not in said


def planned(inventory, saved, *new):
    read_settings(saved(text(*new), "new.json"), inventory)
    return plan(inventory, RELEASES), {name for name, _ in inventory.notes.gaps}


def test_made_up_nodes_suit_a_flavor_before_and_after(inventory_of, saved):
    flavor = queues()[0] | {"spec": {"nodeLabels": {"example.com/gpu": "h100"}}}
    world, _ = planned(inventory_of(*queues(), job("a")), saved, flavor)
    labels = {each["metadata"]["labels"].get("example.com/gpu") for each in world.setting if each["kind"] == "Node"}
    assert labels >= {"a100", "h100"}


def test_what_a_change_leaves_untried_is_a_gap(inventory_of, saved):
    checked = queues()[1]
    checked["spec"]["admissionChecksStrategy"] = {"admissionChecks": [{"name": "capacity"}]}
    _, gaps = planned(inventory_of(*queues(), *(job(f"j{n}") for n in range(40))), saved, checked)
    assert gaps == {"admission-checks", "grouped-jobs"}


def in_turn(message=None):
    """A job after its turn: waiting with this message, or else running."""
    if message is None:
        status = {"admission": {"clusterQueue": "main"}, "conditions": [{"type": "QuotaReserved", "status": "True"}]}
        pods = [{"kind": "Pod", "metadata": {"uid": "p"}, "spec": {"containers": []}, "status": {"phase": "Running"}}]
    else:
        status, pods = {"conditions": [{"type": "QuotaReserved", "status": "False", "message": message}]}, []
    view = JobView(job("a"), workloads=[obj(KUEUE, "Workload", "w", status=status)], pods=pods)
    return Sighting("in-turn", faults("in-turn", view, view, False, Rules()), view)


OVER = "insufficient quota for gpu in flavor {}, request > maximum capacity (8 > 4)"
BUSY = "insufficient unused quota for cpu in flavor {}, 1 more needed"


@pytest.mark.parametrize(
    ("before", "after", "outcome", "headline"),
    [
        (None, BUSY.format("a"), "changed", "Would wait: Job a."),
        (None, "", "changed", "Would wait: Job a."),
        (None, f"{OVER.format('a')}, {BUSY.format('b')}", "changed", "Would wait: Job a."),
        (None, f"{OVER.format('a')}, {BUSY.format('a')}", "broken", "Would never fit: Job a."),
        (None, "resource gpu unavailable in ClusterQueue", "broken", "Would never fit: Job a."),
        (BUSY.format("a"), BUSY.format("a"), "unaffected", None),
        (OVER.format("a"), OVER.format("a"), "already-broken", None),
    ],
)
def test_only_a_job_that_fares_worse_than_in_the_control_is_named(before, after, outcome, headline):
    ref = Ref("Job", "", "a")
    control = Findings(None, sightings={ref: [in_turn(before)]}, complete=True)
    [check] = compare.checks(control, Findings("upgrade", sightings={ref: [in_turn(after)]}))[ref]
    summary = answer(Rehearsal(objects=[Verdict(kind="Job", name="a", outcome=check.outcome, checks=[check])])).summary
    assert check.outcome == outcome
    assert headline in summary if headline else "Would" not in summary


def test_a_dropped_version_is_a_gap_unless_the_input_says_what_is_stored(inventory_of):
    def setups(*versions):
        listed = [{"name": name, "storage": name == "v2"} for name in versions]
        crd = obj("apiextensions.k8s.io/v1", CRD, "cohorts.kueue.x-k8s.io", {"versions": listed}, namespace="")
        return crd, {"kueue": SimpleNamespace(install=SimpleNamespace(manifests=[crd]))}

    (crd, old), (_, new) = setups("v1", "v2"), setups("v2")
    for given, gaps in ((crd, ["stored-versions"]), (crd | {"status": {"storedVersions": ["v2"]}}, [])):
        inventory = inventory_of(given)
        api_versions.note_dropped(old, new, inventory)
        assert [name for name, _ in inventory.notes.gaps] == gaps


def test_a_rollbacks_trouble_is_not_the_upgrades():
    hook = Setting(controller="trainer", effect="left-behind", summary="A webhook stays.", phase="rollback")
    gap = Item(status="gap", gap="other-kinds", what="untried", subjects=["RayJob a"])
    sound, broken = (Verdict(kind="Job", name="a", outcome=outcome) for outcome in ("unaffected", "broken"))
    result = answer(Rehearsal(objects=[sound], configuration=[hook], account=[gap]))
    assert result.summary.startswith("The upgrade itself breaks nothing that was tried. A webhook stays. 1 gap")
    assert result.word == "not-safe"
    result = answer(Rehearsal(objects=[broken], configuration=[hook], path=Path(steps=[Step(text="a")], works=True)))
    assert result.word == "safe-after-steps"
    assert "do not make the interval or a rollback safe" in result.summary


def test_the_answer_says_that_a_job_of_another_framework_is_what_keeps_it_from_safe():
    gap = Item(status="gap", gap="other-kinds", what="untried", subjects=["RayJob a"])
    summary = answer(Rehearsal(objects=[Verdict(kind="Job", name="b", outcome="unaffected")], account=[gap])).summary
    assert "Only the gaps keep the answer from being safe. 1 gap" in summary
    assert "jobs of other frameworks were not rehearsed (RayJob a)" in summary


def team(name, gpus):
    _, cluster_queue, local = queues(gpus)
    cluster_queue["metadata"]["name"] = local["metadata"]["name"] = local["spec"]["clusterQueue"] = name
    cluster_queue["spec"]["cohortName"] = "all"
    return cluster_queue, local


def seen(result, name, disturbance, phase="upgrade"):
    checks = result.objects[name]["checks"]
    return next(each for each in checks if (each["disturbance"], each["phase"]) == (disturbance, phase))


@pytest.mark.cluster
def test_cutting_a_teams_quota_names_the_jobs_that_would_wait_or_never_fit(rehearse, saved):
    """The cohort is left with 4 GPUs, and either queue may borrow them all. A runtime gets a new image too."""
    jobs = [job("talk", queue="speech", gpus=2), job("big", gpus=5), job("small"), trainjob("train")]
    config = configuration("batch/job", "trainer.kubeflow.org/trainjob", "pod", "deployment")
    now = [queues()[0], *team("gpus", 8), *team("speech", 2), runtime(), *jobs, serving("Deployment", "serve"), config]
    newer = runtime()
    part = newer["spec"]["template"]["spec"]["replicatedJobs"][0]
    part["template"]["spec"]["template"]["spec"]["containers"][0]["image"] = "example.com/work:2"
    new = saved(text(team("gpus", 2)[0], newer, obj(KUEUE, "Cohort", "all", namespace="")), "new.json")
    result = rehearse(*SAME, "--no-remedy", "--to-config", new, saved(text(*now)))

    assert (result.code, result.record["problems"]) == (1, []), result.out
    assert "Would never fit: Job team/big. Would wait: Deployment team/serve." in result.words, result.out
    outcomes = {name: result.objects[name]["outcome"] for name in ("talk", "small", "big", "serve", "all")}
    assert outcomes == {
        "talk": "unaffected",
        "small": "unaffected",
        "big": "broken",
        "serve": "changed",
        "all": "changed",
    }
    assert seen(result, "big", "left-alone")["outcome"] == "unaffected"
    assert GPU in seen(result, "serve", "in-turn")["seen"]
    assert "example.com/work:2" in seen(result, "train", "resubmit")["seen"]


@pytest.fixture
def newest_crds(monkeypatch):
    """Passes the list of versions of each of the newest Kueue's CRDs through a function, as a later release might."""

    def edit(change):
        def fetch(sources, say, **options):
            found = real(sources, say, **options)
            for index, each in enumerate(found):
                if (each.name, str(each.version)) == ("kueue", NEWEST):
                    found[index] = replace(each, manifests=copied(each.manifests))
                    for crd in (crd for crd in found[index].manifests if crd["kind"] == CRD):
                        crd["spec"]["versions"] = change(crd["spec"]["versions"])
            return found

        real = installs.fetch
        monkeypatch.setattr(installs, "fetch", fetch)

    return edit


@pytest.mark.on_demand
def test_a_repository_with_no_jobs_whose_queues_api_version_goes(rehearse, saved, newest_crds):
    """The releases and settings come from Helm, and the jobs are trials."""
    newest_crds(lambda versions: [each | {"served": each["storage"]} for each in versions])
    apps = [
        obj("argoproj.io/v1alpha1", "Application", chart, {"source": {"chart": chart, "targetRevision": version}})
        for chart, version in (("kueue", "0.15.0"), ("kubeflow-trainer", "2.1.0"))
    ]
    result = rehearse("--rollback", saved(text(*apps, *queues(gpus=8, version=OLDER))))

    assert (result.record["answer"]["word"], result.record["problems"]) == ("safe-after-steps", []), result.out
    assert f"{OLDER} is no longer served" in seen(result, "main", "left-alone")["seen"]
    assert seen(result, "main", "resubmit", "remedy")["outcome"] == "unaffected"
    for kind in ("job", "jobset"):
        assert seen(result, f"trial-{kind}-gpus", "resubmit")["outcome"] != "broken"
    assert seen(result, "trial-trainjob-gpus", "evict")["outcome"] == "broken"
    [left] = [each for each in result.record["configuration"] if each["effect"] == "left-behind"]
    assert (left["phase"], left["remedy"][:24]) == ("rollback", "The new release needs it")


@pytest.mark.on_demand
def test_queues_alone_can_be_safe_and_the_copy_has_productions_stored_versions(rehearse, saved, monkeypatch):
    """The copy itself stores nothing in v1beta1. A CRD without that version is tried on it, as a dry run."""
    name, refusals, replay = "localqueues.kueue.x-k8s.io", [], api_versions.replay_stored

    def replay_and_drop(api, stored):
        replay(api, stored)
        crd = api.get(api.resource("apiextensions.k8s.io/v1", CRD), name)
        crd["spec"]["versions"] = [each for each in crd["spec"]["versions"] if each["storage"]]
        try:
            api.request("PUT", api.path_of(crd), crd, {"dryRun": "All"})
        except Refused as refusal:
            refusals.append(refusal.message)

    monkeypatch.setattr(api_versions, "replay_stored", replay_and_drop)
    crd = obj("apiextensions.k8s.io/v1", CRD, name, namespace="", status={"storedVersions": ["v1beta1", "v1beta2"]})
    result = rehearse("--from", "kueue=v0.19.0,trainer=none", saved(text(crd, *queues(gpus=2))))

    assert result.code == 0, result.out
    jobs = {each["kind"]: each["outcome"] for each in result.objects.values() if each["is_job"]}
    assert jobs == dict.fromkeys(("Job", "Pod", "Deployment", "StatefulSet"), "unaffected")
    assert "plain ones were tried in its queues" in result.words
    assert "take the old version out" in cases.fitting("configuration", refusals)[0].remedy
