"""Columns that took no part in the clustering, such as churn, cluster by cluster."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ...analysis import Analysis
from ...base import Floats, Ints, Message, say
from ...base.messages import number_text, share_text
from ...choose.roles import column_roles
from ...pipeline import prepared, table
from ...table import Column
from .variables import Variable, group_means, level_counts, variable, varies

MOST_COLUMNS, MOST_LEVELS = 20, 12
CHANCE = 0.01
# Looser than the reader's test, as it only decides the order.
_OUTCOME = re.compile(
    r"churn|default|attrit|outcome|target|fraud|conver|respon[sd]e|surviv|cancel|exited|^(y|class|label)$"
    r"|^((loan|account|customer).?)?status$|解約|退会|離反|離職|延滞|不履行|成約|結果",
    re.IGNORECASE,
)
_EVENT = re.compile(r"1|y|yes|t|true|はい|あり|有り?|[○〇]", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Rate:
    """The share of a `level`, or without one the mean."""

    of: Variable  # without its values
    level: str | None
    by_group: Floats  # group 0 is the noise; NaN where a group is all blank
    overall: float
    notable: bool = True  # its column was asked for, or differs between the groups by more than chance

    @property
    def title(self) -> Message:
        if self.level is None:
            return say("segments.rate.mean", name=self.of.name)
        return say("segments.rate.level", name=self.of.name, level=self.level)

    def texts(self, group: int) -> list[str]:
        """In the group, and overall."""
        value = self.by_group[group]
        pair = self.overall if np.isnan(value) else value, self.overall
        if self.level is None:
            texts = [self.of.amount(number_text(mean)) for mean in pair]
        else:
            texts = [share_text(share, 0 if self.overall >= 0.1 else 1) for share in pair]
        return ["—" if np.isnan(value) else texts[0], texts[1]]


def outcomes(analysis: Analysis, labels: Ints, groups: int) -> list[list[Rate]]:
    """The rates of each column, the likeliest to be an outcome first. Two levels need only one rate."""
    rows, recipe = analysis[prepared].rows, analysis.recipe
    roles, sources = column_roles(analysis[table], recipe), set(analysis[prepared].transform.sources)
    chosen = {recipe.truth, *recipe.supplementary}

    def is_candidate(column: Column) -> bool:
        if column.name in sources or roles[column.name] in ("feature", "label"):
            return False
        # What the reader set aside, such as an identifier or a survey tool's own columns, has to be asked for.
        wanted = column.role in ("feature", "group") or roles[column.name] == "group" or column.name in chosen
        return wanted and (column.kind == "number" or len(column.levels[0]) <= MOST_LEVELS)

    def singled_out(column: Column) -> bool:
        return column.outcome or column.name in chosen or bool(_OUTCOME.search(column.name))

    found = []
    for column in sorted(filter(is_candidate, analysis[table].columns), key=singled_out, reverse=True)[:MOST_COLUMNS]:
        coded = roles[column.name] == "group" and len(column.levels[0]) <= MOST_LEVELS
        if rates := _rates(variable(column, rows, coded), labels, groups):
            yes_or_no = len(rates) == 1 and rates[0].level is not None
            if not singled_out(column) and _is_chance(rates, labels):
                rates = [replace(rate, notable=False) for rate in rates]
            found.append(((singled_out(column), yes_or_no, _spread(rates, labels)), rates))
    return [rates for _, rates in sorted(found, key=lambda one: one[0], reverse=True)]


def _rates(of: Variable, labels: Ints, groups: int) -> list[Rate]:
    if not varies(of.values):
        return []
    bare = Variable(of.name, np.empty(0), {}, of.ordered, of.unit)
    if not of.levels:
        return [Rate(bare, None, *group_means(of, labels, groups))]
    counts = level_counts(of, labels, groups)
    with np.errstate(invalid="ignore"):
        shares, overall = counts / counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
    rates = [Rate(bare, name, shares[:, j], overall[j]) for j, name in enumerate(of.levels.values()) if overall[j]]
    if len(rates) == 2:  # the one that says "yes", or else the rarer
        numbered = "2" in of.levels.values()  # beside a 2, a 1 is no "yes"
        return [min(rates, key=lambda rate: (numbered or not _EVENT.fullmatch(rate.level or ""), rate.overall))]
    return rates


def _spread(rates: list[Rate], labels: Ints) -> float:
    """The largest share of a level's variance that lies between the groups."""
    weights = np.bincount(labels, minlength=len(rates[0].by_group)) / len(labels)
    levels = [rate for rate in rates if rate.level is not None]
    between = [np.nansum(weights * (r.by_group - r.overall) ** 2) / (r.overall * (1 - r.overall)) for r in levels]
    return max(between, default=0.0)


def _is_chance(rates: list[Rate], labels: Ints) -> bool:
    """By a chi-squared test of the level that differs most, allowing for the number of levels."""
    from scipy.special import chdtrc

    freedom = max(np.isfinite(rates[0].by_group).sum() - 1, 1)
    return rates[0].level is not None and len(rates) * chdtrc(freedom, len(labels) * _spread(rates, labels)) > CHANCE


def telling_rate(rates: list[Rate], group: int) -> Rate:
    """Of one column's, that of the level which this group has most in excess."""
    return max(rates, key=lambda rate: np.nan_to_num(rate.by_group[group] - rate.overall))
