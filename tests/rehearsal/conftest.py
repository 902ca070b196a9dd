import json
from types import SimpleNamespace

import pytest
from productions import text

from ktconform.cli.main import main
from ktconform.rehearsal.inputs.inventory import read


@pytest.fixture
def saved(tmp_path):
    def save(content, name="input.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return save


@pytest.fixture
def inventory_of(saved):
    return lambda *objects: read([saved(text(*objects))])


@pytest.fixture
def rehearse(capsys, monkeypatch, tmp_path):
    """Runs the command in an 80-column terminal."""
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments):
        out = tmp_path / "out"
        code = main(["rehearse", "--out", str(out), *map(str, arguments)])
        printed = capsys.readouterr()
        file = out / "rehearsal.json"
        record = json.loads(file.read_text()) if file.exists() else {"objects": []}
        return SimpleNamespace(
            code=code,
            err=printed.err,
            out=printed.out,
            words=" ".join(printed.out.split()),
            record=record,
            objects={each["name"]: each for each in record["objects"]},
            written="".join(path.read_text() for path in out.glob("*")),
        )

    return run
