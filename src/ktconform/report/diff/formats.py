"""A comparison for the terminal, as Markdown and as HTML."""

from pathlib import Path

from ktconform.files import write_atomically
from ktconform.report import pages, words
from ktconform.report.diff import wording
from ktconform.report.diff.changes import Diff, Kind
from ktconform.report.escape import markdown, markdown_code, one_line
from ktconform.report.formats import html
from ktconform.report.formats.markdown import fitted, folded, link
from ktconform.report.screen import QUIET, TONES, Screen

PAGE = "diff.html"

_TONES = {1: "bad", 3: "doubt", 0: "good"}
_MARKS = {1: "❌", 3: "⚠️", 0: "✅"}
_BRIEF = ("gained", "newly-tested", "still-broken")
"""The kinds that call for no action, and are often long."""
_SECTION_BYTES = 6_000


def show(diff: Diff, everything: bool = False) -> None:
    screen = Screen()
    for section in wording.sections(diff):
        screen.heading(section.title.upper(), words.count(section.size, "scenario"), TONES[section.tone])
        screen.paragraph(section.meaning, indent=2, style=QUIET)
        if section.kind in _BRIEF and not everything:
            _in_brief(screen, diff, section.kind)
            continue
        for group in section.groups:
            if group.cause:
                screen.item("-", "; ".join([one_line(group.cause, 300), *group.reports]))
            for change in group.changes:
                told = f"{change.latest.title} ({wording.transition(change)})"
                screen.item(change.latest.id + " ", told, style=QUIET, indent=4, hang=6)
    screen.heading("SUMMARY")
    screen.rows([("old", words.setting(diff.old)), ("new", words.setting(diff.new))])
    screen.rows([*(("note", note) for note in wording.notes(diff)), ("scenarios", wording.tally(diff))])
    screen.rows([("profiles", wording.profile_changes(diff))])
    conclusion = f"{wording.conclusion(diff)} (exit {diff.exit_code})"
    screen.heading(wording.word(diff).upper(), conclusion, TONES[_TONES[diff.exit_code]])


def as_markdown(diff: Diff) -> str:
    facts = [("Old", words.setting(diff.old)), ("New", words.setting(diff.new)), ("Scenarios", wording.tally(diff))]
    facts += [("Profiles", wording.profile_changes(diff)), *(("Note", note) for note in wording.notes(diff))]
    blocks = [
        f"## {_MARKS[diff.exit_code]} ktconform diff: {wording.word(diff)}",
        f"**{markdown(words.sentence(wording.conclusion(diff)), 1000)}**",
        "\n".join(f"- {label}: {markdown(text, 400)}" for label, text in facts if text),
    ]
    for section in wording.sections(diff):
        title = f"{section.title} ({section.size:,})"
        lines = [line for group in section.groups for line in _markdown_lines(group)]
        body = f"{section.meaning}\n\n{fitted(lines, _SECTION_BYTES)}"
        blocks.append(folded(title, body) if section.kind in _BRIEF else f"### {title}\n\n{body}")
    return "\n\n".join(blocks) + "\n"


def as_html(diff: Diff, links: tuple[str, str] = ("", "")) -> str:
    """`links` lead to the old run's own page and the new one's, where there are any."""
    tone = _TONES[diff.exit_code]
    return pages.render("diff.html", assets=["tables.js"], diff=diff, wording=wording, tone=tone, links=links)


def write(diff: Diff, records: tuple[Path, Path], out: Path) -> None:
    """Writes the page and the Markdown. A run that has no page beside its record gets one here."""
    links = []
    for name, report, record in zip(("old.html", "new.html"), (diff.old, diff.new), records, strict=True):
        if not (found := pages.beside(record, out)):
            write_atomically(out / name, html.render(report))
        links.append(found or pages.relative(name))
    write_atomically(out / PAGE, as_html(diff, (links[0], links[1])))
    write_atomically(out / "diff.md", as_markdown(diff))


def _in_brief(screen: Screen, diff: Diff, kind: Kind) -> None:
    rules = {each.latest.requirement: each.latest.rule or each.latest.title for each in diff.changes[kind]}
    if kind == "gained":
        for name, title in rules.items():
            screen.item(name + " ", title, QUIET, indent=4)
    else:
        screen.paragraph(f"In {words.some(list(rules), 16)} (--all lists the scenarios)", indent=2)


def _markdown_lines(group: wording.Group) -> list[str]:
    lines = [
        f"- {markdown_code(each.latest.id)} {markdown(each.latest.title, 200)} ({markdown(wording.transition(each))})"
        for each in group.changes
    ]
    if not group.cause:
        return lines
    return [f"- {'; '.join([markdown(group.cause, 300), *map(link, group.reports)])}", *(f"  {each}" for each in lines)]
