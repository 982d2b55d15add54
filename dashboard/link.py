"""A link's query string, parsed and written. Each field of `Link` declares one parameter."""

import difflib
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from enum import IntEnum, auto
from statistics import median
from typing import Any
from urllib.parse import parse_qsl, urlencode

from dashboard.amounts import read_amount
from dashboard.axes import AXES
from dashboard.formatting import quoted
from dashboard.schema.fields import DIRECTIONS
from dashboard.sizes import SIZES, ImageSize

GROUP_FIELDS = ("strategy", "model", "effort", "harness")
MAX_PIXELS = 8000
MAX_TITLE = 300
MOST_PATTERNS = 200
COLOUR_KEY_LENGTH, MOST_COLOUR_KEYS = 4, 50
X_RANGE, Y_RANGE = ("xmin", "xmax"), ("ymin", "ymax")
ANY_FILTER = "*"
"""Stands for all the filters in a parameter's `cleared_by`."""


class Stage(IntEnum):
    """The steps from the reports to the page. A parameter that invalidates one invalidates the later ones too."""

    CURVES = auto()
    GROUPS = auto()
    TARGET = auto()
    COMPARISON = auto()
    CHART = auto()
    DRAWING = auto()
    TABLE = auto()
    PANEL = auto()


@dataclass(frozen=True)
class Parameter:
    parse: Callable[[str], Any]
    """Raises ValueError with a description of what is expected."""
    invalidates: Stage
    default: Any = None
    cleared_by: tuple[str, ...] = ()
    """The parameters whose change on the page takes the meaning from this one."""
    when_on: str = "1"
    """The value that a switch for it writes."""
    filters: str | None = None
    """The run field whose values it keeps."""

    @property
    def repeats(self) -> bool:
        return isinstance(self.default, tuple)

    @property
    def affects_panel(self) -> bool:
        """The panel shows a candidate's cost, and the outcomes of the attempts beside it."""
        return self.invalidates is Stage.PANEL or self.invalidates <= Stage.COMPARISON


def _parameter(parse: Callable[[str], Any], invalidates: Stage, default: Any = None, **more: Any) -> Any:
    return field(default=default, metadata={"parameter": Parameter(parse, invalidates, default, **more)})


def _filter(run_field: str, **more: Any) -> Any:
    return _parameter(str, Stage.CURVES, (), filters=run_field, **more)


def _one_of(choices: Collection[str]) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"one of {', '.join(choices)}" if len(choices) > 1 else next(iter(choices)))
        return text.lower()

    return parse


def _flag(text: str) -> bool:
    if text.lower() not in ("1", "true", "0", "false"):
        raise ValueError("1 or 0")
    return text.lower() in ("1", "true")


def _spend(text: str) -> float:
    return read_amount(text).value


def _number(text: str) -> float:
    if (amount := read_amount(text)).unit not in (None, "USD"):
        raise ValueError("a number with no unit")
    return amount.value


def _between(
    low: float, high: float, kind: type = float, read: Callable[[str], float] = _number
) -> Callable[[str], float]:
    def parse(text: str) -> float:
        value = read(text)
        if not low <= value <= high or kind(value) != value:
            number = "a whole number" if kind is int else "a number"
            raise ValueError(
                f"{number} from {low:,} to the limit of {high:,}" if high < 1e16 else f"{low} or more"
            )
        return kind(value)

    return parse


def _line(text: str) -> str:
    if len(text) > MAX_TITLE:
        raise ValueError(f"at most {MAX_TITLE} characters")
    return text


def _colour_keys(text: str) -> str:
    if not re.fullmatch(f"(?:[0-9a-z-]{{{COLOUR_KEY_LENGTH}}}){{1,{MOST_COLOUR_KEYS}}}", text):
        raise ValueError("as Share wrote it")
    return text


_NEW_CHART = ("exercise", "view")
_NEW_TABLE = (*_NEW_CHART, "group")
_NEW_ROWS = (ANY_FILTER, "hide", "hide_run", "exercises", "find", "contrast", "versus")


@dataclass(frozen=True)
class Link:
    """What a link asks for. None leaves the choice to the data."""

    exercise: str | None = _parameter(str, Stage.CURVES)
    view: str | None = _parameter(str.lower, Stage.CHART)
    x: str | None = _parameter(_one_of(AXES), Stage.CURVES)
    strategy: tuple[str, ...] = _filter("strategy")
    model: tuple[str, ...] = _filter("model")
    effort: tuple[str, ...] = _filter("effort")
    run: tuple[str, ...] = _filter("run_id", cleared_by=("exercise",))
    hide: tuple[str, ...] = _parameter(str, Stage.CURVES, (), cleared_by=("group",))
    hide_run: tuple[str, ...] = _parameter(str, Stage.CURVES, ())
    exercises: tuple[str, ...] = _parameter(str, Stage.CURVES, ())
    missing: str | None = _parameter(_one_of(("skip", "zero")), Stage.GROUPS)
    candidate: str | None = _parameter(str, Stage.PANEL, cleared_by=("exercise",))
    logx: bool | None = _parameter(_flag, Stage.CHART)
    logy: bool = _parameter(_flag, Stage.CHART, False)
    direction: str | None = _parameter(_one_of(DIRECTIONS), Stage.CURVES)
    theme: str | None = _parameter(_one_of(("light", "dark")), Stage.DRAWING)
    estimates: str | None = _parameter(_one_of(("hide",)), Stage.CURVES, when_on="hide")
    reported: str | None = _parameter(_one_of(("ignore",)), Stage.CURVES, when_on="ignore")
    group: str | None = _parameter(_one_of(GROUP_FIELDS), Stage.CURVES)  # It decides which runs `hide` means.
    colours: str | None = _parameter(_colour_keys, Stage.GROUPS, cleared_by=("group",))
    budget: float | None = _parameter(_between(0, 1e18, read=_spend), Stage.COMPARISON, cleared_by=("x",))
    target: float | None = _parameter(_number, Stage.TARGET, cleared_by=("exercise",))
    baseline: str | None = _parameter(str, Stage.COMPARISON, cleared_by=("group",))
    xmin: float | None = _parameter(_spend, Stage.CHART, cleared_by=(*_NEW_CHART, "x", "logx"))
    xmax: float | None = _parameter(_spend, Stage.CHART, cleared_by=(*_NEW_CHART, "x", "logx"))
    ymin: float | None = _parameter(_number, Stage.CHART, cleared_by=(*_NEW_CHART, "logy"))
    ymax: float | None = _parameter(_number, Stage.CHART, cleared_by=(*_NEW_CHART, "logy"))
    sort: str | None = _parameter(str, Stage.TABLE, cleared_by=_NEW_TABLE)
    page: int = _parameter(_between(1, 1e18, int), Stage.TABLE, 1, cleared_by=(*_NEW_TABLE, *_NEW_ROWS))
    find: str | None = _parameter(_line, Stage.TABLE, cleared_by=("exercise",))
    contrast: str | None = _parameter(str, Stage.TABLE, cleared_by=("exercise", "group"))
    versus: str | None = _parameter(str, Stage.TABLE, cleared_by=("exercise", "group"))
    title: str | None = _parameter(_line, Stage.CHART, cleared_by=("exercise",))
    subtitle: str | None = _parameter(_line, Stage.CHART, cleared_by=("exercise",))
    size: str = _parameter(_one_of(SIZES), Stage.DRAWING, "standard")
    width: int | None = _parameter(_between(200, MAX_PIXELS, int), Stage.DRAWING, cleared_by=("size",))
    height: int | None = _parameter(_between(150, MAX_PIXELS, int), Stage.DRAWING, cleared_by=("size",))
    text: float | None = _parameter(_between(4, 48), Stage.DRAWING, cleared_by=("size",))
    labels: bool = _parameter(_flag, Stage.CHART, False)
    legend: bool = _parameter(_flag, Stage.CHART, True)
    stamp: str | None = _parameter(str, Stage.DRAWING, cleared_by=("exercise", "x", "group", ANY_FILTER))

    @property
    def is_zoomed(self) -> bool:
        return any(bound is not None for bound in (self.xmin, self.xmax, self.ymin, self.ymax))

    @property
    def image_size(self) -> ImageSize:
        """More pixels both ways make the picture sharper, and fewer coarser. Changing one side crops or extends it."""
        preset = SIZES[self.size]
        width, height = self.width or preset.width, self.height or preset.height
        scale = median([width / preset.width, height / preset.height, 1])
        return ImageSize(width, height, max(96, preset.dpi * scale), self.text or preset.text)

    def query(self, up_to: Stage = Stage.PANEL) -> str:
        """The parameters that bear on a stage and differ from their defaults. This is also its cache key."""
        pairs = [
            (name, written(value))
            for name, parameter in PARAMETERS.items()
            if parameter.invalidates <= up_to and (given := getattr(self, name)) != parameter.default
            for value in (given if parameter.repeats else [given])
        ]
        return urlencode(pairs)


PARAMETERS: dict[str, Parameter] = {entry.name: entry.metadata["parameter"] for entry in fields(Link)}
FILTERS = {name: parameter.filters for name, parameter in PARAMETERS.items() if parameter.filters}
"""The run field behind each filter."""


def cleared_by(changed: str) -> list[str]:
    """The parameters that lose their meaning when this one changes."""
    causes = {changed, ANY_FILTER} if changed in FILTERS else {changed}
    return [name for name, parameter in PARAMETERS.items() if causes.intersection(parameter.cleared_by)]


def with_cleared(change: Mapping[str, str]) -> dict[str, str]:
    """A change of some parameters that also empties those which lose their meaning by it."""
    return {name: "" for changed in change for name in cleared_by(changed)} | dict(change)


def written(value: str | float | bool | None) -> str:
    """A parameter's value as a link has it."""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0").replace("e+", "e")
    return "" if value is None else str(int(value) if isinstance(value, bool) else value)


def query_pairs(link: str) -> list[tuple[str, str]]:
    """The names and values in a pasted URL or a bare query string."""
    query = link.encode(errors="replace").decode().strip()
    if "=" not in query.partition("?")[0] and ("?" in query or "/" in query):
        query = query.partition("?")[2].partition("#")[0]
    return parse_qsl(query.replace("&amp;", "&"), keep_blank_values=True)


def _settle_units(values: dict[str, Any], typed: Mapping[str, str]) -> list[str]:
    """A spend with a unit chooses the axis, or is dropped if the link has another. Return the faults."""
    faults = []
    for name in ("budget", *X_RANGE):
        if name in values and (unit := read_amount(typed[name]).unit):
            axis = AXES[values.setdefault("x", next(key for key in AXES if AXES[key].unit == unit))]
            if axis.unit != unit:
                faults.append(f"In the link, {name} must be in {axis.unit}, not {quoted(typed[name])}.")
                del values[name]
    return faults


def parse_link(link: str) -> tuple[Link, list[str]]:
    """Parse a URL or a query string. Each bad value keeps its default, and gets a sentence in the list."""
    values: dict[str, Any] = {}
    repeated: dict[str, list[str]] = {}
    faults, typed = [], {}
    for name, given in query_pairs(link):
        text = given.strip()
        if name not in PARAMETERS:
            # Wikis and chat tools add parameters of their own; only a likely typo is a fault.
            if meant := difflib.get_close_matches(name.lower()[:40], PARAMETERS, 1, cutoff=0.8):
                faults.append(f"The link has no parameter {quoted(name)}; did you mean {meant[0]}?")
        elif text and PARAMETERS[name].repeats:
            repeated.setdefault(name, []).append(text)
        elif text:
            try:
                values[name], typed[name] = PARAMETERS[name].parse(text), text
            except ValueError as expected:
                faults.append(f"In the link, {name} must be {expected}, not {quoted(text)}.")
    values |= {name: tuple(dict.fromkeys(texts)) for name, texts in repeated.items()}
    # Each pattern is tried on every exercise, while a plain name is looked up.
    if sum("*" in pattern for pattern in values.get("exercises", ())) > MOST_PATTERNS:
        faults.append(
            f"In the link, exercises must have at most {MOST_PATTERNS} patterns with *; "
            "use wider patterns, or whole names."
        )
        del values["exercises"]
    faults += _settle_units(values, typed)
    for axis, (low, high) in (("x", X_RANGE), ("y", Y_RANGE)):
        for name in (low, high):
            if values.get(f"log{axis}") and values.get(name, 1) <= 0:
                faults.append(f"In the link, {name} must be above zero on a log axis.")
                del values[name]
        if low in values and high in values and values[low] >= values[high]:
            faults.append(f"In the link, {low} must be below {high}.")
            del values[low], values[high]
    return Link(**values), faults
