"""HTML pages that stand alone: one look, everything inline, and nothing fetched."""

import base64
import hashlib
import os
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ktconform.report import words
from ktconform.report.escape import plain
from ktconform.spec import links

_HERE = "ktconform.report"


def render(template: str, *, package: str = _HERE, assets: Sequence[str] = (), **context: Any) -> str:
    """Fills a template that extends `page.html`.

    The template, and the `.css` and `.js` files named in `assets`, are looked for in the `templates` folder of
    `package`, then in this package's. The page's policy allows no other style or script, inline attributes included.
    """
    style, script = (
        "".join(_asset(package, name) for name in (f"page{suffix}", *assets) if name.endswith(suffix))
        for suffix in (".css", ".js")
    )
    policy = f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}"
    page = _environment(package).get_template(template)
    return page.render(context, style=Markup(style), script=Markup(script), policy=policy)


def fragment(name: str) -> str:
    return "#" + quote(plain(name))


def relative(path: str) -> str:
    """A link to a file, which no name can turn into one with a scheme."""
    return "./" + quote(plain(path))


def beside(record: Path, start: Path) -> str:
    """A link from a page in the folder `start` to the page of a run, if that lies beside its report.json."""
    page = record.with_name("report.html")
    is_there = record.name == "report.json" and page.is_file()
    return f"./{quote(os.fsencode(os.path.relpath(page, start)))}" if is_there else ""


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(each) for each in dict.fromkeys([package, _HERE])]),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(words=words, upstream_url=links.url)
    environment.filters.update(fragment=fragment, relative=relative, step_text=_step_text, prose=_prose)
    return environment


def _shown(value: object) -> object:
    return plain(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _step_text(text: str) -> Markup:
    """A step, with its quoted values set off."""
    parts = re.split(r'("[^"]*")', plain(text))
    return Markup().join(Markup("<var>%s</var>") % part if index % 2 else part for index, part in enumerate(parts))


def _prose(text: str) -> Markup:
    """Text in which `code` is set off, and references such as kueue#1304 are links."""

    def linked(match: re.Match[str]) -> str:
        return Markup('<a href="%s">%s</a>') % (links.url(match[0]), match[0])

    return Markup().join(
        Markup("<code>%s</code>") % part
        if index % 2
        else Markup(re.sub(r"\b(?:kueue|trainer|jobset)#\d+", linked, str(escape(part))))
        for index, part in enumerate(re.split(r"`([^`]+)`", plain(text)))
    )


@cache
def _asset(package: str, name: str) -> str:
    own = files(package) / "templates" / name
    return (own if own.is_file() else files(_HERE) / "templates" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
