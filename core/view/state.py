"""What the browser holds: which table, the recipe, and how it is looked at. The page is a function of this."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

from ..base.rowset import RowSet
from ..samples import PREFIX, SAMPLES
from .figure_edits import Colour, FigureEdits
from .lenient import Lenient

Tab = Literal["map", "components", "clusters", "heat_map", "table", "learn"]
Measure = Literal["loadings", "weights", "contributions", "squared_cosines"]
Ranking = Literal["clusters", "map", "variance"]  # of the heat map's columns
Edits = Mapping[str, Any]  # new values by dotted path in the state; None restores the default
FIRST_SAMPLE = "penguins"
BY_COLUMN = ("colour", "shape", "size", "label", "path", "time")  # the fields of View that may be "column:<name>"


class Viewpoint(Lenient):
    """How a map is zoomed, or in 3D turned."""

    of: str = ""  # the picture: its figure's `uirevision`
    x: tuple[float, float] | None = None
    y: tuple[float, float] | None = None
    camera: dict[Literal["eye", "center", "up"], dict[Literal["x", "y", "z"], float]] | None = None


class View(Lenient):
    """How the result is drawn. Undo covers it and a project saves it. None means "whatever suits the data"."""

    colour: str | None = None  # "none", "cluster", "groups", "faithfulness" or "column:<name>"
    x: PositiveInt = 1
    y: PositiveInt = 2
    z: PositiveInt = 3
    three_d: bool = False
    labels: bool | None = None
    arrows: bool | None = None
    ellipses: bool = False
    group_names: bool | None = None  # drawn in place
    # Each of these five is "column:<name>", and lapses where there is no such column.
    shape: str | None = None
    size: str | None = None
    label: str | None = None  # or "number", the row's
    path: str | None = None  # rows that agree in it are connected; "all" connects every row
    time: str | None = None  # the order of the paths, and what the slider moves through
    moment: str | None = None  # the value of `time` that is on view; None for all of them
    measure: Measure = "loadings"
    component: PositiveInt = 1
    pair: tuple[str, ...] = ()
    heat_columns: float | None = None  # as typed, so that a fault can be shown by its control
    heat_ranking: Ranking | None = None
    strips: tuple[str, ...] | None = None  # beside the heat map, each as `colour` would name it
    boxes: str | None = None  # the supplementary column whose groups are compared
    viewpoints: tuple[Viewpoint, ...] = ()
    figures: dict[str, FigureEdits] = Field(default_factory=dict)  # by chart
    group_colours: dict[str, Colour] = Field(default_factory=dict)  # by the keys of charts/parts/own_colours.py
    group_order: tuple[str, ...] = ()  # likewise, and those of a figure's other legend entries


class Hidden(BaseModel):
    """What the map's legend hides."""

    of: str  # the colouring that it was hidden in
    groups: tuple[int, ...]


class PivotDraft(Lenient):
    rows: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    values: str | None = None


class GridColumn(Lenient):
    """How the user has left a column of the Table tab."""

    field: str = ""
    width: float | None = None
    sort: Literal["asc", "desc"] | None = None


class Screen(Lenient):
    """Where the user is in the page. Undo leaves it alone."""

    language: Literal["en", "ja"] = "en"
    dark: bool = False
    projector: bool = False
    text_scale: float = Field(1, ge=1, le=1.5)  # from the font size in the browser's settings
    webgl: bool = True  # until assets/charts.js finds that the browser has none
    unfolded: bool = False  # the steps, in projector mode and on a small screen
    narrow: bool = False  # as an upright phone is, which assets/phone.js finds out
    menu: bool = False  # the header's tools, on a phone
    tab: Tab = "map"
    dialog: str | None = None
    figure: str | None = None  # the chart that is open in the figure editor
    search: str = ""
    page: NonNegativeInt = 0
    value_search: str = ""  # among a filter's values
    renaming: str | None = None  # the column that is about to get a name
    ordering: str | None = None  # the column whose answers were just put in order, and are shown for checking
    selected_only: bool = False
    analysed_only: bool = False
    first_column: NonNegativeInt = 0  # of the Table tab
    grid: tuple[GridColumn, ...] = ()  # in the order shown
    hidden: Hidden | None = None
    pivot: PivotDraft = PivotDraft()


ON_PAPER = {"dark": False, "projector": False, "narrow": False, "text_scale": 1.0}  # for whatever is saved


class Lesson(Lenient):
    name: str = ""
    step: NonNegativeInt = 0
    guess: NonNegativeInt = 0  # the option picked, from 1
    centres: tuple[tuple[float, float], ...] = ()  # on the k-means board
    moves: NonNegativeInt = 0
    own: dict[str, Any] = Field(default_factory=dict)  # the user's analysis, put by until the lesson ends


class State(Lenient):
    dataset: str = PREFIX + FIRST_SAMPLE
    recipe: dict[str, Any] = Field(default_factory=dict)  # parsed later, so that a fault can be shown by its control
    view: View = View()
    screen: Screen = Screen()
    selection: RowSet = RowSet()
    pinned: dict[str, Any] | None = None  # a recipe to compare with
    lesson: Lesson | None = None
    new_rows: str | None = None  # a second upload, placed on this one's fit


def opening(dataset_id: str) -> dict[str, Any]:
    """The state edits that open a table afresh."""
    recipe = SAMPLES.get(dataset_id.removeprefix(PREFIX), {})
    cleared = (
        "view",
        "selection",
        "pinned",
        "new_rows",
        "lesson",
        "screen.hidden",
        "screen.dialog",
        "screen.figure",
        "screen.page",
        "screen.search",
        "screen.value_search",
        "screen.first_column",
        "screen.grid",
    )
    return {"dataset": dataset_id, "recipe": recipe, **dict.fromkeys(cleared)}


def recipe_edits(edits: Edits) -> dict[str, Any]:
    return {f"recipe.{path}": value for path, value in edits.items()}
