"""Child processes that cannot outlive ktconform."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from ktconform.errors import Outage

Command = Sequence[str | Path]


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
        self.scratch = Path(tempfile.mkdtemp(prefix="ktconform-"))
        self._children: list[subprocess.Popen[bytes]] = []
        self._reaper = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("reaper.py"), self.scratch, *if_killed],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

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
                defaults = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, "cwd": self.scratch}
                child: subprocess.Popen[bytes] = subprocess.Popen(
                    command, env={**os.environ, **(env or {})}, process_group=self._reaper.pid, **defaults | options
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

    def close(self) -> None:
        if self._reaper.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._reaper.pid, signal.SIGKILL)
            for child in (*self._children, self._reaper):
                child.wait()
            if self._reaper.stdin:
                self._reaper.stdin.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
