from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.browser.pointing import hover, visit
from tests.charts.named import model_names, write_runs, write_suite
from tests.servers import serving

_TEXTS = """() => {
  const plot = document.querySelector(".js-plotly-plot"), frame = plot.getBoundingClientRect();
  const texts = [...plot.querySelectorAll(".annotation-text, .xtick text, .ytick text")];
  return texts.filter((text) => text.textContent).map((text) => {
    const { left, top, right, bottom } = text.getBoundingClientRect();
    const inside = left >= frame.left && right <= frame.right && top >= frame.top && bottom <= frame.bottom;
    // A line's box is taller than its letters.
    const spare = (bottom - top) * 0.1;
    return { words: text.textContent, inside, box: [left, top + spare, right, bottom - spare] };
  });
}"""
_FITS = """() =>
  document.querySelector(".js-plotly-plot").layout.width === document.getElementById("graph").clientWidth"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    with serving(str(write_suite(tmp_path_factory.mktemp("named") / "suite.csv", 24))) as (address, _):
        yield address


def assert_all_named_and_tidy(page):
    texts = page.evaluate(_TEXTS)
    assert [text["words"] for text in texts if not text["inside"]] == []
    for one, other in combinations(texts, 2):
        (left, top, right, bottom), box = one["box"], other["box"]
        assert not (left < box[2] and box[0] < right and top < box[3] and box[1] < bottom), (one, other)
    words = {text["words"] for text in texts}
    named = [text for text in words if any(start in text for start in ("alpha", "beta", "gamma", "delta"))]
    assert len(named) + sum(int(text.split()[0]) for text in words if text.endswith("not named")) == 24


@pytest.mark.parametrize("view", ["leaderboard", "suite", "spend"])
@pytest.mark.parametrize(("route", "first"), [("/", (1440, 900)), ("/embed", (640, 400))])
def test_names_neither_overlap_nor_leave_the_graph_before_or_after_a_resize(page, suite, view, route, first):
    page.set_viewport_size({"width": first[0], "height": first[1]})
    visit(page, f"{suite}{route}?view={view}")
    assert_all_named_and_tidy(page)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(_FITS)
    assert_all_named_and_tidy(page)


@pytest.mark.parametrize("view", ["leaderboard", "suite", "spend"])
def test_the_html_file_is_tidy_in_any_window(page, suite, view, tmp_path):
    (tmp_path / "chart.html").write_bytes(page.request.get(f"{suite}/chart.html?view={view}").body())
    page.goto((tmp_path / "chart.html").as_uri())
    for width in (1440, 700, 320):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function("() => document.querySelector('.main-svg').clientWidth < innerWidth")
        assert_all_named_and_tidy(page)


def test_picking_a_group_out_dims_the_names_of_the_others(page, suite):
    visit(page, f"{suite}/?view=leaderboard")
    picked, other = model_names(2)
    page.locator("#legend [data-series]", has_text=picked).click()
    expect(page.locator(".annotation", has_text=other)).to_have_css("opacity", "0.12")
    expect(page.locator(".annotation", has_text=picked)).to_have_css("opacity", "1")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    with serving(str(write_runs(tmp_path_factory.mktemp("named") / "runs.csv", 24))) as (address, _):
        yield address


def traces(page, kind):
    return page.evaluate(
        "(kind) => document.querySelector('.js-plotly-plot').data.filter(({ uid }) => uid.includes(kind))",
        kind,
    )


@pytest.mark.parametrize("view", ["progress", "best", "strategies", "overview&labels=1"])
def test_groups_of_runs_are_named_or_counted_in_an_embed(page, runs, view):
    page.set_viewport_size({"width": 640, "height": 480})
    visit(page, f"{runs}/embed?view={view}")
    assert_all_named_and_tidy(page)


def test_a_first_visit_asks_for_one_figure(page, runs):
    asked = []
    page.on("request", lambda request: asked.append('"id":"heading"' in (request.post_data or "")))
    visit(page, f"{runs}/?view=strategies&" + "&".join(f"strategy={name}" for name in model_names(4)))
    assert sum(asked) == 1


def test_a_grey_group_that_is_picked_out_is_inked_and_shows_its_band(page, runs):
    visit(page, f"{runs}/?view=strategies")
    assert {band["opacity"] for band in traces(page, "band")} == {0}
    page.locator("#legend summary").click()
    entry = page.locator("#legend details [data-series]").first
    entry.click()
    group = f"g{entry.get_attribute('data-series')}"
    expect(page.locator(f".trace{group}-band")).to_have_css("opacity", "1")
    expect(page.locator(f".trace{group}-line0 .js-line")).to_have_css("stroke", "rgb(26, 29, 36)")
    assert [band["legendgroup"] for band in traces(page, "band") if band["opacity"]] == [group]


def test_hover_stays_on_a_phone_and_shows_the_band(page, tmp_path):
    rows = [
        f"{'a long name ' * 6}{group},{group}{run},{group + run},2" for group in range(4) for run in range(3)
    ]
    (tmp_path / "long.csv").write_text("\n".join(["strategy,run_id,score,cost_usd", *rows, ""]))
    page.set_viewport_size({"width": 320, "height": 1200})
    with serving(str(tmp_path / "long.csv")) as (address, _):
        visit(page, f"{address}/?view=strategies&budget=4")
        hover(page, 2, 3)
        box = page.locator(".hovertext").bounding_box()
        assert 0 <= box["x"] <= box["x"] + box["width"] <= 320
        expect(page.locator(".traceg2-band")).to_have_css("opacity", "1")


def test_an_empty_zoom_says_so_and_has_a_way_out(page, runs):
    visit(page, f"{runs}/?view=progress&ymin=500&ymax=600")
    expect(page.locator("#empty")).to_contain_text("Reset the zoom")
    page.get_by_role("button", name="Reset zoom").click()
    expect(page.locator("#empty")).to_be_empty()
