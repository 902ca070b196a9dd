"""Child processes that cannot outlive ktconform."""

import contextlib
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from ktconform.errors import Outage

Command = Sequence[str | Path]

_PREFIX = "ktconform-"
_HELD = ".held"
"""Marks a scratch folder, which is locked for as long as its owner lives."""
_REMOVAL_TRIES = 100
KEPT_HOURS = 8


def tail(log: Path, lines: int = 15) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - 32_768))
            return "\n".join(line[:600] for line in file.read().decode(errors="replace").splitlines()[-lines:])
    except OSError:
        return ""


class Processes:
    """A process group with a scratch folder that only the user can read. Both go when this is closed, or we die."""

    def __init__(self, if_killed: Command = ()) -> None:
        """`if_killed` is run, with the children ended and the folder still there, if we die without closing this."""
        self.scratch = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._hold = os.open(self.scratch, os.O_RDONLY)
        fcntl.flock(self._hold, fcntl.LOCK_EX)
        (self.scratch / _HELD).touch()
        self._children: list[subprocess.Popen[bytes]] = []
        self._reaper = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("reaper.py"), self.scratch, *if_killed],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        _open.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def spawn(
        self, part: str, command: Command, log: Path, env: Mapping[str, str] | None = None, **options: Any
    ) -> subprocess.Popen[bytes]:
        """Starts a program in the scratch folder, with `env` added to our environment and its output in `log`."""
        try:
            with log.open("ab") as output:
                streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
                options = streams | {"cwd": self.scratch} | options
                child: subprocess.Popen[bytes] = subprocess.Popen(
                    command, env={**os.environ, **(env or {})}, process_group=self._reaper.pid, **options
                )
        except OSError as error:
            raise Outage(part, f"cannot start {command[0]}: {error.strerror}") from error
        self._children.append(child)
        return child

    def run(
        self,
        part: str,
        command: Command,
        env: Mapping[str, str] | None = None,
        *,
        timeout: float | None = None,
        **options: Any,
    ) -> bytes:
        """A program's standard output. If it fails, that is an Outage with the end of its log."""
        with tempfile.NamedTemporaryFile(dir=self.scratch, suffix=".log") as log:
            child = self.spawn(part, command, Path(log.name), env, stdout=subprocess.PIPE, **options)
            try:
                output, _ = child.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                child.kill()
                cause = f"{Path(command[0]).name} did not finish in {timeout:.0f} s"
                raise Outage(part, cause, tail(Path(log.name))) from None
            if child.returncode:
                said = tail(Path(log.name)) or output[-2000:].decode(errors="replace")
                raise Outage(part, f"{Path(command[0]).name} ended with exit code {child.returncode}", said)
        return output

    def lines(self, part: str, command: Command, env: Mapping[str, str] | None = None) -> Iterator[str]:
        """All that a program prints, as it does so. If it fails, that is an Outage with the last lines."""
        child = self.spawn(part, command, Path(os.devnull), env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert child.stdout
        last: deque[str] = deque(maxlen=15)
        with child.stdout:
            for line in child.stdout:
                last.append(line.decode(errors="replace").rstrip()[:600])
                yield last[-1]
        if child.wait():
            raise Outage(part, f"{Path(command[0]).name} ended with exit code {child.returncode}", "\n".join(last))

    def close(self) -> None:
        if self in _open:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._reaper.pid, signal.SIGKILL)
            for child in (*self._children, self._reaper):
                child.wait()
            for _ in range(_REMOVAL_TRIES):  # A dying grandchild may still add a file.
                shutil.rmtree(self.scratch, ignore_errors=True)
                if not self.scratch.exists():
                    break
            self._let_go()

    @property
    def descriptors(self) -> tuple[int, int]:
        """Whoever holds these keeps the children alive, and the scratch folder locked."""
        assert self._reaper.stdin
        return self._reaper.stdin.fileno(), self._hold

    def _let_go(self) -> None:
        _open.discard(self)
        os.close(self._hold)
        if self._reaper.stdin:
            self._reaper.stdin.close()


_open: set[Processes] = set()


def leave_running() -> int:
    """Lets all our children outlive us, and gives the id of a process with whose end they go, folders and all."""
    held = [descriptor for each in _open for descriptor in each.descriptors]
    holder = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", f"import time; time.sleep({KEPT_HOURS} * 3600)"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=held,
        start_new_session=True,
    )
    _let_go_of_all()
    return holder.pid


def _let_go_of_all() -> None:
    """Closes our ends of the reapers' pipes, so that this process no longer keeps any child alive."""
    for each in list(_open):
        each._let_go()


os.register_at_fork(after_in_child=_let_go_of_all)


def abandoned_folders() -> Iterator[Path]:
    """Scratch folders whose reaper died with their owner, as in a power cut."""
    for marker in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_HELD}"):
        try:
            hold = os.open(marker.parent, os.O_RDONLY | os.O_NOFOLLOW)
        except OSError:
            continue
        try:
            fcntl.flock(hold, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.fstat(hold).st_uid == os.getuid():
                yield marker.parent
        except BlockingIOError:
            pass
        finally:
            os.close(hold)
