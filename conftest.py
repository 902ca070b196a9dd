"""Gives scenarios a cluster when pytest is run by hand, as in `pytest -m TOL-02 --kueue v0.15.0 --trainer none`."""

import argparse
import shlex
from collections.abc import Iterator

import pytest

from ktconform.cli import cluster_options
from ktconform.cli.console import say
from ktconform.errors import BadInput, Outage
from ktconform.observe.timeouts import Timeouts
from ktconform.runner.phases import Phases

pytest_plugins = ["ktconform.runner.plugin"]

_RELEASES = ("--kueue", "--trainer", "--jobset", "--lws", "--appwrapper", "--kubernetes")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ktconform")
    for flag in _RELEASES:
        group.addoption(flag, metavar="V", help="the release to run the scenarios on")
    group.addoption("--run-flags", default="", metavar="TEXT", help="any other flags that choose a cluster")
    group.addoption("--on-demand", action="store_true", help="also run ktconform's own long tests")


@pytest.fixture(scope="session")
def phases(request: pytest.FixtureRequest) -> Iterator[Phases]:
    from ktconform.runner.plugin import controllers_for  # Only now, as pytest must be the first to import a plugin.

    words = [word for flag in _RELEASES if (value := request.config.getoption(flag)) for word in (flag, value)]
    parser = argparse.ArgumentParser(prog="pytest --run-flags")
    cluster_options.add_arguments(parser)
    arguments = parser.parse_args([*words, *shlex.split(request.config.getoption("--run-flags"))])
    try:
        with cluster_options.cluster_from(arguments, say) as cluster:
            with request.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
                cluster.prepare()
                cluster.provide(controllers_for(request.session.items, cluster))
            yield Phases(cluster, Timeouts(arguments.timeout_scale))
    except BadInput as error:
        pytest.exit(str(error), 2)
    except Outage as outage:
        pytest.exit(f"{outage}\n{outage.log}", 3)
