"""Released Go programs, installed by name and version."""

import contextlib
import http.client
import json
import os
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import urllib3

from ktconform.errors import BadInput, Outage
from ktconform.releases import gocache, gosettings, machine
from ktconform.releases.cache import Say, cache_root, cached, is_cached
from ktconform.releases.catalogue import Program, catalogue
from ktconform.releases.goprogress import BuildProgress
from ktconform.releases.processes import Processes
from ktconform.releases.tools import tool
from ktconform.spec.versions import Version

Release = tuple[Program, Version]

_BUILD_FLAGS = ("-trimpath", "-gcflags=all=-dwarf=false", "-ldflags=-s -w")
"""The linker would drop the debugging information, so the compiler need not write it."""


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


class _Go(Processes):
    """The `go` program, with our own cache and toolchain."""

    def __init__(self, say: Say) -> None:
        self.program, toolchain, home = tool("go", say), catalogue()["go"], cache_root() / "go"
        if not gosettings.may_fetch_toolchains():
            self.program, toolchain = gosettings.own_go(toolchain) or self.program, "local"
        super().__init__()
        self.settings = {
            "GOROOT": "",
            "GOOS": "",
            "GOARCH": "",
            "GOWORK": "off",
            "GOFLAGS": "-modcacherw",
            "CGO_ENABLED": "0",
            # A compiler then collects garbage only as it nears the limit. Neither reaches the programs that it builds.
            "GOGC": "off",
            "GOMEMLIMIT": "1GiB",
            "GOTOOLCHAIN": toolchain,
            "GOPATH": str(home),
            "GOMODCACHE": str(home / "mod"),
            "GOCACHE": str(gocache.folder()),
            "GOTMPDIR": str(self.scratch),
        }

    @contextlib.contextmanager
    def explaining(self, program: Program) -> Iterator[None]:
        """Puts advice in place of the errors of Go that have a remedy."""
        try:
            yield
        except Outage as outage:
            if "replace directives" in outage.log:
                advice = f"use --source images, --{program.name}-image or --{program.name}-binary"
                cause = f"Go cannot install this release, as its go.mod has `replace`; {advice}"
                raise Outage(outage.part, cause) from None
            if self.settings["GOTOOLCHAIN"] != "local" or "requires go" not in outage.log:
                raise
            wanted = catalogue()["go"].partition("+")[0]
            cause = f"it needs a newer Go, which GOSUMDB=off keeps Go from fetching; put {wanted} or later on the PATH"
            raise Outage(outage.part, cause, outage.log) from None

    def install(self, release: Release, mode: str) -> list[str | Path]:
        """The command. With `-n` it only downloads and lists what is to be compiled; `-v` names each as it begins."""
        return [self.program, "install", mode, *_BUILD_FLAGS, f"{release[0].package}@{release[1]}"]


def binary(program: Program, version: Version, say: Say) -> Path:
    return binaries([(program, version)], say)[0]


def binaries(releases: Sequence[Release], say: Say) -> list[Path]:
    """Builds those that are not cached, in turn. While one is compiled, the next one's modules are downloaded."""
    missing = [each for each in releases if not is_built(*each)]
    progress = BuildProgress({_title(each): build_seconds(each[0]) for each in missing}, say)

    def fill(release: Release, folder: Path) -> None:
        title, place = _title(release), missing.index(release)
        with gocache.building(), _Go(say) as go, go.explaining(release[0]):
            say(f"Downloading the Go modules of {title} (once)")
            part, settings = f"build of {title}", go.settings | {"GOBIN": str(folder)}
            planned = {line[2:] for line in go.lines(part, go.install(release, "-n"), settings) if line[:2] == "# "}
            for following in missing[place + 1 : place + 2]:  # If this fails, that program's own turn says why.
                go.spawn(part, go.install(following, "-n"), Path(os.devnull), settings)
            progress.note(title, done := 0, len(planned))
            for line in go.lines(part, go.install(release, "-v"), settings):
                progress.note(title, done := done + (line in planned), len(planned))

    return [cached(_key(*each), partial(fill, each), say) / each[0].package.rpartition("/")[2] for each in releases]


def _title(release: Release) -> str:
    return f"{release[0].name} {release[1]}"


def source(program: Program, version: Version, say: Say) -> Path:
    """The folder that holds a release's files."""
    with _Go(say) as go, go.explaining(program):
        command: list[str | Path] = [go.program, "mod", "download", "-json", f"{program.module}@{version}"]
        return Path(json.loads(go.run(f"download of {program.name} {version}", command, go.settings))["Dir"])
