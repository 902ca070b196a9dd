"""A candidate's binary as an image, made with no engine and no base image."""

import hashlib
import io
import json
import struct
import tarfile
from pathlib import Path

from ktconform.errors import BadInput

_ELF_MACHINES = {62: "amd64", 183: "arm64"}
_NEEDS_LOADER = 3


def check_static(binary: Path, machine: str, given: str) -> None:
    """The image holds nothing else, so the program must need nothing else."""
    try:
        with binary.open("rb") as file:
            head = file.read(4096)
    except OSError as error:
        raise BadInput(f"{given}: {error.strerror}") from error
    try:
        magic, built_for, table, size, count = struct.unpack_from("<4s14xH12xQ14xHH", head)
        linux = magic == b"\x7fELF" and _ELF_MACHINES.get(built_for) == machine
        static = linux and all(
            struct.unpack_from("<I", head, table + size * n)[0] != _NEEDS_LOADER for n in range(count)
        )
    except struct.error:
        static = False
    if not static:
        build = f"CGO_ENABLED=0 GOOS=linux GOARCH={machine}"
        raise BadInput(f"{given}: on kind it must be a static program, built with {build}; or give an image")


def wrap(binary: Path, command: str, name: str, machine: str, archive: Path) -> None:
    """Writes what `docker save` would for an image `name` that runs the binary, which it holds at `command`."""
    layer = archive.with_suffix(".layer")
    with tarfile.open(layer, "w") as root, binary.open("rb") as content:
        scratch = tarfile.TarInfo("tmp")
        scratch.type, scratch.mode = tarfile.DIRTYPE, 0o1777
        root.addfile(scratch)
        program = tarfile.TarInfo(command.lstrip("/"))
        program.size, program.mode = binary.stat().st_size, 0o755
        root.addfile(program, content)
    with layer.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    documents = {
        "config.json": {
            "architecture": machine,
            "os": "linux",
            "config": {"Entrypoint": [command], "User": "65532:65532", "Env": ["PATH=/"]},
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}"]},
        },
        "manifest.json": [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}],
    }
    with tarfile.open(archive, "w") as image:
        image.add(layer, "layer.tar")
        for file, document in documents.items():
            member, text = tarfile.TarInfo(file), json.dumps(document).encode()
            member.size = len(text)
            image.addfile(member, io.BytesIO(text))
    layer.unlink()
