"""Profiles: the folders of features/, as features/profiles.yaml describes them."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath

from ktconform.errors import BadInput
from ktconform.files import read_yaml
from ktconform.layout import FEATURES

ALL = "all"
DEFAULT = "default"


@dataclass(frozen=True)
class Profile:
    name: str
    title: str
    covers: str
    needs: str = ""
    """What it takes beyond one cluster and the usual builds; empty for a profile of the default run."""
    files: Sequence[str] = ()
    """Its features that lie outside its folder."""


@cache
def profiles() -> Mapping[str, Profile]:
    return {name: Profile(name, **fields) for name, fields in read_yaml(FEATURES / "profiles.yaml").items()}


def default_profiles() -> list[str]:
    return [name for name, profile in profiles().items() if not profile.needs]


def profile_of(file: PurePath) -> str:
    """The profile of one of our features, named from features/ on; empty if it is in none."""
    first = file.parts[0]
    return next((name for name, profile in profiles().items() if first == name or first in profile.files), "")


def resolve(given: Sequence[str] | None) -> list[str]:
    """The profiles that the values of `--profile` name, in their own order; none if the flag was not given."""
    meanings = {**{name: [name] for name in profiles()}, DEFAULT: default_profiles(), ALL: list(profiles())}
    words = [word.strip() for each in given or () for word in each.split(",") if word.strip()]
    if given and not words:
        raise BadInput("--profile names nothing")
    for word in words:
        if word.lower() not in meanings:
            close = difflib.get_close_matches(word.lower(), meanings, 1)
            hint = f"did you mean {close[0]}? Choose" if close else "choose"
            raise BadInput(f"--profile: no profile is called {word!r}; {hint} from {', '.join(meanings)}")
    return [name for name in profiles() if any(name in meanings[word.lower()] for word in words)]
