"""`ktconform run` as a process, for tests that need a real cluster."""

import contextlib
import subprocess
import sys

import psutil

from ktconform.report import store

COMMAND = [sys.executable, "-m", "ktconform", "run"]


def run(out, *flags):
    """The exit code, the report and what was printed."""
    done = subprocess.run([*COMMAND, "--out", out, *flags], capture_output=True, text=True, check=False)
    assert (out / store.FILE).exists(), done.stderr
    return done.returncode, store.load(out), done.stdout + done.stderr


def outcomes(report):
    return {result.id: result.outcome for result in report.scenarios}


@contextlib.contextmanager
def under_way(command, until="passed"):
    """A run that has printed that word, and all the processes that it has by then."""
    # A shell that starts the tests in the background has them, and so their children, ignore Ctrl-C.
    heeding = ["env", "--default-signal=INT", *command]
    with subprocess.Popen(heeding, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            said = []
            while until not in "".join(said[-1:]):
                said.append(process.stdout.readline())
                assert said[-1], "".join(said)
            yield process, psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()


def survivors(processes):
    def has_ended(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return [process for process in psutil.wait_procs(processes, timeout=10)[1] if not has_ended(process)]
