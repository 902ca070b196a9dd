"""Worker clusters: which are started, how they are reached, and what a run makes of them."""

import re
import socket
import socketserver
import threading

import psutil
import pytest
from runs import COMMAND, outcomes, run, survivors, under_way

from ktconform.cli.main import main
from ktconform.clusters.base import kueue_configurations
from ktconform.clusters.local.cluster import LocalCluster
from ktconform.clusters.local.forwarder import Forwarder
from ktconform.clusters.local.workers import Workers
from ktconform.dialects.launch import LOOPBACK
from ktconform.kube.history import Change
from ktconform.language.lint import read_suite
from ktconform.language.subjects import Copy, Subject
from ktconform.language.suite import load_spec
from ktconform.language.workers import MANAGING, wanted_by
from ktconform.observe.snapshot import Snapshot
from ktconform.observe.timeouts import LOST_WORKER_SECONDS
from ktconform.releases import catalogue
from ktconform.releases.installs import Source
from ktconform.report import store
from ktconform.runner import logs, plan

DEFAULT = [Source(name, version) for name, version in catalogue.choose(None, None, None).items()]


class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        while data := self.request.recv(100):
            self.request.sendall(data)


@pytest.fixture
def link():
    with socketserver.ThreadingTCPServer((LOOPBACK, 0), Echo) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        forwarder = Forwarder(server.server_address[1])
        yield forwarder
        forwarder.close()
        server.shutdown()


def echoing(link):
    connection = socket.create_connection((LOOPBACK, link.port), timeout=10)
    connection.sendall(b"hello")
    assert connection.recv(100) == b"hello"
    return connection


def test_a_cut_ends_connections_and_refuses_new_ones_until_it_is_restored(link):
    with echoing(link) as connection:
        link.cut()
        assert connection.recv(100) == b""
    with pytest.raises(ConnectionRefusedError):
        echoing(link)
    link.restore()
    echoing(link).close()


def releases_of(sources):
    return [str(each.version) for each in sources]


def test_a_worker_runs_the_managers_programs_unless_a_flag_or_a_step_names_others(tmp_path):
    kueue, *others = DEFAULT
    candidate = Source("kueue", kueue.version, binary=tmp_path / "kueue")
    workers = Workers([candidate, *others], build=None)
    assert workers.sources("", "") == (candidate, *others)
    assert not workers.components()
    workers.choose(str(kueue.version), None)
    assert workers.sources("", "") == (kueue, *others)
    assert [(each.name, each.claimed) for each in workers.components()] == [("workers' Kueue", str(kueue.version))]
    assert releases_of(workers.sources("v0.15.0", "v2.1.0")) == ["v0.15.0", "v2.1.0", "v0.10.1"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--worker-kueue", "newest"], "unknown kueue release 'newest'"),
        (["--worker-trainer", "none"], "a worker runs both"),
        (["--worker-trainer", "v2.0.0"], "cannot run on the local cluster"),
        (["--worker-kueue", "v0.15.0", "--cluster", "kind"], "goes with --cluster local"),
    ],
)
def test_a_bad_release_for_the_workers_is_bad_input(flags, cause, tmp_path, capsys):
    assert main(["run", "--out", str(tmp_path), *flags]) == 2
    assert cause in capsys.readouterr().err


def test_only_the_rule_about_other_releases_asks_for_any():
    asking = (each for each in load_spec().each_scenario() if any(wanted.kueue for wanted in wanted_by(each)))
    assert {each.requirement for each in asking} == {"MKW-17"}


def test_a_cluster_that_starts_no_workers_skips_the_scenarios_and_says_why():
    cluster, spec = LocalCluster(DEFAULT, "1.34", print), load_spec()
    cluster.offers = frozenset()
    rulings = [plan.ruling(spec, each, cluster) for each in spec.each_scenario() if each.profile == "multikueue"]
    assert {(each.outcome, each.reason) for each in rulings} == {
        ("skipped", "it needs worker clusters, which only the local cluster starts")
    }


def test_the_waits_know_the_managers_timeout():
    managing = (each for each in kueue_configurations() if MANAGING in each.all_settings)
    assert {each.changes["multiKueue"]["workerLostTimeout"] for each in managing} == {f"{LOST_WORKER_SECONDS}s"}


def test_the_linter_knows_a_worker_that_no_step_has_asked_for(tmp_path):
    steps = ['Given a worker "east"', 'And a queued Job "train"', 'Then on the worker "eats", "train" is running']
    (tmp_path / "own.feature").write_text("\n".join(["Feature: Own", "Scenario: Typo", *steps]))
    [mistake] = read_suite([tmp_path])[1]
    assert 'called "eats"; did you mean "east"?' in mistake


def test_a_job_means_its_copies_and_their_workloads_and_not_the_workers_own_job():
    def there(kind, name, uid, *, sent=True, owner=None, deleted=False):
        labels = {"kueue.x-k8s.io/multikueue-origin": "multikueue"} if sent else {}
        metadata = {"name": name, "uid": uid, "labels": labels, "ownerReferences": owner and [{"uid": owner}]}
        snapshot.apply(Change({"kind": kind, "metadata": metadata}, deleted, 0, 0))

    def found(subject):
        return [each["metadata"]["uid"] for each in Subject.parse(subject).find(copy, snapshot)]

    snapshot, job = Snapshot(), {"kind": "Job", "metadata": {"name": "train", "uid": "the manager's"}}
    copy = Copy(job, job, job)
    there("Job", "train", "own", sent=False)
    there("Workload", "job-train-00000", "own workload", sent=False, owner="own")
    there("Workload", "job-train-more-00000", "another's")
    there("Workload", "job-train-1a2b3", "ahead")
    assert (found('"train"'), found('the Workloads of "train"')) == ([], ["ahead"])
    there("Job", "train", "first", deleted=True)
    there("Job", "train", "second")
    there("Workload", "job-train-fffff", "extra", sent=False, owner="second")
    assert (found('"train"'), found('the Workloads of "train"')) == (["second"], ["ahead", "extra"])


def test_a_workers_log_is_evidence_and_its_panic_a_finding(tmp_path):
    (log := tmp_path / "kueue.log").write_text("about kt-mkw-02-0a1b2c\npanic: nil map\n")
    files, crashes = logs.scan({"Kueue on worker 1": log}, {"kt-mkw-02-0a1b2c": "MKW-02/trainjob"})
    assert files == {"MKW-02/trainjob": {"worker-1-kueue.log": "about kt-mkw-02-0a1b2c\n"}}
    assert [(each.controller, each.trace) for each in crashes] == [("kueue", "panic: nil map")]


MISTAKEN = """Feature: Own
  @OWN-90
  Rule: Mistaken
  @OWN-90/pods
  Scenario: Mistaken
    Given a worker "east"
    And on the worker "east", a queue
    And a queue with admission check "MultiKueue"
    When a queued Job "train" is created
    Then on the worker "east", "train" is running
    And on the worker "east", "train" gets no Pod
"""


@pytest.mark.cluster
def test_a_job_runs_on_a_real_worker_and_a_failure_there_leaves_evidence_without_credentials(tmp_path):
    (own := tmp_path / "own.feature").write_text(MISTAKEN)
    out = tmp_path / "out"
    flags = ["--features", own, "--features", load_spec().scenarios["MKW-02/trainjob"].folder / "sending.feature"]
    code, report, printed = run(out, *flags, "--only", "MKW-02,OWN-90")
    assert code == 1, printed
    [broken] = [each for each in report.scenarios if each.outcome != "passed"]
    assert outcomes(report) == {"MKW-02/trainjob": "passed", broken.id: "violated"}
    assert broken.findings[0].object.endswith('on the worker "east"')
    assert "Kueue on worker 1" in broken.health
    assert {"east-history.txt", "worker-1-kueue.log"} <= {each.name for each in (out / broken.evidence).iterdir()}
    written = "".join(path.read_text() for path in out.rglob("*") if path.is_file())
    assert not re.search(r"eyJ[\w-]{20}|certificate-authority|\[redacted\]", written + printed)


@pytest.mark.cluster
@pytest.mark.on_demand
def test_a_workers_death_is_an_outage_and_no_process_survives(tmp_path):
    with under_way([*COMMAND, "--out", tmp_path, "--only", "MKW-01/sound,MKW-14"]) as (process, children):
        [server] = [each for each in children if each.name() == "kube-apiserver" and is_workers(each)]
        server.kill()
        assert process.wait(120) == 3
    report = store.load(tmp_path)
    assert [each.part for each in report.problems] == ["API server on worker 1"]
    assert "violated" not in outcomes(report).values()
    assert not survivors(children)


def is_workers(process: psutil.Process):
    """The manager alone has a scheduler."""
    return all(each.name() != "kube-scheduler" or each.cwd() != process.cwd() for each in process.parent().children())
