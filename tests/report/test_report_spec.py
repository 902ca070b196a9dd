from collections import Counter
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
import report_samples as samples

from ktconform.proof import witnesses
from ktconform.report.site import threads
from ktconform.runner import vocabulary
from ktconform.spec import reader


class Links(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.ids, self.addresses = Counter(), set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.ids.update(value for name, value in attributes if name == "id")
        self.addresses.update(value for name, value in attributes if name == "href" and tag == "a")


@pytest.fixture
def small_spec(monkeypatch):
    monkeypatch.setattr(witnesses, "describe", lambda: {"TOL-02": "It fails on Kueue v0.5.3."})
    monkeypatch.setattr(reader, "load_spec", samples.spec)


@pytest.mark.usefixtures("small_spec")
class TestInTheTerminal:
    def test_the_list_marks_status_and_known_violations(self, ktconform):
        ran = ktconform("spec")
        assert "retries its admission [fixed violation]" in ran.words and "requesting user [proposed]" in ran.words
        assert "3 requirements, 4 scenarios" in ran.words
        assert max(map(len, ran.out.splitlines())) <= 80

    @pytest.mark.parametrize(
        ("arguments", "count"), [(["own"], 2), (["founding"], 1), (["--search", "POOL=spot kueue#1304"], 1)]
    )
    def test_a_prefix_or_a_search_narrows_the_list(self, ktconform, arguments, count):
        assert f"\n{count} requirement" in ktconform("spec", *arguments).out

    @pytest.mark.parametrize("name", ["TOL-02", "tol-02", "OLD-01"])
    def test_an_id_shows_the_requirement_in_full(self, ktconform, name):
        ran = ktconform("spec", name)
        for fact in [
            "https://github.com/kubernetes-sigs/kueue/issues/1304",
            "KNOWN VIOLATION Stale tolerations are kept (B23) in Kueue before v0.6.0",
            "fixed in Kueue v0.6.0",
            "witness It fails on Kueue v0.5.3.",
            "TOL-02/unrelated A unrelated toleration leaves the job pending Given a queue with: | cpu | taint |",
        ]:
            assert fact in ran.words

    def test_a_scenario_is_shown_without_its_neighbours(self, ktconform):
        assert "TOL-02/unrelated" not in ktconform("spec", "TOL-02/matching").out

    def test_known_violations_are_listed_with_their_releases(self, ktconform):
        listed = ktconform("spec", "--known").words
        assert "TOL-02 Stale tolerations are kept (B23)" in listed and "in Kueue before v0.6.0" in listed
        assert "A label such as B23 is a defect's catalogue number" in listed
        assert ktconform("spec", "OWN", "--known").words == "0 known violations."

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            (["TOL-20"], "did you mean TOL-02"),
            (["--search", "zebra"], "'zebra'"),
            (["TOL", "--out", "site"], "takes no ID"),
            (["--out", "/dev/null/site"], "cannot write there"),
        ],
    )
    def test_bad_input_is_named(self, ktconform, arguments, cause):
        ran = ktconform("spec", *arguments)
        assert ran.code == 2 and cause in ran.err


def test_the_step_reference_has_every_definition(ktconform):
    printed = ktconform("spec", "--steps").words
    assert [phrase.template for phrase in vocabulary.load()[0] if phrase.template not in printed] == []


def test_the_founding_threads_name_only_requirements_that_exist():
    spec = reader.load_spec()
    names = {name for rule in spec.requirements.values() for name in (rule.id, *rule.aliases)}
    founding = threads.load(spec)
    assert len(founding) == 5
    assert {name for thread in founding for part in thread.parts for name in part.ids} - names == set()


def test_the_site_holds_the_whole_spec_and_no_link_in_it_is_broken(ktconform, tmp_path):
    assert ktconform("spec", "--out", tmp_path).code == 0
    pages = {path.name: Links(path.read_text()) for path in tmp_path.iterdir()}
    spec = reader.load_spec()
    assert {*spec.requirements, *spec.scenarios} <= {name for page in pages.values() for name in page.ids}
    for name, page in pages.items():
        assert max(page.ids.values()) == 1, page.ids.most_common(1)
        for address in map(urlsplit, page.addresses):
            if address.scheme:
                assert address.netloc == "github.com"
            else:
                target = pages[unquote(address.path).removeprefix("./") or name]
                assert not address.fragment or unquote(address.fragment) in target.ids
