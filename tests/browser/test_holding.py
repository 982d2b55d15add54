"""An open page and a shared link keep what was chosen, whatever happens to the server or the data."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.pointing import click, drawn, visit
from tests.invented import run, write_logs
from tests.servers import serving

RUNS = [
    run("plain", (1, 2), (2, 4)),
    run("rush", (1, 3), (3, 5)),
    run("plain", (1, 1), exercise="other"),
    run("rush", (1, 2), exercise="other"),
]
CHANGED = "The data has changed since this link was shared."


@pytest.fixture
def site(serve, tmp_path):
    return serve(write_logs(tmp_path, RUNS))


def parameters(page):
    return parse_qs(urlsplit(page.url).query)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_the_page_catches_up_with_changes_made_while_the_server_was_stopped(page, serve, tmp_path):
    with serving(write_logs(tmp_path, RUNS)) as (address, _):
        visit(page, f"{address}/?view=strategies&budget=2")
        click(page, 1, 3)
        expect(page.locator("#panel")).to_contain_text("Candidate c1")
        expect(page.locator(".verdict")).to_contain_text("At $2.00")
    button(page, "Close the panel").click()
    page.locator(".segments").get_by_role("button", name="Candidates").click()
    expect(page.locator("#offline")).to_be_visible()
    serve(tmp_path, "--port", urlsplit(address).port)
    expect(page.locator(".verdict")).to_contain_text("candidates")
    expect(page.locator(".xtitle")).to_contain_text("Candidates")
    expect(page.locator("#panel")).to_be_empty()


@pytest.mark.parametrize("route", ["", "embed"])
def test_colours_and_the_picked_group_outlast_a_strategy_that_sorts_first(page, site, tmp_path, route):
    visit(page, f"{site}/{route}")
    rush = page.locator("#legend [data-series]", has_text="rush")
    rush.dispatch_event("click")
    write_logs(tmp_path, [*RUNS, run("zeal", (1, 1))])
    expect(page.locator("#legend [data-series]")).to_have_count(3)
    assert parameters(page) == {}

    page.evaluate("""() => {
      window.seen = new Set();
      const note = () => seen.add(document.querySelector('[data-series][title="rush"]')?.dataset.series ?? "1");
      new MutationObserver(note).observe(document.body, { subtree: true, childList: true, attributes: true });
    }""")
    write_logs(tmp_path, [*RUNS, run("zeal", (1, 1)), run("able", (1, 1))])
    expect(page.locator("#legend [data-series]")).to_have_count(4)
    assert page.evaluate("[...seen]") == ["1"]
    expect(rush).to_have_attribute("aria-pressed", "true")


def test_the_studio_keeps_its_colours_when_another_exercise_gains_a_strategy(page, site, tmp_path):
    visit(page, f"{site}/studio")
    source = page.locator("#preview img").get_attribute("src")
    write_logs(tmp_path, [*RUNS, run("able", (1, 1), exercise="other")])
    expect(page.locator("#preview img")).not_to_have_attribute("src", source)
    assert page.locator("#preview img").get_attribute("src").split("#")[0] == source.split("#")[0]


def test_a_target_and_a_title_stay_with_their_exercise(page, site):
    visit(page, f"{site}/?view=overview&target=3&title=Mine")
    page.get_by_role("region", name="Exercises").get_by_role("button", name="other").click()
    expect(page.locator("#heading")).to_contain_text("other · ")
    assert not parameters(page).keys() & {"target", "title"}

    visit(page, f"{site}/?view=strategies&target=3&title=Mine&subtitle=Too")
    button(page, "Reset title").click()
    expect(page.locator("#heading")).to_contain_text("e · ")
    assert parameters(page).keys() == {"view", "target"}
    button(page, "All exercises").click()
    assert parameters(page) == {"view": ["overview"]}


def test_a_shared_link_is_never_the_previous_one_and_tells_of_new_data(page, site, tmp_path):
    visit(page, site)
    button(page, "Share").click()
    link = page.locator('[data-snippet="Link"]')
    expect(link).to_be_visible()
    page.keyboard.press("Escape")
    button(page, "Best candidate").click()
    drawn(page)
    button(page, "Share").click()
    address = link.inner_text()
    assert "view=best" in address
    with page.expect_download() as started:
        page.get_by_role("link", name="Download the frozen copy").click()
    assert "/chart.html?" in started.value.url
    assert "view=best" in started.value.url

    for number, url in enumerate([page.locator('[data-snippet="Embed URL"]').inner_text(), address]):
        visit(page, url)
        if number == 0:
            expect(page.locator("#caption")).not_to_contain_text(CHANGED)
            write_logs(tmp_path, [*RUNS, run("rush", (1, 9))])
        expect(page.locator("#caption")).to_contain_text(CHANGED)


def test_a_repaired_row_keeps_the_panels_candidate_and_leaves_the_problems(page, serve, tmp_path):
    table = tmp_path / "runs.csv"
    table.write_text("run_id,score,cost_usd\na,11,1\na,22,2,oops,oops\na,33,3\na,44,4\n")
    visit(page, serve(tmp_path))
    click(page, 3, 33)
    expect(page.locator("#panel h2")).to_have_text("Candidate 2")
    button(page, "1 problem").click()
    expect(page.locator("#problem-list")).to_contain_text("runs.csv")
    table.write_text(table.read_text().replace(",oops", ""))
    expect(page.locator("#panel")).to_contain_text("4 candidates in this run")
    expect(page.locator("#panel .figures")).to_contain_text("33")
    expect(page.locator("#problem-list")).to_have_text("There are none.")


def test_the_focus_stays_near_a_button_that_is_disabled_or_gone(page, site):
    visit(page, f"{site}/?xmin=0.5&xmax=4")
    click(page, 1, 3)
    button(page, "Next candidate").press("Enter")
    expect(button(page, "Next candidate")).to_be_disabled()
    expect(page.locator("#panel")).to_be_focused()
    button(page, "Reset zoom").press("Enter")
    expect(button(page, "Reset zoom")).to_have_count(0)
    expect(page.locator(".card.chart")).to_be_focused()


@pytest.mark.parametrize("route", ["", "embed"])
def test_a_first_chart_that_fails_is_asked_for_again(page, site, route):
    page.route("**/_dash-update-component*", lambda request: request.fulfill(status=502), times=1)
    visit(page, f"{site}/{route}")
    expect(page.locator("#legend [data-series]")).to_have_count(2)
