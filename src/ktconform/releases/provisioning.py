"""The autoscaler's ProvisioningRequest CRD, at the version that a release of Kueue is built against."""

from collections.abc import Iterable

from ktconform.kube.objects import Obj
from ktconform.releases import dependencies, manifests
from ktconform.releases.cache import Say
from ktconform.releases.catalogue import program
from ktconform.releases.installs import Source

_MODULE = "k8s.io/autoscaler/cluster-autoscaler/apis"
_FILE = "config/crd/autoscaling.x-k8s.io_provisioningrequests.yaml"
SINCE = (0, 13)
"""The first line of Kueue that uses the CRD's v1, as the scenarios do."""


def crd(sources: Iterable[Source], say: Say) -> list[Obj]:
    """What to install before Kueue starts, as it looks only then. Nothing if no Kueue would use it.

    It is asked for after the controllers' manifests. A candidate that brought its own gets the newest release's CRD.
    """
    kueue = program("kueue")
    version = next((each.version for each in sources if each.name == kueue.name), None)
    if version is None or version.line < SINCE:
        return []
    release = version if manifests.is_rendered(kueue, version) else kueue.newest
    return dependencies.crd("provisioning", _MODULE, _FILE, release, say)
