"""A part of the environment fails in the middle of a run."""

import contextlib
import json
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
from runs import COMMAND, outcomes, survivors, under_way

from ktconform.errors import Outage
from ktconform.kube.access import Access
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.report import store

pytestmark = pytest.mark.cluster
on_demand = pytest.mark.on_demand

SOME = ["--only", "ADM-17/every-level,ADM-08,ADM-09,ADM-10,TOL-01,TOL-02,TOL-03,SUS-02,SUS-04,SUS-05", "--workers", "2"]
PROGRAMS = {
    "Kueue": "kueue",
    "Trainer": "trainer-controller-manager",
    "JobSet": "jobset",
    "controller manager": "kube-controller-manager",
    "API server": "kube-apiserver",
    "etcd": "etcd",
}


def program(processes, name):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if Path(process.exe()).name == name:
                return process
    raise AssertionError(f"no {name} is running")


def assert_blames_only(part, process, out):
    said = process.communicate()[0]
    assert process.returncode == 3, said
    report = store.load(out)
    assert report.problems[0].part == part
    assert set(outcomes(report).values()) == {"passed", "could-not-test"}
    assert not report.crashes
    return report


@pytest.mark.parametrize(
    ("part", "blow"),
    [
        pytest.param(part, blow, marks=() if (part, blow) == ("Kueue", "kill") else on_demand)
        for part in PROGRAMS
        for blow in ("kill", "suspend")
    ],
)
def test_a_part_that_dies_or_freezes_is_named(part, blow, tmp_path):
    with under_way([*COMMAND, *SOME, "--out", tmp_path]) as (process, children):
        getattr(program(children, PROGRAMS[part]), blow)()
        assert_blames_only(part, process, tmp_path)
    assert not survivors(children)


@pytest.mark.parametrize(
    "number", [signal.SIGINT, *(pytest.param(each, marks=on_demand) for each in (signal.SIGTERM, signal.SIGKILL))]
)
def test_a_run_that_is_ended_during_a_scenario_leaves_nothing(number, tmp_path):
    with under_way([*COMMAND, *SOME, "--out", tmp_path]) as (process, children):
        scratch = Path(program(children, "etcd").cwd())
        process.send_signal(number)
        if number != signal.SIGKILL:
            assert_blames_only("the run", process, tmp_path)
        assert not survivors(children)
    assert not scratch.exists()


@on_demand
def test_a_full_disk_is_named_and_the_results_so_far_are_kept(tmp_path):
    """The cluster and the report share a small file system, which only this run can see."""
    (small := tmp_path / "small").mkdir()
    script = f"""
        mount -t tmpfs -o size=400m small "$1" || exit
        TMPDIR="$1" {shlex.join([*COMMAND, *SOME])} --out "$1/out"
        code=$?; cp -r "$1/out" "$2"; exit $code
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", small, tmp_path / "out"]
    with under_way(command) as (process, _):
        filler = Path(f"/proc/{process.pid}/root{small}/filler")
        with pytest.raises(OSError, match="No space"), open("/dev/zero", "rb") as zeros, filler.open("wb", 0) as file:
            shutil.copyfileobj(zeros, file)
        assert_blames_only("disk", process, tmp_path / "out")


@contextlib.contextmanager
def standing_cluster():
    with under_way([sys.executable, "-m", "ktconform", "up"], until="--kubeconfig") as (process, children):
        kubeconfig = Path(program(children, "etcd").cwd()) / "ktconform.kubeconfig"
        yield kubeconfig, children
        process.terminate()


def on_existing(kubeconfig, out):
    releases = ["--kueue", "v0.19.2", "--trainer", "v2.4.0", "--jobset", "v0.13.0"]
    where = ["--cluster", "existing", "--kubeconfig", kubeconfig, "--context", "ktconform", "--yes"]
    return [*COMMAND, *SOME, *releases, *where, "--out", out]


@on_demand
def test_a_frozen_controller_that_is_not_our_process_is_known_by_its_silence(tmp_path):
    with standing_cluster() as (kubeconfig, children), under_way(on_existing(kubeconfig, tmp_path)) as (process, _):
        jobset = program(children, "jobset")
        jobset.suspend()
        assert_blames_only("JobSet", process, tmp_path)


@on_demand
def test_cut_watches_withhold_every_later_pass(tmp_path):
    cut, streams = threading.Event(), []

    class Relay(BaseHTTPRequestHandler):
        """Passes requests on to the real server until the cut. After it, each watch ends at once."""

        def relay(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            headers = {name: self.headers[name] for name in ("Accept", "Content-Type")}
            try:
                response = api.open(self.command, self.path, body, headers=headers, stream=True, timeout=600)
                code, chunks = response.status, response.stream(amt=None)
                if "watch=true" in self.path:
                    streams.append(response)
                    chunks = [] if cut.is_set() else chunks
            except (Refused, Outage) as error:
                status = {"reason": getattr(error, "reason", ""), "message": getattr(error, "message", str(error))}
                code, chunks = getattr(error, "code", 502), [json.dumps(status).encode()]
            self.send_response(code)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            with contextlib.suppress(Exception):
                for chunk in chunks:
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
                self.wfile.write(b"0\r\n\r\n")

        do_GET = do_POST = do_PATCH = do_DELETE = relay

        def log_message(self, *_):
            pass

    with standing_cluster() as (kubeconfig, _), ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        api = Api(Access(str(kubeconfig), "ktconform"))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        config = json.loads(kubeconfig.read_text())
        config["clusters"][0]["cluster"] = {"server": f"http://127.0.0.1:{server.server_port}"}
        config["users"][0]["user"] = {}
        (relayed := tmp_path / "relayed").write_text(json.dumps(config))
        with under_way(on_existing(relayed, tmp_path)) as (process, _):
            cut.set()
            for stream in streams:
                with contextlib.suppress(Exception):
                    stream.shutdown()
            assert "gap in the watch" in assert_blames_only("API server", process, tmp_path).problems[0].cause
        server.shutdown()


@on_demand
def test_two_runs_at_once_do_not_disturb_each_other(tmp_path):
    both = [subprocess.Popen([*COMMAND, *SOME, "--out", tmp_path / name], stdout=subprocess.DEVNULL) for name in "ab"]
    assert [process.wait() for process in both] == [0, 0]
    assert outcomes(store.load(tmp_path / "a")) == outcomes(store.load(tmp_path / "b"))
