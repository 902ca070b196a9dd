"""From what the user asked for to a program and manifests that are ready to run."""

import contextlib
import hashlib
import os
import platform
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ktconform.errors import BadInput, Outage
from ktconform.kube.objects import Obj, dig
from ktconform.model.controllers import CONTROLLER_TABLE
from ktconform.releases import gomodules, images, manifests, ways
from ktconform.releases.cache import Say
from ktconform.releases.candidates import check_controller
from ktconform.releases.catalogue import program
from ktconform.releases.gobinary import build_info
from ktconform.releases.tools import tool
from ktconform.spec.versions import Version


@dataclass(frozen=True)
class Source:
    """One controller, as asked for: `version` says whose rules apply, and the rest what really runs."""

    name: str
    version: Version
    binary: Path | None = None
    image: str = ""
    manifests: Path | None = None
    official: bool = False
    """`image` is the release's own, so its tag never moves."""
    way: str = ""
    """Of `ways.WAYS`: how to get a release, where no binary or image is named. The environment's if empty."""
    mirror: str = ""

    @property
    def is_named(self) -> bool:
        return bool(self.binary or self.image)

    def as_official_image(self) -> "Source":
        mirror = self.mirror or images.mirror_host(os.environ.get(ways.MIRROR_VARIABLE, ""), f"${ways.MIRROR_VARIABLE}")
        return replace(self, image=images.official(program(self.name), self.version, mirror), official=True)


@dataclass(frozen=True)
class Install:
    name: str
    version: Version
    binary: Path
    manifests: list[Obj]
    origin: str
    observed: str | None
    known_digest: str = ""
    """An image's, or that of a binary as it was when the run began."""

    def digest(self) -> str:
        return self.known_digest or file_digest(self.binary)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def fetch(sources: Sequence[Source], say: Say, *, meanwhile: Callable[[], object] | None = None) -> list[Install]:
    """Needs no network once everything is cached. What the user gave is checked before any build begins.

    `meanwhile` downloads ahead beside a build, if there is one. Its failure is ignored here, so call it again.
    """
    sources = [
        each if each.is_named or ways.chosen(each.way) != "images" else each.as_official_image() for each in sources
    ]
    for source in sources:
        if source.binary:
            check_controller(source.name, source.binary, f"--{source.name}-binary {source.binary}")
    resolved = {each.name: images.resolve(each.image, say, permanent=each.official) for each in sources if each.image}
    rendered = fetch_manifests(sources, say)
    ready = {each.name: _from_binary(each, each.binary, rendered[each.name]) for each in sources if each.binary}
    for source in sources:
        if source.image:
            ready[source.name] = _from_image(source, resolved[source.name], rendered[source.name], say)
    ready |= _from_images_at_hand(sources, rendered, say)
    released = [source for source in sources if source.name not in ready]
    built = _build([(program(each.name), each.version) for each in released], meanwhile, say)
    for source, binary in zip(released, built, strict=True):
        ready[source.name] = _from_module(source, binary, rendered[source.name])
    return [ready[source.name] for source in sources]


def _build(releases: list[gomodules.Release], meanwhile: Callable[[], object] | None, say: Say) -> list[Path]:
    def download() -> None:
        with contextlib.suppress(BadInput, Outage):
            if meanwhile and not all(gomodules.is_built(*each) for each in releases):
                meanwhile()

    (ahead := threading.Thread(target=download, daemon=True)).start()  # Ctrl-C does not wait for it.
    built = gomodules.binaries(releases, say)
    ahead.join()
    return built


def _from_images_at_hand(sources: Sequence[Source], rendered: dict[str, list[Obj]], say: Say) -> dict[str, Install]:
    """For `auto`: the programs that are not built yet, and whose official images are cached or can be had."""
    free = (each for each in sources if not each.is_named and ways.chosen(each.way) == "auto")
    unbuilt = [each.as_official_image() for each in free if not gomodules.is_built(program(each.name), each.version)]

    if not unbuilt or platform.system() != "Linux":
        return {}
    tool("crane", say)
    resolve, found = partial(images.resolve, say=say, permanent=True, seconds=ways.REGISTRY_SECONDS), {}
    with ThreadPoolExecutor(len(unbuilt)) as pool:
        answers = [pool.submit(resolve, each.image) for each in unbuilt]
    for source, answer in zip(unbuilt, answers, strict=True):
        try:
            found[source.name] = _from_image(source, answer.result(), rendered[source.name], say)
        except (BadInput, Outage) as error:
            say(f"{source.name} {source.version} will be built with Go, as its image is not to be had: {error}")
    return found


def fetch_manifests(sources: Sequence[Source], say: Say) -> dict[str, list[Obj]]:
    """Each source's manifests, by its name: the user's, or else those of its release."""
    found = {each.name: manifests.offered(each.name, each.manifests, say) for each in sources if each.manifests}
    released = [source for source in sources if source.name not in found]
    for source in released:
        if not manifests.is_rendered(program(source.name), source.version):
            candidate = bool(source.binary or (source.image and not source.official))
            gomodules.check_published(program(source.name), source.version, for_manifests=candidate)
    return found | {each.name: manifests.released(program(each.name), each.version, say) for each in released}


def with_manifests(origin: str, source: Source) -> str:
    return f"{origin}, with manifests {source.manifests}" if source.manifests else origin


def _from_module(source: Source, binary: Path, rendered: list[Obj]) -> Install:
    origin = with_manifests(f"{program(source.name).package}@{source.version}", source)
    return Install(source.name, source.version, binary, rendered, origin, str(source.version))


def _from_binary(source: Source, binary: Path, rendered: list[Obj]) -> Install:
    origin = with_manifests(f"binary {binary}", source)
    return Install(
        source.name, source.version, binary.absolute(), rendered, origin, observed(binary), file_digest(binary)
    )


def _from_image(source: Source, image: images.Image, rendered: list[Obj], say: Say) -> Install:
    controller = source.name in CONTROLLER_TABLE
    container = manifests.manager(source.name, rendered) if controller else {}
    binary = images.binary(image, dig(container, "command[0]", ""), say)
    if controller:
        check_controller(source.name, binary, f"the program in image {source.image}")
    release = observed(binary) or (str(source.version) if source.official else None)
    origin = with_manifests(f"image {source.image}", source)
    return Install(source.name, source.version, binary, rendered, origin, release, image.digest)


def observed(binary: Path) -> str | None:
    info = build_info(binary)
    return info.version if info else None
