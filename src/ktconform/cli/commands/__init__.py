"""One module for each command.

A module has `register(commands)`, which adds its parser, and `execute(arguments) -> int`, which gives the exit code.
Every one is imported at start-up, so it imports what is slow inside `execute`.
"""

import argparse
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
