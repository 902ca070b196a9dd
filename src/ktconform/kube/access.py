"""From a kubeconfig to the settings of a connection."""

from dataclasses import dataclass
from typing import Any

from kubernetes.client import Configuration
from kubernetes.config import load_kube_config


@dataclass(frozen=True)
class Access:
    """A kubeconfig and a context in it. The current context is never used."""

    kubeconfig: str
    context: str


@dataclass(frozen=True)
class Settings:
    configuration: Any
    headers: tuple[tuple[str, str], ...] = ()


def load(access: Access) -> Settings:
    configuration = Configuration()
    load_kube_config(access.kubeconfig, access.context, configuration, persist_config=False)
    # Hidden retries would repeat writes and multiply every timeout.
    configuration.retries = False
    return Settings(configuration)
