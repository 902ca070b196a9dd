"""Values that may be credentials, replaced as they are read so that no later step can leak them."""

from typing import Any

from ktconform.kube.objects import Obj
from ktconform.rehearsal.kinds import HIDDEN
from ktconform.rehearsal.trees import mappings, values_of

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_FREE_FORM = {"runtimeEnvYAML", "redis-password"}
"""Where Ray keeps environment values and passwords."""


class Placeholders:
    """Replaces environment values. Equal values stay equal, and an empty one stays empty."""

    def __init__(self) -> None:
        self._given: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._given)

    def hide(self, obj: Obj) -> Obj:
        """Replaces, in place, environment values and credential plugins' arguments, and empties wrapped Secrets."""
        for mapping in mappings(obj):
            if isinstance(annotations := mapping.get("annotations"), dict):
                annotations.pop(_LAST_APPLIED, None)
            for key in _FREE_FORM.intersection(mapping):
                mapping[key] = self._for(mapping[key])
            for key in ("data", "stringData") if mapping.get("kind") == "Secret" else ():
                mapping.pop(key, None)
            for variable in mapping["env"] if isinstance(mapping.get("env"), list) else ():
                if isinstance(variable, dict) and variable.get("value"):
                    variable["value"] = self._for(variable["value"])
        for plugin in values_of(obj, "execConfig") if obj.get("kind") == "Configuration" else ():
            if isinstance(plugin, dict) and isinstance(plugin.get("args"), list):
                plugin["args"] = [self._for(argument) for argument in plugin["args"]]
        return obj

    def _for(self, value: Any) -> str:
        return self._given.setdefault(str(value), f"{HIDDEN}{len(self._given) + 1}")
