"""The controllers under test, from `clusters/controllers.yaml`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ktconform.files import read_yaml
from ktconform.layout import CLUSTERS


@dataclass(frozen=True)
class Controller:
    name: str
    title: str
    crd: str
    webhooks: str
    needs: Sequence[str] = ()
    add_on: str = ""
    """The API version of a controller that runs only where a scenario needs it."""

    @property
    def group(self) -> str:
        return self.crd.partition(".")[2]


CONTROLLER_TABLE = {name: Controller(name, **each) for name, each in read_yaml(CLUSTERS / "controllers.yaml").items()}
ADD_ONS = tuple(name for name, each in CONTROLLER_TABLE.items() if each.add_on)


def with_dependencies(names: Iterable[str]) -> list[str]:
    """These controllers, each followed by those without which it cannot work."""
    return [each for name in names if name for each in (name, *CONTROLLER_TABLE[name].needs)]
