"""What a user has changed in one chart's figure. None leaves the choice to Dimlens.

An edit is kept under what it is about: a text under the text that it replaces and under its axis, a group under its
rows or its value, a limit under its axis, a label under its point. So it lapses when that goes, and never lands on
something else.
"""

from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from ..base.rowset import RowSet
from .lenient import Lenient

Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
LONGEST_TEXT = 1_000
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]

# The lowest and highest of each number. The editor refuses others beside their control.
RANGES = {
    "width": (30, 600),  # mm
    "height": (20, 1200),
    "font_size": (4, 40),  # pt
    "point_size": (0.5, 30),
    "opacity": (5, 100),  # %
    "dpi": (72, 1200),
}


class FigureEdits(Lenient):
    title: Text = ""
    caption: bool = False
    language: Literal["en", "ja"] | None = None  # that of the texts that `words` replaces
    words: dict[str, Text] = Field(default_factory=dict)
    width: float | None = None
    height: float | None = None
    font_size: float | None = None
    point_size: float | None = None
    opacity: float | None = None
    dpi: float | None = None
    grid: bool | None = None
    legend: Literal["top", "right", "none"] | None = None
    limits: dict[str, tuple[float | None, float | None]] = Field(default_factory=dict)
    labels: Literal["none", "all", "chosen"] | None = None  # of rows
    labelled: RowSet = RowSet()
    moved: dict[str, tuple[float, float]] = Field(default_factory=dict)  # a label's middle from its point, in ems
    highlight: bool = False  # the selection, by fading the rest

    @field_validator(*RANGES)
    @classmethod
    def _in_range(cls, value: float | None, about: ValidationInfo) -> float | None:
        low, high = RANGES[str(about.field_name)]
        return value if value is not None and low <= value <= high else None
