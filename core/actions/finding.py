"""Finding the rows that a user points at."""

import re

import numpy as np

from ..base import Floats, Ints, Mask, UserError, say
from ..choose.roles import columns_with, telling_names
from ..cluster.panel import panel_columns
from ..explain.profiles import smallest
from ..recipe import Recipe
from ..space import Points, distances_from
from ..table import Column, Table


def inside_polygon(x: Floats, y: Floats, corners: Floats) -> Mask:
    """By the even-odd rule. With the points sorted by height, each edge tests only those level with it."""
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    near = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    near = near[np.argsort(y[near])]
    near_x, near_y, odd = x[near], y[near], np.zeros(len(near), bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        if y0 != y1:
            level = slice(*np.searchsorted(near_y, sorted((y0, y1))))
            odd[level] ^= near_x[level] < x0 + (near_y[level] - y0) * ((x1 - x0) / (y1 - y0))
    inside = np.zeros(len(x), bool)
    inside[near[odd]] = True
    return inside


def rows_called(table: Table, recipe: Recipe, text: str, on_the_map: Column | None = None) -> Mask:
    """The rows with this name, else the row with this number, else those whose name contains it."""
    import pyarrow.compute as pc

    text, found = text.strip(), np.zeros(table.row_count, bool)
    searched = columns_with("label", table, recipe) or [column for column in table.columns if column.kind == "text"]
    searched = list(dict.fromkeys([*searched, on_the_map] if on_the_map else searched))
    for column in searched:
        levels, codes = column.levels
        found |= np.isin(codes, [code for code, level in enumerate(levels) if level.casefold() == text.casefold()])
    number = text.removeprefix("#")
    # 00012 is a code, and must not pass for row 12.
    if not found.any() and re.fullmatch(r"[^\D0]\d{0,8}", number) and 1 <= int(number) <= table.row_count:
        found[int(number) - 1] = True
    if not found.any():
        found[_rows_told_as(table, recipe, text.casefold())] = True
    if not found.any():
        for column in searched:
            if column.cells is not None:
                found |= np.asarray(pc.match_substring(column.cells, text, ignore_case=True).fill_null(False))
    if not found.any():
        raise UserError(
            say("explain.no_such_row" if searched else "explain.no_names", text=text[:60], rows=table.row_count)
        )
    return found


def _rows_told_as(table: Table, recipe: Recipe, text: str) -> Ints:
    """By the name in sentences and charts, such as "Japan 2002", else by its last words: "firm 1 2002".

    Only rows whose number or time the text holds are named.
    """
    likely = np.zeros(table.row_count, bool)
    likely[[int(number) - 1 for number in re.findall(r"#([1-9]\d{0,8})", text) if int(number) <= len(likely)]] = True
    if panel := panel_columns(table):
        times, codes = table.by_name[panel[1]].levels
        likely |= np.isin(codes, [code for code, time in enumerate(times) if text.endswith(f" {time.casefold()}")])
    rows = np.flatnonzero(likely)
    wanted, names = _words(text), [_words(name) for name in telling_names(table, recipe, rows)]
    whole = np.array([name == wanted for name in names], bool)
    return rows[whole if whole.any() else np.array([name[-len(wanted) :] == wanted for name in names], bool)]


def _words(name: str) -> list[str]:
    """Without the dot between a thing and its time, which few keyboards have."""
    return name.casefold().replace("·", " ").split()


def nearest_rows(values: Points, row: int, count: int) -> tuple[Ints, Floats]:
    distances = distances_from(values, row)
    distances[row] = np.inf
    nearest = smallest(distances, min(count, len(values) - 1))
    return nearest, distances[nearest]
