"""The `ktconform` program."""

import argparse
import importlib
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version

from ktconform.cli import commands
from ktconform.cli.console import complain
from ktconform.errors import BadInput, Outage

BAD_INPUT = 2
COULD_NOT_TEST = 3


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="ktconform", description="A conformance suite for Kueue and Kubeflow Trainer.", allow_abbrev=False
    )
    top.add_argument("--version", action="version", version=f"ktconform {version('ktconform')}")
    choices = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        module.register(choices)
        choices.choices[found.name].set_defaults(execute=module.execute)
        choices.choices[found.name].allow_abbrev = False
    return top


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    # A script's background jobs start with SIGINT ignored, and their clusters would outlive the script's Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        return int(arguments.execute(arguments))
    except BadInput as error:
        complain(str(error))
        return BAD_INPUT
    except Outage as outage:
        complain(str(outage), outage.log)
    except KeyboardInterrupt:
        complain("interrupted")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        complain(str(error))
    except Exception:
        # Python's own exit code for this would read as a violation.
        sys.excepthook(*sys.exc_info())
        complain("this is a defect in ktconform, and no verdict")
    return COULD_NOT_TEST
