"""The chart behind a button is asked for while the pointer rests on it, and never shows in the wrong place."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.pointing import drag, drawn, visit
from tests.invented import run, write_logs

RUNS = [run("plain", (10, 2), (20, 4), (40, 5)), run("rush", (10, 3), (30, 6))]
WHAT_IS_SHOWN = """() => [
  JSON.stringify(document.querySelector(".js-plotly-plot").data),
  document.querySelector(".js-plotly-plot").layout.xaxis,
  document.querySelector(".chart").innerText,
  [...document.querySelectorAll("[aria-pressed=true], [aria-checked=true]")].map((button) => button.textContent),
  document.title,
]"""


@pytest.fixture
def site(page, serve, tmp_path):
    address = serve(write_logs(tmp_path, RUNS))
    visit(page, address)
    return address


def control(page, name):
    return page.locator("button[data-parameter]", has_text=name)


def is_ahead(request):
    return '"id":"ahead"' in (request.post_data or "")


def rest_on(page, name):
    with page.expect_response(lambda response: is_ahead(response.request)):
        control(page, name).hover()
    page.wait_for_function("ahead?.answer")


def held_back(page):
    """The requests ahead wait in the list until the test lets them go."""
    held = []
    page.route(
        "**/_dash-update-component*",
        lambda route: held.append(route) if is_ahead(route.request) else route.fallback(),
    )
    with page.expect_request(is_ahead):
        control(page, "Candidates").hover()
    control(page, "Candidates").click()
    return held


@pytest.mark.parametrize("name", ["Candidates", "Best candidate", "Log x"])
def test_a_press_needs_no_request_and_shows_what_its_link_does(page, site, name):
    asked = []
    page.on("request", lambda request: asked.append('"id":"heading"' in (request.post_data or "")))
    before = page.evaluate(WHAT_IS_SHOWN)
    rest_on(page, name)
    assert page.evaluate(WHAT_IS_SHOWN) == before
    assert parse_qs(urlsplit(page.url).query) == {}
    control(page, name).click()
    drawn(page)
    pressed = page.evaluate(WHAT_IS_SHOWN)
    assert pressed != before
    assert not any(asked)
    visit(page, page.url)
    assert page.evaluate(WHAT_IS_SHOWN) == pressed


def test_the_keyboard_focus_asks_ahead_too(page, site):
    with page.expect_request(is_ahead):
        control(page, "Candidates").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".xtitle")).to_contain_text("Candidates")


def test_another_button_gets_its_own_chart(page, site):
    rest_on(page, "Candidates")
    control(page, "Best candidate").dispatch_event("click")
    drawn(page)
    assert page.title().startswith("Best candidate")
    expect(page.locator(".xtitle")).to_contain_text("cost")


def test_an_answer_is_dropped_once_newer_data_is_shown(page, site, tmp_path):
    rest_on(page, "Candidates")
    write_logs(tmp_path, [*RUNS, run("zeal", (10, 1))])
    expect(page.locator("#legend [data-series]")).to_have_count(3)
    page.mouse.down()
    page.mouse.up()
    drawn(page)
    assert page.locator("#legend [data-series]").count() == 3


def test_a_press_waits_for_the_answer_that_is_on_its_way(page, site):
    held = held_back(page)
    expect(page.locator("body.busy")).to_be_attached()
    held.pop().fallback()
    expect(page.locator(".xtitle")).to_contain_text("Candidates")


def test_a_press_whose_answer_is_lost_is_asked_for_again(page, site):
    page.evaluate("addEventListener('unhandledrejection', (event) => event.preventDefault())")
    held_back(page).pop().abort()
    expect(page.locator(".xtitle")).to_contain_text("Candidates")


def test_a_late_answer_does_not_undo_going_back(page, site):
    held = held_back(page)
    page.go_back()
    drawn(page)
    held.pop().fallback()
    expect(page.locator("#ahead-mark")).not_to_have_attribute("data-dash-is-loading", "true")
    page.wait_for_timeout(300)
    assert page.evaluate("shown.link") == ""


def test_a_zoom_is_read_on_the_axis_that_was_asked_for_ahead(page, site):
    rest_on(page, "Candidates")
    control(page, "Candidates").click()
    drawn(page)
    drag(page, (1.2, 5.5), (2.5, 2.5))
    page.wait_for_url("**xmin=*")
    assert parse_qs(urlsplit(page.url).query)["x"] == [control(page, "Candidates").get_attribute("value")]
