"""A Git repository as it is, rendered by the real kustomize and helm."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml
from productions import GPU, configuration, job, obj, queues, text, trainjob

from ktconform.errors import BadInput
from ktconform.rehearsal.account import account
from ktconform.rehearsal.inputs.documents import Place
from ktconform.rehearsal.inputs.inventory import read, read_settings
from ktconform.rehearsal.inputs.renderers import quiet
from ktconform.rehearsal.inputs.settings import AllSettings
from ktconform.rehearsal.judge import charts
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan import trials
from ktconform.rehearsal.plan.world import plan
from ktconform.rehearsal.request import Request, releases

OLD, NEW = releases("kueue=v0.15.0,trainer=v2.1.0", "kueue=v0.19.2,trainer=v2.4.0")
SCORE = Ref("Job", "team", "score")


@pytest.fixture
def repo(saved, tmp_path):
    """Saves files, given as text or as plain data, and returns their folder."""

    def save(files):
        for name, content in files.items():
            saved(content if isinstance(content, str) else yaml.safe_dump(content), f"repo/{name}")
        return tmp_path / "repo"

    return save


def reading(*paths):
    return read(list(map(str, paths)))


def refusal(*paths):
    with pytest.raises(BadInput) as caught:
        reading(*paths)
    return str(caught.value)


def items_of(inventory):
    return account(Request(OLD, NEW, "1.34"), inventory, plan(inventory, OLD))


def gaps_of(inventory):
    return {item.gap: item.what for item in items_of(inventory) if item.gap}


def overlay(parallelism):
    patch = json.dumps([{"op": "add", "path": "/spec/parallelism", "value": parallelism}])
    return {"resources": ["../../base"], "patches": [{"target": {"kind": "Job"}, "patch": patch}]}


BASE = {"base/kustomization.yaml": {"resources": ["job.yaml"]}, "base/job.yaml": job("score")}
OVERLAYS = BASE | {"overlays/prod/kustomization.yaml": overlay(8), "overlays/test/kustomization.yaml": overlay(2)}


def test_an_overlay_is_read_in_place_of_its_files_and_each_is_accounted_for(repo):
    patch = {key: job("score")[key] for key in ("apiVersion", "kind", "metadata")} | {"spec": {"parallelism": 3}}
    top = {
        "resources": ["../base"],
        "patches": [{"path": "more.yaml"}],
        "secretGenerator": [{"name": "token", "envs": ["not-in-git.env"]}],
        "configMapGenerator": [{"name": "settings", "files": ["kueue.txt"]}],
    }
    files = BASE | {"top/kustomization.yaml": top, "top/more.yaml": patch, "top/kueue.txt": configuration("pod")}
    folder = repo(files | {"queues.json": text(*queues())})
    inventory = reading(folder)
    assert inventory.objects[SCORE]["spec"]["parallelism"] == 3
    assert inventory.settings["kueue"].config == configuration("pod")
    exercised = {subject for item in items_of(inventory) if item.status == "exercised" for subject in item.subjects}
    assert exercised >= {str(folder / name) for name in files}
    assert gaps_of(inventory) == {}


def test_of_several_overlays_one_must_be_named(repo):
    folder = repo(OVERLAYS)
    message = refusal(folder)
    assert f"{folder}/overlays/prod, {folder}/overlays/test" in message
    for arguments in ([folder, folder / "overlays/prod"], [folder / "overlays/prod", folder / "base"]):
        assert reading(*arguments).objects[SCORE]["spec"]["parallelism"] == 8


def test_folders_that_share_only_a_component_are_all_built(repo):
    component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component", "resources": ["../base"]}
    teams = {f"{team}/kustomization.yaml": {"namespace": team, "components": ["../shared"]} for team in ("a", "b")}
    inventory = reading(repo(BASE | teams | {"shared/kustomization.yaml": component}))
    assert [ref.namespace for ref in inventory.objects] == ["a", "b"]


def test_no_file_outside_the_input_is_read(repo, saved):
    folder = repo(OVERLAYS | {"linked/kustomization.yaml": {"resources": ["job.yaml"]}})
    assert f"{folder}/base, which is outside the input" in refusal(folder / "overlays/prod")
    (folder / "linked/job.yaml").symlink_to(folder / "base/job.yaml")
    assert "outside the input" in refusal(folder / "linked")
    outside = saved("a=b", "outside.env")
    repo({"absolute/kustomization.yaml": {"configMapGenerator": [{"name": "a", "Envs": [outside]}]}})
    assert "outside the input" in refusal(folder / "absolute")


@pytest.fixture
def server():
    """The address of a server of our own, and the requests that it got."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}/base.yaml", asked
        running.shutdown()


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("resources: [URL]", "remote base"),
        ("Resources: [URL]", "remote base"),
        ("patches: [{path: URL}]", "remote base"),
        ("configMapGenerator: [{name: a, files: [URL]}]", "remote base"),
        ("helmCharts: [{name: kueue, repo: URL}]", "fetch a Helm chart"),
        ('transformers: ["{apiVersion: builtin, kind: PatchTransformer, path: URL}"]', "plugin"),
        ("generators: [plugin.yaml]", "plugin"),
    ],
)
def test_rendering_reaches_no_network_and_runs_no_plugin(repo, server, written, cause):
    address, asked = server
    plugin = obj("example.com/v1", "Generator", "a")
    folder = repo({"kustomization.yaml": written.replace("URL", f"'{address}'"), "plugin.yaml": plugin})
    message = refusal(folder)
    assert message.startswith(f"{folder}/kustomization.yaml:1: ")
    assert cause in message
    assert f"kustomize build {folder}" in message
    assert asked == []


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"kustomization.yaml": {"resources": ["absent.yaml"]}}, "absent.yaml, which is no file"),
        ({"kustomization.yaml": {"resources": ["."]}}, "includes itself"),
        ({"kustomization.yaml": {"resorces": []}}, "unknown field"),
        ({"kustomization.yaml": {"resources": ["a.yaml"]}, "a.yaml": 'kind: Secret\ndata: "hunter2\n'}, "a.yaml:3"),
        ({"kustomization.yaml": {"resources": ["a.yaml"]}, "a.yaml": {"data": {"a": "hunter2"}}}, "cannot build"),
        ({"kustomization.yaml": {"patches": [{"patch": "password: hunter2"}]}}, "cannot build"),
    ],
)
def test_a_broken_kustomization_is_refused_and_not_quoted(repo, files, cause):
    message = refusal(repo(files))
    assert cause in message
    assert "hunter2" not in message


def test_what_is_no_manifest_does_not_stop_a_repository(repo):
    own_chart = {"chart/Chart.yaml": {"name": "queues"}, "chart/templates/queue.yaml": "kind: Job\nname: {{ .a }}"}
    folder = repo({"job.yaml": job("score"), "Taskfile.yaml": "run: {{.A}} b"})
    assert gaps_of(reading(folder)) == {}
    assert "template of a Helm chart" in gaps_of(reading(repo(own_chart)))["unread-input"]


def gates(*names):
    return {"controllerManager": {"featureGates": [{"name": name, "enabled": True} for name in names]}}


def configured(*frameworks):
    return {"managerConfig": {"controllerManagerConfigYaml": yaml.safe_dump(configuration(*frameworks))}}


def application(chart="kueue", version="0.15.0", **helm):
    source = {"chart": chart, "targetRevision": version, "helm": helm}
    return obj("argoproj.io/v1alpha1", "Application", chart, {"sources": [source, {"ref": "values"}]})


def held(name, **data):
    return obj("v1", "ConfigMap", name, data=data)


def kueue_of(*paths):
    settings = reading(*paths).settings["kueue"]
    return list(settings.gates), settings.config["integrations"]["frameworks"]


def test_values_are_layered_in_the_order_given_or_over_the_base_of_a_folder(repo):
    folder = repo({"values.yaml": gates("A") | configured("pod"), "prod.yaml": gates("B")})
    assert kueue_of(folder) == (["B"], ["pod"])
    assert kueue_of(folder / "prod.yaml", folder / "values.yaml") == (["A"], ["pod"])
    repo({"test.yaml": gates("C")})
    assert "several sets of Helm values" in refusal(folder)
    assert kueue_of(folder, folder / "values.yaml", folder / "test.yaml") == (["C"], ["pod"])


def test_argo_cds_order(repo):
    app = application(
        valueFiles=["$values/kueue/z.yaml", "$values/kueue/a.yaml"],
        valuesObject=gates("C", "D"),
        parameters=[{"name": "controllerManager.featureGates[1].name", "value": "E"}],
    )
    files = {"kueue/z.yaml": configured("pod"), "kueue/a.yaml": gates("B") | configured("batch/job")}
    folder = repo(files | {"app.yaml": app, "other/a.yaml": configured("deployment")})
    assert kueue_of(folder) == (["C", "E"], ["batch/job"])
    assert gaps_of(reading(folder)) == {}


def test_a_file_of_the_same_name_elsewhere_does_not_stand_in(repo):
    folder = repo({"app.yaml": application(valueFiles=["$values/prod/values.yaml"]), "test/values.yaml": gates("A")})
    inventory = reading(folder)
    assert inventory.settings["kueue"].gates == {}
    assert "prod/values.yaml" in gaps_of(inventory)["unread-configuration"]


def test_fluxs_order_and_its_secrets(repo):
    references = [
        {
            "kind": "ConfigMap",
            "name": "one",
            "valuesKey": "gate",
            "targetPath": "controllerManager.featureGates[0].name",
        },
        {"kind": "ConfigMap", "name": "two"},
        {"kind": "ConfigMap", "name": "one"},
        {"kind": "Secret", "name": "private"},
    ]
    spec = {
        "chartRef": {"kind": "OCIRepository", "name": "queueing"},
        "valuesFrom": references,
        "values": gates("A", "B"),
    }
    source = {"url": "oci://example.com/charts/kueue", "ref": {"tag": "0.15.0"}}
    objects = [
        obj("helm.toolkit.fluxcd.io/v2", "HelmRelease", "queueing", spec),
        obj("source.toolkit.fluxcd.io/v1", "OCIRepository", "queueing", source),
        held("one", gate="C", **{"values.yaml": yaml.safe_dump(configured("pod"))}),
        held("two", **{"values.yaml": yaml.safe_dump(gates("D") | configured("batch/job"))}),
    ]
    folder = repo({"all.json": text(*objects)})
    assert kueue_of(folder) == (["C", "B"], ["pod"])
    assert "Secret private" in gaps_of(reading(folder))["unread-configuration"]


def test_an_umbrella_chart_in_the_repository(repo):
    about = {"name": "platform", "dependencies": [{"name": "kueue", "alias": "queues", "version": "0.15.0"}]}
    source = {"path": "charts/platform", "helm": {"valueFiles": ["prod.yaml"]}}
    files = {"Chart.yaml": about, "values.yaml": {"queues": configured("pod")}, "prod.yaml": {"queues": gates("A")}}
    folder = repo({f"charts/platform/{name}": content for name, content in files.items()})
    repo({"app.yaml": obj("argoproj.io/v1alpha1", "Application", "platform", {"source": source})})
    assert kueue_of(folder) == (["A"], ["pod"])
    assert reading(folder).settings["kueue"].chart.version == "0.15.0"


def test_of_two_installations_one_must_be_named(repo):
    folder = repo(
        {"prod.yaml": application(valuesObject=gates("A")), "test.yaml": application(valuesObject=gates("B"))}
    )
    assert "also installed at" in refusal(folder)
    assert kueue_of(folder, folder / "test.yaml")[0] == ["B"]


def test_each_release_gets_what_its_own_chart_makes(repo):
    values = {"manager": {"config": {"controller": {"groupKindConcurrency": {"trainJob": 17}}}}}
    inventory = reading(repo({"app.yaml": application("kubeflow-trainer", "2.1.0", values=yaml.safe_dump(values))}))
    old, new = (inventory.settings.on(each, quiet)["trainer"].config for each in (OLD, NEW))
    for config in (old, new):
        assert config["controller"]["groupKindConcurrency"]["TrainJob.trainer.kubeflow.org"] == 17
    assert "webhookServiceName" in old["certManagement"]
    assert "serviceName" in new["certManagement"]


def test_a_config_map_wins_over_a_charts_default_and_must_agree_with_its_values(repo, saved):
    folder = repo({"values.yaml": gates("A"), "config.yaml": configuration("pod")})
    inventory = reading(folder)
    assert inventory.settings.on(NEW, quiet)["kueue"].config == configuration("pod")
    new = read_settings(saved(text(configuration("deployment"))), inventory)
    upgraded = inventory.settings.overlaid(new).on(NEW, quiet)["kueue"]
    assert (upgraded.config, upgraded.gates) == (configuration("deployment"), {"A": True})
    assert "a second Kueue configuration" in refusal(repo({"values.yaml": configured("batch/job")}))


def test_values_that_only_the_new_chart_refuses_are_not_safe(repo, rehearse):
    values = {"manager": {"config": {"metrics": {"secureServing": False, "auth": {"enabled": True}}}}}
    folder = repo({"app.yaml": application("kubeflow-trainer", "2.1.0", valuesObject=values), "job.yaml": job("score")})
    result = rehearse("--from", "kueue=v0.15.0", folder)
    assert (result.code, result.record["answer"]["word"]) == (1, "not-safe")
    [setting] = result.record["configuration"]
    assert "requires manager.config.metrics.secureServing" in setting["error"]
    assert rehearse("--from", "kueue=v0.19.2,trainer=v2.4.0", folder).code == 2


def test_the_released_ways_to_read_values_still_work():
    one, other = AllSettings(), AllSettings()
    assert one.take_values(gates("A") | {"colour": "blue"}, Place("values"))
    assert other.take_object(application(valuesObject=gates("A")), Place("app"))
    assert one["kueue"].gates == other["kueue"].gates == {"A": True}
    assert "`colour`" in next(charts.unread_values(one["kueue"], NEW, quiet)).summary


def running(name, image):
    containers = [{"name": "manager", "image": image}]
    return obj("apps/v1", "Deployment", name, {"template": {"spec": {"containers": containers}}})


def test_the_releases_are_found_in_the_input(repo, rehearse):
    trainer = running("trainer", "example.com/trainer-controller-manager:v2.1.0")
    folder = repo({"app.yaml": application(), "job.yaml": job("score")})
    assert rehearse("--dry-run", folder).words.startswith("UPGRADE Kueue v0.15.0 to v0.19.2 JOBS")
    repo({"train.yaml": trainjob("train")})
    result = rehearse("--dry-run", folder)
    assert (result.code, "--from kueue=v0.15.0,trainer=V" in result.err) == (2, True)
    assert "Trainer v2.1.0 to v2.4.0, JobSet v0.10.1" in rehearse("--dry-run", repo({"trainer.yaml": trainer})).words
    said = rehearse("--dry-run", "--from", "kueue=v0.19.0", folder).words
    assert "is of v0.15.0, and --from says v0.19.0" in said.partition("other-release")[2]


def test_a_vendors_number_is_no_release_and_its_operators_object_names_what_to_give(repo, rehearse):
    operated = obj("kueue.openshift.io/v1", "Kueue", "cluster", {"config": {}}, namespace="")
    folder = repo({"all.json": text(job("score"), operated, running("kueue", "example.com/kueue-rhel9:v1.1.0"))})
    assert "--from kueue=V" in rehearse("--dry-run", folder).err
    assert "configmap/kueue-manager-config" in gaps_of(reading(folder))["unread-configuration"]


def test_queues_with_no_jobs_get_one_of_each_enabled_kind(inventory_of):
    spare = queues()[1] | {"metadata": {"name": "spare"}}
    config = configuration("batch/job", "trainer.kubeflow.org/trainjob", "ray.io/rayjob")
    inventory = inventory_of(*queues(), spare, config)
    trials.add(inventory, OLD, quiet)
    world = plan(inventory, OLD)
    assert sorted((each.ref.kind, each.queue) for each in world.jobs) == [
        (kind, queue) for kind in ("Job", "TrainJob") for queue in ("gpus", "spare")
    ]
    assert all(f"'limits': {{'{GPU}': '1'}}" in str(each.manifest) for each in world.jobs)
    assert (world.left_out, gaps_of(inventory)) == ([], {})
    assert "ray.io/rayjob" in str(list(inventory.notes))


def test_queues_with_a_job_get_no_more(inventory_of):
    inventory = inventory_of(*queues(), job("score"))
    trials.add(inventory, OLD, quiet)
    assert inventory.trials == []
