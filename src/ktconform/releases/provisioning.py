"""The autoscaler's ProvisioningRequest CRD, at the version that a release of Kueue is built against."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ktconform.errors import Outage
from ktconform.kube.objects import Obj
from ktconform.releases import documents, gomodules, manifests
from ktconform.releases.cache import Say, cached
from ktconform.releases.catalogue import program
from ktconform.releases.installs import Source
from ktconform.spec.versions import Version

_MODULE = "k8s.io/autoscaler/cluster-autoscaler/apis"
_FILE = "config/crd/autoscaling.x-k8s.io_provisioningrequests.yaml"
_SINCE = (0, 13)
"""The first line of Kueue that uses the CRD's v1, as the scenarios do."""


def crd(sources: Iterable[Source], say: Say) -> list[Obj]:
    """What to install before Kueue starts, as it looks only then. Nothing if no Kueue would use it.

    It is asked for after the controllers' manifests. A candidate that brought its own gets the newest release's CRD.
    """
    kueue = program("kueue")
    version = next((each.version for each in sources if each.name == kueue.name), None)
    if version is None or version.line < _SINCE:
        return []
    release = version if manifests.is_rendered(kueue, version) else kueue.newest

    def fill(folder: Path) -> None:
        wanted = required_version((gomodules.source(kueue, release, say) / "go.mod").read_text())
        if wanted is None:
            raise Outage(f"download of kueue {release}", f"its go.mod does not require {_MODULE}")
        file = gomodules.source(replace(kueue, name="the autoscaler's APIs", module=_MODULE), wanted, say) / _FILE
        (folder / "crd.json").write_text(json.dumps(documents.objects(file.read_bytes(), str(file))))

    return list(json.loads((cached(f"manifests/provisioning-for-{release}", fill, say) / "crd.json").read_bytes()))


def required_version(go_mod: str) -> Version | None:
    """The version of the autoscaler's module that a go.mod requires."""
    found = re.search(rf"^(?:require)?\s*{re.escape(_MODULE)} (v\S+)\s*(?://.*)?$", go_mod, re.MULTILINE)
    return Version.parse(found[1]) if found else None
