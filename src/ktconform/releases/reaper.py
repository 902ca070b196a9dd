"""Run as a script: leads a process group, and ends it once standard input closes.

The pipe closes however ktconform ends, `kill -9` included, so no child outlives it. The first argument is a folder
to remove afterwards, and any others are a command to run before that.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys


def main(scratch: str, command: list[str]) -> None:
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    group = os.getpid()
    sys.stdin.buffer.read()
    if os.fork():
        os.wait()
        return
    os.setsid()
    os.killpg(group, signal.SIGKILL)
    if command:
        with contextlib.suppress(OSError):
            subprocess.run(command, stdin=subprocess.DEVNULL)
    for _ in range(100):  # A dying process may still add a file.
        shutil.rmtree(scratch, ignore_errors=True)
        if not os.path.exists(scratch):
            break


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
