"""The errors that the controllers logged about one scenario, from the lines in its evidence."""

import json
import re
from collections import Counter
from collections.abc import Mapping

from ktconform.spec.versions import TITLES

_ERROR = re.compile(r'"error": ?("(?:[^"\\]|\\.)*")')
_IS_ERROR = re.compile(r'"level":"error"|\tERROR\t')
_ROUTINE = re.compile(
    r"Operation cannot be fulfilled|is being terminated|already exists|context canceled"
    r'|(job|jobset|workload|pod)s?[a-z0-9.-]* \\"[^"]*" not found',
    re.IGNORECASE,
)
"""Lost races, and what follows from the scenario's own clean-up."""
_MOST = 3
_LONGEST = 600


def errors_in(files: Mapping[str, str]) -> list[str]:
    """The most often repeated first, as a controller that is stuck retries."""
    found: Counter[str] = Counter()
    for name, title in TITLES.items():
        for line in files.get(f"{name}.log", "").splitlines():
            if _IS_ERROR.search(line) and (error := _ERROR.search(line)) and not _ROUTINE.search(error[1]):
                found[f"{title}: {_unquoted(error[1])[:_LONGEST]}"] += 1
    return [text for text, _ in found.most_common(_MOST)]


def _unquoted(text: str) -> str:
    try:
        return str(json.loads(text))
    except ValueError:
        return text
