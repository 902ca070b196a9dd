"""etcd, the API server, the controller manager, the scheduler and KWOK."""

import json
import secrets
from collections.abc import Iterable
from pathlib import Path

from ktconform.clusters.kwok_stages import stages
from ktconform.clusters.local.host import Host
from ktconform.clusters.local.pki import Authority, signing_key
from ktconform.dialects.launch import LOOPBACK
from ktconform.errors import Outage
from ktconform.kube.access import Access
from ktconform.kube.api import SERVER, Api
from ktconform.kube.errors import Refused
from ktconform.releases.installs import Install

ADMIN = "ktconform"
_SYSTEM_USERS = (ADMIN, "kube-controller-manager", "kube-scheduler", "kwok")
# Sockets in our private folder. etcd wants a port in the name.
_ETCD, _ETCD_PEER = "unix://etcd.sock:0", "unix://etcd-peer.sock:0"
_CONTROLLERS = (
    "job,deployment,replicaset,statefulset,garbagecollector,namespace,serviceaccount,clusterrole-aggregation,"
    "resourcequota"
)
_WEBHOOK_PLUGINS = "MutatingAdmissionWebhook,ValidatingAdmissionWebhook"
_KWOK_STAGES = ("node-initialize", "pod-ready", "pod-delete")
_FAST_CLIENT = ("--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=1000")


class ControlPlane:
    def __init__(self, host: Host, etcd: Path, kubernetes: Path) -> None:
        self._host = host
        self._etcd = etcd
        self._kubernetes = kubernetes
        self._port = host.port()
        self._tokens: dict[str, str] = {}
        self.authority = Authority()
        self._ca = host.write("ca.crt", self.authority.certificate)

    def kubeconfig(self, user: str) -> Path:
        document = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": ADMIN,
            "contexts": [{"name": ADMIN, "context": {"cluster": ADMIN, "user": ADMIN}}],
            "users": [{"name": ADMIN, "user": {"token": self._tokens[user]}}],
            "clusters": [
                {
                    "name": ADMIN,
                    "cluster": {"server": f"https://{LOOPBACK}:{self._port}", "certificate-authority": str(self._ca)},
                }
            ],
        }
        return self._host.write(f"{user.rpartition(':')[2]}.kubeconfig", json.dumps(document))

    def start_server(
        self,
        service_accounts: Iterable[str],
        *,
        admission_policies: bool = False,
        device_resources: bool = False,
        webhooks: bool = True,
    ) -> Access:
        """Starts etcd and the API server. Each `system:serviceaccount:NAMESPACE:NAME` gets a token and its roles."""
        host = self._host
        groups = dict.fromkeys(_SYSTEM_USERS, "system:masters") | {
            user: f"system:serviceaccounts,system:serviceaccounts:{user.split(':')[2]}" for user in service_accounts
        }
        self._tokens = {user: secrets.token_urlsafe(32) for user in groups}
        tokens = "".join(f'{self._tokens[user]},{user},{user},"{groups[user]}"\n' for user in groups)
        certificate, key = self.authority.serving_pair()
        accounts_key = host.write("service-accounts.key", signing_key())
        host.start(
            "etcd",
            [
                self._etcd,
                "--data-dir=etcd",
                f"--listen-client-urls={_ETCD}",
                f"--advertise-client-urls={_ETCD}",
                f"--listen-peer-urls={_ETCD_PEER}",
                f"--initial-advertise-peer-urls={_ETCD_PEER}",
                f"--initial-cluster=default={_ETCD_PEER}",
                "--enable-grpc-gateway=false",
                "--unsafe-no-fsync",
                "--heartbeat-interval=10",
                "--election-timeout=50",
            ],
        )
        host.await_ready("etcd", (host.folder / _ETCD.removeprefix("unix://")).exists)
        # This etcd cannot serve streamed lists, and clients that ask for one would see changes up to a minute late.
        gates = ["WatchList=false"] + (["MutatingAdmissionPolicy=true"] if admission_policies else [])
        gates += ["DRAExtendedResource=true"] if device_resources else []
        host.start(
            SERVER,
            [
                self._kubernetes / "kube-apiserver",
                f"--etcd-servers={_ETCD}",
                f"--bind-address={LOOPBACK}",
                f"--advertise-address={LOOPBACK}",
                f"--secure-port={self._port}",
                f"--tls-cert-file={host.write('server.crt', certificate)}",
                f"--tls-private-key-file={host.write('server.key', key)}",
                f"--token-auth-file={host.write('tokens.csv', tokens)}",
                f"--service-account-key-file={accounts_key}",
                f"--service-account-signing-key-file={accounts_key}",
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--anonymous-auth=false",
                "--authorization-mode=RBAC",
                "--allow-privileged",
                "--endpoint-reconciler-type=none",
                "--enable-priority-and-fairness=false",
                "--max-mutating-requests-inflight=1000",
                "--disable-admission-plugins=TaintNodesByCondition" + ("" if webhooks else f",{_WEBHOOK_PLUGINS}"),
                f"--feature-gates={','.join(gates)}",
                *(["--runtime-config=admissionregistration.k8s.io/v1beta1=true"] if admission_policies else []),
            ],
        )
        access = Access(str(self.kubeconfig(ADMIN)), ADMIN)
        api = Api(access, timeout=5 * host.timeout_scale)
        host.await_ready(SERVER, lambda: _is_ready(api))
        api.disconnect()
        return access

    def start_controllers(self, kwok: Install | None, *, with_scheduler: bool = True) -> None:
        """Starts Kubernetes's controllers and KWOK. The CRDs must exist, or the garbage collector finds them late."""
        host = self._host
        manager, scheduler = "kube-controller-manager", "kube-scheduler"
        host.start(
            "controller manager",
            [
                self._kubernetes / manager,
                f"--kubeconfig={self.kubeconfig(manager)}",
                f"--controllers={_CONTROLLERS}",
                *_FAST_CLIENT,
            ],
        )
        if with_scheduler:
            host.start(
                "scheduler", [self._kubernetes / scheduler, f"--kubeconfig={self.kubeconfig(scheduler)}", *_FAST_CLIENT]
            )
        if not kwok:  # There will be no nodes.
            return
        host.start(
            "KWOK",
            [
                kwok.binary,
                f"--kubeconfig={self.kubeconfig('kwok')}",
                f"--config={host.write('kwok.yaml', stages(kwok, _KWOK_STAGES))}",
                "--manage-all-nodes",
                "--node-lease-duration-seconds=0",
                "--cidr=10.0.0.0/16",
            ],
        )


def _is_ready(api: Api) -> bool:
    try:
        api.open("GET", "/readyz")
    except (Outage, Refused):
        return False
    return True
