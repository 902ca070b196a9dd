import pytest

from ktconform.cli.main import main
from ktconform.language.suite import load_spec
from ktconform.spec.selection import select


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--only", "TOL-99"], "TOL-99"),
        (["--only", "TOL-02,NOPE"], "NOPE"),
        (["--only", ","], "names nothing"),
        (["--kueue", "latest"], "latest"),
        (["--trainer", "v1.9.0"], "v1.9.0"),
        (["--trainer", "v2.0.1"], "every interface"),
        (["--kubernetes", "1.12"], "1.12"),
        (["--baseline", "no-such-report.json"], "no-such-report.json"),
        (["--out", "/dev/null/out"], "/dev/null/out"),
        (["--frobnicate"], "--frobnicate"),
        (["--workers", "0"], "--workers"),
    ],
)
def test_bad_input_exits_2_naming_it_and_makes_nothing(flags, said, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try:
        code = main(["run", *flags])
    except SystemExit as stop:
        code = stop.code
    assert code == 2
    assert said in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("word", "rules"),
    [("tol-02", {"TOL-02"}), ("TOL-02/matching", {"TOL-02"}), ("KUE-01", {"ADM-11"}), ("DIA", {"DIA-01", "DIA-02"})],
)
def test_only_takes_ids_aliases_and_prefixes(word, rules):
    assert {each.requirement for each in select(load_spec(), [word])} == rules
