"""One module for each command.

A module has `register(commands)`, which adds its parser, and `execute(arguments) -> int`, which gives the exit code.
Every one is imported at start-up, so it imports what is slow inside `execute`.

A command that leaves a verdict in `--out` lists those files as `RESULTS`, and writes them inside
`files.claimed_folder(out, RESULTS)`. They are then set aside before its arguments are even checked, unless one of its
`READ_ONLY_FLAGS` is given.
"""

import argparse
from pathlib import Path
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_features_flag(parser: "argparse._ActionsContainer") -> None:
    told = "a feature file of your own, or a folder of them, in place of ours; may be repeated"
    parser.add_argument("--features", type=Path, action="append", metavar="PATH", help=told)
