import os
import shutil
from types import SimpleNamespace

import pytest

from ktconform.cli.main import main
from ktconform.report import store

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def ktconform(capsys, monkeypatch):
    """Runs the program in an 80-column terminal."""
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments):
        code = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        return SimpleNamespace(code=code, out=printed.out, err=printed.err, words=" ".join(printed.out.split()))

    return run


@pytest.fixture
def saved(tmp_path):
    def save(report, folder="run"):
        (tmp_path / folder).mkdir(exist_ok=True)
        store.save(report, tmp_path / folder / "report.json")
        return tmp_path / folder / "report.json"

    return save


# Not for the session: Playwright's event loop would still be running when other tests call asyncio.run.
@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, filter(None, names))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium: install it, or name it in $CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, tmp_path):
    """Opens a file or an HTML text. The test fails if the page logs an error or asks for anything but a file."""
    contexts, trouble = [], []

    def open_page(source, fragment="", width=1200, **options):
        if isinstance(source, str):
            (tmp_path / "page.html").write_text(source, encoding="utf-8")
            source = tmp_path / "page.html"
        contexts.append(chromium.new_context(viewport={"width": width, "height": 800}, offline=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        page.goto(source.as_uri() + fragment)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not trouble
