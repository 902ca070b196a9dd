"""From what the user asked for to a program and manifests that are ready to run."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ktconform.kube.objects import Obj
from ktconform.releases import gomodules, manifests
from ktconform.releases.cache import Say
from ktconform.releases.catalogue import program
from ktconform.spec.versions import Version


@dataclass(frozen=True)
class Source:
    """One controller, as asked for: `version` says whose rules apply, and the rest what really runs."""

    name: str
    version: Version


@dataclass(frozen=True)
class Install:
    name: str
    version: Version
    binary: Path
    manifests: list[Obj]
    origin: str
    observed: str | None

    def digest(self) -> str:
        with self.binary.open("rb") as file:
            return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def fetch(sources: Sequence[Source], say: Say) -> list[Install]:
    """Needs no network once everything is cached."""
    missing = [source for source in sources if not gomodules.is_built(program(source.name), source.version)]
    for source in missing:
        gomodules.check_published(program(source.name), source.version)
    if len(missing) > 1:
        minutes = round(sum(gomodules.build_seconds(program(source.name)) for source in missing) / 60)
        say(f"{len(missing)} programs must be built first: about {minutes} min here, plus downloads. They are cached")
    return [_install(source, say) for source in sources]


def _install(source: Source, say: Say) -> Install:
    entry, version = program(source.name), source.version
    binary = gomodules.binary(entry, version, say)
    rendered = manifests.released(entry, version, say)
    return Install(source.name, version, binary, rendered, f"{entry.package}@{version}", str(version))
