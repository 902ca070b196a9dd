"""The results in `--out` are this run's or nobody's, and the last ones are never lost."""

import subprocess
import sys
from pathlib import Path

import pytest

from ktconform.cli.commands.run import RESULTS
from ktconform.cli.main import main
from ktconform.errors import BadInput
from ktconform.files import claimed_folder
from ktconform.report import outputs, store, words
from ktconform.report.model import Report, ScenarioResult
from ktconform.runner import saving


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = ScenarioResult(id="TOL-02/matching", requirement="TOL-02", title="t", outcome="violated")
    saving.save(Report(format=1, scenarios=[result]), {result.id: {"objects.yaml": "kept"}}, Path("ktconform-out"))
    Path("ktconform-out/evidence/notes.txt").write_text("the user's own")
    return Path("ktconform-out")


def code_of(*words):
    try:
        return main(words)
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize(
    "flags", [["--frobnicate"], ["--only", "NOPE"], ["--workers", "0", "--out=ktconform-out/"], ["--kueue"]]
)
def test_bad_input_sets_the_last_results_aside_however_often(flags, out):
    assert [code_of("run", *flags) for _ in range(2)] == [2, 2]
    assert not any((out / name).exists() for name in (store.FILE, *outputs.DRAWN, "evidence/TOL-02"))
    assert store.load(out / "report.json.previous").scenarios[0].id == "TOL-02/matching"
    assert (out / "evidence.previous/TOL-02/matching/objects.yaml").read_text() == "kept"
    assert (out / "evidence/notes.txt").exists()
    with pytest.raises(BadInput, match=r"report\.json\.previous"):
        store.load(out)


@pytest.mark.parametrize("line", ["run --help", "run --out elsewhere --bad", "run --out", "prove --bad", "diff --bad"])
def test_other_results_are_left_alone(line, out):
    code_of(*line.split())
    assert (out / store.FILE).exists()


def test_a_baseline_in_the_same_folder_is_still_found(out):
    assert code_of("run", "--baseline", str(out), "--frobnicate") == 2
    assert store.load(store.before_claim(out.absolute() / store.FILE, out)).scenarios
    assert store.before_claim(out, Path("elsewhere")) == out / store.FILE


def test_a_second_run_is_refused_and_moves_nothing(out, capsys):
    with claimed_folder(out, RESULTS):
        (out / store.FILE).write_text("just written")
        assert code_of("run") == 2
        assert "another ktconform is writing there" in capsys.readouterr().err
        assert (out / store.FILE).read_text() == "just written"
    with claimed_folder(out, RESULTS):
        assert (out / "report.json.previous").read_text() == "just written"


@pytest.mark.parametrize("folder", ["ktconform-out", "kt-rerun"])
def test_a_rerun_goes_to_another_folder(folder, out):
    saving.save(Report(format=1, scenarios=[]), {}, Path(folder))
    flag, target = words.rerun(store.load(Path(folder)), "TOL-02").split()[-2:]
    assert (flag, target != folder) == ("--out", True)


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_changes_no_exit_code(closed, out):
    script = f'"$0" -m ktconform report --exit-code {out} {closed}'
    done = subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
