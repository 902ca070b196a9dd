"""What a controller is started with on the local cluster."""

import os
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from ktconform.clusters.local.controller import open_addresses, with_own_gates
from ktconform.dialects.launch import Endpoints, launch
from ktconform.kube.objects import dig, put
from ktconform.releases.catalogue import choose
from ktconform.releases.installs import Install
from ktconform.spec.versions import Version

PLACE = Endpoints("system", 7001, 7002, Path("home"))
RELEASES = choose(None, None, None)


def started(name, config, gates=None):
    plan = launch(name, RELEASES[name], config, PLACE, gates)
    flags = [each.partition("=")[2] for each in plan.arguments if each.startswith("--feature-gates=")]
    return plan.config, "".join(flags)


@pytest.mark.parametrize("name", RELEASES)
@pytest.mark.parametrize(
    ("field", "value"),
    [
        *((f"{section}.typo", 1) for section in ("webhook", "health", "metrics", "leaderElection", "clientConnection")),
        ("internalCertManagement.typo", 1),
        ("certManagement.typo", 1),
        ("clientConnection.qps", "fast"),
        ("clientConnection.burst", -1),
        ("webhook.port", 70000),
        ("leaderElection.leaderElect", "yes"),
        ("metrics", "off"),
    ],
)
def test_a_mistake_reaches_the_controller(name, field, value):
    config = {}
    put(config, field, value)
    assert dig(started(name, config)[0], field) == value


@pytest.mark.parametrize("name", RELEASES)
def test_every_address_is_on_loopback(name):
    config, _ = started(
        name,
        {
            "webhook": {"host": "", "port": 9443},
            "health": {"healthProbeBindAddress": ":8081"},
            "metrics": {"bindAddress": ":8443"},
        },
    )
    assert (config["webhook"]["host"], config["webhook"]["port"]) == ("127.0.0.1", 7001)
    assert config["health"] == {"healthProbeBindAddress": "127.0.0.1:7002"}
    assert config["metrics"] == {"bindAddress": "0"}


def test_the_profiler_is_off():
    assert "pprofBindAddress" not in started("kueue", {"pprofBindAddress": ":8083"})[0]


@pytest.mark.parametrize(
    ("name", "in_file", "gates", "file_after", "flag"),
    [
        ("kueue", None, {}, None, "VisibilityOnDemand=false"),
        ("kueue", {}, {}, {"VisibilityOnDemand": False}, ""),
        ("kueue", {"VisibilityOnDemand": True}, {}, {"VisibilityOnDemand": False}, ""),
        ("kueue", None, {"VisibilityOnDemand": True}, None, "VisibilityOnDemand=false"),
        (
            "kueue",
            {"A": True},
            {"B": False},
            {"A": True, "VisibilityOnDemand": False},
            "B=false,VisibilityOnDemand=false",
        ),
        ("trainer", None, {}, None, ""),
        ("trainer", None, {"A": True}, None, "A=true"),
        ("trainer", {"TrainJobStatus": True}, {}, {"TrainJobStatus": False}, ""),
        ("trainer", None, {"AllAlpha": True}, None, "AllAlpha=true,TrainJobStatus=false"),
        (
            "trainer",
            None,
            {"TrainJobStatus": True, "OptimizationJob": True},
            None,
            "TrainJobStatus=false,OptimizationJob=false",
        ),
        ("jobset", {"A": True}, {"B": True}, {"A": True, "B": True}, ""),
    ],
)
def test_gates(name, in_file, gates, file_after, flag):
    config, flags = started(name, {} if in_file is None else {"featureGates": in_file}, gates)
    assert (config.get("featureGates"), flags) == (file_after, flag)


def test_a_line_newer_than_the_suite_is_kept_off_other_interfaces_whatever_its_defaults():
    trainer = launch("trainer", Version(2, 5, 0), {}, PLACE)
    assert trainer.arguments == ["--feature-gates=TrainJobStatus=false,OptimizationJob=false"]
    kueue = launch("kueue", Version(0, 20, 0), {"visibilityServer": {"bindPort": 8082}}, PLACE)
    assert kueue.config["visibilityServer"] == {"bindAddress": "127.0.0.1", "bindPort": 8082}


def test_a_process_that_listens_beyond_loopback_is_found_out(monkeypatch):
    """The sockets are made up, as no test may open such a port."""
    made_up = [("127.0.0.1", "LISTEN"), ("::1", "LISTEN"), ("::", "LISTEN"), ("192.0.2.1", "ESTABLISHED")]
    sockets = [SimpleNamespace(laddr=(host, 9443), status=status) for host, status in made_up]
    monkeypatch.setattr(psutil.Process, "net_connections", lambda *_: sockets)
    assert set(open_addresses(os.getpid())) == {":::9443"}


@pytest.mark.parametrize(
    ("config", "given", "after"),
    [
        ({}, {}, ({}, {"A": True, "B": True})),
        ({}, {"B": False}, ({}, {"A": True, "B": False})),
        ({"featureGates": {"B": False}}, {}, ({"featureGates": {"A": True, "B": False}}, {})),
    ],
)
def test_the_gates_of_a_deployment_apply_unless_they_are_set_otherwise(config, given, after):
    container = {"name": "manager", "args": ["--config=file", "--feature-gates=A=true,B=true"]}
    deployment = {"kind": "Deployment", "metadata": {"name": "kueue"}}
    put(deployment, "spec.template.spec.containers", [container])
    install = Install("kueue", RELEASES["kueue"], Path("manager"), [deployment], "", None)
    assert with_own_gates(install, config, given) == after
