"""Images in a registry, read with crane and no container engine."""

import io
import json
import platform
import posixpath
import re
import shutil
import tarfile
from dataclasses import dataclass
from pathlib import Path

from ktconform.errors import BadInput, Outage
from ktconform.releases.cache import Say, cached
from ktconform.releases.catalogue import Program
from ktconform.releases.processes import Processes
from ktconform.releases.tools import tool
from ktconform.spec.versions import Version

_REFERENCE = re.compile(
    r"(?P<repository>(?:[A-Za-z0-9][A-Za-z0-9.-]*(?::\d+)?/)?[a-z0-9][a-z0-9._/-]*)"
    r"(?::(?P<tag>\w[\w.-]{0,127}))?(?:@(?P<digest>sha256:[0-9a-f]{64}))?",
    re.ASCII,
)
_ABSENT = re.compile(r"MANIFEST_UNKNOWN|NAME_UNKNOWN|NAME_INVALID|404 Not Found")
_DENIED = re.compile(r"UNAUTHORIZED|DENIED|40[13] (?:Unauthorized|Forbidden)")
_ANSWER_SECONDS = 30
_MAX_LINKS = 16


@dataclass(frozen=True)
class Reference:
    repository: str
    tag: str = ""
    digest: str = ""

    @classmethod
    def parse(cls, text: str) -> "Reference":
        match = _REFERENCE.fullmatch(text)
        if not match:
            raise BadInput(f"{text!r} is not an image reference such as registry.example/team/kueue:v0.19.2")
        return cls(**match.groupdict(""))

    def __str__(self) -> str:
        return self.repository + (f":{self.tag}" if self.tag else "") + (f"@{self.digest}" if self.digest else "")


@dataclass(frozen=True)
class Image:
    """A reference that a registry has answered for. From here on, only its digest is used."""

    reference: Reference
    digest: str

    @property
    def pinned(self) -> str:
        return f"{self.reference.repository}@{self.digest}"

    @property
    def local_name(self) -> str:
        """The name in its `archive`, which no other content can have."""
        return f"{self.reference.repository}:{self.digest.replace(':', '-')}"


def mirrored(reference: str, mirror: str) -> str:
    """The reference with the registry's host replaced, if there is a mirror."""
    return f"{mirror.rstrip('/')}/{reference.partition('/')[2]}" if mirror else reference


def mirror_host(text: str, given: str = "--registry-mirror") -> str:
    """A mirror as `mirrored` takes it."""
    mirror = text.removeprefix("https://").removeprefix("http://").rstrip("/")
    if not _REFERENCE.fullmatch(mirrored("registry.example/name", mirror)):
        raise BadInput(f"{given}: give a host, or a host and path, such as mirror.example/k8s")
    return mirror


def official(program: Program, version: Version, mirror: str = "") -> str:
    return mirrored(f"{program.image}:{version}", mirror)


def architecture() -> str:
    return {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())


def _crane(part: str, arguments: list[str | Path], say: Say, timeout: float | None = None) -> bytes:
    crane = tool("crane", say)
    with Processes() as processes:
        try:
            return processes.run(part, [crane, *arguments], timeout=timeout)
        except Outage as outage:
            said = outage.log.rpartition("Error: ")[2].strip()
            raise Outage(part, said if "exit code" in outage.cause and said else outage.cause) from None


def resolve(text: str, say: Say, *, permanent: bool = False, seconds: float = _ANSWER_SECONDS) -> Image:
    """Asks the registry. A `permanent` tag, such as a release's, is asked about once, and then works offline."""
    reference = Reference.parse(text)

    def ask() -> str:
        try:
            return _crane(f"image {text}", ["digest", text], say, seconds).decode().strip()
        except Outage as outage:
            if _ABSENT.search(outage.cause):
                raise BadInput(f"image {text} does not exist: its registry has no such name or tag") from outage
            if _DENIED.search(outage.cause):
                raise BadInput(f"image {text} does not exist, or its registry wants `docker login` first") from outage
            raise

    def fill(folder: Path) -> None:
        (folder / "digest").write_text(ask())

    if not (permanent or reference.digest):
        return Image(reference, ask())
    key = text.replace("/", "+").replace(":", "=")
    return Image(reference, (cached(f"images/tags/{key}", fill, say) / "digest").read_text())


def _key(image: Image, *parts: str) -> str:
    return f"images/{'-'.join([image.digest.partition(':')[2], *parts]).replace('/', '+').replace(':', '=')}"


def binary(image: Image, command: str, say: Say) -> Path:
    """The program that a container of this image runs: `command` if the image holds that, or else its entrypoint."""
    part, target = f"image {image.reference}", f"--platform=linux/{architecture()}"
    if platform.system() != "Linux":
        raise BadInput(f"{part} holds a Linux program, which cannot run on {platform.system()}; use --cluster kind")

    def fill(folder: Path) -> None:
        say(f"Taking the program out of {image.reference} (once)")
        config = json.loads(_crane(part, ["config", target, image.pinned], say)).get("config") or {}
        wanted = [each for each in (command, *(config.get("Entrypoint") or config.get("Cmd") or [])[:1]) if each]
        _crane(part, ["export", target, image.pinned, folder / "root.tar"], say)
        with tarfile.open(folder / "root.tar") as root:
            members = {posixpath.normpath(posixpath.join("/", member.name)): member for member in root}
            places = [place for name in wanted for place in _places(name, config)]
            member = next(filter(None, (_follow(members, place) for place in places)), None)
            if member is None or (content := root.extractfile(member)) is None:
                raise BadInput(f"{part} is no controller: it holds no {' or '.join(wanted) or 'entrypoint'}")
            with (folder / "program").open("wb") as file:
                shutil.copyfileobj(content, file)
        (folder / "program").chmod(0o755)
        (folder / "root.tar").unlink()

    return cached(_key(image, architecture(), "program", command), fill, say) / "program"


def _places(name: str, config: dict[str, object]) -> list[str]:
    if "/" in name:
        return [posixpath.join("/", str(config.get("WorkingDir") or ""), name)]
    env = config.get("Env")
    paths = [each[5:] for each in env if each.startswith("PATH=")] if isinstance(env, list) else []
    return [f"{folder}/{name}" for folder in (paths or ["/usr/local/bin:/usr/bin:/bin"])[0].split(":")]


def _follow(members: dict[str, tarfile.TarInfo], path: str) -> tarfile.TarInfo | None:
    """The file at a path, through links at any level. They are followed inside the archive, never on this machine."""
    for _ in range(_MAX_LINKS):
        parts = posixpath.normpath(path).split("/")
        for end in range(2, len(parts) + 1):
            member = members.get("/".join(parts[:end]))
            if member and (member.issym() or member.islnk()):
                start = parts[1 : end - 1] if member.issym() else []
                path = posixpath.join("/", *start, member.linkname, *parts[end:])
                break
        else:
            member = members.get("/".join(parts))
            return member if member and member.isfile() else None
    return None


def archive(image: Image, machine: str, say: Say) -> Path:
    """The image as `docker save` would write it, under its `local_name`."""

    def fill(folder: Path) -> None:
        say(f"Downloading {image.reference} (once)")
        pulled = folder / "pulled.tar"
        _crane(f"image {image.reference}", ["pull", f"--platform=linux/{machine}", image.pinned, pulled], say)
        with tarfile.open(pulled) as source, tarfile.open(folder / "image.tar", "w") as target:
            for member in source:
                content = source.extractfile(member)
                if content and member.name == "manifest.json":
                    named = json.dumps([{**json.load(content)[0], "RepoTags": [image.local_name]}]).encode()
                    member.size, content = len(named), io.BytesIO(named)
                target.addfile(member, content)
        pulled.unlink()

    return cached(_key(image, machine, image.reference.repository), fill, say) / "image.tar"
