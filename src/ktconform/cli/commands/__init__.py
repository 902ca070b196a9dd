"""One module for each command.

A module has `register(commands)`, which adds its parser, and `execute(arguments) -> int`, which gives the exit code.
Every one is imported at start-up, so it imports what is slow inside `execute`.

A command that leaves a verdict in `--out` lists those files as `RESULTS`, and writes them inside
`files.claimed_folder(out, RESULTS)`. They are then set aside before its arguments are even checked, unless one of its
`READ_ONLY_FLAGS` is given.
"""

import argparse
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
