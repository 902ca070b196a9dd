"""YAML or JSON text as plain data, within limits, with a way back from any value to its line."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from ktconform.errors import BadInput
from ktconform.rehearsal.inputs.scalars import as_key, resolve

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000
MAX_VALUES = 20_000_000

Path = tuple[str | int, ...]

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null")}
_KNOWN_TAGS = {None, "!", *_TYPED_TAGS, *(f"tag:yaml.org,2002:{name}" for name in ("str", "map", "seq", "timestamp"))}
_HELM_HEADING = re.compile(r"\A\s*?(?:USER-SUPPLIED|COMPUTED) VALUES:")
_DESCRIBE = re.compile(r"^Name: +\S+\n(?:.*\n){0,12}?(?:Labels|Annotations): ", re.MULTILINE)
_TABLE = re.compile(r"\A\s*(?:NAMESPACE +)?NAME  +[A-Z]")
_TEMPLATE = re.compile(r"^[^#\n]*\{\{", re.MULTILINE)
_SPACE = re.compile(r"\s*")
# What JSON allows in a string and YAML does not.
_JSON_ONLY = re.compile(
    r"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", re.ASCII
)
_MERGE = object()
_TOO_MANY = f"more than {MAX_VALUES:,} values, which is the limit"
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is the limit"


class _Fault(Exception):
    def __init__(self, event: yaml.Event, cause: str) -> None:
        self.line = _line(event)
        self.cause = cause


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


@dataclass(frozen=True)
class Place:
    """Where a value was read. Lines are looked up only when one is needed, as that reads the text again."""

    source: str
    text: str = field(default="", repr=False)
    first_line: int = 1
    path: Path = ()

    def __truediv__(self, step: str | int) -> "Place":
        return Place(self.source, self.text, self.first_line, (*self.path, step))

    def line(self) -> int:
        return self.first_line - 1 + _line_of(self.text, self.path)

    def __str__(self) -> str:
        return f"{self.source}:{self.line()}" if self.text else self.source

    def fault(self, cause: str) -> BadInput:
        return BadInput(f"{self}: {cause}")


def decode(source: str, data: bytes) -> str:
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{source}:{line}: this is not UTF-8 or UTF-16 text; save it as UTF-8") from None
    # Files that were joined with `cat` each bring their mark.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")


def documents(source: str, text: str, first_line: int = 1) -> Iterator[tuple[Any, Place]]:
    """Every document that is not empty."""
    if _TABLE.match(text) or (_DESCRIBE.match(text.lstrip()[:4000]) and "\napiVersion:" not in text):
        shown = "a table from `kubectl get`" if _TABLE.match(text) else "the output of `kubectl describe`"
        raise BadInput(f"{source}:{first_line}: this is {shown}, not a manifest; use `kubectl get -o yaml`")
    # Counted by their separators first, as parsing that many takes a minute.
    if max(text.count(","), text.count("\n")) + text.count(":") + text.count("[") > MAX_VALUES:
        raise BadInput(f"{source}:{first_line}: {_TOO_MANY}")
    text = _HELM_HEADING.sub(lambda heading: "\n" * heading[0].count("\n"), text)
    builder = _Builder()
    for part, offset in _json_parts(text) or [(text, 0)]:
        start = first_line + offset
        try:
            values = list(builder.documents(part))
        except (_Fault, yaml.YAMLError) as error:
            line, cause = _explain(error, part)
            raise BadInput(f"{source}:{start + line - 1}: {cause}") from None
        place = Place(source, part, start)
        yield from ((value, place / index) for index, value in enumerate(values) if value is not None)


def _json_parts(text: str) -> list[tuple[str, int]]:
    """JSON values that follow one another, each as YAML with the lines before it; none if the text is not that."""
    parts, lines, position = [], 0, 0
    while (start := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        if text[start] not in "{[":
            return []
        try:
            _, end = json.JSONDecoder(object_pairs_hook=lambda _: None).raw_decode(text, start)
        except (ValueError, RecursionError):
            return []
        lines += text.count("\n", position, start)
        parts.append((_JSON_ONLY.sub(_yaml_escape, text[start:end]), lines))
        lines += text.count("\n", start, end)
        position = end
    return parts


def _yaml_escape(match: re.Match[str]) -> str:
    character = json.loads(f'"{match[0]}"')
    return match[0] if character == "\\" else f"\\U{ord(character):08x}"


def _explain(error: Exception, text: str) -> tuple[int, str]:
    """The line and cause of a syntax error. It never quotes the text, which may hold a credential."""
    if isinstance(error, _Fault):
        line, cause = error.line, error.cause
    elif "maximum nesting depth" in str(getattr(error, "problem", "")):
        # The parser looks ahead, and has a higher limit of its own.
        line, cause = getattr(getattr(error, "problem_mark", None), "line", 0) + 1, _TOO_DEEP
    elif isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        line, cause = error.problem_mark.line + 1, f"not valid YAML or JSON: {error.problem}"
        if error.context_mark and error.context_mark.line + 1 != line:
            cause += f" ({error.context} that starts on line {error.context_mark.line + 1})"
    else:
        line = text.encode().count(b"\n", 0, getattr(error, "position", 0)) + 1
        return line, "a control character, which YAML does not allow; is this a text file?"
    near = "\n".join(text.split("\n", line + 1)[max(0, line - 2) : line])
    if _TEMPLATE.search(near):
        cause = "an unfilled {{ ... }} template; render it first, as with `helm template`"
    elif "```" in near:
        cause = "a Markdown fence; remove the ``` lines"
    elif "\xa0" in near:
        cause += "; replace the no-break space with a plain one"
    elif "\t" in near:
        cause += "; indent with spaces, not tabs"
    return line, cause


@dataclass(slots=True)
class _Open:
    """A mapping or list whose end has not come yet."""

    value: Any
    anchor: str | None
    values_before: int
    height: int = 1
    key: Any = None
    merges: list[dict[str, Any]] | None = None


class _Builder:
    """Builds values from the parser's events, so that a limit is met before the memory is spent."""

    def __init__(self) -> None:
        self._values = 0
        self._aliased = 0
        self._keys: dict[str, str] = {}

    def documents(self, text: str) -> Iterator[Any]:
        stack: list[_Open] = []
        anchors: dict[str, tuple[Any, int, int]] = {}
        event: Any
        for event in yaml.parse(text, _Parser):
            kind, height = type(event), 0
            if kind is yaml.ScalarEvent:
                value = self._scalar(event)
                if event.anchor:
                    anchors[event.anchor] = (value, 1 + len(event.value) // 64, 0)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                self._check(event, len(stack) + 1)
                stack.append(_Open({} if kind is yaml.MappingStartEvent else [], event.anchor, self._values))
                continue
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                done = stack.pop()
                value, height = done.value, done.height
                for inherited in done.merges or ():
                    value = inherited | value
                if done.anchor:
                    anchors[done.anchor] = (value, self._values - done.values_before + 1, height)
            elif kind is yaml.AliasEvent:
                value, height = self._alias(event, anchors, len(stack))
            else:
                continue
            self._values += 1
            if self._values > MAX_VALUES:
                raise _Fault(event, _TOO_MANY)
            if stack:
                self._add(stack[-1], value, height, event)
            else:
                yield "<<" if value is _MERGE else value

    def _scalar(self, event: Any) -> Any:
        if event.tag is not None:
            self._check(event, 0)
            return resolve(event.value) if event.tag in _TYPED_TAGS else event.value
        if event.style:
            return event.value
        return _MERGE if event.value == "<<" else resolve(event.value)

    def _check(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise _Fault(event, _TOO_DEEP)
        if getattr(event, "tag", None) not in _KNOWN_TAGS and not event.tag.endswith(":binary"):
            raise _Fault(event, "a tag that means nothing to Kubernetes; quote a value that starts with !")

    def _alias(self, event: Any, anchors: dict[str, tuple[Any, int, int]], depth: int) -> tuple[Any, int]:
        if event.anchor not in anchors:
            raise _Fault(event, "an alias with no finished anchor before it; quote a value that starts with *")
        value, size, height = anchors[event.anchor]
        self._values += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            raise _Fault(event, f"aliases expand to more than {MAX_ALIASED_VALUES:,} values, which is the limit")
        self._check(event, depth + height)
        return value, height

    def _add(self, parent: _Open, value: Any, height: int, event: Any) -> None:
        if height >= parent.height:
            parent.height = height + 1
        key = parent.key
        if type(parent.value) is list:
            parent.value.append("<<" if value is _MERGE else value)
        elif key is None:
            if height:
                raise _Fault(event, "a mapping or list is used as a key")
            name: Any = value if value is _MERGE else as_key(value)
            parent.key = self._keys.setdefault(name, name)
            if name in parent.value:
                advice = "put --- between objects" if name in ("apiVersion", "kind") else "keep one"
                raise _Fault(event, f"the key {name[:60]!r} appears twice in one mapping; {advice}")
        elif key is _MERGE:
            merged = value if isinstance(value, list) else [value]
            if not all(isinstance(each, dict) for each in merged):
                raise _Fault(event, "<< takes a mapping or a list of mappings")
            parent.merges, parent.key = [*(parent.merges or []), *merged], None
        else:
            parent.value[key], parent.key = "<<" if value is _MERGE else value, None


def _line_of(text: str, target: Path) -> int:
    """The line of the value at `target`, whose first step counts documents, or of the nearest value around it."""
    path: list[Any] = [-1]
    in_mapping, awaits_key = [False], [False]
    best = (0, 1)
    for event in yaml.parse(text, _Parser):
        if isinstance(event, yaml.CollectionEndEvent):
            del path[-1], in_mapping[-1], awaits_key[-1]
            if len(path) <= best[0]:
                break
        if not isinstance(event, yaml.NodeEvent):
            continue
        is_key = awaits_key[-1]
        if is_key or not in_mapping[-1]:
            path[-1] = getattr(event, "value", "") if is_key else path[-1] + 1
            if len(path) > best[0] and tuple(path) == target[: len(path)]:
                best = (len(path), _line(event))
                if len(path) == len(target):
                    break
        awaits_key[-1] = in_mapping[-1] and not is_key
        if isinstance(event, yaml.CollectionStartEvent):
            path.append(-1)
            in_mapping.append(isinstance(event, yaml.MappingStartEvent))
            awaits_key.append(in_mapping[-1])
    return best[1]
