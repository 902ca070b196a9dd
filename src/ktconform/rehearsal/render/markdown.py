"""A rehearsal for a change request or a job summary."""

from collections.abc import Iterator

from ktconform.rehearsal import wording
from ktconform.rehearsal.model import Item, Rehearsal
from ktconform.rehearsal.render.digest import Digest, Entry
from ktconform.report.escape import markdown, markdown_block, markdown_code
from ktconform.report.words import some, title_of
from ktconform.spec import links

_IN_FULL = 20
"""In each section, so that the whole fits a pull request comment."""
_NAMES = 12
_GAPS = 40


def render(rehearsal: Rehearsal) -> str:
    return "\n\n".join(filter(None, _blocks(Digest(rehearsal)))) + "\n"


def _prose(text: str, limit: int = 700) -> str:
    """Escapes text, but for what is set off as `code`."""
    parts = text[:limit].split("`")
    if len(parts) % 2 == 0:
        return markdown(text, limit)
    return "".join(
        markdown_code(part) if index % 2 else " " * part.startswith(" ") + markdown(part) + " " * part.endswith(" ")
        for index, part in enumerate(parts)
    ) + "..." * (len(text) > limit)


def _blocks(digest: Digest) -> Iterator[str]:
    rehearsal = digest.rehearsal
    yield f"# Upgrade rehearsal: {digest.title.lower()}"
    yield _prose(digest.answer.summary, 4000)
    yield "\n".join(f"- **{label.capitalize()}:** {markdown(text)}" for label, text in digest.facts)
    for problem in rehearsal.problems:
        yield f"## The environment failed: {markdown(problem.part)}"
        yield markdown_block(f"{problem.cause}\n{problem.log}"[:3000])
    if path := rehearsal.path:
        yield f"## {digest.steps_title}"
        for number, step in enumerate(path.steps, 1):
            more = [markdown(some(step.objects, _NAMES)), markdown_code(step.command) if step.command else ""]
            yield "\n   - ".join([f"{number}. {_prose(step.text)}", *filter(None, more)])
        yield "\n".join(f"- **Still wrong:** {_prose(wrong, 300)}" for wrong in path.remaining[:_IN_FULL])
    yield "## Gaps" if digest.gaps else ""
    yield "\n".join(
        _item(markdown_code(item.gap) + (" (accepted)" if item.accepted else ""), item) for item in digest.gaps[:_GAPS]
    )
    if more_gaps := digest.gaps[_GAPS:]:
        yield f"{len(more_gaps):,} more are in `rehearsal.html`."
    for outcome, entries in digest.sections.items():
        yield f"## {wording.outcome(outcome).capitalize()}: {digest.size(outcome)}"
        in_full = [entry for entry in entries[:_IN_FULL] if not entry.is_plain]
        yield "\n".join(map(_entry, in_full))
        if rest := entries[len(in_full) :]:
            yield markdown(("Also " if in_full else "") + some([entry.name for entry in rest], 40))
    yield "## Configuration" if rehearsal.configuration else ""
    for setting in rehearsal.configuration:
        label = f"{markdown(title_of(setting.controller))}, {wording.EFFECTS[setting.effect]}"
        head = f"- **{label}:** {_prose(setting.summary)}"
        more = [markdown_code(setting.error, 1500) if setting.error else "", _prose(setting.remedy)]
        yield "\n  - ".join([head, *filter(None, more)])
    yield "## The rest of the input" if digest.rest_of_account else ""
    yield "\n".join(_item(wording.STATUSES[item.status].capitalize(), item) for item in digest.rest_of_account)
    yield "## How the copy differs from the input" if digest.notes else ""
    yield "\n".join(
        f"- {note.action.capitalize()}: {markdown(note.what)}"
        + (f" ({markdown(some(note.objects, 4))})" * bool(note.objects))
        for note in digest.notes
    )
    yield "## Not covered"
    yield "\n".join(f"- {markdown(limit)}" for limit in rehearsal.limits)


def _item(label: str, item: Item) -> str:
    subjects = f" ({markdown(some(item.subjects, 4))})" if item.subjects else ""
    return f"- {label}: {_prose(item.what, 400)}{subjects}"


def _entry(entry: Entry) -> str:
    verdict = entry.verdict
    lines = [f"- **{markdown(entry.name)}**" + (f" ({markdown(entry.aside)})" if entry.aside else "")]
    lines += [_prose(f"{when}: {seen}" if when else seen, 300) for when, seen in entry.findings[:4]]
    lines += [f"Lost: {', '.join(map(markdown_code, verdict.lost_fields[:5]))}"] if verdict.lost_fields else []
    lines += [markdown_code(error, 250) for error in verdict.errors[:2]]
    if reports := [f"[{each}]({url})" for each in verdict.reports if (url := links.url(each))]:
        lines.append(f"Upstream: {', '.join(reports)}")
    lines += [f"Remedy{' (rehearsed)' * each.rehearsed}: {_prose(each.text)}" for each in verdict.remedies]
    return "\n  - ".join(lines)
