import json
from pathlib import Path

import jsonschema
import pytest
import report_samples as samples

from ktconform.report import outputs, store

SCHEMA = Path(__file__).parents[2] / "docs" / "schemas" / "report.schema.json"
LEAST = {"id": "TOL-02/matching", "requirement": "TOL-02", "title": "Tolérance", "outcome": "passed", "seconds": 0.8}
FORMATS = ["text", "markdown", "html", "junit", "cucumber", "github"]


def document(*scenarios, **fields):
    return json.dumps({"format": 1, "scenarios": scenarios, **fields}, indent=1, ensure_ascii=False)


def test_the_published_schema_is_current(ktconform):
    advice = "run: ktconform report --schema > docs/schemas/report.schema.json"
    assert json.loads(ktconform("report", "--schema").out) == json.loads(SCHEMA.read_text()), advice


def test_the_schema_takes_what_is_written_and_refuses_an_unknown_outcome(saved):
    schema = json.loads(SCHEMA.read_text())
    jsonschema.validate(json.loads(saved(samples.mixed()).read_bytes()), schema)
    jsonschema.validate(json.loads(document(LEAST)), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(document({**LEAST, "outcome": "fine"})), schema)


def test_a_report_reads_back_whole_with_fields_from_a_later_release(saved):
    report = samples.report(samples.scenario(outcome="violated", added_later=[1]), also_added="kept")
    assert store.load(saved(report).parent).model_dump() == report.model_dump()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_reads_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "report.json").write_text(document(LEAST), encoding=encoding, newline="\r\n")
    assert store.load(tmp_path).scenarios[0].title == "Tolérance"


@pytest.mark.parametrize("format", FORMATS)
def test_the_least_that_a_report_holds_is_enough_for_every_format(ktconform, tmp_path, format):
    outcomes = [each.outcome for each in samples.mixed().scenarios]
    (tmp_path / "report.json").write_text(
        document(*({**LEAST, "id": f"TOL-02/{n}", "outcome": outcome} for n, outcome in enumerate(outcomes)))
    )
    ran = ktconform("report", tmp_path, "--format", format, "--exit-code")
    assert (ran.code, ran.err) == (1, "")
    assert "TOL-02/1" in ran.out


@pytest.mark.parametrize("command", [["report"], ["bug"], ["matrix"], ["diff", None]], ids=lambda words: words[0])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (document(LEAST)[:60], "truncated"),
        ("<testsuites/>", "not valid JSON"),
        (b"PK\x03\x04\xff\xfe\x80", "not JSON"),
        ("[]", "no format number"),
        ('{"format": true, "scenarios": []}', "no format number"),
        ('{"format": 1, "objects": []}', "scenarios is missing"),
        (document(format=2), "format 2 is newer"),
        (document({**LEAST, "outcome": "fine"}), "scenarios[0].outcome is wrong"),
        (document({**LEAST, "seconds": float("nan")}), "not a finite number"),
        (document(LEAST, LEAST), "appears 2 times"),
        ('{"format": 1, "scenarios": [], "scenarios": []}', "repeated"),
        (None, "cannot read it"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_report_is_named_with_its_cause(ktconform, saved, tmp_path, command, content, cause):
    bad = tmp_path / "bad.json"
    if content is not None:
        bad.write_bytes(content if isinstance(content, bytes) else content.encode())
    ran = ktconform(*(word or saved(samples.mixed()) for word in command), bad)
    assert (ran.code, ran.out) == (2, "")
    assert ran.err.startswith(f"ktconform: {bad}: ")
    assert cause in ran.err


def test_a_write_that_fails_half_way_keeps_the_old_report(saved, monkeypatch):
    path = saved(samples.mixed())
    before = path.read_bytes()

    def fill_the_disk(self, text, **_):
        self.write_bytes(text[:20].encode())
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        store.save(samples.report(), path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [before]


def test_no_credential_reaches_any_file(tmp_path):
    leak = "GET https://me:hunter2@host with Bearer abcdef123456"
    outputs.write_all(samples.report(samples.scenario(outcome="could-not-test", reason=leak)), tmp_path)
    assert {each.name for each in tmp_path.iterdir()} == {"report.json", *outputs.DRAWN}
    for file in tmp_path.iterdir():
        text = file.read_text()
        assert "redacted" in text and "hunter2" not in text and "abcdef123456" not in text


def test_redrawing_in_place_leaves_the_record_alone(ktconform, tmp_path):
    (tmp_path / "report.json").write_text(document(LEAST))
    assert ktconform("report", tmp_path, "--out", tmp_path).code == 0
    assert (tmp_path / "report.json").read_text() == document(LEAST)
    assert "Tolérance" in (tmp_path / "report.html").read_text()
