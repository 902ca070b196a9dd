"""Ctrl-C, SIGTERM and `kill -9` during a real download, a real build and start-up."""

import contextlib
import os
import signal
import subprocess
import sys

import psutil
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from ktconform.releases import catalogue, gomodules, tools
from ktconform.releases.cache import cache_root

pytestmark = pytest.mark.cluster
each_signal = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name)
KWOK = catalogue.program("kwok")


def eventually(check, seconds=120):
    return Retrying(stop=stop_after_delay(seconds), wait=wait_fixed(0.02), reraise=True)(check)


class Home:
    """A cache that shares all but some entries with the real one, and a temporary folder of its own."""

    def __init__(self, folder, without):
        self.cache, self.temporary = folder / "cache", folder / "tmp"
        self.temporary.mkdir()
        for entry in cache_root().glob("*/*"):
            name = entry.relative_to(cache_root())
            if entry.is_dir() and not str(name).startswith(without):
                (self.cache / name).parent.mkdir(parents=True, exist_ok=True)
                (self.cache / name).symlink_to(entry)

    @contextlib.contextmanager
    def up(self):
        env = {**os.environ, "KTCONFORM_CACHE": str(self.cache), "TMPDIR": str(self.temporary)}
        with subprocess.Popen(
            [sys.executable, "-m", "ktconform", "up"],
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A shell starts a background job deaf to Ctrl-C, and these tests may be one.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            try:
                yield process
            finally:
                process.terminate()

    def processes(self):
        """Their command lines. Each has inherited the cache's address, however far down it is."""
        found = psutil.process_iter(["environ", "cmdline"])
        ours = (each for each in found if (each.info["environ"] or {}).get("KTCONFORM_CACHE") == str(self.cache))
        return [" ".join(each.info["cmdline"] or []) for each in ours]

    def interrupt(self, number, when):
        def has_begun():
            assert when()

        def is_empty():
            assert self.processes() == []
            assert list(self.temporary.iterdir()) == []

        with self.up() as process:
            eventually(has_begun)
            process.send_signal(number)
            said = process.communicate()[1]
        if number != signal.SIGKILL:
            assert (process.returncode, said.splitlines()[-1]) == (3, "ktconform: interrupted")
        eventually(is_empty, 20)

    def runs(self, program):
        return any(program in line for line in self.processes())


@pytest.fixture(autouse=True)
def _warm(default_installs):
    gomodules.binary(KWOK, KWOK.newest, print)
    gomodules.source(KWOK, KWOK.newest, print)
    tools.tool("etcd", print)
    tools.kubernetes_server(catalogue.kubernetes_release(None), print)


@each_signal
def test_during_a_download(number, tmp_path, monkeypatch):
    home = Home(tmp_path, without=("tools/etcd", "conda/"))
    home.interrupt(number, when=lambda: any(home.cache.glob("conda/*etcd*")))
    assert not any(home.cache.glob("tools/etcd*/.complete"))
    monkeypatch.setenv("KTCONFORM_CACHE", str(home.cache))
    assert b"etcd Version" in subprocess.check_output([tools.tool("etcd", print), "--version"])


@each_signal
def test_during_a_build(number, tmp_path, monkeypatch):
    home = Home(tmp_path, without=("programs/kwok",))
    home.interrupt(number, when=lambda: home.runs("/link ") or home.runs("/compile "))
    monkeypatch.setenv("KTCONFORM_CACHE", str(home.cache))
    assert not gomodules.is_built(KWOK, KWOK.newest)
    assert b"kwok" in subprocess.check_output([gomodules.binary(KWOK, KWOK.newest, print), "--version"])


@each_signal
def test_during_start_up(number, tmp_path):
    home = Home(tmp_path, without=())
    home.interrupt(number, when=lambda: home.runs("kube-apiserver"))


def test_two_at_once_share_one_download_and_outlive_each_other(tmp_path):
    home = Home(tmp_path, without=("tools/etcd", "conda/"))
    with home.up() as first, home.up() as second:
        flags = [each.stdout.readline() for each in (first, second)]
        assert all(flags)
        assert flags[0] != flags[1]
        first.terminate()
        said = first.communicate()[1]
        clean = [sys.executable, "-m", "ktconform", "clean", *flags[1].split()]
        subprocess.run(clean, env={**os.environ, "TMPDIR": str(home.temporary)}, check=True)
        assert second.poll() is None
        second.terminate()
        said += second.communicate()[1]
    assert said.count("Downloading etcd") == 1
    assert (first.returncode, second.returncode, home.processes()) == (0, 0, [])
