import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from plotly import graph_objects

from dashboard.render.arial import width_in_ems
from dashboard.render.chart import Axis, Label, Line, Role, Series
from dashboard.render.image import draw_on_axes
from dashboard.render.image.text import Typesetter
from dashboard.render.plotly_figure import plotly_figure, standalone_figure
from dashboard.render.short_names import shortened_to_fit, without_common_parts
from dashboard.render.thinning import thinned
from dashboard.sizes import SIZES
from dashboard.views import build_chart, select
from tests.charts.named import model_names, write_suite
from tests.charts.test_image import LIGHT, Drawn, assert_tidy, chart_of, marks, page_of, svg_texts
from tests.invented import folder_at


@pytest.fixture
def chart_with(tmp_path):
    def build(count, link):
        write_suite(tmp_path / "suite.csv", count)
        return build_chart(select(folder_at(tmp_path).current(), link))

    return build


def assert_named_or_counted(page, count):
    names = [text for text in page.boxes if text.get_label() == "name"]
    words = [text.get_text() for text in names]
    numbers = {text for text in words if text.isdigit()}
    assert numbers == {found[1] for text in words if (found := re.match(r"(\d+) ", text))}
    counted = [int(text.split()[0]) for text in words if text.endswith("not named")]
    assert len(set(words)) - len(numbers) - len(counted) + sum(counted) == count
    assert_tidy(page)


@pytest.mark.parametrize("view", ["leaderboard", "suite"])
@pytest.mark.parametrize(("count", "size"), [(2, "slide"), (24, "paper"), (24, "wiki"), (70, "paper")])
def test_every_group_is_named_or_counted_with_no_overlap_and_no_legend(chart_with, view, count, size):
    page = page_of(chart_with(count, f"view={view}"), SIZES[size])
    assert_named_or_counted(page, count)
    assert page.ax.get_legend() is None
    assert any("not named" in words for words in page.words) == (
        count == 70 or (count, size, view) == (24, "paper", "suite")
    )


@pytest.mark.parametrize("view", ["leaderboard", "suite", "spend"])
def test_names_stay_without_a_legend(chart_with, view):
    chart = chart_with(24, f"view={view}&legend=0")
    assert set(model_names(24)) <= set(svg_texts(chart, SIZES["standard"]))
    figure = graph_objects.Figure(standalone_figure(chart, LIGHT, 1000, 700))
    shown = {*(note.text for note in figure.layout.annotations), *figure.layout.yaxis.ticktext}
    assert set(model_names(24)) <= shown


@pytest.mark.parametrize("size", SIZES)
def test_every_bar_has_its_name_and_its_total(chart_with, size):
    chart = chart_with(24, "view=spend")
    page = page_of(chart, SIZES[size])
    assert_tidy(page)
    assert len({text.get_text() for text in page.ax.get_yticklabels()}) == 24
    assert [text.get_text() for text in page.boxes if text.get_label() == "name"] == [
        label.text for label in chart.labels
    ]


@pytest.mark.parametrize("view", ["leaderboard", "suite"])
@pytest.mark.parametrize("layout", ["constrained", None])
def test_names_are_arranged_again_when_a_figure_is_resized(chart_with, view, layout):
    ax = draw_on_axes(chart_with(24, f"view={view}"), LIGHT, Figure((9, 7), layout=layout).subplots())
    assert_named_or_counted(Drawn(ax), 24)
    ax.figure.set_figheight(4)
    assert_named_or_counted(Drawn(ax), 24)


def test_points_that_coincide_get_numbers_and_a_key():
    series = [Series(f"a rather long name {n}", n, marks=(marks(Role.MAIN, [5], [5]),)) for n in range(18)]
    chart = chart_of(*series, names=tuple(Label(5, 5, entry.name, entry.colour) for entry in series))
    page = page_of(chart, SIZES["paper"])
    assert "1" in page.words
    assert_named_or_counted(page, 18)


def test_a_name_stays_text():
    name = "<b>$x$</b>"
    chart = chart_of(Series(name, 0, marks=(marks(Role.MAIN, [5], [5]),)), names=(Label(5, 5, name, 0),))
    assert name in svg_texts(chart)
    assert plotly_figure(chart, LIGHT)["layout"]["annotations"][0]["text"] == "&lt;b&gt;&#36;x&#36;&lt;/b&gt;"


def test_a_line_that_is_only_a_handle_is_drawn_only_where_it_can_be_dragged(chart_with):
    chart = chart_with(2, "view=suite")
    assert plotly_figure(chart, LIGHT, movable=True)["layout"]["shapes"]
    assert not plotly_figure(chart, LIGHT)["layout"]["shapes"]
    assert "No budget" not in svg_texts(chart)


@pytest.mark.parametrize(
    "short",
    [
        {
            "20251124_mini-v1.16.0_claude-opus-4-5-20251101": "claude-opus-4-5",
            "20250720_mini-v0.0.0-Llama-4-Maverick": "Llama-4-Maverick",
            "20250726_mini-v1.0.0_o4-mini-2025-04-16": "o4-mini",
            "20251209_other_devstral-2512": "other_devstral-2512",
        },
        {
            "20250101_tool-v1.0.0_a": "a 20250101",
            "20250202_tool-v1.0.0_a": "a 20250202",
            "tool-v1.0.0_b": "b",
        },
        {"tool-v1.0.0_a": "tool-v1.0.0_a", "tool-v2.0.0_a": "tool-v2.0.0_a", "tool-v2.0.0_b": "b"},
        {"plan · gpt-5 · high": "plan", "rush · gpt-5 · high": "rush"},
        {"gpt-5": "gpt-5", "gpt-5-mini": "gpt-5-mini"},
        {"gpt_4": "gpt_4", "gpt_5": "gpt_5"},
    ],
)
def test_names_lose_only_what_does_not_tell_them_apart(short):
    assert without_common_parts(list(short)) == list(short.values())


PARTS = st.sampled_from(["a", "model", "_", "-", " · ", "20250101", "20250202", "v1.2.3", "策略"])


@given(st.lists(st.lists(PARTS, min_size=1, max_size=12).map("".join), unique=True), st.integers(8, 30))
def test_shortened_names_fit_and_still_differ(names, limit):
    short = shortened_to_fit(names, lambda name: len(name) <= limit)
    assert len(set(short)) == len(names)
    assert all(len(name) <= limit for name in short)


def test_no_letter_is_much_wider_than_the_browser_is_told():
    """Needs Arial, or Liberation Sans, which has the same widths."""
    setter = Typesetter(chart_of())
    for letter in map(chr, range(33, 127)):
        assert setter.width(letter * 20, 1) / 20 <= width_in_ems(letter, False) + 0.02, letter


@given(st.integers(0, 1000), st.integers(50, 900), st.booleans())
def test_no_point_of_a_thinned_line_moves_by_half_a_pixel(seed, height, log):
    rng = np.random.default_rng(seed)
    x, y = np.arange(6000.0), 1 + np.cumsum(rng.exponential(size=6000) * (rng.random(6000) < 0.7))
    breaks = rng.choice(np.arange(1, 5999), 3)
    x[breaks] = y[breaks] = np.nan
    axis = Axis("", 1, y[-1], log, ())
    (line,) = thinned(replace(chart_of(Series("a", 0, (Line(x, y),))), y=axis), height).series[0].lines
    assert len(line.x) <= 1.03 * height + 12
    ends = np.isnan(np.append(x[1:], np.nan)) | np.isnan(np.append(np.nan, x[:-1]))
    assert set(x[ends & ~np.isnan(x)]) <= set(line.x)
    assert np.isnan(line.x).sum() == np.isnan(x).sum()
    known, kept = ~np.isnan(x), ~np.isnan(line.x)
    drawn = line.y[kept][np.searchsorted(line.x[kept], x[known], side="right") - 1]
    assert np.abs(axis.shares(drawn) - axis.shares(y[known])).max() * height < 0.5
