"""The images that a kind cluster's nodes need. All are loaded, so a node needs no registry and no credentials."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ktconform.clusters.kind.engine import Engine
from ktconform.errors import BadInput, Outage
from ktconform.releases import images, ways, wrapping
from ktconform.releases.cache import Say
from ktconform.releases.candidates import check_controller
from ktconform.releases.installs import Source, file_digest
from ktconform.releases.processes import Processes


@dataclass(frozen=True)
class LoadableImage:
    reference: str
    digest: str
    name: str
    """As a Pod names it."""
    archive: Path | None = None
    """None if the engine holds it, or it is to be made from `binary`."""
    binary: Path | None = None
    command: str = ""
    """Where its Pod expects the program."""

    def is_among(self, held: Mapping[str, str]) -> bool:
        """Whether a node holds it, by `Engine.node_images`. Our own names cannot move; a tag is checked by its id."""
        names = (self.name, f"docker.io/{self.name}", f"docker.io/library/{self.name}")
        found = next(filter(None, map(held.get, names)), None)
        return bool(found and (self.archive or self.binary or found in (self.digest, held.get(self.digest))))

    def load(self, engine: Engine, cluster: str) -> None:
        with Processes() as processes:
            archive = self.archive or processes.scratch / "image.tar"
            if self.binary:
                wrapping.wrap(self.binary, self.command, self.name, engine.machine, archive)
            elif not self.archive:
                engine.save(self.reference, archive)
            engine.load(archive, cluster)


def of_controller(source: Source, engine: Engine, say: Say) -> LoadableImage | images.Image:
    if not source.binary:
        return find(source.image, engine, say, permanent=source.official)
    given = f"--{source.name}-binary {source.binary}"
    if _runs_our_programs(engine):
        check_controller(source.name, source.binary, given)
    wrapping.check_static(source.binary, engine.machine, given)
    return of_binary(source.name, source.binary)


def of_binary(name: str, binary: Path) -> LoadableImage:
    digest = file_digest(binary)
    return LoadableImage(str(binary), digest, f"ktconform.example/{name}:{digest.replace(':', '-')}", binary=binary)


def unless_built(source: Source, engine: Engine, say: Say) -> LoadableImage | images.Image | None:
    """As `of_controller`, but None for a release that is to be built with Go, as its source says."""
    way = ways.chosen(source.way)
    if not source.official or way == "images" or not _runs_our_programs(engine) or engine.image_id(source.image):
        return of_controller(source, engine, say)
    if way == "go":
        return of_controller(source, engine, say) if source.mirror else None
    try:
        return images.resolve(source.image, say, permanent=True, seconds=ways.REGISTRY_SECONDS)
    except (BadInput, Outage) as error:
        say(f"{source.name} {source.version} will be built with Go, as its image is not to be had: {error}")
        return None


def _runs_our_programs(engine: Engine) -> bool:
    return platform.system() == "Linux" and engine.machine == images.architecture()


def find(reference: str, engine: Engine, say: Say, *, permanent: bool = False) -> LoadableImage | images.Image:
    """Looks an image up in the engine, or else in its registry. This is quick; `fetch` does the downloading."""
    parsed = images.Reference.parse(reference)
    # An engine exports an image that is named by digest with no name at all.
    if not parsed.digest and (held := engine.image_id(reference)):
        tagged = reference if parsed.tag else f"{reference}:latest"
        return LoadableImage(tagged, held, engine.stored_name(tagged))
    try:
        return images.resolve(reference, say, permanent=permanent)
    except BadInput as error:
        raise BadInput(f"{error}; {engine.program} does not hold it either") from error
    except Outage as outage:
        raise Outage(outage.part, f"{engine.program} does not hold it, and: {outage.cause}", outage.log) from outage


def fetch(found: LoadableImage | images.Image, engine: Engine, say: Say) -> LoadableImage:
    if isinstance(found, LoadableImage):
        return found
    return LoadableImage(
        str(found.reference), found.digest, found.local_name, images.archive(found, engine.machine, say)
    )
