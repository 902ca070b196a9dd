"""How the quoted text of a trait maps to a value in an object, and back."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import yaml

from ktconform.kube.objects import Obj, dig, quantity

IMAGE = "example.com/train:1"
_TERMS = "nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"
# What the API server adds to every Pod.
_DEFAULT_TOLERATIONS = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
_DEFAULT_VOLUME = "kube-api-access-"


@dataclass(frozen=True)
class Codec:
    encode: Callable[[list[str]], Any]
    decode: Callable[[Any], list[str]]
    is_single: bool = False
    """The text is one item, commas and all."""


def matches(pattern: str, text: str) -> bool:
    """Whether the text fits a pattern in which `*` stands for any text."""
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), text, re.DOTALL))


def pairs(items: list[str]) -> dict[str, str]:
    return {key: value for key, _, value in (item.partition("=") for item in items)}


def amounts(values: Obj) -> list[str]:
    return [f"{name}={_amount(value)}" for name, value in values.items()]


def _amount(value: str) -> str:
    number = quantity(value)
    return f"{number / 2**30:f}Gi" if number and number % 2**30 == 0 else f"{number.normalize():f}"


def as_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _taint(item: str) -> Obj:
    pair, _, effect = item.rpartition(":")
    key, _, value = pair.partition("=")
    return {"key": key, "value": value, "effect": effect}


def _taints(values: list[Obj]) -> list[str]:
    kept = (each for each in values if each.get("key") not in _DEFAULT_TOLERATIONS)
    return [f"{each.get('key', '')}={each.get('value', '')}:{each.get('effect', '')}" for each in kept]


def affinity(wanted: dict[str, str]) -> Obj:
    terms = [{"matchExpressions": [{"key": key, "operator": "In", "values": [value]} for key, value in wanted.items()]}]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


def _affinities(value: Obj) -> list[str]:
    found = (each for term in dig(value, _TERMS, []) for each in term.get("matchExpressions", []))
    return [f"{each['key']}={'|'.join(each.get('values', []))}" for each in found]


def _names(values: list[Obj]) -> list[str]:
    return [each["name"] for each in values if not each["name"].startswith(_DEFAULT_VOLUME)]


def _named(**rest: Any) -> Codec:
    return Codec(lambda items: [{"name": item, **rest} for item in items], _names)


def _conditions(values: list[Obj]) -> list[str]:
    return [f"{each['type']}={each['status']} ({each.get('reason', '')}): {each.get('message', '')}" for each in values]


def _unwritable(_: list[str]) -> Any:
    raise ValueError("a condition can be looked for, and not given")


CODECS = {
    "text": Codec(lambda items: items[0], lambda value: [str(value)], is_single=True),
    "yaml": Codec(lambda items: yaml.safe_load(items[0]), lambda value: [as_json(value)], is_single=True),
    "words": Codec(list, list),
    "pairs": Codec(pairs, lambda value: [f"{key}={each}" for key, each in value.items()]),
    "quantities": Codec(pairs, amounts),
    "names": _named(),
    "volumes": _named(emptyDir={}),
    "containers": _named(image=IMAGE),
    "dependencies": _named(status="Ready"),
    "taints": Codec(lambda items: list(map(_taint, items)), _taints),
    "tolerations": Codec(lambda items: [_taint(item) | {"operator": "Equal"} for item in items], _taints),
    "affinity": Codec(lambda items: affinity(pairs(items)), _affinities),
    "variables": Codec(
        lambda items: [{"name": name, "value": value} for name, _, value in (item.partition("=") for item in items)],
        lambda values: [f"{each['name']}={each.get('value', '')}" for each in values],
    ),
    "mounts": Codec(
        lambda items: [{"name": name, "mountPath": path} for name, _, path in (item.partition(":") for item in items)],
        lambda values: [f"{each['name']}:{each['mountPath']}" for each in values if _names([each])],
    ),
    "conditions": Codec(_unwritable, _conditions, is_single=True),
}
CODECS["field"] = CODECS["yaml"]
