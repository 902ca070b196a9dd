"""What the Go toolchain wrote into a program about how it was built."""

import mmap
import re
from dataclasses import dataclass
from pathlib import Path

# The toolchain puts the text that `go version -m` prints between these two markers.
_BUILD_INFO = re.compile(
    re.escape(bytes.fromhex("3077af0c9274080241e1c107e6d618e6"))
    + rb"(path\t.*?)"
    + re.escape(bytes.fromhex("f932433186182072008242104116d8f2")),
    re.DOTALL,
)
_STAMPED = re.compile(r"GitVersion=(v\d[\w.+-]*)")


@dataclass(frozen=True)
class BuildInfo:
    module: str
    version: str | None


def build_info(binary: Path) -> BuildInfo | None:
    """What a Go program says of its build; None for anything else, such as a script that wraps one."""
    if not binary.stat().st_size:
        return None
    with binary.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        texts = _BUILD_INFO.findall(content)
    if not texts:
        return None
    text = texts[0].decode(errors="replace")
    rows = [line.split("\t") for line in text.splitlines()]
    # `go build main.go` lists its own module among the dependencies, as one with no release.
    own = [row for row in rows if len(row) > 2 and (row[0] == "mod" or (row[0] == "dep" and row[2] == "(devel)"))]
    if not own:
        return None
    _, module, version, *_ = own[0]
    if stamped := _STAMPED.search(text):
        version = stamped[1]
    return BuildInfo(module, version if version.startswith("v") else None)
