"""Which scenarios `--profile` and `--only` choose."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from ktconform.cli.main import main
from ktconform.errors import BadInput
from ktconform.language.suite import load_spec
from ktconform.layout import FEATURES, SUITE
from ktconform.spec.model import Spec
from ktconform.spec.profiles import default_profiles, profiles, resolve
from ktconform.spec.selection import choose

MOVED = {"PAR": "kinds", "MBY": "multikueue"}


@pytest.fixture(scope="module")
def spec():
    """The real rules, with two prefixes that hold founding ones moved out of the default run."""

    def moved(rule):
        profile = MOVED.get(rule.id[:3], "kueue" if rule.id.startswith("TOL") else "trainer")
        return replace(rule, scenarios=tuple(replace(each, profile=profile) for each in rule.scenarios))

    return Spec(
        tuple(replace(each, requirements=tuple(map(moved, each.requirements))) for each in load_spec().features)
    )


@pytest.mark.parametrize(
    ("only", "asked", "found"),
    [
        ([], [], {"kueue", "trainer"}),
        ([], ["all"], {"kueue", "trainer", "kinds", "multikueue"}),
        ([], ["Default, kinds"], {"kueue", "trainer", "kinds"}),
        (["PAR-02"], [], {"kinds"}),
        (["MBY", "TOL"], [], {"multikueue", "kueue"}),
        (["founding"], [], {"kueue", "trainer"}),
        (["M"], [], {"trainer"}),
        (["founding"], ["kinds", "kueue"], {"kinds", "kueue"}),
    ],
)
def test_a_broad_word_stays_in_the_default_profiles_unless_others_are_asked_for(spec, only, asked, found):
    assert {each.profile for each in choose(spec, only, resolve(asked))} == found


def test_an_id_that_the_profiles_leave_out_is_not_dropped_in_silence(spec):
    with pytest.raises(BadInput, match="PAR-02 is in the profile kinds"):
        choose(spec, ["TOL-02", "PAR-02"], ["kueue"])


@pytest.mark.parametrize("command", [["run"], ["prove"], ["matrix", "--kueue", "v0.19.2"], ["spec"]])
@pytest.mark.parametrize(("given", "said"), [("topolgy", "did you mean topology?"), (",", "names nothing")])
def test_a_bad_profile_exits_2_and_makes_nothing(command, given, said, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main([*command, "--profile", given]) == 2
    assert said in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_users_features_have_no_profile_even_in_a_folder_of_that_name(capsys, tmp_path):
    (tmp_path / "kinds").mkdir()
    shutil.copy(FEATURES / "together" / "pairing.feature", tmp_path / "kinds")
    assert {each.profile for each in choose(load_spec(tmp_path), [], [])} == {""}
    assert main(["run", "--features", str(tmp_path), "--profile", "all"]) == 2
    assert "have no profiles" in capsys.readouterr().err


def test_every_scenario_is_in_a_profile():
    assert {each.profile for each in load_spec().each_scenario()} <= set(profiles())
    assert load_spec().requirements["INV-01"].scenarios[0].profile == "kueue"


@pytest.mark.parametrize(
    ("flags", "keeps"),
    [
        ([], lambda each: each.profile in default_profiles()),
        (["-m", "kueue"], lambda each: each.profile in default_profiles() and "kueue" in each.controllers),
        (["--profile", "trainer,kinds"], lambda each: each.profile in ("trainer", "kinds")),
        (["-m", "profile-multikueue or TOL-02"], lambda each: each.profile == "multikueue" or "TOL-02/" in each.id),
    ],
    ids=["default", "a controller", "profiles", "markers"],
)
def test_plain_pytest_chooses_as_run_does(flags, keeps):
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "-p", "no:cacheprovider", *flags]
    listed = subprocess.run(command, cwd=SUITE, capture_output=True, text=True, check=True).stdout
    assert listed.count("test_features.py::") == sum(map(keeps, load_spec().each_scenario()))
