"""`ktconform cache`: what is kept from run to run, and pruning it."""

import argparse

from ktconform.cli.commands import Commands
from ktconform.errors import BadInput
from ktconform.text import printable


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "cache",
        help="show or prune the cached programs, manifests and images",
        description="Shows what the cache holds. `prune` removes what only speeds up the next build, or else the "
        "entries that are named. Whatever a later run needs is fetched again.",
    )
    add = parser.add_argument
    add("action", nargs="?", choices=["show", "prune"], default="show", help="default: show")
    add("names", nargs="*", metavar="NAME", help="an entry such as kueue-v0.15.0, or a folder of them such as images")
    add("--all", action="store_true", help="with prune: remove everything")
    add("--dry-run", action="store_true", help="with prune: only say what would be removed")


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.releases import cache, inventory

    if arguments.action == "show" and (arguments.all or arguments.dry_run):
        raise BadInput("--all and --dry-run go with `ktconform cache prune`")
    if arguments.all and arguments.names:
        raise BadInput("give --all or names, and not both")
    entries = inventory.entries()
    for name in arguments.names:
        if not any(each.is_called(name) for each in entries):
            raise BadInput(f"the cache has no entry called {name!r}; `ktconform cache` lists them")
    if arguments.names:
        entries = [each for each in entries if any(map(each.is_called, arguments.names))]
    elif arguments.action == "prune" and not arguments.all:
        entries = [each for each in entries if each.is_leftover]
    if arguments.action == "prune" and entries and not arguments.dry_run:
        with cache.alone():
            for each in entries:
                each.remove()
    for each in entries:
        note = "  (only speeds up the next build or download)" if each.is_leftover else ""
        print(printable(f"{_megabytes(each.size):>9}  {each.key}{note}"))
    done = "in" if arguments.action == "show" else "would be removed from" if arguments.dry_run else "removed from"
    print(printable(f"{_megabytes(sum(each.size for each in entries)):>9}  {done} {cache.cache_root()}"))
    return 0


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"
