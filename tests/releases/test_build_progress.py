import sys

import pytest

from ktconform.errors import Outage
from ktconform.releases.goprogress import BuildProgress
from ktconform.releases.processes import Processes


@pytest.mark.parametrize(("elapsed", "minutes"), [(300, 15), (900, 43), (100, 6)])
def test_the_estimate_follows_the_pace_so_far(elapsed, minutes):
    said, times = [], iter([0, elapsed, elapsed + 1])
    progress = BuildProgress({"kueue v1": 600, "trainer v2": 600}, said.append, lambda: next(times))
    for done in (0, 500, 501):
        progress.note("kueue v1", done, 1000)
    assert said == [
        "Building kueue v1 (once): 0 of 1000 packages; about 20 min left for all 2 programs",
        f"Building kueue v1 (once): 500 of 1000 packages; about {minutes} min left for all 2 programs",
    ]


def test_a_program_that_fails_has_its_last_lines_in_the_outage():
    command = [sys.executable, "-uc", "print('compiling'); exit('no space left')"]
    with Processes() as processes, pytest.raises(Outage) as raised:
        list(processes.lines("build", command))
    assert raised.value.log == "compiling\nno space left"
