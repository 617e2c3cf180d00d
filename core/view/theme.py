"""Colours and sizes for charts."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..base import Floats

# The bundled typeface, and then the system's for the characters that it lacks.
FONT = '"Noto Sans JP", system-ui, "Segoe UI", "Hiragino Sans", "Yu Gothic UI", "Noto Sans CJK JP", sans-serif'
FONT_FOLDER = Path(__file__).parents[2] / "assets" / "fonts"

# Okabe and Ito's colour-blind-safe set without its yellow and black, then four of Paul Tol's.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#AA3377", "#999933", "#44AA99", "#EE6677")
# All of them exist in 3D too.
SYMBOLS = ("circle", "diamond", "square", "cross", "circle-open", "diamond-open", "square-open")
NOISE_COLOUR = "#9aa0a6"
VIRIDIS = ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725")
MOST_COLOURS = 500  # then they repeat, with other symbols


def group_colour(position: int) -> str:
    """The palette's, and after those a new one for each group."""
    return PALETTE[position] if position < len(PALETTE) else _longer_palette()[position % MOST_COLOURS]


def _oklab(colours: list[str]) -> Floats:
    """Lightness and two axes of hue, in which distance is what the eye sees (Ottosson 2020)."""
    linear = (np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255) ** 2.2
    cones = np.cbrt(linear @ np.array([[0.412, 0.212, 0.088], [0.536, 0.681, 0.282], [0.051, 0.107, 0.630]]))
    return cones @ np.array([[0.210, 1.978, 0.026], [0.794, -2.429, 0.783], [-0.004, 0.451, -0.809]])


@cache
def _longer_palette() -> list[str]:
    """Each further colour is the one furthest from all before it (Glasbey et al. 2007)."""
    levels = [f"{level:02X}" for level in range(0, 256, 17)]
    candidates = [f"#{red}{green}{blue}" for red in levels for green in levels for blue in levels]
    places, colours = _oklab(candidates), list(PALETTE)
    lightness, chroma = places[:, 0], np.hypot(places[:, 1], places[:, 2])
    shows_on_either_paper, neither_grey_nor_garish = (
        (lightness > 0.48) & (lightness < 0.82),
        abs(chroma - 0.135) < 0.065,
    )
    nearest = np.linalg.norm(places[:, None] - _oklab([*PALETTE, NOISE_COLOUR]), axis=2).min(axis=1)
    nearest *= shows_on_either_paper & neither_grey_nor_garish
    while len(colours) < MOST_COLOURS:
        furthest = nearest.argmax()
        colours.append(candidates[furthest])
        nearest = np.minimum(nearest, np.linalg.norm(places - places[furthest], axis=1))
    return colours


@dataclass(frozen=True)
class Theme:
    dark: bool = False
    projector: bool = False
    text_scale: float = 1.0  # the browser's font size, against the usual one

    @property
    def scale(self) -> float:
        return 1.5 if self.projector else self.text_scale

    @property
    def paper(self) -> str:
        return "#1c1f24" if self.dark else "#ffffff"

    @property
    def ink(self) -> str:
        if self.projector:
            return "#ffffff" if self.dark else "#000000"
        return "#e3e6ea" if self.dark else "#26303b"

    @property
    def faint(self) -> str:
        """For lines and bars that are there for reference."""
        return "#69727d" if self.dark else "#b4bcc6"

    @property
    def grid(self) -> str:
        return "#2d323a" if self.dark else "#edf0f3"

    @property
    def accent(self) -> str:
        return PALETTE[4] if self.dark else PALETTE[0]

    @property
    def mark(self) -> str:
        """For the current setting, and for arrows."""
        return "#ff9466" if self.dark else "#b3400c"

    @property
    def diverging(self) -> tuple[str, ...]:
        return ("#2f74ad", "#262a31", "#b2541c") if self.dark else ("#6aaedb", "#ffffff", "#f0a060")
