"""Checks on a program that the user offers as a controller, made before anything is built or started."""

import os
import subprocess
from pathlib import Path

from ktconform.errors import BadInput, Outage
from ktconform.releases.catalogue import program
from ktconform.releases.gobinary import build_info
from ktconform.releases.processes import Processes, tail
from ktconform.spec.versions import CONTROLLERS, TITLES

_HELP_SECONDS = 10
_CONTROLLER_FLAGS = ("-kubeconfig", "-config", "-zap-log-level")


def check_controller(name: str, binary: Path, given: str) -> None:
    """Refuses a program that is no controller. `given` is its flag, such as `--kueue-binary ./manager`."""
    if not binary.is_file():
        raise BadInput(f"{given}: {'is not a file' if binary.exists() else 'there is no such file'}")
    if not os.access(binary, os.R_OK | os.X_OK):
        raise BadInput(f"{given}: is not executable; CI artifacts lose that permission, and `chmod +x` gives it back")
    info = build_info(binary)
    for other in CONTROLLERS:
        if info and other != name and info.module == program(other).module:
            raise BadInput(f"{given}: is a build of {TITLES[other]} ({info.module}), not of {TITLES[name]}")
    usage = _usage(binary, given)
    if missing := [flag for flag in _CONTROLLER_FLAGS if flag not in usage]:
        raise BadInput(f"{given}: is not the {TITLES[name]} controller: its --help offers no -{missing[0]} flag")


def _usage(binary: Path, given: str) -> str:
    with Processes() as processes:
        log = processes.scratch / "help.log"
        # Whatever it is, it must not find the user's clusters.
        env = {"KUBECONFIG": os.devnull, "HOME": str(processes.scratch), "KUBERNETES_SERVICE_HOST": ""}
        try:
            processes.spawn(given, [binary.absolute(), "--help"], log, env).wait(_HELP_SECONDS)
        except Outage as outage:
            cause = outage.cause.rpartition(": ")[2]
            raise BadInput(f"{given}: cannot run on this machine ({cause})") from outage
        except subprocess.TimeoutExpired:
            raise BadInput(f"{given}: is no controller, as it does not answer --help in {_HELP_SECONDS} s") from None
        return tail(log, lines=500)
