"""The rehearsal's page, in a browser."""

from pathlib import Path

from ktconform.rehearsal.render import outputs

KEPT = Path(__file__).parent.parent / "rehearsal" / "kept" / "rehearsal-format-1.json"


def shown(page):
    return page.locator("[data-row]:visible summary b").all_inner_texts()


def test_the_page_filters_searches_and_links(visit):
    page = visit(outputs.html(outputs.load(KEPT)), "#TrainJob/lab/pretrain")
    assert page.locator("h1").inner_text().startswith("Not safe")
    assert "keeps running" in page.locator("details[open] table").first.inner_text()
    page.get_by_role("button", name="Broken", exact=True).click()
    assert sorted(name.partition("/")[2] for name in shown(page)) == ["distil", "finetune", "pretrain", "score"]
    page.get_by_role("searchbox").fill("finetune")
    assert shown(page) == ["TrainJob lab/finetune"]


def test_the_page_fits_a_narrow_screen(visit):
    page = visit(outputs.html(outputs.load(KEPT)), "#TrainJob/lab/pretrain", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
