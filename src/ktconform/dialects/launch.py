"""How each release of a controller is told to run as a process on loopback."""

from dataclasses import dataclass, field
from pathlib import Path

from ktconform.errors import BadInput
from ktconform.kube.objects import Obj, merged
from ktconform.spec.versions import Version

LOOPBACK = "127.0.0.1"
LISTENING_GATES = {"kueue": "VisibilityOnDemand", "trainer": "TrainJobStatus"}
"""They open a port on every interface."""
_NEEDING = {"TrainJobStatus": ("OptimizationJob",)}
"""The gates that a controller refuses to have on while that one is off."""
_LAST_SEEN = {"kueue": (0, 19), "trainer": (2, 4)}
"""In a later line, such a gate may be on by default, or have no effect."""
_APPWRAPPER_LINE = (1, 2)
"""AppWrapper ignores a setting that it does not know, where the others refuse to start."""


@dataclass(frozen=True)
class Endpoints:
    """Where one controller runs."""

    namespace: str
    webhook_port: int
    health_port: int
    home: Path

    @property
    def certificates(self) -> Path:
        """The folder of its certificates. Trainer has no setting for this, and looks under $TMPDIR."""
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
    if name == "appwrapper" and version.line != _APPWRAPPER_LINE:
        raise BadInput(
            f"AppWrapper {version} cannot run on the local cluster, as only v1.2 is known to obey the settings "
            "that keep it off every interface; use --cluster existing"
        )


def silent_appwrapper(config: Obj) -> Obj:
    """AppWrapper's configuration, under which it listens on nothing.

    Its webhooks are fixed to every interface, and a request for its readiness would start their server too.
    """
    off = {"bindAddress": "0"}
    manager = {"health": off, "metrics": off, "leaderElection": False}
    return merged(config, {"webhooksEnabled": False, "controllerManager": manager})


def launch(name: str, version: Version, config: Obj, place: Endpoints, gates: dict[str, bool] | None = None) -> Launch:
    """Replaces the fields of `config` that must differ on loopback. The rest is for the controller to accept or refuse.

    `gates` go on the command line, and Kueue refuses them if `config` has gates too. JobSet has no such flag, so its
    gates join those of `config`. A gate that opens a port on every interface is turned off wherever it is set.
    """
    if name == "appwrapper":
        raise ValueError("AppWrapper reads no file, and would listen on every interface; see silent_appwrapper")
    # From 0.11, turning its certificate management off makes Kueue look for files under /etc.
    own_certificate = name == "kueue" and version.line >= (0, 11)
    config = _replaced(config, _local_fields(name, place, own_certificate=own_certificate))
    if name == "kueue" and version.line > _LAST_SEEN[name]:
        config = _replaced(config, {"visibilityServer": {"bindAddress": LOOPBACK}})
    gates = dict(gates or {})
    if name in ("jobset", "lws"):
        return Launch(merged(config, {"featureGates": gates}) if gates else config)
    in_file = config.get("featureGates")
    off = _listening_gates(name, version, (in_file if isinstance(in_file, dict) else {}) | gates)
    if isinstance(in_file, dict):
        config["featureGates"] = in_file | off
    if gates or not isinstance(in_file, dict):
        gates |= off
    arguments = ["--zap-log-level=2"] if name == "kueue" else []
    if gates:
        arguments.append("--feature-gates=" + ",".join(f"{gate}={str(on).lower()}" for gate, on in gates.items()))
    return Launch(config, arguments, own_certificate)


def replaced_fields(name: str, config: Obj) -> list[str]:
    """The fields of `config` that `launch` replaces, such as `webhook.port`."""
    found = []
    for key, local in _local_fields(name, Endpoints("", 0, 0, Path()), own_certificate=False).items():
        if isinstance(local, dict) and isinstance(config.get(key), dict):
            found += [f"{key}.{inner}" for inner in local if inner in config[key]]
        elif key in config:
            found.append(key)
    return found


def _local_fields(name: str, place: Endpoints, *, own_certificate: bool) -> Obj:
    """The fields that must differ on loopback. None removes a field."""
    fields: Obj = {
        "webhook": {"host": LOOPBACK, "port": place.webhook_port},
        "health": {"healthProbeBindAddress": f"{LOOPBACK}:{place.health_port}", "readinessEndpointName": None},
        "metrics": {"bindAddress": "0"},
        "leaderElection": {"leaderElect": False},
        # The shipped limits suit a production, where scenarios do not arrive by the dozen each second.
        "clientConnection": {"qps": 500, "burst": 1000},
    }
    if name == "trainer":
        return fields | {"certManagement": {"enable": False}}
    fields["webhook"]["certDir"] = str(place.certificates)
    fields["internalCertManagement"] = {"enable": own_certificate}
    if name == "kueue":
        fields["internalCertManagement"] |= {"webhookServiceName": None, "webhookSecretName": None}
        fields |= {"namespace": place.namespace, "pprofBindAddress": None}
    return fields


def _replaced(config: Obj, fields: Obj) -> Obj:
    result = dict(config)
    for key, local in fields.items():
        given = config.get(key)
        if given is not None and _is_invalid(key, given, local):
            continue
        if local is None:
            result.pop(key, None)
        else:
            result[key] = _replaced(given or {}, local) if isinstance(local, dict) else local
    return result


def _is_invalid(key: str, given: object, local: object) -> bool:
    """Whether the value is invalid. It then stays, so that the controller refuses it as it would in production."""
    if type(local) is not int:
        return type(given) is not (str if local is None else type(local))
    if isinstance(given, bool) or not isinstance(given, (int, float) if key == "qps" else int):
        return True
    return given < 0 or (key == "port" and given > 65535)


def _listening_gates(name: str, version: Version, asked: dict[str, bool]) -> dict[str, bool]:
    """The gates to turn off, so that nothing listens on every interface."""
    gate = LISTENING_GATES[name]
    if name == "trainer" and version.line > _LAST_SEEN[name]:
        return dict.fromkeys([gate, *_NEEDING[gate]], False)
    on_by_default = name == "kueue" and version.line >= (0, 9)
    if not (on_by_default or asked.get(gate, asked.get("AllAlpha"))):
        return {}
    return dict.fromkeys([gate, *(each for each in _NEEDING.get(gate, ()) if each in asked)], False)
