import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from ktconform.errors import Outage
from ktconform.releases.processes import Processes, abandoned_folders

# Starts a child that has a child of its own, and forks a worker that outlives a `kill -9`.
OWNER = """
import os, signal, subprocess, sys
from ktconform.releases.processes import Processes
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup it is inherited as ignored.
with Processes(if_killed=["touch", sys.argv[1]]) as processes:
    script = "sleep 600 & echo $$ $!; wait"
    child = processes.spawn("sh", ["sh", "-c", script], processes.scratch / "log", stdout=subprocess.PIPE)
    pids = child.stdout.readline().decode()
    if not os.fork():
        sys.stdin.read()
        os._exit(0)
    print(processes.scratch, pids, end="", flush=True)
    sys.stdin.read()
"""


def eventually(check):
    Retrying(stop=stop_after_delay(30), wait=wait_fixed(0.05), reraise=True)(check)


def lives(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGHUP])
def test_nothing_outlives_its_owner(number, tmp_path):
    command = [sys.executable, "-c", OWNER, tmp_path / "last-wish"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as owner:
        scratch, *pids = owner.stdout.readline().split()
        assert [lives(int(pid)) for pid in pids] == [True, True]
        owner.send_signal(number)

        def all_gone():
            assert not any(lives(int(pid)) for pid in pids)
            assert not Path(scratch).exists()

        eventually(all_gone)
    assert (tmp_path / "last-wish").exists()


def test_closing_ends_the_children_and_runs_no_last_wish(tmp_path):
    with Processes(if_killed=["touch", tmp_path / "last-wish"]) as processes:
        child = processes.spawn("sleep", ["sleep", "600"], processes.scratch / "log")
        assert processes.scratch.stat().st_mode & 0o077 == 0
    processes.close()
    assert child.poll() == -signal.SIGKILL
    assert not processes.scratch.exists()
    assert not (tmp_path / "last-wish").exists()


def test_a_failure_carries_the_end_of_the_log():
    with Processes() as processes, pytest.raises(Outage, match="exit code 7") as caught:
        processes.run("build", ["sh", "-c", "echo no space >&2; exit 7"])
    assert caught.value.log == "no space"


def test_only_our_own_unheld_folders_count_as_abandoned(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "ktconform-report").mkdir()
    with Processes() as live:
        dead = tmp_path / "ktconform-dead"
        dead.mkdir()
        for name in os.listdir(live.scratch):
            (dead / name).touch()
        assert list(abandoned_folders()) == [dead]
