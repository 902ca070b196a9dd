"""The pages, in Chromium."""

import re
from pathlib import Path

import pytest
import report_samples as samples
from playwright.sync_api import expect

from ktconform.cli.main import main
from ktconform.rehearsal.render import outputs as rehearsals
from ktconform.report import outputs
from ktconform.report.diff import changes
from ktconform.report.diff import formats as diffs
from ktconform.report.formats import html
from ktconform.report.matrix import formats as matrices
from ktconform.report.matrix.table import arrange
from ktconform.report.model import Known
from ktconform.report.site import build

expect.set_options(timeout=60_000)
KEPT_REHEARSAL = Path(__file__).parent.parent / "rehearsal" / "kept" / "rehearsal-format-1.json"


def shown(page):
    return page.eval_on_selector_all("[data-row]:not([hidden])", "rows => rows.map(row => row.id)")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def is_dark(page):
    return page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128")


@pytest.fixture
def report():
    return html.render(samples.mixed())


@pytest.fixture
def site(tmp_path):
    build.write(samples.spec(), samples.reference(), {"TOL-02": "Kueue v0.5.3 breaks it"}, tmp_path)
    return tmp_path / "index.html"


def test_the_verdict_and_releases_come_first_then_the_gravest_news(visit, report):
    page = visit(report)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Fail")
    expect(page.get_by_label("Verdict").get_by_text("v0.19.2")).to_be_in_viewport()
    assert shown(page)[:4] == ["TOL-02/matching", "TOL-03/stale", "RUN-02/outage", "RUN-01/logs"]


def test_a_violation_shows_its_failing_step_expected_beside_seen_and_a_timeline(visit, report):
    violation = visit(report).locator("[id='TOL-02/matching']")
    expect(violation.locator("[data-status=failed]")).to_contain_text('Then the Workload of "train" is admitted')
    expected, seen = (each.bounding_box() for each in violation.locator(".contrast dd").all())
    assert expected["y"] == seen["y"] and expected["x"] < seen["x"]
    expect(violation.get_by_role("img").locator(".object b")).to_have_text(["TrainJob", "Workload", "JobSet"])
    expect(violation.locator(".at-fault")).to_contain_text("train-5d1f0")


def test_filter_and_search_combine_and_reach_into_closed_scenarios(visit, report):
    page = visit(report)
    page.get_by_role("searchbox").fill("UNTOLERATED kueue#1304 stale")
    assert shown(page) == ["TOL-03/stale"]
    page.get_by_role("button", name="Passed").click()
    expect(page.get_by_role("status")).to_have_text("0 of 8 scenarios match.")
    page.get_by_role("searchbox").fill("")
    assert shown(page) == ["TOL-02/unrelated", "SEL-01/race"]
    page.get_by_role("button", name="All").click()
    assert len(shown(page)) == 8


def test_a_link_opens_a_requirement_or_a_scenario_that_a_filter_hides(visit, report):
    page = visit(report, "#TOL-02")
    expect(page.locator("[id='TOL-02/unrelated'] .gherkin")).to_be_visible()
    assert shown(page) == ["TOL-02/matching", "TOL-02/unrelated"]
    page.evaluate("location.hash = 'RUN-01/logs'")
    expect(page.locator("[id='RUN-01/logs'] .reason")).to_be_in_viewport()


def test_the_keyboard_is_enough(visit, report):
    page = visit(report)
    page.keyboard.press("/")
    page.keyboard.type("RUN-0")
    for key in ["Tab", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    assert shown(page) == ["RUN-02/outage"]
    for key in [*["Tab"] * 6, "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("[id='RUN-02/outage'] .reason")).to_be_visible()


def test_the_theme_follows_the_system_until_it_is_chosen(visit, report):
    assert not is_dark(visit(report, color_scheme="light"))
    page = visit(report, color_scheme="dark")
    assert is_dark(page)
    page.get_by_role("button", name="Dark").click()
    page.reload()
    assert not is_dark(page)


def test_a_report_reads_without_scripts(visit, report):
    scenario = visit(report, java_script_enabled=False).locator("[id='TOL-03/stale']")
    scenario.locator("summary").first.click()
    expect(scenario.locator(".contrast")).to_be_visible()


@pytest.mark.parametrize(
    "draw",
    [
        html.render,
        lambda run: diffs.as_html(changes.compare(samples.mixed(), run)),
        lambda run: matrices.as_html(arrange([(Path(samples.HOSTILE), run)], samples.spec())),
    ],
    ids=["report", "diff", "matrix"],
)
def test_hostile_text_stays_text_and_fits_a_phone(visit, draw):
    page = visit(draw(samples.hostile()), width=360, bypass_csp=True)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    expect(page.locator("noscript")).to_have_count(0)
    assert page.evaluate("[window.hacked, document.scripts.length, document.images.length]") == [None, 1, 0]
    expect(page.locator("main")).to_contain_text(r"<script>window.hacked=1</script>")
    assert fits(page)


def test_5000_scenarios_can_be_searched_and_opened_and_cost_few_elements(visit):
    page = visit(html.render(samples.large(5000)))
    assert page.evaluate("document.querySelectorAll('*').length") < 40_000
    page.locator("#search").fill("case-4999")
    assert shown(page) == ["BIG-999/case-4999"]
    page.locator("[id='BIG-999/case-4999'] > summary").click()
    expect(page.locator("[id='BIG-999/case-4999'] .timeline")).to_be_visible()


def test_a_cell_of_the_matrix_leads_to_its_run(visit, ktconform, tmp_path):
    outputs.write_all(samples.mixed(), tmp_path / "a #1")
    ktconform("matrix", tmp_path / "a #1", "--out", tmp_path / "table")
    page = visit(tmp_path / "table" / "matrix.html")
    page.get_by_role("link", name="fails").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Fail")


def test_the_site_leads_from_a_search_to_a_requirement_to_a_step(visit, site):
    page = visit(site, bypass_csp=True)
    page.get_by_role("button", name="Proposed").click()
    assert shown(page) == ["OWN-11"]
    page.get_by_role("button", name="All").click()
    page.keyboard.press("/")
    page.keyboard.type("pool=spot")
    assert shown(page) == ["TOL-02"]
    page.get_by_role("link", name="Changing the tolerations").click()
    for fact in ("shipped", "kueue#1304", "Kueue before v0.6.0", "Kueue v0.5.3 breaks it", "pool=spot"):
        expect(page.locator("article:target")).to_contain_text(fact)
    expect(page.get_by_text("<script>window.hacked=1</script> stays text.")).to_be_visible()
    page.get_by_role("link", name='the Workload of "train" is admitted').click()
    expect(page.locator(":target")).to_contain_text("Waits for the state.")
    expect(page.locator(":target")).to_contain_text("In 2 scenarios")


def test_a_thread_goes_from_the_request_to_the_scenarios(visit, site):
    page = visit(site)
    page.get_by_role("link", name="trainer#3020").click()
    part = page.locator("section").first
    expect(part.get_by_role("heading")).to_have_text(["Asked for", "What shipped never shipped"])
    part.get_by_text("Each user's entry gets their own name").click()
    expect(part.get_by_text("a TrainJob is accepted")).to_be_visible()


def test_a_link_opens_a_row_of_an_outline(visit, site):
    page = visit(site.with_name("features.kueue.sample.html"), "#TOL-02/unrelated")
    expect(page.get_by_role("link", name="is pending")).to_be_visible()


def test_every_page_of_the_real_site_fits_a_phone(visit, ktconform, tmp_path):
    assert ktconform("spec", "--out", tmp_path).code == 0
    page = visit(tmp_path / "index.html", width=360, color_scheme="dark")
    for path in tmp_path.glob("*.html"):
        page.goto(path.as_uri())
        assert fits(page) and is_dark(page), path.name


def visible(page):
    return page.locator("[data-row]:not([hidden])").count()


@pytest.fixture(scope="module")
def every_page(tmp_path_factory):
    out, run = tmp_path_factory.mktemp("pages"), samples.mixed()
    run.scenarios.append(
        samples.scenario("SEL-02/a", "known-violation", findings=[samples.finding(known=samples.RACE)])
    )
    outputs.write_all(run, out)
    diffs.write(changes.compare(samples.large(3), run), (out / "gone.json", out / "report.json"), out)
    matrices.write_all(arrange([(out / "report.json", run)], samples.spec()), out)
    (out / "rehearsal.html").write_text(rehearsals.html(rehearsals.load(KEPT_REHEARSAL)), encoding="utf-8")
    assert main(["spec", "--out", str(out)]) == 0
    return out


@pytest.mark.parametrize(
    ("name", "words", "button"),
    [
        ("report", "TOL-0", "Passed"),
        ("index", "toleration", "Ever violated"),
        ("known", "TrainJob", "No fix"),
        ("rehearsal", "finetune", "Broken"),
        ("diff", "stale", ""),
        ("matrix", "stale", ""),
        ("steps", "deletes", ""),
    ],
)
def test_search_and_filter_outlive_a_reload_and_back_undoes_them(visit, every_page, name, words, button):
    page = visit(every_page / f"{name}.html")
    rows, counts = page.locator("[data-row]:not([hidden])"), [visible(page)]
    if button:
        page.get_by_role("button", name=re.compile(f"^{button}")).click()
        counts.append(visible(page))
    page.get_by_role("searchbox").press_sequentially(words)
    narrowed = visible(page)
    assert 0 < narrowed < counts[-1] and len(set(counts)) == len(counts)
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value(words)
    expect(rows).to_have_count(narrowed)
    page.goto((every_page / "glossary.html").as_uri())
    for count in (narrowed, *reversed(counts)):
        page.go_back()
        expect(rows).to_have_count(count)
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_a_profile_is_chosen_in_the_address(visit):
    page = visit(html.render(samples.profiled()), "?profile=topology&filter=nonsense")
    assert shown(page) == ["TAS-01/a", "TAS-01/b"]
    page.get_by_label("Filter by profile").select_option("kueue")
    assert page.url.endswith("?profile=kueue") and shown(page) == ["TOL-01/a", "TOL-01/b"]
    expect(page.get_by_label("Profiles").get_by_role("row").last).to_contain_text("--profile kinds")


def test_a_search_from_far_down_shows_its_first_hit(visit):
    page = visit(html.render(samples.large(300)))
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.keyboard.press("/")
    page.keyboard.type("case")
    first, bar = (page.locator(each).first.bounding_box() for each in ("[data-row]", ".toolbar"))
    assert bar["y"] + bar["height"] <= first["y"] < 800


def test_no_fix_finds_no_fixed_defect(visit, every_page):
    page = visit(every_page / "known.html", "?q=no+fix")
    assert set(page.locator("[data-row]:not([hidden]) > .badge").all_inner_texts()) == {"no fix"}


def test_a_red_page_leads_with_its_rules_and_back_returns_from_one(visit, report):
    page = visit(report, "?filter=skipped")
    page.get_by_label("Broken rules").get_by_role("link", name="TOL-02").click()
    expect(page.locator("[data-row]:not([hidden])")).to_have_count(2)
    page.go_back()
    expect(page.locator("[data-row]:not([hidden])")).to_have_id("RUN-01/logs")


def test_a_former_id_leads_to_its_rule(visit, every_page):
    run = samples.report(samples.scenario(), samples.scenario("ADM-11/a", aliases=["KUE-01/a"]))
    assert shown(visit(html.render(run), "#KUE-01")) == ["ADM-11/a"]
    expect(visit(html.render(run), "#KUE-01/a").locator("[id='ADM-11/a'] .gherkin")).to_be_visible()
    expect(visit(every_page / "index.html", "?filter=proposed#KUE-01").locator("#ADM-11")).to_be_in_viewport()


@pytest.mark.parametrize(("side", "name"), [("old", "BIG-00/case-0"), ("new", "TOL-02/matching")])
def test_a_row_of_a_diff_leads_to_each_run(visit, every_page, side, name):
    page = visit(every_page / "diff.html")
    page.locator("[data-row]", has_text=name).get_by_title(f"In the {side} report").click()
    expect(page.locator(f"[id='{name}'] .contrast")).to_be_in_viewport()


def test_the_matrix_keeps_its_headers_in_view(visit):
    defects = [samples.finding(known=Known(summary=f"Defect {number}")) for number in range(60)]
    run = samples.report(samples.scenario(outcome="known-violation", findings=defects))
    page = visit(matrices.as_html(arrange([(Path("run"), run)], samples.spec())))
    page.get_by_text("Defect 59").scroll_into_view_if_needed()
    expect(page.get_by_role("columnheader", name="Defect")).to_be_in_viewport()
