"""Configuration whose meaning changes, from what each Kueue says that it loaded."""

import json
from collections.abc import Iterator
from typing import Any

from ktconform.kube.objects import Obj
from ktconform.rehearsal.inputs.settings import Settings
from ktconform.rehearsal.model import Setting
from ktconform.rehearsal.plan.configs import INSTALLATION
from ktconform.rehearsal.trees import leaves, missing
from ktconform.report.words import some

Effective = tuple[Obj, dict[str, bool]]
_UNCOMPARED = ("apiVersion", "kind", "featureGates", "visibilityServer", *INSTALLATION)


def changes(given: Obj, old: Effective, new: Effective, source: str) -> Iterator[Setting]:
    """What differs between two Kueues' loaded settings. `given` is what the new one was started with."""
    if not new[0]:
        return
    before, after = _meaning(old[0]), _meaning(new[0])

    def found(field: str, summary: str, effect: Any = "changed") -> Setting:
        return Setting(controller="kueue", effect=effect, field=field, summary=summary, source=source)

    ignored = list(missing(_meaning(given), after))
    for path in ignored:
        also = " The old release ignores it too." if path in missing(_meaning(given), before) and before else ""
        yield found(path, f"`{path}` is accepted, but ignored.{also}", "ignored")
    for key in sorted(before.keys() | after.keys()) if before else ():
        was, now = (dict(leaves(either[key], key)) if key in either else {} for either in (before, after))
        if not was and now:
            yield found(key, f"`{key}` was not in force, and now is: {_shown(after[key])}.")
        elif was and not now and key not in ignored:
            yield found(key, f"`{key}` is no longer in force.")
        elif was and now:
            for path in sorted(was.keys() | now.keys()):
                if was.get(path) != now.get(path) and not path.startswith(tuple(ignored)):
                    yield found(path, f"`{path}` {_moved(was.get(path), now.get(path))}.")
    for on in (True, False):
        if gates := sorted(gate for gate, value in new[1].items() if value is on and old[1].get(gate) is (not on)):
            yield found("featureGates", f"These feature gates turn {'on' if on else 'off'}: {', '.join(gates)}.")


def given_changes(old: Settings, new: Settings) -> Iterator[Setting]:
    """How the settings for the new release differ from the old ones as they are written, without any defaults."""
    before, after = _written(old), _written(new)
    source = str(new.config_place or new.gates_place or "")
    for path in sorted(before.keys() | after.keys()):
        if before.get(path) != after.get(path):
            summary = f"`{path}` {_moved(before.get(path), after.get(path))}."
            yield Setting(controller=old.name, effect="changed", field=path, summary=summary, source=source)


def _written(settings: Settings) -> dict[str, Any]:
    config = {key: value for key, value in (settings.config or {}).items() if key != "kind"}
    return (dict(leaves(config)) if config else {}) | {
        f"featureGates.{gate}": on for gate, on in settings.gates.items()
    }


def _meaning(config: Obj) -> Obj:
    """A configuration with its switches resolved. In v1beta1 a section has one; later, it is on by being there."""
    meaning = {}
    for key, value in config.items():
        if isinstance(value, dict) and str(config.get("apiVersion")).endswith("/v1beta1") and key in _SWITCHED:
            value = {name: inner for name, inner in value.items() if name != "enable"} if value.get("enable") else None
        if key not in _UNCOMPARED and value is not None and value is not False:
            meaning[key] = value
    return meaning


_SWITCHED = ("waitForPodsReady", "fairSharing")


def _moved(was: Any, now: Any) -> str:
    if isinstance(was, list) and isinstance(now, list) and set(map(str, was)) != set(map(str, now)):
        moves = {"gains": [str(x) for x in now if x not in was], "loses": [str(x) for x in was if x not in now]}
        return " and ".join(f"{verb} {some(items, 8)}" for verb, items in moves.items() if items)
    return f"was {_shown(was)}, and now is {_shown(now)}"


def _shown(value: Any) -> str:
    if isinstance(value, dict) and value:
        return ", ".join(f"{path} {_shown(inner)}" for path, inner in leaves(value))
    return "unset" if value is None else value if isinstance(value, str) else json.dumps(value)
