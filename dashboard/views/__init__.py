"""The views, and the choice of one by a link. A new view is a module here and an entry in VIEWS."""

from dataclasses import replace

from dashboard.analysis.colours import written_colours
from dashboard.analysis.selection import Scope, Selection
from dashboard.analysis.suite import needs_target
from dashboard.formatting import quoted
from dashboard.link import Link, parse_link, with_cleared
from dashboard.render.chart import Chart
from dashboard.reports.dataset import Dataset
from dashboard.views import best, leaderboard, overview, progress, spend, strategies, suite
from dashboard.views.view import Result, View

VIEWS = {
    module.VIEW.name: module.VIEW
    for module in (progress, best, strategies, leaderboard, suite, overview, spend)
}
_MOST_EXERCISES_ONE_BY_ONE = 10


def select(dataset: Dataset, query: str, scope: Scope | None = None) -> Selection:
    """Apply a URL or a query string to a dataset. The scope is that of its view, unless one is given."""
    link, faults = parse_link(query)
    if link.view is not None and link.view not in VIEWS:
        faults.append(f"In the link, view must be one of {', '.join(VIEWS)}, not {quoted(link.view)}.")
        link = replace(link, view=None)
    view = VIEWS[link.view] if link.view else opening_view(dataset, link)
    # The first view goes without saying wherever an exercise is named, as it is in every shared link.
    link = replace(link, view=view.name if view is not progress.VIEW or is_suite(dataset) else None)
    selection = Selection(dataset, link, scope or view.scope, faults, draws_totals=view.draws_totals)
    if view.automatic and scope is None:
        selection.automatic = view.automatic(selection)
        left_open = {
            name: value for name, value in selection.automatic.items() if getattr(link, name) is None
        }
        selection.link = replace(selection.link, **left_open)
    return selection


def is_suite(dataset: Dataset) -> bool:
    """Whether there are too many exercises to open on the first of them."""
    return len(dataset.exercises) > _MOST_EXERCISES_ONE_BY_ONE


def opening_view(dataset: Dataset, link: Link) -> View:
    """The view for a link that names none."""
    if link.exercise is not None or not is_suite(dataset):
        return progress.VIEW
    return overview.VIEW if needs_target(Selection(dataset, link, Scope.ALL_EXERCISES)) else leaderboard.VIEW


def views_within(selection: Selection) -> list[View]:
    """The views that apply to the selection's scope: one exercise, or all of them."""
    other = Scope.ONE_EXERCISE if spans_exercises(selection) else Scope.ALL_EXERCISES
    return [view for view in VIEWS.values() if view.scope is not other]


def spans_exercises(selection: Selection) -> bool:
    return selection.exercise is None and view_of(selection).scope is not Scope.ONE_EXERCISE


def change_of_scope(selection: Selection) -> dict[str, str]:
    """The link parameters that lead from one exercise to all, or back. A view that suits both stays."""
    if spans_exercises(selection):
        view, exercise = (
            "",
            next(iter(selection.runs["exercise"]), "") or next(iter(selection.dataset.exercises), ""),
        )
    else:
        view, exercise = "" if is_suite(selection.dataset) else overview.VIEW.name, ""
    if view_of(selection).scope is Scope.ALL_UNLESS_NAMED:
        view = view_of(selection).name
    return with_cleared({"view": view, "exercise": exercise})


def asks_for_target(selection: Selection) -> bool:
    """Whether the view has nothing to show until a target is given."""
    return spans_exercises(selection) and "target" in view_of(selection).controls and needs_target(selection)


def place_of(selection: Selection) -> dict[str, str]:
    """What the data may have chosen for a link, and an open page must keep when more data arrives."""
    if selection.dataset.runs.empty:
        return {}
    place = {"view": view_of(selection).name, "exercise": selection.exercise or ""}
    place["colours"] = written_colours(selection.groups_before_hiding, selection.link.colours) or ""
    return place | {"x": selection.spend.key} if len(selection.curves.steps.x) else place


def view_of(selection: Selection) -> View:
    return VIEWS[selection.link.view or progress.VIEW.name]


def build_chart(selection: Selection) -> Chart:
    return view_of(selection).chart(selection)


def result_of(selection: Selection) -> Result:
    """The view's comparison. For a view that has none, it is the usual one of the view's scope."""
    usual = overview.result if selection.exercise is None and len(selection.runs) else strategies.result
    return (view_of(selection).result or usual)(selection)


def pinned_link(selection: Selection) -> Link:
    """The link that keeps showing this chart when more runs arrive."""
    has_budget = "budget" in view_of(selection).controls
    return selection.pinned(result_of(selection).budget.value if has_budget else selection.link.budget)
