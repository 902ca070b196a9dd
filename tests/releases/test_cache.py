import subprocess
import sys

import pytest

from ktconform.cli.main import main
from ktconform.errors import Outage
from ktconform.releases.cache import cached, is_cached

# Fills an entry, and holds it half done until its standard input closes.
FILLER = """
import sys
from ktconform.releases.cache import cached
def fill(folder):
    (folder / "half").write_text(sys.argv[1])
    print("filling", flush=True)
    sys.stdin.read()
print((cached("things/one", fill, lambda message: print(message, flush=True)) / "half").read_text())
"""


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KTCONFORM_CACHE", str(tmp_path / "cache"))


def filler(name):
    command = [sys.executable, "-c", FILLER, name]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_an_entry_is_filled_once():
    fills = []
    assert cached("things/one", fills.append, print) == cached("things/one", fills.append, print)
    assert len(fills) == 1


@pytest.mark.parametrize("error", [KeyboardInterrupt(), Outage("download", "cut off")])
def test_a_fill_that_fails_leaves_nothing(error, tmp_path):
    def fill(folder):
        (folder / "half").touch()
        raise error

    with pytest.raises(type(error)):
        cached("things/one", fill, print)
    assert not (tmp_path / "cache/things/one").exists()


def test_a_fill_that_was_killed_is_done_again_from_nothing():
    with filler("first") as first:
        assert first.stdout.readline() == "filling\n"
        first.kill()
    assert not is_cached("things/one")
    seen = []
    cached("things/one", lambda folder: seen.append(list(folder.iterdir())), print)
    assert seen == [[]]


def test_a_second_run_waits_for_the_first_and_uses_its_work():
    with filler("first") as first:
        assert first.stdout.readline() == "filling\n"
        with filler("second") as second:
            assert "Waiting for another ktconform" in second.stdout.readline()
            assert first.communicate()[0] == second.communicate()[0] == "first\n"


def test_a_second_run_takes_over_when_the_first_is_killed():
    with filler("first") as first:
        assert first.stdout.readline() == "filling\n"
        with filler("second") as second:
            assert "Waiting for another ktconform" in second.stdout.readline()
            first.kill()
            assert second.communicate()[0] == "filling\nsecond\n"


def test_a_cache_that_cannot_be_written_names_the_way_out(tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(Outage, match="KTCONFORM_CACHE"):
        cached("things/one", print, print)


class TestCommand:
    @pytest.fixture
    def root(self, tmp_path):
        """Filled by hand, as a process that has used a cache keeps it from being pruned."""
        files = {"go/build/a": 3, "programs/kueue-v1/kueue": 2, "programs/kueue-v2/kueue": 1, "notes/mine": 1}
        for name, megabytes in files.items():
            file = tmp_path / "cache" / name
            file.parent.mkdir(parents=True)
            file.write_bytes(bytes(megabytes * 10**6))
            (file.parent / ".complete").touch()
        return tmp_path / "cache"

    def left(self, root):
        return sorted(each.parent.name for each in root.rglob(".complete"))

    def test_it_shows_each_entry_and_the_total(self, root, capsys):
        assert main(["cache"]) == 0
        rows = [line.split()[:3:2] for line in capsys.readouterr().out.splitlines()]
        assert rows == [["2", "programs/kueue-v1"], ["1", "programs/kueue-v2"], ["3", "go/build"], ["6", "in"]]

    @pytest.mark.parametrize(
        ("words", "code", "left"),
        [
            ("prune", 0, "kueue-v1 kueue-v2 notes"),
            ("prune kueue-v1", 0, "build kueue-v2 notes"),
            ("prune programs", 0, "build notes"),
            ("prune --all", 0, "notes"),
            ("prune --all --dry-run", 0, "build kueue-v1 kueue-v2 notes"),
            ("prune kueue-v1 notes", 2, "build kueue-v1 kueue-v2 notes"),
            ("--all", 2, "build kueue-v1 kueue-v2 notes"),
        ],
    )
    def test_it_prunes_what_is_asked_and_only_its_own(self, words, code, left, root):
        assert (main(["cache", *words.split()]), self.left(root)) == (code, left.split())

    def test_it_removes_nothing_from_a_folder_that_is_no_cache(self, tmp_path):
        (tmp_path / "cache/conda").mkdir(parents=True)
        assert main(["cache", "prune", "--all"]) == 0
        assert (tmp_path / "cache/conda").exists()

    def test_it_removes_nothing_while_a_run_is_under_way(self, root, capsys):
        with filler("first") as first:
            assert first.stdout.readline() == "filling\n"
            assert main(["cache", "prune"]) == 3
            first.communicate()
        assert "another ktconform is using it" in capsys.readouterr().err
        assert "build" in self.left(root)
