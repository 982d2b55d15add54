"""Controls that each stand for one link parameter. assets/controls.js keeps the two in step."""

from collections.abc import Iterable, Mapping
from typing import Any

from dash import ALL, Input, dcc, html
from dash.development.base_component import Component

from dashboard.analysis.axes import AXES
from dashboard.analysis.selection import Selection
from dashboard.analysis.view import FILTERS, GROUP_FIELDS, PARAMETERS, View, written
from dashboard.web.elements import attributes
from dashboard.web.page import Page, script

X_RANGE, Y_RANGE = ("xmin", "xmax"), ("ymin", "ymax")
_TABLE = ("sort", "page")
_CLEARS = {
    "exercise": ("run", "candidate", "target", *X_RANGE, *Y_RANGE, *_TABLE),
    "view": (*X_RANGE, *Y_RANGE, *_TABLE),
    "x": ("budget", *X_RANGE),
    "logx": X_RANGE,
    "logy": Y_RANGE,
    "group": ("baseline", *_TABLE),
    "size": ("width", "height", "text"),
    **dict.fromkeys(FILTERS, ("page",)),
}
"""Changing one parameter takes the meaning from these others."""
_SWITCHES = {
    "logx": "1",
    "logy": "1",
    "labels": "1",
    "legend": "1",
    "estimates": "hide",
    "reported": "ignore",
}


def _options(labels: Mapping[str, str]) -> Any:
    return [{"value": value, "label": label} for value, label in labels.items()]


def _id(parameter: str) -> dict[str, str]:
    return {"parameter": parameter}


def _field(label: str, control: Component, parameter: str) -> Component:
    return html.Label([html.Span(label, className="label"), control], className=f"field field-{parameter}")


def segments(parameter: str, label: str, labels: Mapping[str, str]) -> Component:
    choices = dcc.RadioItems(_options(labels), id=_id(parameter), className="segments", inline=True)
    return html.Div(choices, className=f"field-{parameter}", role="group", **attributes(aria_label=label))


def menu(
    parameter: str, label: str, placeholder: str = "", labels: Mapping[str, str] | None = None
) -> Component:
    control = dcc.Dropdown(
        _options(labels or {}),
        id=_id(parameter),
        multi=parameter in FILTERS,
        clearable=bool(placeholder),
        placeholder=placeholder,
        searchable=labels is None,
        maxHeight=360,
    )
    return _field(label, control, parameter)


def entry(parameter: str, label: str, placeholder: str = "Automatic") -> Component:
    control = dcc.Input(
        id=_id(parameter), type="text", debounce=True, placeholder=placeholder, autoComplete="off"
    )
    return _field(label, control, parameter)


def switch(parameter: str, label: str) -> Component:
    return dcc.Checklist(_options({_SWITCHES[parameter]: label}), [], id=_id(parameter), className="switch")


def exercise_menu() -> Component:
    return menu("exercise", "Exercise")


def axis_labels(keys: Iterable[str] = AXES) -> dict[str, str]:
    return {key: AXES[key].label for key in keys}


def filter_controls() -> list[Component]:
    return [
        *(menu(parameter, parameter.title(), "All") for parameter in FILTERS),
        menu(
            "group",
            "Group by",
            "Strategy, model and effort",
            {field: field.title() for field in GROUP_FIELDS},
        ),
        switch("estimates", "Hide runs with estimated costs"),
        switch("reported", "Ignore reported costs"),
    ]


def comparison_controls() -> list[Component]:
    return [
        entry("budget", "Budget"),
        entry("target", "Target score", "None"),
        menu("baseline", "Baseline", "None"),
    ]


def connect_controls(page: Page) -> None:
    page.clientside_callback(script("read"), Input({"parameter": ALL}, "value"), prevent_initial_call=True)


def control_state(selection: Selection, placeholders: Mapping[str, str]) -> dict[str, Any]:
    """The props that show this view in the controls, and how their changes are written into the link."""
    view, dataset = selection.view, selection.dataset
    props: dict[str, dict[str, Any]] = {}
    for name in PARAMETERS:
        value = getattr(view, name)
        if name in _SWITCHES:
            props[name] = {"value": [_SWITCHES[name]] if value else []}
        else:
            props[name] = {"value": list(value) if name in FILTERS else written(value)}
    for name in FILTERS:
        props[name]["options"] = selection.choices(name)
    for name, text in placeholders.items():
        props[name]["placeholder"] = text
    names = selection.groups.names
    offered = [key for key in AXES if key in selection.offered_axes or key == selection.spend.key]
    props["x"] = {"value": selection.spend.key, "options": _options(axis_labels(offered))}
    props["group"]["value"] = view.group
    props["baseline"] = {
        "value": None if selection.baseline is None else names[selection.baseline],
        "options": names,
    }
    props["exercise"] = {
        "value": selection.exercise,
        "options": dataset.exercises,
        "disabled": selection.exercise is None,
        "placeholder": "All exercises" if dataset.exercises else "None yet",
    }
    defaults = {name: written(usual) for name in PARAMETERS if (usual := getattr(View(), name))}
    defaults |= {"x": selection.offered_axes[0], "exercise": next(iter(dataset.exercises), "")}
    return {"props": props, "defaults": defaults, "clears": _CLEARS}
