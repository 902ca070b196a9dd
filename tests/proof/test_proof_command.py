import json

import pytest

from ktconform.cli.main import main
from ktconform.proof import faults


def standings(out):
    witnesses = json.loads((out / "proof.json").read_text())["witnesses"]
    return {each["scenario"]: (each["standing"], each["detail"]) for each in witnesses}


def test_the_list_needs_no_cluster(capsys):
    assert main(["prove", "--list", "--only", "PAR-01,MBY-04", "--on", "default"]) == 0
    first, second = capsys.readouterr().out.splitlines()
    assert first.startswith("PAR-01/job fails under a planted fault.")
    assert second == "MBY-04 has none."


@pytest.mark.parametrize(
    ("flags", "cause"), [("--on=newest", "choose from default"), ("--only=XYZ", "XYZ"), ("--only=,", "nothing")]
)
def test_bad_flags_start_nothing(capsys, tmp_path, flags, cause):
    assert main(["prove", flags, "--out", str(tmp_path / "out")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("flag", ["--cluster=existing", "--kubeconfig=config", "--context=staging"])
def test_it_cannot_be_pointed_at_an_existing_cluster(flag):
    with pytest.raises(SystemExit) as ended:
        main(["prove", flag])
    assert ended.value.code == 2


def test_a_founding_requirement_with_no_witness_on_the_chosen_releases_exits_1(capsys, tmp_path):
    assert main(["prove", "--only", "MBY-04", "--on", "default", "--out", str(tmp_path)]) == 1
    assert "No witness: MBY-04 (founding)" in capsys.readouterr().out


@pytest.mark.cluster
def test_real_faults_are_shown_and_one_that_does_nothing_is_found_out(monkeypatch, tmp_path):
    """One cluster serves a webhook, a CRD, a policy and a supplied behaviour at once."""
    shipped = faults.load()
    real = next(each for each in shipped if each.scenario == "PAR-01/job")
    inert = real.model_copy(update={"scenario": "PAR-01/jobset"})
    monkeypatch.setattr(faults, "load", lambda: [*shipped, inert])
    assert main(["prove", "--only", "PAR-01,MBY-02,PAR-19,OWN-11", "--on", "default", "--out", str(tmp_path)]) == 1
    found = standings(tmp_path)
    assert found.pop("PAR-01/jobset") == ("failed", "it passed, and should have broken")
    assert [standing for standing, _ in found.values()] == ["shown"] * 4
