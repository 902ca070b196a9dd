"""A real kind cluster, wherever an engine is found.

$KTCONFORM_KIND_FLAGS adds flags, such as a node image and a mirror where the public registries are out of reach.
"""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from ktconform.clusters.kind.engine import Engine
from ktconform.errors import Outage
from ktconform.language.suite import load_spec

pytestmark = pytest.mark.cluster
ONE_OF_EACH_FOUNDING_FEATURE = [
    "PAIR-01",
    "OWN-01",
    "MRG-01",
    "ADM-12",
    "TOL-02",
    "PAR-01",
    "PAR-11",
    "REF-06",
    "MBY-01",
]


@pytest.fixture
def engine():
    places = (Path("/var/run/docker.sock"), Path.home() / ".docker/contexts")
    if not (
        os.environ.get("DOCKER_HOST") or any(map(Path.exists, places)) or any(map(shutil.which, ("podman", "nerdctl")))
    ):
        pytest.skip("there is no container engine")
    try:
        return Engine(print)
    except Outage as outage:
        pytest.skip(outage.cause)


def test_a_cluster_is_created_passes_and_is_deleted(engine, ktconform):
    spec = load_spec()
    wanted = [spec.requirements[name].scenarios[0].id for name in ONE_OF_EACH_FOUNDING_FEATURE]
    wanted += [each.id for each in spec.each_scenario() if "containers" in each.needs]
    wanted.append("ADM-17/placed")  # On a simulated Node.
    wanted += ["PAR-24/held", "RST-01/job"]  # Under another configuration, and across a restart.
    before = engine.clusters()
    flags = shlex.split(os.environ.get("KTCONFORM_KIND_FLAGS", ""))
    ended = ktconform("run", "--cluster", "kind", "--only", ",".join(wanted), *flags)
    assert ended.outcomes == dict.fromkeys(wanted, "passed"), ended.said
    assert ended.code == 0
    assert all(ended.component(name)["digest"] for name in ("kueue", "trainer", "jobset"))
    assert engine.clusters() == before
