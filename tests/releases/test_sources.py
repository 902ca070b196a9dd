"""Where programs come from. Every registry and mirror here is on loopback, and nothing is built."""

import contextlib
import os
import platform
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from ktconform.cli.main import main
from ktconform.errors import BadInput, Outage
from ktconform.releases import catalogue, gomodules, gosettings, images, installs, manifests, tools
from ktconform.releases.cache import cached
from ktconform.runner.meter import Meter

KWOK = catalogue.program("kwok")


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Fetches KWOK into a cache that has only our tools. A note takes the place of a build."""
    crane = tools.tool("crane", print)
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/tools").symlink_to(crane.parents[2])
    monkeypatch.setenv("KTCONFORM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(manifests, "is_rendered", lambda *_: True)
    monkeypatch.setattr(manifests, "released", lambda *_: [])

    def build(program, version, say):
        return cached(f"programs/kwok-{version}", lambda folder: (folder / "kwok").write_text("built"), say) / "kwok"

    def fetch(way, mirror):
        monkeypatch.setenv("KTCONFORM_SOURCE", way)
        monkeypatch.setenv("KTCONFORM_REGISTRY_MIRROR", mirror)
        said = []
        (install,) = installs.fetch([installs.Source("kwok", KWOK.newest)], said.append)
        return install.binary.read_text(), " ".join(said)

    monkeypatch.setattr(gomodules, "binaries", lambda releases, say: [build(*each, say) for each in releases])
    return fetch


@pytest.fixture
def mirror(registry, tmp_path):
    (tmp_path / "kwok").write_text("from the image")
    registry.publish(images.official(KWOK, KWOK.newest, "sources"), tmp_path / "kwok")
    return f"{registry.host}/sources"


@pytest.mark.parametrize(("way", "got"), [("auto", "from the image"), ("images", "from the image"), ("go", "built")])
def test_each_way_on_an_empty_cache(way, got, fetch, mirror):
    assert fetch(way, mirror)[0] == got


def test_auto_takes_what_is_cached_first(fetch, mirror):
    fetch("images", mirror)
    assert fetch("auto", mirror) == ("from the image", "")
    fetch("go", mirror)
    assert fetch("auto", mirror) == ("built", "")


def test_a_download_goes_on_beside_a_build_and_its_failure_does_not_end_the_build(fetch, monkeypatch):
    began, build = threading.Event(), gomodules.binaries

    def download():
        began.set()
        raise Outage("download of etcd", "no answer")

    monkeypatch.setenv("KTCONFORM_SOURCE", "go")
    monkeypatch.setattr(gomodules, "binaries", lambda *arguments: began.wait(30) and build(*arguments))
    (install,) = installs.fetch([installs.Source("kwok", KWOK.newest)], print, meanwhile=download)
    assert install.binary.read_text() == "built"


def test_auto_builds_what_a_registry_lacks_and_images_does_not(fetch, registry):
    with pytest.raises(BadInput, match="does not exist"):
        fetch("images", f"{registry.host}/empty")
    got, said = fetch("auto", f"{registry.host}/empty")
    assert (got, "will be built with Go" in said) == ("built", True)


def test_auto_gives_up_on_a_silent_registry_within_seconds(fetch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        began = time.monotonic()
        got, said = fetch("auto", f"127.0.0.1:{silent.getsockname()[1]}")
    assert (got, "did not finish in 5 s" in said) == ("built", True)
    assert time.monotonic() - began < 25


def test_a_mistyped_source_is_bad_input(fetch, closed_port):
    with pytest.raises(BadInput, match="KTCONFORM_SOURCE is 'docker': choose from auto, images, go"):
        fetch("docker", f"127.0.0.1:{closed_port}")


@pytest.mark.parametrize(
    ("proxies", "sole"),
    [
        ("https://proxy.golang.org,direct", "https://proxy.golang.org"),
        ("https://ours.example/go/", "https://ours.example/go"),
        ("https://ours.example,off", "https://ours.example"),
        ("https://ours.example,direct", ""),
        ("https://ours.example|https://other.example", ""),
        ("file:///modules", ""),
    ],
)
def test_only_a_proxy_with_the_last_word_is_asked_early(proxies, sole, tmp_path, monkeypatch):
    (tmp_path / "env").write_text(f"GOFLAGS=-mod=mod\nGOPROXY={proxies}\n")
    monkeypatch.setenv("GOENV", str(tmp_path / "env"))
    monkeypatch.delenv("GOPROXY", raising=False)
    assert gosettings.sole_proxy() == sole


def test_a_login_comes_from_netrc_for_its_own_host_alone(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine ours.example login me password hush\ndefault login any password one\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert [gosettings.login(f"https://{host}.example/go") for host in ("ours", "other")] == ["me:hush", ""]


@pytest.mark.parametrize(("own", "is_used"), [("go1.99.0", True), ("go1.9.0", False)])
def test_without_a_checksum_database_no_toolchain_is_fetched(own, is_used, tmp_path, monkeypatch):
    for name, version in (("go", own), ("conda-go", "go1.20.0")):
        answer = f'[ "$1" = env ] && echo {version} || echo \'{{"Dir": "{name} \'$GOTOOLCHAIN\'"}}\''
        (tmp_path / name).write_text(f"#!/bin/sh\n{answer}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("GOSUMDB", "off")
    monkeypatch.setattr(gomodules, "tool", lambda *_: tmp_path / "conda-go")
    assert gomodules.source(KWOK, KWOK.newest, print) == Path("go local" if is_used else "conda-go local")


def test_a_conda_mirror_is_asked_and_its_login_is_never_shown(tmp_path, monkeypatch):
    asked = []

    class Empty(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Empty) as server, contextlib.ExitStack() as undo:
        threading.Thread(target=server.serve_forever).start()
        undo.callback(server.shutdown)
        monkeypatch.setenv("KTCONFORM_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("KTCONFORM_CONDA_CHANNEL", f"http://me:hush@127.0.0.1:{server.server_port}/forge")
        with pytest.raises(Outage) as raised:
            tools.tool("etcd", print)
    assert any(path.startswith("/forge/noarch/") for path in asked)
    assert "hush" not in f"{raised.value} {raised.value.log}"


@pytest.mark.parametrize(("system", "machine"), [("Darwin", "arm64"), ("Linux", "aarch64")])
def test_a_machine_without_the_local_cluster_is_told_at_once(system, machine, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setenv("KTCONFORM_CACHE", str(tmp_path / "cache"))
    assert main(["up"]) == 2
    assert "--cluster kind or --cluster existing" in capsys.readouterr().err
    assert not (tmp_path / "cache").exists()


def test_a_run_is_measured_without_the_calls_that_only_linux_has(monkeypatch):
    monkeypatch.delattr(os, "sched_getaffinity")
    monkeypatch.setattr(psutil.Process, "memory_full_info", lambda _: SimpleNamespace(uss=1000))
    meter = Meter(SimpleNamespace(pids=dict), workers=1)
    meter.sample(final=True)
    assert meter.usage.cores == os.cpu_count()
    assert meter.usage.peak_memory_bytes >= 1000
