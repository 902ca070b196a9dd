"""Whether a released program is taken out of its official image, or built with Go."""

import os

from ktconform.errors import BadInput

WAYS = ("auto", "images", "go")
VARIABLE = "KTCONFORM_SOURCE"
MIRROR_VARIABLE = "KTCONFORM_REGISTRY_MIRROR"
REGISTRY_SECONDS = 5
"""How long `auto` waits for a registry, before it builds."""


def chosen(given: str | None = None) -> str:
    """The way that was given, or else the environment's, or else `auto`."""
    way = given or os.environ.get(VARIABLE) or "auto"
    if way not in WAYS:
        raise BadInput(f"${VARIABLE} is {way!r}: choose from {', '.join(WAYS)}")
    return way
