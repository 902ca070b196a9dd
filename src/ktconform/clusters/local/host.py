"""The named processes of a local cluster, with their ports, files and logs."""

import socket
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from tenacity import RetryError, Retrying, retry_if_result, stop_after_delay, wait_fixed

from ktconform.dialects.launch import LOOPBACK
from ktconform.errors import Outage
from ktconform.kube.failures import SERVER
from ktconform.releases.processes import Command, Processes, tail

_START_SECONDS = 60
MEMORY_LIMIT = "1600MiB"
# A cluster lives for minutes, so trade some memory for fewer garbage collections.
# Nothing may find another cluster.
_ENVIRONMENT = {
    "GOGC": "300",
    "KUBECONFIG": "",
    "KUBERNETES_SERVICE_HOST": "",
    "NO_PROXY": "*",
    "no_proxy": "*",
}


class Host:
    def __init__(self, timeout_scale: float, memory_limit: str = MEMORY_LIMIT) -> None:
        """`memory_limit`, such as `900MiB`, is where each process starts to collect its garbage eagerly."""
        self._memory_limit = memory_limit
        self._processes = Processes()
        self._ports: list[socket.socket] = []
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._launches: dict[str, tuple[Command, Mapping[str, str] | None]] = {}
        self.folder = self._processes.scratch
        self.logs: dict[str, Path] = {}
        self.timeout_scale = timeout_scale

    def port(self) -> int:
        """A free port. It stays bound but not listening, so the kernel gives it to nobody else meanwhile."""
        holder = socket.socket()
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((LOOPBACK, 0))
        self._ports.append(holder)
        return int(holder.getsockname()[1])

    def write(self, name: str | Path, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def start(self, part: str, command: Command, env: Mapping[str, str] | None = None) -> None:
        self.stop(part)
        self._launches[part] = command, env
        self.logs[part] = self.folder / f"{part.replace(' ', '-').lower()}.log"
        settings = {**_ENVIRONMENT, "HOME": str(self.folder), "GOMEMLIMIT": self._memory_limit, **(env or {})}
        if self._memory_limit != MEMORY_LIMIT and part != SERVER:
            settings["GOGC"] = "100"  # Where memory is short, it buys the most time in the API server.
        self._running[part] = self._processes.spawn(part, command, self.logs[part], settings)

    def stop(self, part: str) -> None:
        if process := self._running.pop(part, None):
            process.kill()
            process.wait()

    def resume(self, part: str) -> None:
        """Starts a part again, as it was last started."""
        self.start(part, *self._launches[part])

    def pids(self) -> dict[str, int]:
        return {part: process.pid for part, process in list(self._running.items())}

    def failure(self) -> Outage | None:
        """The first part to have been started that has ended, since later ones depend on earlier ones."""
        for part, process in list(self._running.items()):
            if (code := process.poll()) is not None and self._running.get(part) is process:
                how = f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
                return Outage(part, f"the process {how}", tail(self.logs[part]))
        return None

    def await_ready(self, part: str, ready: Callable[[], bool], seconds: float = _START_SECONDS) -> None:
        """Asks until the part is ready or any part dies, as a process that is starting has nothing to watch."""

        def ask() -> bool:
            if outage := self.failure():
                raise outage
            return ready()

        seconds *= self.timeout_scale
        try:
            Retrying(retry=retry_if_result(lambda yes: not yes), stop=stop_after_delay(seconds), wait=wait_fixed(0.1))(
                ask
            )
        except RetryError:
            raise Outage(part, f"not ready after {seconds:.0f} s", tail(self.logs[part])) from None

    def close(self) -> None:
        self._running.clear()
        self._processes.close()
        for holder in self._ports:
            holder.close()
