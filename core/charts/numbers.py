"""The tables that explain components, for the page, the report and the workbook alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..base import Message, say
from ..base.messages import number_text, share_text
from ..choose.roles import telling_names
from ..explain.names import component_names
from ..explain.profiles import smallest
from ..explain.scales import SALIENT, scales, sorted_items
from ..pipeline import component_codes, embedding, prepared, reducer, table
from ..view.scene import Scene


@dataclass(frozen=True)
class Sheet:
    """Its title is `export.sheet.<name>`. A cell is a number, the user's text, a message or None."""

    name: str
    head: list[str | Message]
    rows: list[list[Any]]
    shares: tuple[int, ...] = ()  # the columns to show as percentages
    decimals: int | None = None  # of the other numbers; None for three significant digits
    note: Message | None = None

    def worded(self, scene: Scene, word: Callable[[str], str] = str) -> list[list[str]]:
        """The head and the rows as text. `word` is applied to the user's own."""

        def cell(value: Any, column: int) -> str:
            if isinstance(value, Message):
                return scene.text(value)
            if isinstance(value, str):
                return word(scene.word(value))
            if value is None:
                return ""
            if column in self.shares:
                return share_text(value)
            if isinstance(value, float):
                return number_text(value) if self.decimals is None else f"{value:z.{self.decimals}f}"
            return f"{value:,}"

        return [[cell(value, j) for j, value in enumerate(row)] for row in [self.head, *self.rows]]


def component_titles(analysis: Analysis) -> list[str]:
    names = component_names(analysis)
    return [f"{code}: {names[j].text}" if j in names else code for j, code in enumerate(component_codes(analysis))]


def has_loading_table(analysis: Analysis) -> bool:
    return analysis.recipe.reduce.rotated or reducer(analysis.recipe).builds_scales


def loading_table(analysis: Analysis) -> Sheet:
    """As a paper prints it: sorted, small values blank, communalities beside and the factors' correlations below."""
    fit, features, codes = analysis[embedding], analysis[prepared].features, component_codes(analysis)
    assert fit.loadings is not None and fit.structure is not None and fit.shares is not None
    shared = np.sum(fit.loadings * fit.structure, axis=0).tolist()
    shown = np.where(np.abs(fit.loadings) >= SALIENT, fit.loadings, None).T.tolist()  # type: ignore[call-overload]
    rows = [[features[j], *shown[j], shared[j]] for j in sorted_items(fit.loadings)]
    rows.append([say("factor.table.share"), *fit.shares.tolist(), float(fit.shares.sum())])
    if fit.oblique and fit.factor_correlations is not None:
        for j, line in enumerate(fit.factor_correlations[:-1].tolist()):
            rows.append([say("factor.table.correlation", name=codes[j]), *[None] * (j + 1), *line[j + 1 :], None])
    head: list[str | Message] = [
        say("export.head.column"),
        *component_titles(analysis),
        say("factor.table.communality"),
    ]
    return Sheet("loading_table", head, rows, decimals=2, note=say("factor.table.note", least=SALIENT))


def scale_table(analysis: Analysis) -> Sheet:
    data, found, titles = analysis[prepared], analysis[scales], component_titles(analysis)
    rows = []
    for factor, scale in found.by_factor.items():
        names = [data.features[j] for j in scale.items]
        items = [
            say("factor.scales.reversed", name=x) if back else x for x, back in zip(names, scale.reversed, strict=True)
        ]
        rows.append([titles[factor], say("factor.scales.list", names=items), scale.alpha])
    head: list[str | Message] = [say(f"factor.scales.{key}") for key in ("scale", "items", "alpha")]
    how = "no_rows" if data.correlations is not None else "standardised" if found.pivots is None else "rated"
    return Sheet("scales", head, rows, decimals=2, note=say(f"factor.scales.{how}"))


def row_contributions(analysis: Analysis, axes: list[int], at_most: int) -> Sheet:
    """Of the rows that give most to these axes."""
    fit, data, codes = analysis[embedding], analysis[prepared], component_codes(analysis)
    assert fit.row_masses is not None and fit.variances is not None
    squares = fit.scores[:, axes] ** 2
    rows = smallest(-fit.row_masses * squares.sum(axis=1), min(at_most, len(squares)))
    masses, values = fit.row_masses[rows], data.values[rows]
    # A method may have units of its own, in which the rows' squared distances average the total inertia.
    unit = fit.variances.sum() / (fit.row_masses @ np.einsum("ij,ij->i", data.values, data.values))
    distances = np.maximum(unit * np.sum(values**2, axis=1, keepdims=True), 1e-20)
    numbers = np.column_stack(
        [masses, masses[:, None] * squares[rows] / fit.variances[axes], squares[rows] / distances]
    )
    names = telling_names(analysis[table], analysis.recipe, data.rows[rows])
    head: list[str | Message] = [say("ca.rows.row"), say("ca.rows.mass")]
    head += [say(f"ca.rows.{key}", name=codes[j]) for key in ("contribution", "cosine") for j in axes]
    lines = [[name, *line] for name, line in zip(names, numbers.tolist(), strict=True)]
    note = say("ca.rows.leading", n=len(rows), rows=len(squares)) if len(rows) < len(squares) else None
    return Sheet("row_contributions", head, lines, tuple(range(1, len(head))), note=note)
