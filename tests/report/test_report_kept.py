"""Real reports, as released formats stored them. Add a file for each new format, and never edit one."""

import json
from pathlib import Path

import jsonschema
import pytest

from ktconform.report import outputs, schema, store
from ktconform.report.model import FORMAT, Report

KEPT = Path(__file__).with_name("kept")


def holds_all_of(loaded, stored):
    if isinstance(stored, dict):
        return all(key in loaded and holds_all_of(loaded[key], each) for key, each in stored.items())
    if isinstance(stored, list):
        return len(loaded) == len(stored) and all(map(holds_all_of, loaded, stored))
    return loaded == stored


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_real_report_of_each_format_opens_whole_and_draws(ktconform, tmp_path, number):
    path = KEPT / f"report-format-{number}.json"
    assert holds_all_of(store.load(path).model_dump(), json.loads(path.read_bytes()))
    assert ktconform("report", path, "--out", tmp_path).code == 0
    assert {each.name for each in tmp_path.iterdir()} == {store.FILE, *outputs.DRAWN}
    jsonschema.validate(json.loads((tmp_path / store.FILE).read_bytes()), json.loads(schema.render(Report, store.FILE)))


def test_format_1_keeps_its_meaning(ktconform):
    path = KEPT / "report-format-1.json"
    ran = ktconform("report", path, "--exit-code")
    assert ran.code == 1
    for fact in (
        "MISMATCHED PAIR",
        "Kueue v0.19.2, Trainer v2.1.0",
        "VIOLATION PAIR-01/first-trainjob",
        "trainer#3632",
    ):
        assert fact in ran.words
    assert "kind: TrainJob" in ktconform("bug", path).out
    assert "**mismatched**" in ktconform("matrix", path, "--format", "markdown").out
    assert ktconform("diff", path, path).code == 0
