"""Programs from conda-forge."""

import sys
from pathlib import Path

from ktconform.releases.cache import Say, cache_root, cached
from ktconform.releases.catalogue import catalogue
from ktconform.releases.processes import Processes


def tool(name: str, say: Say) -> Path:
    """A program listed under `tools` in the catalogue."""
    return package(catalogue()["tools"][name], say) / name


def kubernetes_server(release: str, say: Say) -> Path:
    """The folder that holds kube-apiserver, kube-controller-manager and kube-scheduler."""
    return package(f"kubernetes-server={release}", say)


def package(spec: str, say: Say) -> Path:
    def fill(prefix: Path) -> None:
        say(f"Downloading {spec} from conda-forge (once)")
        with Processes() as processes:
            command = [sys.executable, "-P", "-m", "ktconform.releases.conda", str(prefix)]
            processes.run(f"download of {spec}", [*command, str(cache_root() / "conda"), spec])

    return cached(f"tools/{spec.replace('=', '-')}", fill, say) / "bin"
