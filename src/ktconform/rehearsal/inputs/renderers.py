"""Running helm and kustomize with no plugin, no other program, and none of the user's own settings or clusters."""

import re

from ktconform.errors import Outage
from ktconform.releases.cache import Say
from ktconform.releases.processes import Command, Processes
from ktconform.releases.tools import tool

_SECONDS = 120
_FOLDERS = (
    *("HOME", "PATH", "XDG_CONFIG_HOME", "KUSTOMIZE_PLUGIN_HOME"),
    *("HELM_PLUGINS", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME"),
)
_QUOTED_CONTENT = re.compile(r"""\{.*|\[.*|map\[.*|`[^`]*`|\\n.*""")


class NotRendered(Exception):
    """The program refused its input."""


def quiet(_: str) -> None:
    pass


def render(name: str, arguments: Command, processes: Processes, say: Say) -> str:
    """What the program prints. Its error is cut where it starts to quote the input, which may hold a credential."""
    program, empty = tool(name, say), processes.scratch / "empty"
    empty.mkdir(exist_ok=True)
    env = dict.fromkeys(_FOLDERS, str(empty)) | {"KUBECONFIG": str(empty / "none"), "HELM_DEBUG": "false"}
    try:
        return processes.run(name, [program, *arguments], env, timeout=_SECONDS).decode()
    except Outage as outage:
        if "Error: " not in outage.log:
            raise
        said = outage.log.partition("Error: ")[2].partition("\n\n")[0].replace(f"{processes.scratch}/tree", "")
        raise NotRendered(" ".join(_QUOTED_CONTENT.sub("...", said).split())[-400:]) from None
