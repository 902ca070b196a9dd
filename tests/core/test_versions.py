import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ktconform.spec.versions import Range, Version

seeded = settings(derandomize=True, deadline=None, max_examples=200)
versions = st.builds(Version, st.integers(0, 2), st.integers(0, 20), st.integers(0, 9))
pre_releases = st.sampled_from(["rc.0", "rc.1", "rc.10", "alpha", "devel"])


def holds(text, **releases):
    return Range.parse(text).holds({name: each and Version.parse(str(each)) for name, each in releases.items()})


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        ("v0.13.9", False),
        ("v0.14.7", False),
        ("v0.14.8", True),
        ("v0.15.2", False),
        ("v0.15.3", True),
        ("v0.16.0", True),
    ],
)
def test_a_backport_counts_from_its_own_patch_in_each_line(release, expected):
    assert holds("Kueue from v0.14.8, v0.15.3", kueue=release) is expected


def test_pre_releases_are_ordered_by_number_where_the_bound_names_one():
    assert not holds("Trainer from v2.2.0-rc.2", trainer="v2.2.0-rc.1")
    assert holds("Trainer from v2.2.0-rc.2", trainer="v2.2.0-rc.10")
    assert holds("Trainer from v2.2.0-rc.2", trainer="v2.2.0")


def test_with_needs_both_and_or_needs_either():
    text = "Kueue from v0.17.0 with Trainer from v2.2.0 or Kueue before v0.6.0"
    assert holds(text, kueue="v0.19.2", trainer="v2.4.0")
    assert not holds(text, kueue="v0.19.2", trainer="v2.1.0")
    assert not holds(text, kueue="v0.19.2", trainer=None)
    assert holds(text, kueue="v0.5.3", trainer=None)


@pytest.mark.parametrize("text", ["", "kueue", "Kueue since v0.5.0", "Kueue from 0.5", "Kueue before v1 from v0.1.0"])
def test_a_misspelt_range_is_an_error(text):
    with pytest.raises(ValueError, match="is not a"):
        Range.parse(text)


@seeded
@given(versions, st.none() | pre_releases)
def test_a_version_reads_back(version, pre):
    version = Version(version.major, version.minor, version.patch, pre or "")
    assert Version.parse(str(version)) == version


@seeded
@given(versions, st.lists(versions, min_size=1, max_size=3, unique_by=lambda each: each.line))
def test_every_release_is_either_before_a_fix_or_from_it(version, bounds):
    listed = ", ".join(map(str, bounds))
    assert holds(f"Kueue from {listed}", kueue=version) != holds(f"Kueue before {listed}", kueue=version)


@seeded
@given(versions, versions)
def test_one_bound_is_the_plain_order(version, bound):
    assert holds(f"Kueue from {bound}", kueue=version) == ((*version.line, version.patch) >= (*bound.line, bound.patch))


@seeded
@given(versions, pre_releases, versions)
def test_a_pre_release_counts_as_its_final_release(version, pre, bound):
    assert holds(f"Kueue before {bound}", kueue=f"{version}-{pre}") == holds(f"Kueue before {bound}", kueue=version)
