"""What the terminal and the page both say of an exploration."""

from collections import Counter

from ktconform.explore.model import CellWord, Discovery, Exploration
from ktconform.report import words
from ktconform.report.model import Component

CELLS: dict[CellWord, str] = {
    "finding": "a new finding",
    "unconfirmed": "seen, and not confirmed",
    "known": "a known violation",
    "could-not-test": "could not be tested",
    "done": "nothing wrong",
    "refused": "refused",
    "no-target": "no target",
    "not-run": "not reached",
}


def releases(components: list[Component]) -> str:
    return ", ".join(map(words.release, components))


def verdict(record: Exploration) -> tuple[str, str, str]:
    """A heading, its tone, and a sentence."""
    tried = f"in {words.count(record.sequences, 'sequence')}"
    if record.exit_code == 1:
        found = [(len(record.findings), "new finding"), (len(record.crashes), "panic")]
        sentence = f"{words.listed([words.count(*each) for each in found if each[0]])} {tried}"
        if repeats := sum(bool(each.same_as) for each in record.findings):
            sentence += f", {repeats} of them with the symptom and the error of another"
        return "Found", "bad", sentence
    if record.exit_code == 0:
        return "Nothing new", "good", f"no new finding {tried}"
    if record.problems:
        why = f"{record.problems[0].part}: {record.problems[0].cause}"
    elif record.unexamined:
        why = f"the time ran out before {words.count(len(record.unexamined), 'sighting')} could be confirmed"
    else:
        why = "too few sequences could be judged"
    return "Inconclusive", "doubt", f"no new finding {tried}, but {why}"


def coverage(record: Exploration) -> str:
    if not record.cells:
        return "it was left out"
    counts = Counter(each.outcome for each in record.cells)
    parts = ", ".join(f"{counts[word]} {text}" for word, text in CELLS.items() if counts[word])
    return f"{len(record.cells) - counts['not-run']} of {len(record.cells)} cells: {parts}"


def effort(record: Exploration) -> str:
    text = f"{record.sequences} sequences, and {record.trials} more runs to shrink and confirm, in "
    text += f"{record.seconds / 60:.1f} min; seed {record.seed}" + f"; shard {record.shard}" * bool(record.shard)
    return text + (f"; {max(record.memory) / 1e9:.1f} GB" if record.memory else "")


def reproduced(finding: Discovery) -> str:
    return (
        f"{'a race: ' * (finding.shown < finding.tries)}its feature broke in {finding.shown} of {finding.tries} tries"
    )


def seen_on(finding: Discovery) -> str:
    kinds = "; ".join(f"{kind} ({', '.join(states)})" for kind, states in finding.seen_on.items())
    return f"{words.count(finding.sightings, 'sequence')}: {kinds}"


def likewise(finding: Discovery, record: Exploration) -> str:
    """A finding in one line, for beside the first of its cause."""
    return "; ".join(filter(None, [f"{finding.id}: {finding.title}", compared(finding, record)]))


def compared(finding: Discovery, record: Exploration) -> str:
    other = releases([each for each in record.against if each.name != "kubernetes"])
    return {
        None: "",
        "both": f"no regression: {other} showed it in {finding.shown_against} of {finding.tries} tries",
        "regression": f"a regression: its feature passes on {other}",
        "fixed": f"fixed: its feature passes on {other}",
        "absent": f"its feature passes on {other}",
        "unknown": f"not known: {other} did not show it, but did not pass often enough to rule it out",
    }[finding.comparison]


def rerun(finding: Discovery, record: Exploration) -> list[str]:
    return ["ktconform", "run", *record.rerun, "--features", f"{record.folder}/{finding.feature}", "--out", "kt-rerun"]
