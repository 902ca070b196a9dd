"""What a controller is started with on the local cluster."""

from pathlib import Path

import pytest

from ktconform.dialects.launch import Endpoints, launch
from ktconform.kube.objects import dig, put
from ktconform.releases.catalogue import choose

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
