"""Feature gates, as flags and configuration files spell them."""

import contextlib
import re
from collections.abc import Mapping, Sequence

from ktconform.kube.objects import Obj

Gates = dict[str, bool]

FLAG = "--feature-gates"
_GATE = re.compile(r"\s*(\w+)\s*=\s*(true|false|t|f|1|0)\s*", re.ASCII | re.IGNORECASE)


def parse(text: str) -> Gates:
    """Reads `A=true,B=false`. Raises ValueError for anything else."""
    gates: Gates = {}
    for part in filter(str.strip, text.split(",")):
        if not (match := _GATE.fullmatch(part)):
            raise ValueError(f"{part.strip()!r} is not NAME=true or NAME=false")
        is_on = match[2].lower() in ("true", "t", "1")
        if gates.setdefault(match[1], is_on) != is_on:
            raise ValueError(f"{match[1]} is turned both on and off")
    return gates


def spelt(gates: Mapping[str, bool]) -> str:
    return ",".join(f"{name}={str(is_on).lower()}" for name, is_on in gates.items())


def split(arguments: Sequence[str]) -> tuple[Gates, list[str]]:
    """The gates on a controller's command line, and its other arguments."""
    gates: Gates = {}
    others, words = [], iter(arguments)
    for word in words:
        flag, has_value, value = word.partition("=")
        if flag not in (FLAG, FLAG[1:]):
            others.append(word)
            continue
        with contextlib.suppress(ValueError):  # Such as a variable that the kubelet fills in.
            gates |= parse(value if has_value else next(words, ""))
    return gates, others


def in_force(config: Obj, arguments: Sequence[str] = ()) -> Gates:
    """Those that a controller's file and command line set. The rest are at their release's defaults."""
    in_file = config.get("featureGates")
    listed = in_file.items() if isinstance(in_file, dict) else ()
    return {str(name): is_on for name, is_on in listed if isinstance(is_on, bool)} | split(arguments)[0]


def placed(config: Obj, gates: Gates) -> tuple[Obj, Gates]:
    """The file, and the gates for the command line. They join the file's if it has any, as Kueue refuses both."""
    if isinstance(in_file := config.get("featureGates"), dict):
        return config | {"featureGates": in_file | gates}, {}
    return config, gates
