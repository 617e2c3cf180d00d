"""Columns that took no part in the clustering, such as churn, cluster by cluster."""

import re
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from ...analysis import Analysis
from ...base import Floats, Ints, Mask, Message, sample_rows, say
from ...base.arrays import division
from ...base.messages import digits_to_tell_apart, number_text, share_text
from ...choose.roles import column_roles
from ...cluster.panel import panel_columns
from ...pipeline import prepared, table
from ...prepare.prepared import Prepared
from ...table import Column, Table
from .variables import WELL_KNOWN, Variable, group_means, level_counts, variable, varies

MOST_COLUMNS, MOST_LEVELS = 20, 12
REGRESSED_ROWS, REGRESSED_COLUMNS, FREE_ROWS, UNEXPLAINED = 600, 200, 10, 0.01
CHANCE = 0.01
CHANCE_IN_A_GROUP = 0.05  # once the column is known to differ, or was asked for
LEAST_DIFFERENCE = 0.1  # of a share (or of its rest, if less), or of a standard deviation
TIED = 0.8  # of the largest excess: such levels are told together
FEW_TIED = 3
YES_OR_NO_WEIGHT = 3  # such a column is likelier an outcome, so it comes before one that differs a little more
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
    level: str | Message | None
    by_group: Floats  # group 0 is the noise; NaN where a group is all blank
    overall: float
    counts: Ints  # by group, without the blanks
    variance: float  # over all rows
    sizes: Ints  # by group, with the blanks
    levels: int = 1  # of its column, any of which could stand out by luck
    opposite: str | Message | None = None  # the other of two levels, where neither says yes
    asked: bool = False  # its column was chosen or looks like an outcome, so that no difference is news too
    differs: bool = False  # its column does between the groups, by more than chance
    repeats: float = 1.0  # rows that say no more than one, as in a panel those of a thing do of its treatment

    @property
    def title(self) -> Message:
        if self.level is None:
            return say("segments.rate.mean", name=self.of.title)
        return say("segments.rate.level", name=self.of.title, level=self.level)

    @property
    def patchy(self) -> Mask:
        """The groups with so many blanks that a reader must be told how many rows the rate is of."""
        return self.counts < WELL_KNOWN * self.sizes

    def stands_out(self, group: int) -> bool:
        """By enough to matter, and by more than chance."""
        from scipy.special import chdtri

        size, difference = self.counts[group], abs(self.by_group[group] - self.overall)
        scale = sqrt(self.variance) if self.level is None else min(self.overall, 1 - self.overall)
        chance = chdtri(1, CHANCE_IN_A_GROUP / self.levels) * self.variance * (1 - size / self.counts.sum())
        return bool(difference >= LEAST_DIFFERENCE * scale and size / self.repeats * difference**2 > chance)

    def comparison(self, group: int) -> Message:
        words = say("segments.all" if self.stands_out(group) else "segments.like_all", overall=self.texts(group)[1])
        if not self.patchy[group]:
            return words
        return say("segments.of_known", known=int(self.counts[group]), comparison=words)

    def texts(self, group: int) -> list[str]:
        """In the group, and overall."""
        value = self.by_group[group]
        pair = self.overall if np.isnan(value) else value, self.overall
        if self.level is None:
            digits = digits_to_tell_apart(self.overall, sqrt(self.variance))
            texts = [self.of.amount(number_text(mean, digits)) for mean in pair]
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

    firsts = _first_of_each_thing(analysis[table], rows)
    categories = (analysis[table].by_name[name] for name in analysis[prepared].transform.categories[:MOST_COLUMNS])
    found, divisions = [], {division(variable(column, rows, True).values) for column in categories}
    for column in sorted(filter(is_candidate, analysis[table].columns), key=singled_out, reverse=True)[:MOST_COLUMNS]:
        if not singled_out(column) and _follows_from_features(analysis[prepared], column):
            continue
        coded = roles[column.name] == "group" and len(column.levels[0]) <= MOST_LEVELS
        of = variable(column, rows, coded)
        if len(of.levels) > 2:  # a name and its code say the same; two yes-or-no columns may agree by chance
            if (parts := division(of.values)) in divisions and not singled_out(column):
                continue
            divisions.add(parts)
        if rates := _rates(of, labels, groups):
            yes_or_no = len(rates) == 1 and rates[0].level is not None
            repeats = _repeats(of, firsts)
            rates = [replace(rate, levels=len(rates), repeats=repeats) for rate in rates]
            asked, differs = singled_out(column), _differs(rates)
            rates = [replace(rate, asked=asked, differs=differs) for rate in rates]
            spread = _spread(rates) if rates[0].level is not None else 0
            found.append(((asked, spread * YES_OR_NO_WEIGHT if yes_or_no else spread), rates))
    return [rates for _, rates in sorted(found, key=lambda one: one[0], reverse=True)]


def _follows_from_features(data: Prepared, column: Column) -> bool:
    """A sum of features differs between the clusters by construction, and is no outside evidence."""
    if column.numbers is None or column.role != "feature" or (width := data.values.shape[1]) > REGRESSED_COLUMNS:
        return False
    known = np.flatnonzero(np.abs(column.numbers[data.rows]) < 1e100)
    rows = known[sample_rows(len(known), REGRESSED_ROWS, seed=0)]
    if (freedom := len(rows) - width - 1) < FREE_ROWS:
        return False
    given, wanted = np.column_stack([data.values[rows], np.ones(len(rows))]), column.numbers[data.rows[rows]]
    errors = wanted - given @ np.linalg.lstsq(given, wanted)[0]
    return bool(errors @ errors / freedom < UNEXPLAINED * wanted.var())


def _first_of_each_thing(whole: Table, rows: Ints) -> Ints | None:
    """In a panel, for each of the rows, the place of the first that is of the same thing."""
    if (panel := panel_columns(whole)) is None:
        return None
    _, first, places = np.unique(whole.by_name[panel[0]].levels[1][rows], return_index=True, return_inverse=True)
    return first[places]


def _repeats(of: Variable, firsts: Ints | None) -> float:
    if firsts is None or not np.array_equal(of.values, of.values[firsts], equal_nan=True):
        return 1.0
    return len(firsts) / np.count_nonzero(firsts == np.arange(len(firsts)))


def _rates(of: Variable, labels: Ints, groups: int) -> list[Rate]:
    if not varies(of.values):
        return []
    bare = replace(of, values=np.empty(0), levels={})
    known, sizes = (np.bincount(part, minlength=groups) for part in (labels[~np.isnan(of.values)], labels))
    if not of.levels:
        with np.errstate(over="ignore"):
            return [Rate(bare, None, *group_means(of, labels, groups), known, float(np.nanvar(of.values)), sizes)]
    counts = level_counts(of, labels, groups)
    with np.errstate(invalid="ignore"):
        shares, overall = counts / counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
    levels = zip(of.levels.values(), shares.T, overall, strict=True)
    rates = [Rate(bare, name, each, share, known, share * (1 - share), sizes) for name, each, share in levels if share]
    if len(rates) == 2:  # the one that says "yes", or else the rarer
        numbered = "2" in of.levels.values()  # beside a 2, a 1 is no "yes"
        events = [rate for rate in rates if not numbered and _EVENT.fullmatch(str(rate.level))]
        rarer, other = sorted(rates, key=lambda rate: rate.overall)
        return events[:1] or [replace(rarer, opposite=other.level)]
    return rates


def _spread(rates: list[Rate]) -> float:
    """The largest share of a rate's variance that lies between the groups."""
    with np.errstate(all="ignore"):
        return max(np.nansum(r.counts * (r.by_group - r.overall) ** 2) / r.counts.sum() / r.variance for r in rates)


def _differs(rates: list[Rate]) -> bool:
    """By a chi-squared test of the rate that differs most, allowing for the number of levels."""
    from scipy.special import chdtrc

    counts = rates[0].counts
    by_chance = len(rates) * chdtrc(
        max(np.count_nonzero(counts) - 1, 1), counts.sum() / rates[0].repeats * _spread(rates)
    )
    return by_chance <= CHANCE and any(standing_out(rates, group) for group in range(len(counts)))


def standing_out(rates: list[Rate], group: int) -> list[Rate]:
    return [rate for rate in rates if rate.stands_out(group)]


def telling_rate(rates: list[Rate], group: int) -> Rate:
    """Of one column's that stand out, or else of all, that of the levels which this group has most in excess."""

    def excess(rate: Rate) -> float:
        return float(np.nan_to_num(rate.by_group[group] - rate.overall))

    notable = standing_out(rates, group)
    best = max(notable or rates, key=excess)
    if best.opposite and not best.asked and excess(best) < 0:
        return replace(best, level=best.opposite, by_group=1 - best.by_group, overall=1 - best.overall)
    tied = [rate for rate in notable if excess(rate) >= TIED * excess(best) > 0]
    if len(tied) < 2:
        return best
    if len(tied) > FEW_TIED:  # a long list would be read as all that the group has
        tied = [rate for rate in notable if excess(rate) > 0]
    shares, overall = np.sum([rate.by_group for rate in tied], axis=0), sum(rate.overall for rate in tied)
    level = say("segments.either", others=[rate.level for rate in tied[:-1]], last=tied[-1].level)
    return replace(best, level=level, by_group=shares, overall=overall, variance=overall * (1 - overall))
