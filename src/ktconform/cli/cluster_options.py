"""The flags that choose a cluster and its releases."""

import argparse
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ktconform.errors import BadInput
from ktconform.model.controllers import ADD_ONS
from ktconform.releases.ways import WAYS
from ktconform.spec.versions import CONTROLLERS, TITLES

if TYPE_CHECKING:
    from ktconform.clusters.base import Cluster
    from ktconform.releases.cache import Say

_CANDIDATES = tuple(f"--{name}-{part}" for name in CONTROLLERS for part in ("binary", "image", "manifests"))
_CLUSTERS_BY_FLAG = {
    **dict.fromkeys((*(f"--{name}" for name in CONTROLLERS), "--kueue-config"), ("local", "kind", "existing")),
    **dict.fromkeys((f"--{name}" for name in ADD_ONS), ("local", "existing")),
    **dict.fromkeys(("--kueue-gates", "--trainer-gates", "--source"), ("local", "kind")),
    **dict.fromkeys(("--kubernetes", *_CANDIDATES, "--official-images", "--registry-mirror"), ("local", "kind")),
    **dict.fromkeys(("--kind-config", "--kind-node-image", "--kind-name", "--kind-keep"), ("kind",)),
    **dict.fromkeys(("--worker-kueue", "--worker-trainer"), ("local",)),
    "--container-image": ("kind", "existing"),
    **dict.fromkeys(("--kubeconfig", "--context", "--namespace-label"), ("existing",)),
}
_WORD = r"[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?"
_LABEL = re.compile(rf"(?:[a-z0-9](?:[a-z0-9.-]{{0,251}}[a-z0-9])?/)?{_WORD}=(?:{_WORD})?", re.ASCII)


def scale_factor(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 1 <= value <= 1000:
        raise argparse.ArgumentTypeError(f"{text} is not a number from 1 to 1000; shorter waits raise false alarms")
    return value


def _label(text: str) -> str:
    if not _LABEL.fullmatch(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a label such as kueue.example/managed=true")
    return text


def _text(text: str) -> str:
    """Refuses an empty value, so that a script's unset variable cannot test the default in place of the candidate."""
    if not text.strip():
        raise argparse.ArgumentTypeError("it is empty")
    return text.strip()


def _path(text: str) -> Path:
    _text(text)
    return Path(text).expanduser()


def add_release_arguments(parser: argparse.ArgumentParser) -> None:
    """Those that a local cluster takes."""
    releases = parser.add_argument_group("releases")
    add = releases.add_argument
    for name in CONTROLLERS:
        add(f"--{name}", metavar="V", type=_text, help=f"the {TITLES[name]} release whose rules apply, or none")
    for name in ADD_ONS:
        add(f"--{name}", metavar="V", type=_text, help=f"the {TITLES[name]} release, if a scenario needs it, or none")
    add("--kubernetes", metavar="V", type=_text, help="the Kubernetes release, such as 1.34")
    either = releases.add_mutually_exclusive_group().add_argument
    about = "where the programs come from (default: $KTCONFORM_SOURCE, or auto: the cache, then images, then Go)"
    either("--source", choices=WAYS, help=about)
    either("--official-images", action="store_true", help="the same as --source images")
    add("--registry-mirror", metavar="HOST", type=_text, help="a registry that mirrors the official images")
    add("--timeout-scale", type=scale_factor, default=1.0, metavar="N", help="stretch every wait N times")
    add = parser.add_argument_group("settings").add_argument
    add(
        "--kueue-config",
        metavar="FILE",
        type=_path,
        help="Kueue's configuration, in place of the shipped one; for an existing cluster, the one that it has",
    )
    for name in ("kueue", "trainer"):
        about = f"{TITLES[name]}'s feature gates"
        add(f"--{name}-gates", metavar="A=true,B=false", type=_text, action="append", help=about)
    add_candidate_arguments(parser, "What runs in place of a release. Give --kueue V or the like too.")


def add_candidate_arguments(parser: argparse.ArgumentParser, about: str) -> None:
    group = parser.add_argument_group("candidates", about)
    for name in CONTROLLERS:
        either = group.add_mutually_exclusive_group().add_argument
        either(f"--{name}-binary", metavar="FILE", type=_path, help=f"{TITLES[name]}'s program")
        either(f"--{name}-image", metavar="REF", type=_text, help=f"{TITLES[name]}'s image")
        group.add_argument(f"--{name}-manifests", metavar="PATH", type=_path, help="a file, folder or kustomization")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_release_arguments(parser)
    add = parser.add_argument_group("cluster").add_argument
    add("--cluster", choices=["local", "kind", "existing"], default="local", help="where to run (default: local)")
    add("--container-image", metavar="REF", type=_text, help="an image with sh and sleep, to run real containers")
    for name in ("kueue", "trainer"):
        about = f"the {TITLES[name]} release of MultiKueue's worker clusters (default: the manager's)"
        add(f"--worker-{name}", metavar="V", type=_text, help=about)
    add = parser.add_argument_group("with --cluster kind").add_argument
    add("--kind-config", metavar="FILE", type=_path, help="your own kind configuration")
    add("--kind-node-image", metavar="REF", type=_text, help="your own node image")
    add("--kind-name", metavar="NAME", type=_text, help="the cluster's name; one that exists is reused, and kept")
    add("--kind-keep", action="store_true", help="do not delete the cluster afterwards")
    add = parser.add_argument_group("with --cluster existing").add_argument
    add("--kubeconfig", metavar="FILE", type=_text, help="default: $KUBECONFIG, or ~/.kube/config")
    add("--context", metavar="NAME", type=_text, help="required; the current context is never used")
    add("--namespace-label", metavar="KEY=VALUE", type=_label, action="append", help="put it on our namespaces")
    add("--yes", action="store_true", help="do not ask before starting")


def _given(arguments: argparse.Namespace) -> Iterator[tuple[str, object]]:
    for flag in _CLUSTERS_BY_FLAG:
        if value := getattr(arguments, flag[2:].replace("-", "_"), None):
            yield flag, value


def check(arguments: argparse.Namespace) -> None:
    """Refuses a flag that would be ignored, as the verdict would be about something else than was meant."""
    for flag, _ in _given(arguments):
        if arguments.cluster not in (clusters := _CLUSTERS_BY_FLAG[flag]):
            raise BadInput(
                f"{flag} goes with --cluster {' or '.join(clusters)}, not with --cluster {arguments.cluster}"
            )


def cluster_from(arguments: argparse.Namespace, say: "Say") -> "Cluster":
    """Checks the flags. Nothing is fetched or started."""
    check(arguments)
    from ktconform.cli import cluster_choice

    return cluster_choice.BUILDERS[arguments.cluster](arguments, say)


def rerun_arguments(arguments: argparse.Namespace) -> list[str]:
    """The flags that choose the same cluster and releases again. `--yes` is for the user to give each time."""
    words = [] if arguments.cluster == "local" else ["--cluster", arguments.cluster]
    for flag, value in _given(arguments):
        for each in value if isinstance(value, list) else [value]:
            words += [flag] if each is True else [flag, str(each)]
    return words + ([] if arguments.timeout_scale == 1 else ["--timeout-scale", f"{arguments.timeout_scale:g}"])
