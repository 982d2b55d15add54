"""The demo behind nginx, at a path prefix, with HTTPS and a login."""

import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect
from werkzeug import Request, Response
from werkzeug.serving import make_server

from dashboard.resources import DEMO
from tests.deployment.team import PASSWORD, PREFIX, USER, free_port, nginx, team_server

DRAWN = re.compile(r"\bdrawn\b")
WIKI_PAGE = "wiki-page"
EXPECTED = re.compile(rf"https://[\w.]+:\d+({PREFIX}/|/{WIKI_PAGE}|/favicon)|data:|blob:")
BEGINNINGS = {
    ".png": rb"\x89PNG",
    ".svg": rb"<\?xml|<svg",
    ".pdf": rb"%PDF",
    ".html": rb"(?i)<!doctype html",
    ".csv": rb".*\brun_id\b",
    ".json": rb"\{",
}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with team_server(tmp_path_factory.mktemp("team"), DEMO) as running:
        yield running


@pytest.fixture
def site(team):
    return team.url


@pytest.fixture
def page(browser):
    """A reader with a login. Fails the test on a request that leaves the prefix, or is refused."""
    context = browser.new_context(
        viewport={"width": 1440, "height": 900},
        http_credentials={"username": USER, "password": PASSWORD},
        ignore_https_errors=True,
        permissions=["clipboard-read", "clipboard-write"],
    )
    faults = []
    context.on("request", lambda request: EXPECTED.match(request.url) or faults.append(request.url))
    context.on("response", lambda response: response.status < 400 or faults.append(response.url))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def show_in_wiki(page, team):
    """Puts a snippet on a page of another origin, and returns its frame."""
    snippets = []

    @Request.application
    def wiki(_):
        return Response(snippets[-1], mimetype="text/html")

    def show(snippet, host, sandbox):
        snippets.append(snippet.replace("<iframe", f'<iframe sandbox="{sandbox}"'))
        page.goto(f"https://{host}:{server.port}/{WIKI_PAGE}")
        return page.frame_locator("iframe")

    keys = str(team.nginx.certificate), str(team.nginx.certificate.with_suffix(".key"))
    server = make_server("127.0.0.1", 0, wiki, threaded=True, ssl_context=keys)
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    yield show
    server.shutdown()
    thread.join()


def shared(page, name):
    return page.locator(f'[data-snippet="{name}"]').inner_text()


def open_share(page, url):
    page.goto(url)
    expect(page.locator("body")).to_have_class(DRAWN)
    page.click("#share-button")


def test_a_copied_link_opens_the_same_view(page, site):
    open_share(page, f"{site}/?view=best&x=tokens")
    title = page.title()
    page.get_by_role("button", name="Copy the Link").click()
    expect(page.locator('[data-result="Copied"]')).to_have_count(1)
    link = page.evaluate("navigator.clipboard.readText()")
    assert link == shared(page, "Link")
    assert link.startswith(f"{site}/?exercise=")

    picture = re.search(r"\]\((\S+?)\)\]", shared(page, "Markdown image"))[1]
    assert picture.startswith(f"{site}/chart.png?")
    assert page.goto(picture).header_value("content-type") == "image/png"

    page.goto(link)
    expect(page.locator("body")).to_have_class(DRAWN)
    expect(page).to_have_title(title)
    assert "Best candidate" in title
    page.get_by_role("navigation").get_by_role("link", name="Prices").click()
    expect(page.locator("main")).to_contain_text("claude-sonnet-4-6")


def test_the_studio_previews_and_downloads_every_format(page, site):
    page.goto(f"{site}/studio")
    page.wait_for_function("document.querySelector('#preview img')?.naturalWidth > 0")
    files = {}
    for link in page.locator("#downloads a").all():
        with page.expect_download() as started:
            link.click()
        files[Path(started.value.suggested_filename).suffix] = started.value.path().read_bytes()
    assert files.keys() == BEGINNINGS.keys()
    for ending, content in files.items():
        assert re.match(BEGINNINGS[ending], content), ending


def test_the_copied_iframe_draws_in_a_wiki_on_the_same_site(page, site, show_in_wiki):
    open_share(page, f"{site}/?view=best")
    snippet = shared(page, "iframe")
    assert shared(page, "Embed URL").startswith(f"{site}/embed?")

    frame = show_in_wiki(snippet, "127.0.0.1", "allow-scripts allow-same-origin")
    expect(frame.locator("body")).to_have_class(DRAWN)
    expect(frame.locator("#still")).to_be_hidden()
    frame.locator("#graph .scatterlayer .point").last.click(force=True)
    expect(frame.locator("#panel")).to_contain_text("Method")
    assert frame.locator("#full-view").evaluate("link => link.href").startswith(f"{site}/?")


def test_a_network_that_is_let_in_sees_the_embed_from_another_site(team, show_in_wiki, tmp_path):
    with nginx(tmp_path, free_port(), team.gunicorn.port, lets_in="127.0.0.1") as proxy:
        snippet = (
            f'<iframe src="https://127.0.0.1:{proxy.port}{PREFIX}/embed" width="640" height="400"></iframe>'
        )
        frame = show_in_wiki(snippet, "localhost", "allow-scripts allow-same-origin")
        expect(frame.locator("body")).to_have_class(DRAWN)

        picture = show_in_wiki(snippet, "localhost", "allow-scripts").locator("#still img")
        expect(picture).to_be_visible()
        assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
