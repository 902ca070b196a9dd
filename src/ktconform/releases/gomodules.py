"""Released Go programs, installed by name and version."""

import http.client
import json
import urllib.error
import urllib.request
from pathlib import Path

import urllib3

from ktconform.errors import BadInput, Outage
from ktconform.releases import gosettings, machine
from ktconform.releases.cache import Say, cache_root, cached, is_cached
from ktconform.releases.catalogue import Program, catalogue
from ktconform.releases.processes import Processes
from ktconform.releases.tools import tool
from ktconform.spec.versions import Version


def _key(program: Program, version: Version) -> str:
    return f"programs/{program.name}-{version}"


def is_built(program: Program, version: Version) -> bool:
    return is_cached(_key(program, version))


def build_seconds(program: Program) -> int:
    """Builds scale about linearly up to 8 cores."""
    return program.build_seconds * 2 // min(machine.cores(), 8)


def check_published(program: Program, version: Version, *, for_manifests: bool = False) -> None:
    """Asks the module proxy first, so that a mistyped release fails before minutes of other builds.

    `for_manifests` is for a candidate, whose program the user has given.
    """
    if not (proxy := gosettings.sole_proxy()):
        return
    try:
        address = urllib3.util.parse_url(f"{proxy}/{program.module}/@v/{version}.info")
        request = urllib.request.Request(address._replace(auth=None).url)
        if login := gosettings.login(proxy):
            request.add_unredirected_header("Authorization", urllib3.make_headers(basic_auth=login)["authorization"])
        urllib.request.urlopen(request, timeout=10).close()
    except urllib.error.HTTPError as error:
        if error.code not in (403, 404, 410):
            return
        cause = f"the Go module proxy does not have {program.module}@{version} (HTTP {error.code})"
        if for_manifests:
            raise BadInput(f"give --{program.name}-manifests for this candidate, as {cause}") from error
        if program.knows(version):
            advice = f"set GOPROXY to one that does, or give --{program.name}-binary and --{program.name}-manifests"
            raise Outage(f"download of {program.name} {version}", f"{cause}; {advice}") from error
        raise BadInput(f"unknown {program.name} release {version}: {cause}") from error
    except (OSError, ValueError, http.client.HTTPException):
        return  # Go itself will say what is wrong, and may have the module already.


def _go(part: str, arguments: list[str], say: Say, **env: str) -> bytes:
    go, toolchain, home = tool("go", say), catalogue()["go"], cache_root() / "go"
    if not gosettings.may_fetch_toolchains():
        go, toolchain = gosettings.own_go(toolchain) or go, "local"
    with Processes() as processes:
        settings = {
            "GOROOT": "",
            "GOOS": "",
            "GOARCH": "",
            "GOWORK": "off",
            "GOFLAGS": "-modcacherw",
            "CGO_ENABLED": "0",
            "GOGC": "300",  # The compiler then collects less garbage. It does not reach the programs that it builds.
            "GOTOOLCHAIN": toolchain,
            "GOPATH": str(home),
            "GOMODCACHE": str(home / "mod"),
            "GOCACHE": str(home / "build"),
            "GOTMPDIR": str(processes.scratch),
        }
        try:
            return processes.run(part, [go, *arguments], settings | env)
        except Outage as outage:
            if toolchain != "local" or "requires go" not in outage.log:
                raise
            wanted = catalogue()["go"].partition("+")[0]
            cause = f"it needs a newer Go, which GOSUMDB=off keeps Go from fetching; put {wanted} or later on the PATH"
            raise Outage(part, cause, outage.log) from None


def binary(program: Program, version: Version, say: Say) -> Path:
    def fill(folder: Path) -> None:
        tool("go", say)
        minutes = max(1, round(build_seconds(program) / 60))
        say(f"Building {program.name} {version} (once; about {minutes} min here, less after a similar release)")
        arguments = ["install", "-trimpath", "-ldflags=-s -w", f"{program.package}@{version}"]
        try:
            _go(f"build of {program.name} {version}", arguments, say, GOBIN=str(folder))
        except Outage as outage:
            if "replace directives" not in outage.log:
                raise
            advice = f"use --source images, --{program.name}-image or --{program.name}-binary"
            raise Outage(
                outage.part, f"Go cannot install this release, as its go.mod has `replace`; {advice}"
            ) from None

    return cached(_key(program, version), fill, say) / program.package.rpartition("/")[2]


def source(program: Program, version: Version, say: Say) -> Path:
    """The folder that holds a release's files."""
    arguments = ["mod", "download", "-json", f"{program.module}@{version}"]
    return Path(json.loads(_go(f"download of {program.name} {version}", arguments, say))["Dir"])
