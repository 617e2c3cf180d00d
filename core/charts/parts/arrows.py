"""Loadings as arrows from the origin, for the biplot and the loading plot."""

import numpy as np

from ...base import Floats, Ints
from ...explain.components import influences
from ...pipeline import embedding
from ...view.scene import Scene
from .base import Json, plain, short_names


def longest(tips: Floats, at_most: int) -> Ints:
    return np.argsort(-np.linalg.norm(tips, axis=1), kind="stable")[:at_most]


def leading(scene: Scene, components: list[int], at_most: int) -> Ints:
    return in_turn(influences(scene[embedding])[components], at_most)


def in_turn(weights: Floats, at_most: int) -> Ints:
    """The strongest features of each component (a row) in turn, so that a dominant one does not crowd out the others.

    A component gives up its turn once it is down to features that weigh less in it than the average one.
    """
    squares = weights**2
    order = np.argsort(-squares, axis=1, kind="stable")[:, :at_most]
    average = np.maximum(squares.mean(axis=1, keepdims=True), np.finfo(float).tiny)
    strength = np.minimum(np.take_along_axis(squares, order, axis=1) / average, 1).round(9)
    features = order.T.ravel()[np.argsort(-strength.T.ravel(), kind="stable")]
    return np.array(list(dict.fromkeys(features.tolist()))[:at_most])


def arrow_traces(scene: Scene, features: Ints, loadings: Floats, radius: float, kind: str) -> list[Json]:
    """`loadings` has a row for each of `features`. The dotted circle marks a loading of 1."""
    theme, tips = scene.theme, loadings * radius
    letters = "xyz"[: tips.shape[1]]
    quiet = {"type": kind, "mode": "lines", "hoverinfo": "skip", "showlegend": False}
    turn = np.linspace(0, 2 * np.pi, 97)
    circle = dict(zip(letters, np.outer([1, 0, 0], np.cos(turn)) + np.outer([0, 1, 0], np.sin(turn)), strict=False))
    heads: Json = {"color": theme.mark, "size": 2.5 * theme.scale}
    if len(letters) == 2:
        angles = np.degrees(np.arctan2(tips[:, 0], tips[:, 1])).round(1).tolist()
        heads |= {"symbol": "triangle-up", "angle": angles, "size": 8 * theme.scale}
    return [
        {
            **quiet,
            **{letter: (values * radius).tolist() for letter, values in circle.items()},
            "line": {"color": theme.faint, "width": theme.scale, "dash": "dot"},
        },
        {
            **quiet,
            **{
                letter: [end for tip in tips[:, j].tolist() for end in (0, tip, None)]
                for j, letter in enumerate(letters)
            },
            "line": {
                "color": theme.mark,
                "width": (1.3 if len(features) <= 20 else 0.7) * theme.scale * (len(letters) - 1),
            },
        },
        {
            **quiet,
            **{letter: tips[:, j].tolist() for j, letter in enumerate(letters)},
            "mode": "markers",
            "marker": heads,
            "hoverinfo": "text",
            "text": [
                f"<b>{plain(scene.feature(feature))}</b><br>{', '.join(f'{value:.2f}' for value in values)}"
                for feature, values in zip(features, loadings, strict=True)
            ],
            **({"unselected": {"marker": {"opacity": 1}}} if len(letters) == 2 else {}),
        },
    ]


def arrow_labels(scene: Scene, features: Ints, tips: Floats) -> list[Json]:
    """For assets/labels.js, which places them in this order for as long as there is room."""
    names = short_names([*map(scene.feature, features.tolist())], 26)
    return [
        {"at": tip, "text": name, "colour": scene.theme.mark, "outward": True}
        for name, tip in zip(names, tips.tolist(), strict=True)
    ]
