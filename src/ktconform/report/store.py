"""Reading and writing the numbered JSON documents: `report.json`, and others of its kind."""

import json
import math
import os
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from ktconform.errors import BadInput
from ktconform.files import PREVIOUS, previous, write_atomically
from ktconform.report.model import FORMAT, Report
from ktconform.text import redacted

FILE = "report.json"

Document = TypeVar("Document", bound=BaseModel)


def save(document: BaseModel, path: Path) -> None:
    """Writes the whole file or none of it, without any credential that its text may hold."""
    write_atomically(path, to_json(_scrubbed(document.model_dump(by_alias=True)), indent=1).decode() + "\n")


def load(path: Path) -> Report:
    """Reads a report, from its file or from the folder that holds it."""
    path = locate(path, FILE)
    report = load_document(path, Report, FILE, FORMAT)
    for name, count in Counter(result.id for result in report.scenarios).most_common(1):
        if count > 1:
            raise BadInput(f"{path}: the scenario id {name!r} appears {count} times, so its outcome is ambiguous")
    return report


def locate(path: Path, file: str) -> Path:
    return path / file if path.is_dir() else path


def before_claim(path: Path, out: Path) -> Path:
    """The file of a report that a command reads. One in the command's own `--out` may have been set aside."""
    path, aside = locate(path, FILE), previous(out, FILE)
    return aside if path.resolve() == (out / FILE).resolve() and not path.exists() and aside.exists() else path


def load_document(path: Path, model: type[Document], file: str, newest_format: int) -> Document:
    """Reads a document that is usually called `file`. Anything else is BadInput."""
    path = locate(path, file)
    data = _parse(path)
    number = data.get("format") if isinstance(data, dict) else None
    if type(number) is not int or number < 1:
        raise BadInput(f"{path}: not a ktconform {file}: it has no format number")
    if number > newest_format:
        raise BadInput(
            f"{path}: format {number} is newer than this ktconform reads (format {newest_format}); upgrade ktconform"
        )
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
        cause = "is missing" if first["type"] == "missing" else f"is wrong: {first['msg']}"
        raise BadInput(f"{path}: not a ktconform {file}: {place} {cause}") from error


def _parse(path: Path) -> Any:
    try:
        content = path.read_bytes()
    except OSError as error:
        aside = Path(f"{path}{PREVIOUS}")
        hint = f"; the last run there has not ended with a result, and the one before it is in {aside}"
        raise BadInput(f"{path}: cannot read it: {error.strerror}{hint if os.path.isfile(aside) else ''}") from error
    try:
        return json.loads(content, parse_float=_finite, parse_constant=_finite, object_pairs_hook=_unambiguous)
    except json.JSONDecodeError as error:
        raise BadInput(f"{path}: {_why_not_json(error)}") from error
    except UnicodeError as error:
        raise BadInput(f"{path}: truncated, or not JSON: it is neither UTF-8 nor UTF-16 text") from error
    except RecursionError as error:
        raise BadInput(f"{path}: its JSON is nested too deeply") from error
    except ValueError as error:
        raise BadInput(f"{path}: not valid JSON: {error}") from error


def _why_not_json(error: json.JSONDecodeError) -> str:
    text = error.doc.strip()
    if not text:
        return "the file is empty"
    if text.startswith("{") and error.msg != "Extra data":
        return f"truncated or damaged: the JSON breaks off at line {error.lineno}, column {error.colno}"
    return f"not valid JSON: {error.msg.lower()} at line {error.lineno}, column {error.colno}"


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return value


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is repeated")
    return fields


def _scrubbed(value: Any) -> Any:
    if isinstance(value, str):
        return _storable(value)
    if isinstance(value, dict):
        return {_scrubbed(key): _scrubbed(each) for key, each in value.items()}
    return [_scrubbed(each) for each in value] if isinstance(value, list | tuple) else value


@lru_cache(maxsize=4096)
def _storable(text: str) -> str:
    """The text without lone surrogates, Python's undecodable bytes, which have no place in UTF-8."""
    return redacted(text).encode(errors="backslashreplace").decode()
