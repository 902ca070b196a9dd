"""What this machine can run."""

import os
import platform

from ktconform.errors import BadInput


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_runs_local_cluster() -> None:
    """Refuses, before anything is fetched, a machine for which conda-forge lacks etcd or Kubernetes."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise BadInput(
            f"the local cluster needs Linux on x86_64, and this is {platform.system()} on {platform.machine()}; "
            "`ktconform run` also works with --cluster kind or --cluster existing"
        )
