"""The flags that choose a cluster and its releases."""

import argparse
import math
from typing import TYPE_CHECKING

from ktconform.spec.versions import CONTROLLERS, TITLES

if TYPE_CHECKING:
    from ktconform.clusters.base import Cluster
    from ktconform.releases.cache import Say


def _scale(text: str) -> float:
    if not (math.isfinite(value := float(text)) and value >= 1):
        raise argparse.ArgumentTypeError(f"{text} is not a number of 1 or more; shorter waits only raise false alarms")
    return value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    releases = parser.add_argument_group("releases")
    for name in CONTROLLERS:
        releases.add_argument(f"--{name}", metavar="V", help=f"the {TITLES[name]} release, or none")
    releases.add_argument("--kubernetes", metavar="V", help="the Kubernetes release, such as 1.34")
    cluster = parser.add_argument_group("cluster")
    cluster.add_argument("--cluster", choices=["local"], default="local")
    cluster.add_argument("--timeout-scale", type=_scale, default=1.0, metavar="N", help="stretch every wait N times")


def cluster_from(arguments: argparse.Namespace, say: "Say") -> "Cluster":
    """Checks the flags. Nothing is fetched or started."""
    from ktconform.clusters.local.cluster import LocalCluster
    from ktconform.releases.catalogue import choose, kubernetes_release
    from ktconform.releases.installs import Source

    chosen = choose(arguments.kueue, arguments.trainer, arguments.jobset)
    sources = [Source(name, version) for name, version in chosen.items() if version]
    return LocalCluster(sources, kubernetes_release(arguments.kubernetes), say, timeout_scale=arguments.timeout_scale)


def rerun_arguments(arguments: argparse.Namespace) -> list[str]:
    """The flags that choose the same cluster and releases again."""
    given = {name: getattr(arguments, name) for name in (*CONTROLLERS, "kubernetes")}
    return [word for name, value in given.items() if value for word in (f"--{name}", value)]
