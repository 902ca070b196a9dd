"""The pytest process that collects the features. This imports little, so that it can start before the rest loads."""

import os
import socket
import sys
from typing import Self

from ktconform.layout import STEPS, SUITE
from ktconform.releases.processes import Processes, tail

CHANNEL = "KTCONFORM_CHANNEL"
# Nearly all that it allocates while collecting stays alive, so looking for garbage would only slow it.
_MAIN = "import gc, sys; gc.disable(); import pytest; sys.exit(pytest.main())"
_PYTEST = [
    *(sys.executable, "-c", _MAIN, str(STEPS), "-q", "-s", "--assert=plain"),
    *("--rootdir", str(SUITE), "--confcutdir", str(SUITE), "-c", os.devnull),
    *("-p", "pytest_bdd.plugin", "-p", "no:cacheprovider", "-p", "no:logging"),
]
# Nothing in the user's environment may select, reorder or rerun scenarios.
_ISOLATED = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": "", "PYTHONOPTIMIZE": ""}


class Collector:
    def __init__(self) -> None:
        self._processes = Processes()
        self._log = self._processes.scratch / "pytest.log"
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            environment = _ISOLATED | {CHANNEL: str(theirs.fileno())}
            self.pid = self._processes.spawn("pytest", _PYTEST, self._log, environment, pass_fds=[theirs.fileno()]).pid

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def hand_over(self, connection: socket.socket) -> None:
        """It forks, and the child answers on this connection."""
        socket.send_fds(self._channel, [b"+"], [connection.fileno()])

    def log(self) -> str:
        return tail(self._log)

    def close(self) -> None:
        self._processes.close()
        self._channel.close()
