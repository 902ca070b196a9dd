"""From a kubeconfig to the settings of a connection.

The client's own loader ignores `as:`, carries on with no credentials when a plugin fails, and leaves keys in
temporary files after a `kill -9`. So it is given settings that are ready to use.
"""

import ipaddress
import ssl
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import urllib3
from kubernetes.client import Configuration

from ktconform.kube.credentials import Credentials
from ktconform.kube.kubeconfig import Entry, select

_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
_known: dict[str, Credentials] = {}


@dataclass(frozen=True)
class Access:
    """A kubeconfig and a context in it. The current context is never used."""

    kubeconfig: str
    context: str


@dataclass(frozen=True)
class Settings:
    configuration: Any
    headers: tuple[tuple[str, str], ...] = ()
    credentials: Credentials = field(kw_only=True)


def load(access: Access) -> Settings:
    """Raises BadInput for a kubeconfig that cannot be used, and Outage if its credential plugin fails."""
    cluster, user = select(access.kubeconfig, access.context)
    configuration = Configuration(host=_server(cluster))
    # Hidden retries would repeat writes and multiply every timeout.
    configuration.retries = False
    _set_trust(configuration, cluster)
    _set_proxy(configuration, cluster)
    try:
        # Shared, so that a plugin runs once however many clients there are.
        key = repr((cluster, user))
        credentials = _known[key] = _known.get(key) or Credentials(cluster, user)
        headers = _impersonation(user)
    except (AttributeError, KeyError, TypeError):
        raise user.error("a field does not have the shape that kubectl expects") from None

    def auth_settings() -> dict[str, dict[str, str]]:
        value = credentials.authorization()
        return {"BearerToken": {"key": "Authorization", "value": value}} if value else {}

    configuration.cert_file = credentials.certificate_file
    configuration.auth_settings = auth_settings
    return Settings(configuration, headers, credentials=credentials)


def tls_context(configuration: Any, credentials: Credentials) -> ssl.SSLContext:
    """The TLS settings of a connection, which stay the same object until the client certificate is renewed."""
    return _tls_context(configuration.verify_ssl, configuration.ca_cert_data, credentials, credentials.certificates)


@lru_cache(maxsize=16)
def _tls_context(verify: bool, authority: str | None, credentials: Credentials, _: int) -> ssl.SSLContext:
    context = urllib3.util.create_urllib3_context(cert_reqs=ssl.CERT_REQUIRED if verify else ssl.CERT_NONE)
    # As kubectl verifies. Python 3.13's strict mode refuses the certificates of older clusters, which lack key ids.
    context.verify_flags = ssl.VERIFY_X509_TRUSTED_FIRST | ssl.VERIFY_X509_PARTIAL_CHAIN
    if authority:
        context.load_verify_locations(cadata=authority)
    elif verify:
        context.load_default_certs()
    if credentials.certificate_file:
        context.load_cert_chain(credentials.certificate_file)
    return context


def _server(cluster: Entry) -> str:
    server = str(cluster.fields.get("server") or "").strip().rstrip("/")
    server = server if "://" in server else f"https://{server}"
    try:
        address = urllib3.util.parse_url(server)
    except ValueError:
        address = urllib3.util.Url()
    if address.scheme not in ("http", "https") or not address.host:
        raise cluster.error("its `server` is not an address such as https://HOST:6443")
    return address._replace(auth=None).url


def _set_trust(configuration: Any, cluster: Entry) -> None:
    configuration.verify_ssl = cluster.fields.get("insecure-skip-tls-verify") is not True
    configuration.tls_server_name = cluster.fields.get("tls-server-name")
    if not configuration.verify_ssl:
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    elif authority := cluster.content("certificate-authority"):
        configuration.ca_cert_data = authority.decode("ascii", errors="ignore")
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=configuration.ca_cert_data)
        except (ssl.SSLError, ValueError):
            raise cluster.error("its certificate-authority is not a PEM certificate") from None


def _set_proxy(configuration: Any, cluster: Entry) -> None:
    """Sets the proxy: `proxy-url` always, and the environment's unless the server is on this machine."""
    if own := cluster.fields.get("proxy-url"):
        configuration.proxy, configuration.no_proxy = str(own), ""
    elif _is_loopback(urlsplit(configuration.host).hostname or ""):
        configuration.proxy = None
    if not configuration.proxy:
        return
    try:
        proxy = urllib3.util.parse_url(configuration.proxy)
    except ValueError:
        proxy = urllib3.util.Url()
    if not proxy.host or (proxy.scheme or "http") not in _PROXY_SCHEMES:
        raise cluster.error("its proxy is not an http, https or socks5 address")
    if (proxy.scheme or "").startswith("socks5"):
        # The proxy resolves the name, as it does for kubectl.
        configuration.proxy = proxy._replace(scheme="socks5h").url
        return
    configuration.proxy = proxy._replace(scheme=proxy.scheme or "http", auth=None).url
    if proxy.auth:
        configuration.proxy_headers = urllib3.make_headers(proxy_basic_auth=unquote(proxy.auth))
    if proxy.scheme == "https":
        configuration.proxy_ssl_context = ssl.create_default_context()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _impersonation(user: Entry) -> tuple[tuple[str, str], ...]:
    fields = user.fields
    headers = [("Impersonate-User", fields.get("as")), ("Impersonate-Uid", fields.get("as-uid"))]
    headers += [("Impersonate-Group", group) for group in fields.get("as-groups") or []]
    for key, values in (fields.get("as-user-extra") or {}).items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    # Headers are sent as Latin-1, and the server reads them as UTF-8.
    return tuple((name, str(value).encode().decode("latin-1")) for name, value in headers if value)
