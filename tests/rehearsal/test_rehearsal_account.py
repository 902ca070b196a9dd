"""The account of the input, and the answer that is built from it."""

import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from productions import KUEUE, QUEUE, configuration, exported, job, obj, pod_template, queues, text, varied

from ktconform.errors import BadInput
from ktconform.rehearsal import model
from ktconform.rehearsal.account import account, mark
from ktconform.rehearsal.gaps import GAPS
from ktconform.rehearsal.inputs import documents
from ktconform.rehearsal.inputs.inventory import Inventory, read, read_settings
from ktconform.rehearsal.inputs.sources import Text
from ktconform.rehearsal.judge.answer import answer
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.model import Item, Rehearsal, Setting, Step, Verdict
from ktconform.rehearsal.plan import configs
from ktconform.rehearsal.plan.world import plan
from ktconform.rehearsal.render import markdown, outputs
from ktconform.rehearsal.request import Request, releases

UPGRADE = ("--from", "kueue=v0.19.0", "--to", "kueue=v0.19.2")
REQUEST = Request(*releases("kueue=v0.19.0", "kueue=v0.19.2"), "1.34")
CLEAN = [*queues(), job("score"), configuration()]
GATES = {"controllerManager": {"featureGates": [{"name": "A", "enabled": True}]}}
RAY = obj("ray.io/v1", "RayJob", "tune", {"entrypoint": "x"}, labels={QUEUE: "gpus"})
OPERATED = obj("kueue.openshift.io/v1", "Kueue", "cluster", {"config": {}}, namespace="")
WEBHOOKS = "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"


def items_of(inventory):
    return account(REQUEST, inventory, plan(inventory, REQUEST.old))


def gaps_of(inventory):
    return {item.gap for item in items_of(inventory) if item.gap}


def argo(**source):
    return obj("argoproj.io/v1alpha1", "Application", "app", {"source": source})


def flux(**spec):
    return obj("helm.toolkit.fluxcd.io/v2", "HelmRelease", "release", spec)


def manager(name="kueue-controller-manager", image="example.com/kueue:v0.19.0", gates="A=true"):
    container = {"name": "manager", "image": image, "args": [f"--feature-gates={gates}"] if gates else []}
    return obj("apps/v1", "Deployment", name, {"template": {"spec": {"containers": [container]}}})


def hook(service, *resources):
    return [{"clientConfig": {"service": {"name": service}}, "rules": [{"resources": list(resources)}]}]


HARMLESS = {
    "README.md": f"Label a job with {QUEUE}.",
    "LICENSE": "Anyone may use this.",
    ".gitignore": "*.tmp",
    ".git/old.json": text(job("old")),
    ".github/workflows/ci.yml": "on: push",
    "empty.yaml": "",
    "out/rehearsal.json": json.dumps({"format": 1, "notes": ["config.kueue.x-k8s.io/v1beta2"]}),
    "web.json": text(obj("v1", "Service", "web", {"ports": []}), obj("v1", "ConfigMap", "web", data={"a": "b"})),
    "role.json": text(obj("rbac.authorization.k8s.io/v1", "Role", "r", rules=[{"apiGroups": ["kueue.x-k8s.io"]}])),
    "chart.json": text(argo(chart="grafana", helm={"valueFiles": ["values.yaml"]})),
    "own-hooks.json": text(obj(*WEBHOOKS, "own", webhooks=hook("kueue-webhook-service", "pods"))),
    "other-hooks.json": text(obj(*WEBHOOKS, "certificates", webhooks=hook("certificates", "issuers"))),
    "quota.json": text(obj("v1", "ResourceQuota", "cap", {"hard": {"pods": 1}}, namespace="elsewhere")),
}
DOUBTFUL = [
    (".jobs.yaml", yaml.safe_dump(job("hidden")), "unread-input"),
    (".overlay/config.yaml", yaml.safe_dump(configuration("pod")), "unread-configuration"),
    ("jobs.yaml.j2", yaml.safe_dump(job("templated")), "unread-input"),
    ("export.tgz", "", "unread-input"),
    ("kueue.tf", 'set { name = "controllerManager.featureGates[0].name" }', "unread-configuration"),
    ("patch.yaml", "- {op: add, path: /spec/template/spec/containers/0/args/-, value: x}", "unread-configuration"),
    ("part.yaml", "waitForPodsReady: {timeout: 1m}", "unread-configuration"),
    ("operator.json", text(OPERATED), "unread-configuration"),
    ("files.json", text(argo(chart="kueue", helm={"valueFiles": ["prod.yaml"]})), "unread-configuration"),
    ("set.json", text(argo(chart="kueue", helm={"parameters": [{"name": "featureGates"}]})), "unread-configuration"),
    ("from.json", text(flux(chartRef={"name": "kueue"}, valuesFrom=[{"name": "values"}])), "unread-configuration"),
    ("unnamed.json", text(flux(chartRef={"name": "queueing"}, values=GATES)), "unread-configuration"),
    ("runtimes.yaml", "runtimes: {torchDistributed: {enabled: true}}", "objects-not-rehearsed"),
    ("teams.json", text(argo(path="teams/vision")), "unread-input"),
    ("flow.json", text(obj("argoproj.io/v1alpha1", "Workflow", "w", {"a": yaml.dump(job("j"))})), "unread-input"),
    ("page.json", json.dumps({"kind": "List", "metadata": {"continue": "x"}, "items": []}), "partial-export"),
    ("hooks.json", text(obj(*WEBHOOKS, "sidecars", webhooks=hook("injector", "pods"))), "policies"),
    ("cap.json", text(obj("v1", "ResourceQuota", "quota", {"hard": {"pods": 1}})), "policies"),
    ("ray.json", text(RAY), "other-kinds"),
    ("old.json", text(manager(image="example.com/kueue:v0.15.0")), "other-release"),
    ("load.json", text(obj(KUEUE, "Workload", "prebuilt", {"queueName": "gpus"})), "objects-not-rehearsed"),
]


def test_an_ordinary_repository_has_no_gap(saved, tmp_path):
    for name, content in {"all.json": text(*CLEAN), **HARMLESS}.items():
        saved(content, name)
    assert gaps_of(read([str(tmp_path)])) == set()


@pytest.mark.parametrize(("name", "content", "gap"), DOUBTFUL, ids=[name for name, _, _ in DOUBTFUL])
def test_what_could_hide_harm_is_a_named_gap(saved, tmp_path, name, content, gap):
    saved(text(*CLEAN), "all.json")
    saved(content, name)
    assert gaps_of(read([str(tmp_path)])) == {gap}


def test_a_link_to_a_folder_outside_is_a_gap(saved, tmp_path):
    saved(text(*CLEAN), "repo/all.json")
    (tmp_path / "repo" / "more").symlink_to(Path(saved(text(job("far")), "far/job.json")).parent)
    assert gaps_of(read([str(tmp_path / "repo")])) == {"unread-input"}


@pytest.mark.parametrize(
    ("holder", "name", "content"),
    [
        (OPERATED, "deployment.json", text(manager())),
        (argo(chart="kueue", helm={"valueFiles": ["$values/prod.yaml"]}), "prod.yaml", yaml.safe_dump(GATES)),
        (argo(path="./teams/vision"), "teams/vision/job.json", text(job("more"))),
        (
            flux(chartRef={"name": "kueue"}, valuesFrom=[{"name": "kueue-values"}]),
            "values.json",
            text(obj("v1", "ConfigMap", "kueue-values", data={"values.yaml": yaml.safe_dump(GATES)})),
        ),
    ],
)
def test_a_gap_closes_when_what_it_lacks_is_given(saved, tmp_path, holder, name, content):
    saved(text(*CLEAN, holder), "all.json")
    saved(content, name)
    assert gaps_of(read([str(tmp_path)])) == set()


def test_an_export_needs_its_configuration(inventory_of):
    export = [*queues(), *exported(job("score"), "running")]
    assert gaps_of(inventory_of(*export)) == {"no-configuration"}
    assert gaps_of(inventory_of(*export, configuration())) == set()


def test_an_empty_file_that_is_named_is_a_gap(saved):
    assert gaps_of(read([saved(text(*CLEAN)), saved("", "export.yaml")])) == {"partial-export"}


def test_settings_are_read_from_a_flux_release_and_from_a_patch(saved, inventory_of):
    assert inventory_of(flux(chartRef={"name": "kueue"}, values=GATES)).settings["kueue"].gates == {"A": True}
    patch = yaml.safe_dump({"data": {"config.yaml": yaml.safe_dump(configuration())}})
    assert read([saved(patch)]).settings["kueue"].config == configuration()


def test_an_add_on_is_not_taken_for_kueue(inventory_of):
    assert not inventory_of(manager("ci-kueue-controller-manager", "example.com/ci-kueue:3")).settings["kueue"].gates
    assert inventory_of(manager(image="example.com/mirrored:3")).settings["kueue"].gates == {"A": True}


def test_a_job_with_no_namespace(rehearse, saved):
    homeless = job("score")
    del homeless["metadata"]["namespace"]
    path = saved(text(*queues(), homeless))
    said = rehearse(*UPGRADE, "--dry-run", path).words
    assert "LocalQueue team/gpus" in said.partition("GAPS")[2]
    assert "--accept namespace" in said
    said = rehearse(*UPGRADE, "--dry-run", "--namespace", "team", path).words
    assert "Job team/score" in said
    assert "GAPS" not in said


@pytest.mark.parametrize(
    ("new", "has_new_config", "gates"),
    [([configuration("pod")], True, {"A": True}), ([manager(gates="")], False, {})],
)
def test_new_settings_replace_only_what_they_give(saved, inventory_of, new, has_new_config, gates):
    inventory = inventory_of(*CLEAN, manager())
    result = inventory.settings.overlaid(read_settings(saved(text(*new), "new.json"), inventory))["kueue"]
    assert (result.config, result.gates) == (configuration("pod") if has_new_config else configuration(), gates)


@pytest.mark.parametrize(("edits", "is_carried_over"), [({}, False), ({"controller": {}}, True)])
def test_only_an_edited_configuration_of_trainer_is_carried_over(inventory_of, monkeypatch, edits, is_carried_over):
    head = {"apiVersion": "config.trainer.kubeflow.org/v1alpha1", "kind": "Configuration"}
    old, new = (head | {"certManagement": {field: "a"}} for field in ("webhookServiceName", "serviceName"))
    monkeypatch.setattr(configs.shipped, "configuration", lambda manifests: manifests[0])
    inventory = inventory_of(old | edits)
    configs.setup(SimpleNamespace(name="trainer", manifests=[old]), inventory.settings["trainer"], [], inventory.notes)
    carried = inventory.settings.overlaid(None)["trainer"]
    result = configs.setup(SimpleNamespace(name="trainer", manifests=[new]), carried, [], inventory.notes)
    assert result.config == (old | edits if is_carried_over else new)


def test_a_job_that_changes_in_to_config_is_refused(saved, inventory_of):
    read_settings(saved(text(*CLEAN), "same.json"), inventory_of(*CLEAN))
    with pytest.raises(BadInput, match=r"new\.json:\d+: .*Job team/score cannot be applied"):
        read_settings(saved(text(job("score", gpus=2), configuration()), "new.json"), inventory_of(*CLEAN))


def test_a_controller_with_new_settings_is_restarted_though_its_release_stays():
    pair = releases("trainer=v2.3.0", "trainer=v2.4.0")
    assert Request(*pair, "1.34", reconfigured=frozenset({"kueue"})).steps() == [["kueue"], ["jobset", "trainer"]]


def test_a_dry_run_shows_the_new_settings_and_no_credential(rehearse, saved):
    def config(secret, qps):
        plugin = {"args": [f"--token={secret}"], "env": [{"name": "TOKEN", "value": secret}]}
        profile = {"clusterProfile": {"credentialsProviders": [{"name": "p", "execConfig": plugin}]}}
        return configuration(multiKueue=profile, clientConnection={"qps": qps})

    new, old = saved(text(config("hunter3", 1)), "new.json"), saved(text(job("j"), config("hunter2", 50)))
    said = rehearse(*UPGRADE, "--dry-run", "--to-config", new, old).words
    assert "execConfig.args" in said
    assert "hunter" not in said
    assert "--accept installation-changes" in said


def test_an_unknown_gap_is_bad_input(rehearse):
    result = rehearse("--dry-run", "--accept", "policies,everything")
    assert result.code == 2
    assert "'everything'" in result.err


def test_bad_input_leaves_no_earlier_answer_in_place(rehearse, saved, tmp_path):
    saved("{}", "out/rehearsal.json")
    assert rehearse(*UPGRADE, saved("a: [")).code == 2
    assert not (tmp_path / "out" / "rehearsal.json").exists()


def test_closed_standard_input(rehearse, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    result = rehearse(*UPGRADE, "-")
    assert (result.code, "it is closed" in result.err) == (2, True)


def test_a_tagged_value_is_not_echoed(rehearse, saved):
    assert "hunter2" not in rehearse(*UPGRADE, saved("kind: Secret\npassword: !hunter2\n")).err


def test_too_many_values_are_refused_before_parsing(monkeypatch):
    monkeypatch.setattr(documents, "_Builder", None)
    with pytest.raises(BadInput, match="more than 20,000,000 values"):
        list(documents.documents("file", "[" + "1," * documents.MAX_VALUES + "1]"))


POOL = [
    *varied(),
    *(each for _, content, _ in DOUBTFUL if content.startswith('{\n "api') for each in json.loads(content)["items"]),
    obj("v1", "Service", "web", {"ports": []}),
    obj("v1", "Node", "node", namespace=""),
    obj("v1", "Namespace", "team", namespace=""),
    obj("v1", "ServiceAccount", "unused"),
    obj("apps/v1", "DaemonSet", "agent", {"template": pod_template()}),
    obj("apps/v1", "ReplicaSet", "loose", {"template": pod_template()}),
    obj(KUEUE, "AdmissionCheck", "check", {"controllerName": "example.com/check"}, namespace=""),
]


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.lists(st.sampled_from(POOL), max_size=12), max_size=3),
    st.sets(st.sampled_from(["fairSharing", "waitForPodsReady", "pprofBindAddress", "unheardOf"])),
)
def test_no_input_is_lost_from_the_account(files, sections):
    found = [Text(f"file-{number}", text(*objects)) for number, objects in enumerate(files)]
    found += [Text("config", text(configuration(**dict.fromkeys(sections, "x")))), Text("notes.txt", None, False)]
    items = items_of(Inventory().read(found))
    expected = {each.name for each in found} | {f"Kueue {section}" for section in sections}
    for subject in expected | {str(Ref.of(each)) for objects in files for each in objects}:
        assert len({item.status for item in items if subject in item.subjects}) == 1, subject
    assert {item.gap for item in items if item.status == "gap"} <= GAPS.keys()


def test_every_gap_that_the_source_records_can_be_accepted_and_is_documented():
    package = Path(model.__file__).parent
    source = "".join(file.read_text() for file in package.rglob("*.py"))
    assert set(re.findall(r'\.gap\(\s*"([a-z-]+)"', source)) <= GAPS.keys()
    manual = (Path(__file__).parents[2] / "docs" / "operators.md").read_text()
    assert [name for name in GAPS if f"| `{name}` |" not in manual] == []


def rehearsal(*outcomes, accepted=False, **more):
    """The last job is in a gap."""
    objects = [Verdict(kind="Job", name=f"j{n}", outcome=outcome) for n, outcome in enumerate(outcomes)]
    subjects = [f"Job j{len(outcomes) - 1}"]
    items = [Item(status="gap", gap="policies", what="<b>untried</b>", subjects=subjects, accepted=accepted)]
    mark(objects, items)
    return Rehearsal(objects=objects, account=items, **more)


STEPS = {"path": model.Path(steps=[Step(text="Pause.")], works=True)}


@pytest.mark.parametrize(
    ("outcomes", "more", "word", "said"),
    [
        (["unaffected"], {}, "inconclusive", "`--accept policies`"),
        (["unaffected"], {"accepted": True}, "safe", "You accepted 1 gap: `policies`"),
        (["unaffected", "not-rehearsed"], {"accepted": True}, "safe", "that could be rehearsed"),
        (["not-rehearsed", "unaffected", "unaffected"], {"accepted": True}, "inconclusive", "2 jobs tried"),
        (["not-rehearsed"], {"accepted": True}, "inconclusive", "there is no other"),
        (["broken"], {"accepted": True}, "not-safe", "breaks 1 job"),
        (["broken", "not-rehearsed"], STEPS, "not-safe", "Only the gaps keep"),
        (["broken", "not-rehearsed"], STEPS | {"accepted": True}, "safe-after-steps", "You accepted"),
    ],
)
def test_gaps_decide_the_answer(outcomes, more, word, said):
    result = answer(rehearsal(*outcomes, **more))
    assert result.word == word
    assert said in result.summary


def test_every_format_shows_gaps_and_changed_settings(rehearse, tmp_path):
    change = Setting(controller="kueue", effect="changed", field="fairSharing", summary="fairSharing is off.")
    record = rehearsal("unaffected", accepted=True, configuration=[change])
    outputs.write_all(record, tmp_path)
    shown = rehearse("--show", tmp_path)
    assert shown.objects["j0"]["gaps"] == ["policies"]
    assert "fairSharing is off." in answer(record).summary
    for page in (shown.words, markdown.render(record), outputs.html(record)):
        assert "safe, with 1 accepted gap and changed settings" in page.lower()
        assert "gap: policies" in page
    assert "<b>untried" not in markdown.render(record) + outputs.html(record)
