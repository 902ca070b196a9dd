"""`ktconform up`: a local cluster that stays until it is interrupted."""

import argparse
import shlex
import time

from ktconform.cli import cluster_options
from ktconform.cli.commands import Commands
from ktconform.cli.console import say
from ktconform.model.controllers import ADD_ONS
from ktconform.spec.versions import CONTROLLERS

_LOOK_SECONDS = 0.5


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "up",
        help="start a local cluster and leave it running",
        description="Starts the local cluster and stays in the foreground until Ctrl-C, which removes it. "
        "Once it is ready, it prints one line: the flags that point `ktconform run` at it. "
        "LeaderWorkerSet and AppWrapper run only if their releases are given.",
    )
    cluster_options.add_release_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.cli import cluster_choice

    with cluster_choice.local(arguments, say) as cluster:
        cluster.prepare()
        cluster.provide(name for name in ADD_ONS if getattr(arguments, name) and cluster.releases[name])
        cluster.start("up", cluster.configurations()[0])
        kubeconfig = cluster.access.kubeconfig
        flags = ["--cluster", "existing", "--kubeconfig", kubeconfig, "--context", cluster.access.context]
        names = (*CONTROLLERS, *cluster.add_ons)
        flags += [word for name in names for word in (f"--{name}", str(cluster.releases[name] or "none"))]
        flags += [word for label in cluster.namespace_labels for word in ("--namespace-label", "=".join(label))]
        try:
            say(f"Ready, until Ctrl-C. Logs are beside the kubeconfig. For kubectl: export KUBECONFIG={kubeconfig}")
            say("For ktconform run:")
            print(shlex.join(flags), flush=True)
            while not (outage := cluster.failure()):
                time.sleep(_LOOK_SECONDS)
        except KeyboardInterrupt:
            return 0
        raise outage
