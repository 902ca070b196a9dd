"""The user's own configuration and gates are in force, and the reports say so."""

from dataclasses import replace

import pytest
import yaml

from ktconform.clusters import gates, shipped
from ktconform.clusters.base import kueue_configurations
from ktconform.clusters.existing.configuration import MANAGE_ALL, Configuration
from ktconform.clusters.kind.controller import KindController
from ktconform.clusters.kind.node_images import LoadableImage
from ktconform.clusters.local.cluster import LocalCluster
from ktconform.clusters.user_settings import UserSettings
from ktconform.dialects.kueue_config import KueueConfiguration
from ktconform.errors import BadInput, Outage
from ktconform.kube.objects import dig, merged
from ktconform.language.suite import load_spec
from ktconform.releases import catalogue
from ktconform.releases.installs import Source
from ktconform.report.diff import changes, wording
from ktconform.report.formats import html, markdown
from ktconform.report.model import Report
from ktconform.spec.model import Creation
from ktconform.spec.versions import Version

HEAD = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration"}
JOBS_ONLY = {"integrations": {"frameworks": ["batch/job"]}}
PLAIN = KueueConfiguration("plain", [])


def given(gates=None, **content):
    return UserSettings(Configuration(HEAD | JOBS_ONLY | content, "mine.yaml"), gates or {})


def files_of(user):
    shipped = HEAD | {"pprofBindAddress": ""}
    version = Version.parse("v0.19.2")
    return [user.kueue_config(each, shipped, version, "kueue-system") for each in user.configurations()]


def offered(user):
    return {setting for each in user.configurations() for setting in each.all_settings}


@pytest.mark.parametrize(
    "content",
    [{}, {"manageJobsWithoutQueueName": False}, {"waitForPodsReady": {"timeout": "9m"}, "typo": {"kept": 1}}],
)
def test_the_file_runs_as_it_is_and_later_phases_only_add_to_it(content):
    user = given(**content)
    first, *later = files_of(user)
    assert first == user.file.content
    assert later
    assert all(merged(each, first) == each and "pprofBindAddress" not in each for each in later)


def test_a_setting_that_the_file_contradicts_is_not_offered():
    impatient = next(each for each in kueue_configurations() if each.name == "impatient").settings[0]
    assert {MANAGE_ALL, impatient, "without its JobSet integration"} <= offered(given())
    contrary = given(manageJobsWithoutQueueName=False, waitForPodsReady={"timeout": "9m"})
    assert not {MANAGE_ALL, impatient, "without its Job integration"} & offered(contrary)
    assert "without fair sharing" not in offered(given(fairSharing={"preemptionStrategies": ["LessThanInitialShare"]}))
    assert not {local for each in kueue_configurations() for local in each.local_settings} & offered(given())


def queueing(kind):
    return replace(load_spec().scenarios["TOL-01/tolerated"], creates=(Creation(kind, "a", queued=True),))


def test_what_the_file_rules_out_has_a_reason():
    assert not given().obstacle(queueing("Job"), 1)
    assert "TrainJob integration" in given().obstacle(queueing("TrainJob"), 1)
    assert "blockAdmission" in given(waitForPodsReady={"blockAdmission": True}).obstacle(queueing("Job"), 1)
    opt_in = given(managedJobsNamespaceSelector={"matchLabels": {"batch": "yes"}})
    assert (opt_in.namespace_labels, opt_in.obstacle(queueing("Job"), 1)) == ({"batch": "yes"}, "")


def test_a_scenarios_gates_win_over_the_users():
    user = UserSettings(gates={"kueue": {"A": True, "B": True}})
    asked = KueueConfiguration("asked", [], kueue_gates={"B": False}, trainer_gates={"C": True})
    assert [user.gates_of(name, asked) for name in ("kueue", "trainer")] == [{"A": True, "B": False}, {"C": True}]


@pytest.mark.parametrize("arguments", [["--feature-gates=A=true, B=False"], ["-feature-gates", "A=1,B=false,"]])
def test_gates_are_read_from_a_command_line_over_a_file(arguments):
    found = gates.in_force({"featureGates": {"B": True, "C": True}}, ["--config=x", *arguments])
    assert found == {"A": True, "B": False, "C": True}


@pytest.mark.parametrize(
    ("in_file", "arguments", "file_after"),
    [
        ({}, ["--config=c", "--feature-gates=Own=true,A=false"], None),
        ({"featureGates": {"A": True}}, ["--config=c"], {"A": False, "Own": True}),
    ],
)
def test_on_kind_gates_go_into_the_flag_or_the_file_and_replace_the_pod(in_file, arguments, file_after, tmp_path):
    container = {"name": "manager", "image": "kueue", "args": ["--config=c", "--feature-gates=Own=true"]}
    metadata = {"name": "kueue-controller-manager", "namespace": "kueue-system"}
    objects = [
        {"kind": "Deployment", "metadata": metadata, "spec": {"template": {"spec": {"containers": [container]}}}},
        {"kind": "ConfigMap", "metadata": metadata, "data": {shipped.CONFIG_KEY: yaml.safe_dump(HEAD)}},
    ]
    kueue = KindController("kueue", objects, LoadableImage("given", "sha256:1", "loaded:1"), tmp_path / "log", 1.0)
    before, after = kueue.manifests(HEAD | in_file), kueue.manifests(HEAD | in_file, {"A": False})
    assert dig(after[0], "spec.template.spec.containers[0].args") == arguments
    assert shipped.configuration(after).get("featureGates") == file_after
    assert dig(after[0], "spec.template.metadata") != dig(before[0], "spec.template.metadata")
    assert kueue.gates == {"A": False, "Own": True}


def test_only_a_refusal_of_the_users_own_settings_is_bad_input():
    refusal = '{"level":"error","msg":"Unable to load the configuration","error":"unknown field x"}'

    def raised(user, log, configuration=PLAIN):
        with pytest.raises((BadInput, Outage)) as error, user.explaining_refusals(configuration, is_first=True):
            raise Outage("Kueue", "the process exited with code 1", log)
        return error.type, "unknown field x" in str(error.value)

    assert raised(given(), refusal) == (BadInput, True)
    assert raised(given(), refusal, KueueConfiguration("asked", [], kueue_gates={"A": True})) == (Outage, True)
    assert raised(given(), '{"level":"error","msg":"Unable to start","error":"no route"}') == (Outage, False)
    assert raised(UserSettings(), refusal) == (Outage, False)


def test_reports_and_diffs_show_the_settings_and_no_secret():
    plugin = {"clusterProfile": {"providers": [{"execConfig": {"env": [{"name": "KEY", "value": "hush"}]}}]}}
    old = Report(format=1, scenarios=[], settings=given().record())
    new = Report(format=1, scenarios=[], settings=given({"kueue": {"A": True}}, multiKueue=plugin).record())
    assert all("mine.yaml" in each.render(new) and "A=true" in each.render(new) for each in (html, markdown))
    assert "hush" not in new.model_dump_json()
    gate_note, file_note = wording.notes(changes.compare(old, new))
    assert gate_note == "the feature gates differ: none set, then Kueue A=true"
    assert "differ in multiKueue" in file_note


@pytest.mark.cluster
def test_the_controllers_get_their_gates_and_trainer_restarts_only_for_its_own():
    sources = [Source(name, version) for name, version in catalogue.choose(None, None, None).items()]
    user = UserSettings(gates={"kueue": {"PartialAdmission": False}})
    with LocalCluster(sources, catalogue.kubernetes_release(None), print, user=user) as cluster:
        cluster.prepare()
        cluster.start("test", PLAIN)
        assert cluster.gates["kueue"]["PartialAdmission"] is False
        assert '"PartialAdmission":false' in cluster.logs()["Kueue"].read_text()
        trainer = cluster.pids()["Trainer"]
        cluster.configure(KueueConfiguration("on", [], kueue_gates={"PartialAdmission": True}))
        assert (cluster.gates["kueue"]["PartialAdmission"], cluster.pids()["Trainer"]) == (True, trainer)
        cluster.configure(KueueConfiguration("off", [], trainer_gates={"TrainJobStatus": False}))
        assert cluster.gates["trainer"] == {"TrainJobStatus": False}
        assert cluster.pids()["Trainer"] != trainer
        with pytest.raises(Outage, match=r"refuses its settings.*NoSuchGate"):
            cluster.configure(KueueConfiguration("unknown", [], kueue_gates={"NoSuchGate": True}))
