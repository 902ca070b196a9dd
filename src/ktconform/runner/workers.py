"""Scenarios side by side, each in a process of its own.

pytest-bdd is not thread-safe, and a pytest process takes seconds to start. So one pytest process collects the
features, once, and then forks for each scenario. Both ends of the talk with it are here.
"""

import contextlib
import gc
import os
import signal
import socket
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from typing import Self

from ktconform.errors import BadInput, Outage
from ktconform.kube.api import Api
from ktconform.runner.collector import Collector
from ktconform.runner.conclusion import Conclusion
from ktconform.scenario.blueprints import blueprint
from ktconform.scenario.canary import Rounds
from ktconform.scenario.language import traits
from ktconform.scenario.language.subjects import Subject
from ktconform.scenario.session import Session
from ktconform.scenario.waits import Drain


class Workers:
    def __init__(self, collector: Collector | None = None) -> None:
        """`collector` is one that was started ahead of time."""
        self._collector = collector or Collector()
        self.pid = self._collector.pid
        self._rounds: dict[str, Rounds] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def perform(self, scenario: str, session: Session) -> Conclusion:
        """Blocks until the scenario has ended. Safe from any thread."""
        ours, theirs = socket.socketpair()
        try:
            with Connection(ours.detach()) as connection:
                with theirs:
                    self._collector.hand_over(theirs)
                connection.send((scenario, session))
                while not isinstance(message := connection.recv(), Conclusion):
                    connection.send(self._drain(session, message))
                return message
        except (EOFError, OSError) as error:
            raise Outage("pytest", "the scenario's process ended with no result", self._collector.log()) from error

    def _drain(self, session: Session, moment: float) -> list[str] | Outage:
        """The canaries are asked from here, so that scenarios share the cost."""
        with self._lock:
            key = repr((session.access, session.echoes))
            rounds = self._rounds[key] = self._rounds.get(key) or Rounds(session)
        try:
            return rounds.after(moment)
        except Outage as outage:
            return outage

    def close(self) -> None:
        """Ends the scenarios that are under way."""
        self._collector.close()


def serve(descriptor: int, perform: Callable[[str, Session, Drain], Conclusion]) -> None:
    channel = socket.socket(fileno=descriptor)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    warmed = set()
    while descriptors := socket.recv_fds(channel, 1, 1)[1]:
        with Connection(descriptors[0]) as connection:
            scenario, session = connection.recv()
            if session.access not in warmed:
                warmed.add(session.access)
                _warm_up(session)
                gc.freeze()
                gc.enable()
            if os.fork() == 0:
                channel.close()
                _work(connection, partial(perform, scenario, session))


def _warm_up(session: Session) -> None:
    """What is read, compiled or fetched on first use, a credential included, every fork then inherits."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    blueprint("Job", "warm", {})
    Subject.parse("the queue")
    traits.parse('label "a=b" for job "c"')
    with contextlib.suppress(BadInput, Outage):
        api = Api(session.access, session.timeouts.request)
        api.served("v1")
        api.disconnect()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)


def _work(connection: Connection, perform: Callable[[Drain], Conclusion]) -> None:
    def drain(moment: float) -> list[str]:
        connection.send(moment)
        answer: list[str] | Outage = connection.recv()
        if isinstance(answer, Outage):
            raise answer
        return answer

    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        conclusion = perform(drain)
        conclusion.cpu_seconds = time.process_time()
        connection.send(conclusion)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)
