"""The `ktconform` program."""

import argparse
import contextlib
import importlib
import os
import pkgutil
import signal
import sys
import traceback
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from ktconform.cli import commands
from ktconform.cli.console import complain, say
from ktconform.errors import BadInput, Outage
from ktconform.files import claimed_folder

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


def _replace_closed_streams() -> None:
    """Opens the null device for each closed standard stream, whose number the next file opened would take."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            stream = open(os.devnull, "w" if number else "r")  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)


def _set_results_aside(words: Sequence[str]) -> None:
    """Sets aside the last results in `--out`, so that they cannot pass for this command's, however it ends."""
    module = sys.modules.get(f"{commands.__name__}.{words[0]}") if words else None
    flags = {word.partition("=")[0] for word in words}
    if not (module and hasattr(module, "RESULTS")) or flags & {"-h", "--help", *getattr(module, "READ_ONLY_FLAGS", ())}:
        return
    choices = argparse.ArgumentParser().add_subparsers()
    module.register(choices)
    lenient = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    lenient.add_argument("--out", type=Path, nargs="?", default=choices.choices[words[0]].get_default("out"))
    out = lenient.parse_known_args(words)[0].out
    # The command itself says what is wrong with the folder.
    with contextlib.suppress(BadInput, OSError), contextlib.ExitStack() as held:
        if out and out.is_dir():
            held.enter_context(claimed_folder(out, module.RESULTS))


def main(argv: Sequence[str] | None = None) -> int:
    _replace_closed_streams()
    top = parser()
    _set_results_aside(sys.argv[1:] if argv is None else argv)
    arguments = top.parse_args(argv)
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
        say(traceback.format_exc())
        complain("this is a defect in ktconform, and no verdict")
    return COULD_NOT_TEST
