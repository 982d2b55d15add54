"""Small pieces of page that several panels use."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from dashboard.render.palette import THEMES, shape_of


def attributes(**values: Any) -> dict[str, Any]:
    """`aria_label` becomes `aria-label`."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def action(
    text: Any,
    change: Mapping[str, str | list[str]] | None,
    *,
    kind: str = "button",
    label: str | None = None,
    key: str = "",
) -> Component:
    """A button that sets link parameters; an empty value removes one. With no change it is disabled.

    The keyboard focus returns to the button with the same `key` when its panel is drawn again.
    """
    named = attributes(data_change=json.dumps(change or {}), data_focus=key)
    if label:
        named |= attributes(aria_label=label, title=label)
    return html.Button(text, className=kind, disabled=not change, type="button", **named)


def toggle(text: str, parameter: str, value: str, *, kind: str, label: str) -> Component:
    """A button that adds a value to a repeating parameter or, if its kind is `restore`, takes it out."""
    named = attributes(
        data_toggles=parameter,
        data_on=json.dumps(kind != "restore"),
        data_focus=f"{parameter} {value} {kind}",
        data_then=f"{parameter} {value} {'hide' if kind == 'restore' else 'restore'}",
        aria_label=label,
    )
    return html.Button(text, value=value, className=kind, title=label, type="button", **named)


def swatch(colour: int) -> str:
    """The classes that put a group's marker before a text."""
    return f"swatch {shape_of(colour)} colour-{min(colour, len(THEMES['light'].series) - 1)}"


def notices(sentences: Iterable[str]) -> list[Component]:
    return [html.P(sentence, className="notice") for sentence in sentences]


def dialog(name: str, title: str, content: Any) -> Component:
    close = html.Button("×", className="icon", type="button", **attributes(data_close="", aria_label="Close"))
    head = html.Div([html.H2(title, id=f"{name}-title"), close], className="dialog-head")
    return html.Dialog([head, content], id=name, **attributes(aria_labelledby=f"{name}-title"))
