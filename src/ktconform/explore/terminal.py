"""An exploration's summary on the terminal."""

import shlex

from ktconform.explore import wording
from ktconform.explore.model import Exploration
from ktconform.report import words
from ktconform.report.screen import BAD, DOUBT, KNOWN, TONES, Screen

_REASONS_SHOWN = 3


def show(record: Exploration) -> None:
    screen = Screen()
    for finding in (each for each in record.findings if not each.same_as):
        screen.heading(finding.id.upper(), finding.title, BAD)
        screen.verbatim("\n".join(finding.steps), prefix="    ")
        screen.rows(
            [
                ("seen", finding.seen),
                ("confirmed", wording.reproduced(finding)),
                ("met in", wording.seen_on(finding)),
                *(
                    ("likewise", wording.likewise(each, record))
                    for each in record.findings
                    if each.same_as == finding.id
                ),
                ("compared", wording.compared(finding, record)),
                ("rerun", shlex.join(wording.rerun(finding, record))),
            ]
        )
    for crash in record.crashes:
        screen.heading("PANIC", words.title_of(crash.controller), BAD)
        screen.verbatim(f"{crash.scenario}\n{crash.trace}".strip())
    if record.known:
        screen.heading("KNOWN VIOLATIONS", "counted, and not raised again", KNOWN)
        for each in record.known:
            screen.item(each.requirement, f"{each.known.summary} ({words.count(each.sightings, 'sequence')})")
    for problem in record.problems:
        screen.heading("OUTAGE", f"{problem.part}: {problem.cause}", DOUBT)
        screen.verbatim(problem.log)
    reasons = [f"{count}: {reason}" for reason, count in record.untested.items()]
    screen.heading("SUMMARY")
    screen.rows(
        [
            ("explored", f"{wording.releases(record.components)}; {', '.join(record.kinds)}"),
            ("effort", wording.effort(record)),
            ("sweep", wording.coverage(record)),
            ("unrepeated", _sightings(len(record.unrepeated), "never broke again as a feature")),
            ("unexamined", _sightings(len(record.unexamined), "had not been confirmed by the end")),
            ("untested", words.some(reasons, _REASONS_SHOWN) if reasons else ""),
            ("page", f"{record.folder}/exploration.html"),
        ]
    )
    heading, tone, sentence = wording.verdict(record)
    screen.heading(heading.upper(), f"{sentence} (exit {record.exit_code})", TONES[tone])


def _sightings(count: int, what: str) -> str:
    return f"{words.count(count, 'sighting')} {what}" if count else ""
