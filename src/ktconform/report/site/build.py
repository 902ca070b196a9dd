"""The spec as a static site. Its links are relative, so it reads from a folder as well as from a server."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from ktconform.files import read_yaml, write_atomically
from ktconform.report import defects, pages
from ktconform.report.site import facts, threads
from ktconform.report.site.reference import NOTATION, Reference
from ktconform.spec.model import Feature, Requirement, Scenario, Spec
from ktconform.spec.profiles import profiles

INDEX = "index.html"


def write(spec: Spec, reference: Reference, witnesses: Mapping[str, str], out: Path) -> None:
    for name, page in render(spec, reference, witnesses).items():
        write_atomically(out / name, page)


def render(spec: Spec, reference: Reference, witnesses: Mapping[str, str]) -> dict[str, str]:
    """Pages by file name. `witnesses` says, by requirement id, what the requirement has been shown to fail on."""
    founding, glossary = threads.load(spec), read_yaml(Path(__file__).with_name("glossary.yaml"))
    used = {feature.profile for feature in spec.features}

    def page(template: str, **context: Any) -> str:
        return pages.render(
            template,
            package=__package__,
            assets=["site.css", "tables.js", "site.js"],
            spec=spec,
            facts=facts,
            defects=defects,
            profiles={name: each for name, each in profiles().items() if name in used},
            glossary=glossary,
            reference=reference,
            notation=NOTATION,
            witnesses=witnesses,
            threads=founding,
            page_of=page_of,
            address=address,
            opens=_opens,
            slots_of=_slots_of,
            **context,
        )

    return {
        **{name: page(name, here=name) for name in (INDEX, "known.html", "steps.html", "glossary.html")},
        **{thread.page: page("thread.html", here="", thread=thread) for thread in founding},
        **{page_of(feature): page("feature.html", here="", feature=feature) for feature in spec.features},
    }


def page_of(part: Feature | Requirement | Scenario) -> str:
    """A feature's page: `features/kueue/tolerations.feature` is `features.kueue.tolerations.html`."""
    return ".".join([*PurePosixPath(part.file).with_suffix("").parts, "html"])


def address(part: Requirement | Scenario) -> str:
    return f"{pages.relative(page_of(part))}{pages.fragment(part.id)}"


def _opens(rule: Requirement, scenario: Scenario) -> bool:
    """The rows of an outline differ in a few words, so only the first starts open."""
    lines = [step.line for step in scenario.steps]
    return scenario is next(each for each in rule.scenarios if [step.line for step in each.steps] == lines)


def _slots_of(template: str) -> list[tuple[str, bool]]:
    """The pieces of a phrase, each with whether it is a slot."""
    return [(piece, bool(index % 2)) for index, piece in enumerate(re.split(r"\{([^{}]+)\}", template))]
