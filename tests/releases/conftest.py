import json
import os
import shutil
import socket
from dataclasses import dataclass

import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from ktconform.releases import catalogue, images, installs, tools, wrapping
from ktconform.releases.processes import Processes


@dataclass
class Registry:
    host: str
    processes: Processes

    def crane(self, *arguments):
        return self.processes.run("crane", [tools.tool("crane", print), *arguments]).decode().strip()

    def publish(self, name, binary, command="/manager"):
        reference, archive = f"{self.host}/{name}", self.processes.scratch / "image.tar"
        wrapping.wrap(binary, command, reference, images.architecture(), archive)
        self.crane("push", archive, reference)
        return reference

    def digest(self, reference):
        return self.crane("digest", reference)


@pytest.fixture(scope="session")
def closed_port():
    """Bound, so that nobody else can listen on it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture(scope="session")
def registry():
    if not (program := shutil.which("docker-registry")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Debian's docker-registry")
    with Processes() as processes, socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{holder.getsockname()[1]}"
        storage = {"filesystem": {"rootdirectory": str(processes.scratch / "storage")}}
        config = processes.scratch / "config.yaml"
        config.write_text(json.dumps({"version": "0.1", "storage": storage, "http": {"addr": host}}))
        processes.spawn("registry", [program, "serve", config], processes.scratch / "registry.log")
        connect = Retrying(stop=stop_after_delay(30), wait=wait_fixed(0.05), reraise=True)
        connect(socket.create_connection, holder.getsockname()).close()
        yield Registry(host, processes)


@pytest.fixture(scope="session")
def default_installs():
    sources = [installs.Source(name, version) for name, version in catalogue.choose(None, None, None).items()]
    return {install.name: install for install in installs.fetch(sources, print)}
