"""The user's own settings for Go, as the `go` program would read them."""

import contextlib
import netrc
import os
import re
import shutil
import urllib.parse
from pathlib import Path

import platformdirs

from ktconform.errors import Outage
from ktconform.releases.processes import Processes

PUBLIC_PROXY = "https://proxy.golang.org"


def setting(name: str) -> str:
    """A variable from the environment, or else from the file that `go env -w` writes."""
    if value := os.environ.get(name):
        return value
    file = Path(os.environ.get("GOENV") or Path(platformdirs.user_config_dir("go")) / "env")
    with contextlib.suppress(OSError, ValueError):
        return dict(line.split("=", 1) for line in file.read_text().splitlines() if "=" in line).get(name, "")
    return ""


def sole_proxy() -> str:
    """The module proxy that has the last word on whether a release exists; empty if Go would try elsewhere too.

    The public one fetches whatever it is asked for, so going direct after it finds nothing more.
    """
    first, *others = (each.strip().rstrip("/") for each in re.split(r"[,|]", setting("GOPROXY") or PUBLIC_PROXY))
    is_last = set(others) <= ({"off", "direct"} if first == PUBLIC_PROXY else {"off"})
    return first if is_last and first.startswith("http") else ""


def login(address: str) -> str:
    """The `user:password` for an address, from the address itself or from `.netrc`; empty if there is none."""
    parts = urllib.parse.urlsplit(address)
    if parts.username:
        return urllib.parse.unquote(f"{parts.username}:{parts.password or ''}")
    with contextlib.suppress(OSError, ValueError, netrc.NetrcParseError):
        machines = netrc.netrc(os.environ.get("NETRC") or Path.home() / ".netrc").hosts
        if found := machines.get(parts.netloc) or machines.get(parts.hostname or ""):
            return f"{found[0]}:{found[2]}"
    return ""


def may_fetch_toolchains() -> bool:
    """Go takes a toolchain only if it can check that against the checksum database."""
    return setting("GOSUMDB") != "off"


def own_go(at_least: str) -> Path | None:
    """The `go` on the PATH, if its line is no older than that of a name such as `go1.27.3`."""
    if not (program := shutil.which("go")):
        return None
    with Processes() as processes, contextlib.suppress(Outage):
        said = processes.run("go", [program, "env", "GOVERSION"], {"GOTOOLCHAIN": "local"}, timeout=10).decode()
        return Path(program) if _line(said) >= _line(at_least) else None
    return None


def _line(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name)[:2]]
