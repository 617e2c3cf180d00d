"""Dividing the measurements by a column, such as a population."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base import Fix, Floats, Message, Notice, sample_rows, say
from ..base.shape_options import Divide
from ..recipe import Recipe
from ..table import Column, Table
from .shaped import shaped, undivided

UNDO = Fix(say("shape.divide.undo"), {"divide": None})
_RATE = re.compile(
    r"%|‰|率|割合|比$|当た?り|あたり|平均|密度|指数|標高|気温|寿命|単価|(?<![a-z])"
    r"(per|percap(ita)?|percent(age)?|pct|perc|prop(ortion)?|[a-z]?rate|ratio|share|mean|median|average|avg|dens(ity)?"
    r"|index|(?<!^)p[cp]|p[cp](?!$)|elev(ation)?|altitude|temperature|expectancy|price)(?![a-z])"
)
FEWEST_ROWS, CHECKED_ROWS, CHECKED_COLUMNS = 15, 2_000, 200
FOLLOWS = 0.3  # a rank correlation
LEAST_GROWTH = 0.3  # a slope between logarithms


def is_rate(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return bool(_RATE.search(words.lower()))


def measurements(table: Table, recipe: Recipe) -> list[str]:
    """The number columns that are features by default or by choice. Leaving one out does not change its values."""
    chosen = {*(recipe.features or ()), *(name for name, role in recipe.roles.items() if role == "feature")}
    naming = {recipe.truth, *(name for name, role in recipe.roles.items() if role in ("label", "group"))}
    return [
        column.name
        for column in table.columns
        if column.numbers is not None and (column.role == "feature" or column.name in chosen)
        if column.name not in naming
    ]


def skipped(names: Sequence[str], asked: Divide) -> list[str]:
    """Those of the measurements that stay as they are."""
    if asked.columns is not None:
        return []
    skip = set(filter(is_rate, names) if asked.skip is None else asked.skip)
    return [name for name in names if name in skip and name != asked.by]


def divide(table: Table, asked: Divide, measured: Sequence[str]) -> Table:
    by = table.by_name.get(asked.by)
    if by is None or by.numbers is None:
        problem = say("shape.divide.no_column" if by is None else "shape.divide.not_numbers", by=asked.by)
        notice = Notice(problem, "divide", [UNDO], warning=True)
        return shaped(table, notices=(*table.notices, notice), problems=(*shaped(table).problems, problem))
    left = skipped(measured, asked)
    wanted = set(measured if asked.columns is None else asked.columns) - {by.name, *left}
    usable = np.isfinite(by.numbers) & (by.numbers != 0)
    divisors = np.where(usable, by.numbers, np.nan)
    wording = "ratio" if asked.per == 1 else "ratio_per"
    columns, divided = [], []
    for column in table.columns:
        if column.numbers is not None and column.name in wanted:
            with np.errstate(over="ignore"):
                ratios = column.numbers / divisors * asked.per
            ratio = say(f"shape.divide.{wording}", name=column.name, by=by.name, per=asked.per)
            columns.append(
                Column(column.name, "number", ratios, None, role=column.role, reason=column.reason, ratio=ratio)
            )
            divided.append(column.name)
        elif column is by and by.role == "feature":
            columns.append(replace(by, role="ignored", reason=say("shape.divide.divisor")))
        else:
            columns.append(column)
    notices = [Notice(say("shape.divide.done", names=divided, by=divisor_words(asked)), "divide", [UNDO])]
    if rates := list(filter(is_rate, left)):
        fix = Fix(say("shape.divide.these_too"), {"divide.skip": [name for name in left if name not in rates]})
        notices.append(Notice(say("shape.divide.rates", names=rates), "divide", [fix]))
    if not asked.anyway and asked.columns is None and (flat := _unrelated(table, divided, divisors)):
        fixes = [
            Fix(say("shape.divide.leave", n=len(flat)), {"divide.skip": [*left, *flat]}),
            Fix(say("shape.divide.anyway"), {"divide.anyway": True}),
        ]
        notices.append(
            Notice(say("shape.divide.unrelated", names=flat, by=by.name), "divide", fixes, warning=True, columns=flat)
        )
    if lost := int(np.count_nonzero(~usable)):
        notices.append(Notice(say("shape.divide.zeros", rows=lost, by=by.name), "divide"))
    return shaped(
        table, columns=tuple(columns), divided=tuple(divided), undivided=table, notices=(*table.notices, *notices)
    )


def _unrelated(table: Table, names: Sequence[str], divisors: Floats) -> list[str]:
    """Those that do not grow with the divisor, and divided by it show mostly its inverse. Only the user knows if
    they are rates, or counts of something that large places lack."""
    rows, flat = sample_rows(table.row_count, CHECKED_ROWS, 0), []
    for name in names[:CHECKED_COLUMNS]:
        numbers = table.by_name[name].numbers
        assert numbers is not None
        pairs = np.abs([numbers[rows], divisors[rows]])
        amounts, sizes = pairs[:, np.isfinite(pairs).all(axis=0)]
        if len(sizes) >= FEWEST_ROWS and (_rank_correlation(amounts, sizes) < FOLLOWS or _hardly_grow(amounts, sizes)):
            with np.errstate(over="ignore"):
                flat += [name] if _rank_correlation(amounts / sizes, sizes) < -FOLLOWS else []
    return flat


def _hardly_grow(amounts: Floats, sizes: Floats) -> bool:
    """A total doubles when the size does. A rate may rise with it steadily, but by little."""
    if not (amounts > 0).all() or sizes.min() == sizes.max():
        return False
    return bool(np.polyfit(np.log(sizes), np.log(amounts), 1)[0] < LEAST_GROWTH)


def _rank_correlation(first: Floats, second: Floats) -> float:
    from scipy.stats import rankdata

    with np.errstate(invalid="ignore"):
        return float(np.corrcoef(rankdata(first), rankdata(second))[0, 1])


def divisor_words(asked: Divide) -> Message:
    return say("shape.divide.by" if asked.per == 1 else "shape.divide.by_per", by=asked.by, per=asked.per)


def divided_among(table: Table, names: Sequence[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if table.by_name[name].ratio]


def with_ratios_beside(table: Table) -> tuple[Table, list[Column]]:
    """For an export: the user's own table, and the divided columns under names that say so."""
    ratios = [replace(column, name=column.ratio.text("en"), ratio=None) for column in table.columns if column.ratio]
    return undivided(table), [column for column in ratios if column.name not in table.by_name]
