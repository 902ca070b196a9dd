"""How each release of a controller is told to run as a process on loopback."""

from dataclasses import dataclass, field
from pathlib import Path

from ktconform.errors import BadInput
from ktconform.kube.objects import Obj, merged
from ktconform.spec.versions import Version

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Place:
    """Where one controller runs."""

    namespace: str
    webhook_port: int
    health_port: int
    home: Path

    @property
    def certificates(self) -> Path:
        """Trainer has no setting for this, and looks under $TMPDIR."""
        return self.home / "k8s-webhook-server" / "serving-certs"


@dataclass(frozen=True)
class Launch:
    config: Obj
    arguments: list[str] = field(default_factory=list)
    checks_own_certificate: bool = False
    """It must find its serving certificate in its Secret, or it replaces that."""


def check_local(name: str, version: Version) -> None:
    if name == "trainer" and version.line < (2, 1):
        raise BadInput(
            f"Trainer {version} cannot run on the local cluster, as its webhook listens on every interface; "
            "use --cluster kind or --cluster existing"
        )


def launch(name: str, version: Version, config: Obj, place: Place, gates: dict[str, bool] | None = None) -> Launch:
    """`config` with the sections that describe an installation replaced. `gates` are Kueue's command-line gates."""
    local = {
        **{key: value for key, value in config.items() if key != "pprofBindAddress"},
        "webhook": {"host": LOOPBACK, "port": place.webhook_port},
        "health": {"healthProbeBindAddress": f"{LOOPBACK}:{place.health_port}"},
        "metrics": {"bindAddress": "0"},
        "leaderElection": {"leaderElect": False},
        # The shipped limits suit a production, where scenarios do not arrive by the dozen each second.
        "clientConnection": {"qps": 500, "burst": 1000},
    }
    if name == "trainer":
        del local["leaderElection"]
        return Launch(local | {"certManagement": {"enable": False}})
    local = merged(local, {"webhook": {"certDir": str(place.certificates)}})
    if name == "jobset":
        return Launch(local | {"internalCertManagement": {"enable": False}})
    # Their other fields stay, for Kueue to accept or refuse.
    for section in ("webhook", "health", "metrics", "leaderElection"):
        if isinstance(config.get(section), dict):
            local[section] = config[section] | local[section]
    return _kueue(version, local | {"namespace": place.namespace}, dict(gates or {}))


def _kueue(version: Version, config: Obj, gates: dict[str, bool]) -> Launch:
    # From 0.11, turning its certificate management off makes Kueue look for files under /etc.
    own = version.line >= (0, 11)
    config["internalCertManagement"] = {"enable": own}
    if version.line >= (0, 9):
        # The visibility server would listen on every interface. Gates go in the file or in a flag, never both.
        if config.get("featureGates"):
            config["featureGates"] = {**config["featureGates"], "VisibilityOnDemand": False}
        else:
            gates["VisibilityOnDemand"] = False
    flag = ",".join(f"{gate}={str(on).lower()}" for gate, on in gates.items())
    return Launch(config, ["--zap-log-level=2", *([f"--feature-gates={flag}"] if flag else [])], own)
