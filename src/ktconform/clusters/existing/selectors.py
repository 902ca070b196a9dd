"""Label selectors, evaluated before there is an object for the server to do it on."""

from collections.abc import Iterator, Mapping

from ktconform.kube.objects import Obj


def _terms(selector: Obj | None) -> Iterator[tuple[str, str, list[str]]]:
    for key, value in ((selector or {}).get("matchLabels") or {}).items():
        yield key, "In", [str(value)]
    for term in (selector or {}).get("matchExpressions") or []:
        yield term["key"], term["operator"], [str(value) for value in term.get("values") or []]


def _unmet(selector: Obj | None, labels: Mapping[str, str]) -> Iterator[tuple[str, str, list[str]]]:
    for key, operator, values in _terms(selector):
        found = labels.get(key) in values if operator in ("In", "NotIn") else key in labels
        if found != (operator in ("In", "Exists")):
            yield key, operator, values


def matches(selector: Obj | None, labels: Mapping[str, str]) -> bool:
    return not any(_unmet(selector, labels))


def wanted(selector: Obj | None, labels: Mapping[str, str]) -> dict[str, str]:
    """The labels to add, as far as adding any can make it match."""
    unmet = _unmet(selector, labels)
    return {key: (values or ["true"])[0] for key, operator, values in unmet if operator in ("In", "Exists")}
