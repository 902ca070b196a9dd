"""Times the first verdict from an empty cache, and weighs the cache that it leaves.

    python benchmarks/first_run.py images                 from a registry on loopback; needs Debian's docker-registry
    python benchmarks/first_run.py go --against a807a2e   with Go, and then the same with that commit

The registry's images hold the programs of your own cache, which are built first if need be. Use an idle machine.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tenacity import Retrying, stop_after_delay, wait_fixed

from ktconform.releases import catalogue, gomodules, images, tools, wrapping
from ktconform.releases.processes import Processes

HERE = Path(__file__).resolve().parents[1]


@contextmanager
def registry() -> Iterator[str]:
    """The address of a registry that has each default release under its official name."""
    releases = dict(catalogue.choose(None, None, None).items()) | {"kwok": catalogue.program("kwok").newest}
    with Processes() as processes, socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        host, config = f"127.0.0.1:{holder.getsockname()[1]}", processes.scratch / "config.yaml"
        storage = {"filesystem": {"rootdirectory": str(processes.scratch / "storage")}}
        config.write_text(json.dumps({"version": "0.1", "storage": storage, "http": {"addr": host}}))
        processes.spawn("registry", ["docker-registry", "serve", config], processes.scratch / "registry.log")
        Retrying(stop=stop_after_delay(30), wait=wait_fixed(0.05))(
            socket.create_connection, holder.getsockname()
        ).close()
        for name, version in releases.items():
            program, archive = catalogue.program(name), processes.scratch / "image.tar"
            reference = f"{host}/{images.official(program, version).partition('/')[2]}"
            binary = gomodules.binary(program, version, print)
            wrapping.wrap(binary, "/manager", reference, images.architecture(), archive)
            processes.run("crane", [tools.tool("crane", print), "push", archive, reference])
        yield host


def first_run(title: str, checkout: Path, **settings: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cache, began = Path(folder) / "cache", time.monotonic()
        command = [sys.executable, "-m", "ktconform", "run", "--only", "PAIR-01", "--out", f"{folder}/out"]
        environment = os.environ | settings | {"PYTHONPATH": str(checkout / "src"), "KTCONFORM_CACHE": str(cache)}
        subprocess.run(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL, check=True)
        seconds, size = time.monotonic() - began, int(subprocess.check_output(["du", "-sk", cache]).split()[0])
        print(f"{title}: {seconds:.0f} s on {os.cpu_count()} cores, {size * 1024 / 1e9:.1f} GB of cache", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", choices=["images", "go"])
    parser.add_argument("--against", metavar="COMMIT")
    arguments = parser.parse_args()
    if arguments.source == "images":
        with registry() as host:
            first_run("images", HERE, KTCONFORM_SOURCE="images", KTCONFORM_REGISTRY_MIRROR=host)
    else:
        first_run("go", HERE, KTCONFORM_SOURCE="go")
    if arguments.against:
        with tempfile.TemporaryDirectory() as folder:
            archive = subprocess.check_output(["git", "archive", arguments.against], cwd=HERE)
            subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
            first_run(arguments.against, Path(folder), KTCONFORM_SOURCE="go")


if __name__ == "__main__":
    main()
