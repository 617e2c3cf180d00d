"""Traits of the data that would mislead, each with its fix."""

import re
from collections.abc import Iterator

import numpy as np

from ..base import Fix, Floats, Ints, Mask, Notice, sample_rows, say
from ..choose.roles import columns_with, role_edits
from ..kernels.moments import deviations
from ..prepare.matrix import fitting_offset
from ..prepare.prepared import Prepared
from ..reading.columns.copies import copies, standardised
from ..recipe import Recipe
from ..reduce.method import Embedding
from ..table import AGE, Table
from .far_rows import owning_outlier

CHECKED_CELLS = 150_000
DOMINANT_SHARE = 0.9
HEAVY_SKEW, MARKED_SKEW = 2.5, 1.5  # the first raises the check, and its fix takes the second too
COUNT_COLUMNS = 20
FOLLOWS_TOTALS, FOLLOWS_SIZE = 0.8, 0.9  # correlations
UNEXPLAINED = 0.005  # 1 - R squared
USUAL_RESIDUAL = 0.05  # its median, over the column's median deviation
EXACT_RESIDUAL = 1e-6
REGRESSED_COLUMNS = 200
MOST_GROUPINGS, OTHER_UNIT = 5, 1_000  # times the size of a usual value
MOST_DERIVED, DERIVED_SHARE = 3, 0.2  # more, up to that share of the columns, only if the rest are free of each other
RANK_LIKE_NAME = re.compile(r"rank|place|position|順位|ランク", re.I)
CLASS_LIKE_NAME = re.compile(
    r"(class(es)?|label|target|type|group|category|cluster|origin|digit)(?![a-z])|区分|分類|種別|群|クラス(?!ター)",
    re.I,
)
COUNT_LIKE_NAME = re.compile(r"^(n|nb|num|number)[ ._]|((?<![a-z])count|size|children|kids)$|数$", re.I)
RATING_LIKE_NAME = re.compile(r"satisf|rating|score|stars|満足|評価|点数", re.I)
SIZE_LIKE_NAME = re.compile(
    r"(tot(al)?[ ._]?)?(pop(n|u|ul|ulation)?|(in)?habitants|einwohner|residents|households|emp(loy(ees|ment))?)"
    r"([ ._]?tot(al)?)?[ ._]?\d*( ?\(.*\))?"
    r"|.{0,8}(総?人口|世帯数|従業[員者]数)(総数)?( ?[(（【\[].*)?",
    re.I,
)
PLURAL = re.compile(r"[a-z]{2}[^\Wsui](?<!speci.)s$", re.I)  # bedrooms and gears are counted
SHARE_LIKE_NAME = re.compile(r"[%％]|percent|割合|率$", re.I)  # shares have no place in a row's total


def data_checks(table: Table, data: Prepared, fit: Embedding, recipe: Recipe, table_identity: str) -> list[Notice]:
    if data.no_sample:
        if data.totals is None:
            return []
        return [*_totals_among_parts(table, data, recipe), *owning_outlier(table, data, fit, recipe, table_identity)]
    numeric = np.flatnonzero([level is None for level in data.transform.levels])
    if data.transform.by_row:  # the other checks read each column by itself, and these are mixed along the rows
        far = owning_outlier(table, data, fit, recipe, table_identity)
        return [*_leaking_truth(data, table, recipe), *_totals_among_parts(table, data, recipe), *far]
    if not len(numeric):
        return list(owning_outlier(table, data, fit, recipe, table_identity))
    names = [data.features[position] for position in numeric]
    rows = sample_rows(len(data.rows), max(1000, CHECKED_CELLS // len(data.features)), recipe.seed)
    sample = data.values[np.ix_(rows, numeric)]
    raw = sample * data.transform.scale[numeric] + data.transform.centre[numeric]
    sample /= max(sample.max(), -sample.min()) or 1.0  # so that cubes neither overflow nor vanish
    unlogged = ~data.transform.logged[numeric]
    plain = raw if unlogged.all() else raw.copy()
    offsets = [data.transform.offset_of(names[j]) for j in np.flatnonzero(~unlogged)]
    plain[:, ~unlogged] = np.exp(raw[:, ~unlogged]) - offsets
    return [
        *_leaking_truth(data, table, recipe),
        *_dominant_column(data, fit, recipe),
        *_mostly_filled(data, table, recipe),
        *_stacked_units(plain, data.rows[rows], table, recipe),
        *owning_outlier(table, data, fit, recipe, table_identity),
        *(() if any(map(SHARE_LIKE_NAME.search, names)) else _uneven_totals(plain, fit, rows, recipe)),
        *_size_alone(table, data, fit, rows, recipe),
        *_duplicates(sample, names, table, recipe),
        *_derived(plain, names, table, recipe),
        *_skewed(raw if unlogged.all() else raw[:, unlogged], np.compress(unlogged, names).tolist(), recipe),
        *_class_codes(raw, names, table, recipe),
    ]


def _totals_among_parts(table: Table, data: Prepared, recipe: Recipe) -> Iterator[Notice]:
    """Where rows are compared by their shares, a total takes a share too."""
    names = list(data.transform.sources)
    if data.of_shares and len(names) <= REGRESSED_COLUMNS:
        rows = data.rows[sample_rows(len(data.rows), 1_000, recipe.seed)]
        given = np.array([numbers[rows] for name in names if (numbers := table.by_name[name].numbers) is not None]).T
        yield from _derived(given[np.isfinite(given).all(axis=1)], names, table, recipe)


def _leaking_truth(data: Prepared, table: Table, recipe: Recipe) -> Iterator[Notice]:
    if recipe.truth and recipe.truth in data.transform.sources and len(set(data.transform.sources)) > 1:
        fix = Fix(say("checks.use_as_group"), role_edits(table, recipe, {recipe.truth}, "group"))
        yield Notice(say("checks.leaking_truth", name=recipe.truth), "truth", [fix], warning=True)


def clusters_unscaled(recipe: Recipe) -> bool:
    return recipe.scaling == "none" and recipe.clustered and recipe.cluster.on == "features"


def _dominant_column(data: Prepared, fit: Embedding, recipe: Recipe) -> Iterator[Notice]:
    in_map = (fit.scaling or data.scaling) == "none"
    if len(data.features) < 2 or not (in_map or clusters_unscaled(recipe)):
        return
    variances = deviations(data.values) ** 2
    if (share := variances.max() / variances.sum()) > DOMINANT_SHARE:
        key = "checks.dominant" if in_map else "checks.dominant_in_clusters"
        fix = Fix(say("checks.standardise"), {"scaling": "standard"})
        yield Notice(say(key, name=data.features[variances.argmax()], share=share), "scaling", [fix], warning=True)


def _mostly_filled(data: Prepared, table: Table, recipe: Recipe) -> Iterator[Notice]:
    if data.transform.fill is None or len(data.features) > REGRESSED_COLUMNS:
        return
    estimated = data.transform.gap_model.estimated if data.transform.gap_model else []
    constant = (name for name in dict.fromkeys(data.transform.sources) if name not in estimated)
    if names := [name for name in constant if table.by_name[name].absent()[data.rows].mean() > 0.5]:
        fix = Fix(say("checks.leave_out", names=names), role_edits(table, recipe, names, "ignored"))
        yield Notice(say("checks.mostly_filled", names=names), "features", [fix], warning=True)


def _stacked_units(plain: Floats, rows: Ints, table: Table, recipe: Recipe) -> Iterator[Notice]:
    """A row for each country and indicator, as statistical offices publish, has people and per cent in one column."""
    if plain.shape[1] < 3 or not 0 < len(groups := columns_with("group", table, recipe)) <= MOST_GROUPINGS:
        return
    sizes = np.median(np.abs(plain[:, :REGRESSED_COLUMNS]), axis=1)
    for column in groups:
        levels, codes = column.levels[0], column.levels[1][rows]
        common = np.flatnonzero(np.bincount(codes + 1)[1:] >= 5)
        usual = [size for code in common if (size := np.median(sizes[codes == code])) > 1e-6]
        if usual and max(usual) > OTHER_UNIT * min(usual):
            first = levels[codes[np.isin(codes, common)][0]]
            filters = [*recipe.as_json().get("filters", []), {"column": column.name, "values": [first]}]
            fix = Fix(say("checks.keep_only", level=first), {"filters": filters})
            yield Notice(say("checks.stacked", name=column.name), "filters", [fix], warning=True)
            return


def _within_one(sample: Floats) -> Floats:
    """So that squares neither overflow nor vanish."""
    return sample / np.maximum(np.abs(sample).max(axis=0), 1e-300)


def _duplicates(sample: Floats, names: list[str], table: Table, recipe: Recipe) -> Iterator[Notice]:
    pairs = [(names[first], names[copy]) for copy, first in copies(standardised(sample)).items()]
    if pairs:
        fix = Fix(say("checks.drop_copies"), role_edits(table, recipe, {copy for _, copy in pairs}, "ignored"))
        listed = [say("checks.pair", first=first, copy=copy) for first, copy in pairs]
        yield Notice(say("checks.duplicates", pairs=listed), "features", [fix], warning=True)


def _uneven_totals(plain: Floats, fit: Embedding, rows: Ints, recipe: Recipe) -> Iterator[Notice]:
    if recipe.even_totals or not fit.signed_axes or len(plain) < 5 or not _like_counts(plain):
        return
    totals = plain.sum(axis=1)
    follows = abs(float(standardised(np.column_stack([totals, fit.scores[rows, 0]])).prod(axis=1).mean()))
    if follows > FOLLOWS_TOTALS and totals.std() > 0.05 * totals.mean():
        fix = Fix(say("checks.even_totals"), {"even_totals": True})
        yield Notice(say("checks.uneven_totals", r=follows), "even_totals", [fix], warning=True)


def _size_alone(table: Table, data: Prepared, fit: Embedding, rows: Ints, recipe: Recipe) -> Iterator[Notice]:
    """Totals of regions or firms all grow with their population or staff. The whole may be left out, as a sum."""
    if recipe.divide or recipe.even_totals or fit.shares is None or fit.shares[0] < 0.5 or len(data.features) < 2:
        return
    named = (one for one in table.columns if SIZE_LIKE_NAME.fullmatch(one.name))
    found = {one.name: one.numbers[data.rows[rows]] for one in named if one.numbers is not None}
    known = {name: sizes for name, sizes in found.items() if np.mean(sizes > 0) > 0.9 and not (sizes <= 0).any()}
    for name in sorted(known, key=lambda name: -np.nanmedian(known[name])):
        sizes = np.where(np.isfinite(known[name]), known[name], np.nanmedian(known[name]))
        size, logged, scores = standardised(np.column_stack([sizes, np.log(sizes), fit.scores[rows, 0]])).T
        varies = np.quantile(sizes, 0.9) > 3 * np.quantile(sizes, 0.1)
        if varies and max(abs(size @ scores), abs(logged @ scores)) > FOLLOWS_SIZE * len(sizes):
            others = {"features": [one for one in recipe.features if one != name]} if recipe.features else {}
            fix = Fix(say("checks.divide", name=name), {"divide": {"by": name}} | others)
            yield Notice(say("checks.size_alone", name=name), "features", [fix], warning=True)
            return


def _like_counts(plain: Floats) -> bool:
    if plain.shape[1] < COUNT_COLUMNS or plain.min() < -1e-6 or plain.max() > 1e15:
        return False
    # Filled gaps need not be whole.
    whole = all(
        ((np.abs(one - one.round()) > 1e-4).sum(axis=0) <= (one > 1e-4).sum(axis=0) / 2).all() for one in _blocks(plain)
    )
    # Ratings, marks and pixels are whole too, but their columns have like means or share a ceiling.
    means, highs = plain.mean(axis=0), plain.max(axis=0)
    # A price beside rooms and years would be the whole total, and nothing that is counted is as steady as a year.
    if means.max() > 0.8 * means.sum() or (plain.min(axis=0) > np.maximum(1_000, 0.9 * highs)).any():
        return False
    return bool(whole and means.max() > 3 * np.quantile(means, 0.25) and np.mean(highs > highs.max() - 0.5) < 0.2)


def _derived(plain: Floats, names: list[str], table: Table, recipe: Recipe) -> Iterator[Notice]:
    if recipe.even_totals or not 3 <= len(names) <= min(REGRESSED_COLUMNS, len(plain) / 2 - 5):
        return
    unit = standardised(_within_one(plain))
    correlations = np.einsum("ij,ik->jk", unit, unit) / len(unit)  # `@` would wake threads that cost ten times this
    left, found, exact = np.flatnonzero(unit.any(axis=0)).tolist(), list[int](), True
    repeated, most, signed = copies(unit), MOST_DERIVED, (plain.min(axis=0) < -1e-9) & (plain.max(axis=0) > 0)
    sizes = _within_one(plain).std(axis=0) * np.abs(plain).max(axis=0)
    left = [j for j in left if j not in repeated]  # a copy would hide its total, and one of the parts be blamed
    while (at := _most_derived(correlations[np.ix_(left, left)], len(unit), signed[left], sizes[left])) is not None:
        if (residual := _usual_residual(unit[:, left], correlations[np.ix_(left, left)], at)) > USUAL_RESIDUAL:
            break
        exact &= residual < EXACT_RESIDUAL
        found.append(left.pop(at))
        if len(found) == MOST_DERIVED + 1:  # as where a questionnaire comes with the score of each scale
            most = int(np.count_nonzero(np.linalg.eigvalsh(correlations) < UNEXPLAINED * 2))
        if len(found) > most or most > max(MOST_DERIVED, DERIVED_SHARE * len(names)):
            return
    # In spectra and time series most columns still follow from the others, and only an exact total stands out.
    still = np.count_nonzero(_inverse(correlations[np.ix_(left, left)]).diagonal() > 1 / UNEXPLAINED)
    if found and (exact or still <= max(MOST_DERIVED, len(left) / 2)):
        derived = [names[j] for j in sorted(found)]
        ranks = [names[j] for j in left if RANK_LIKE_NAME.search(names[j]) and abs(correlations[j, found]).max() > 0.5]
        fix = Fix(say("checks.leave_out", names=derived + ranks), role_edits(table, recipe, derived + ranks, "ignored"))
        message = say("checks.derived_and_ranks" if ranks else "checks.derived", names=derived, ranks=ranks)
        yield Notice(message, "features", [fix], warning=True)


def _usual_residual(unit: Floats, correlations: Floats, at: int) -> float:
    """A few giant rows give any column a high R squared, so its median residual must be small too."""
    inverse, column = _inverse(correlations)[at], unit[:, at]
    residuals = unit @ inverse / inverse[at]
    residual, spread = (np.median(np.abs(one - np.median(one))) for one in (residuals, column))
    return float(residual / (spread or 1))


def _inverse(correlations: Floats) -> Floats:
    """Its diagonal is 1 / (1 - R squared), for each column on the others. The ridge lets exact sums through."""
    return np.linalg.inv(correlations + 1e-10 * np.eye(len(correlations))).astype(float)


def _most_derived(correlations: Floats, rows: int, signed: Mask, deviations: Floats) -> int | None:
    """The position of a column that several others determine. The parts of a total follow from the rest too."""
    identity = np.eye(count := len(correlations))
    inverse = _inverse(correlations)
    unexplained = (rows - 1) / (rows - count) / inverse.diagonal()  # 1 - adjusted R squared
    by_one_column = 1 - np.square(correlations - identity).max(axis=1, initial=0)
    suspects = np.flatnonzero(unexplained < np.minimum(UNEXPLAINED, by_one_column / 20))
    slopes = (identity - inverse / inverse.diagonal()[:, None])[suspects]
    up, down = slopes.max(axis=1, initial=0), -slopes.min(axis=1, initial=0)
    rises, falls = up > np.maximum(0.02, down / 5), down > 0.02
    # A sum rises with all its parts. Shares of a whole only fall with each other, and none of them is the derived one.
    # But a column of either sign, between amounts that have one, is their difference.
    differences = falls & signed[suspects] & ~((np.abs(slopes) > 0.02) & signed).any(axis=1)
    # Any other formula can be solved for each of its columns, and the computed one is usually added last.
    weights = np.where(slopes > 0.02, slopes / deviations, np.nan)
    sums = ~falls & (np.fmax.reduce(weights, axis=1, initial=0) < 1.5 * np.fmin.reduce(weights, axis=1, initial=np.inf))
    order = np.where(sums, unexplained[suspects], -suspects)
    ranked = suspects[rises][np.lexsort((order[rises], ~sums[rises], ~differences[rises]))]
    return int(ranked[0]) if len(ranked) else None


def _blocks(sample: Floats) -> Iterator[Floats]:
    """A few columns at a time, which spares a table of genes many copies of itself."""
    width = max(1, CHECKED_CELLS // len(sample))
    return (sample[:, start : start + width] for start in range(0, max(sample.shape[1], 1), width))


def _skewness(sample: Floats) -> Floats:
    units = (standardised(_within_one(block)) for block in _blocks(sample))
    return np.concatenate([np.mean(unit * unit * unit, axis=0) for unit in units])


def _skewed(raw: Floats, names: list[str], recipe: Recipe) -> Iterator[Notice]:
    if not names or len(raw) < 20:
        return
    skew = _skewness(raw)
    suspects = np.flatnonzero((skew > MARKED_SKEW) & (raw.min(axis=0) > -1e-13 * np.abs(raw).max(axis=0)))
    values = np.maximum(raw[:, suspects], 0)
    values[values < 1e-12 * values.max(axis=0)] = 0  # as they were before scaling
    offsets = (values.min(axis=0) < 1e-9).astype(float)
    if recipe.fits_log_offsets:
        offsets[offsets > 0] = [fitting_offset(column) for column in values.T[offsets > 0]]
    logged = np.log(values + offsets)
    mended = suspects[np.abs(_skewness(logged)) < np.clip(MARKED_SKEW, skew[suspects] / 3, skew[suspects] / 2)]
    if (skew[mended] > HEAVY_SKEW).any():
        helped = [names[j] for j in mended]
        already = [] if isinstance(recipe.log, bool) else list(recipe.log)
        fix = Fix(say("checks.take_logs"), {"log": [*already, *helped]})
        key = "skewed" if np.count_nonzero(skew > HEAVY_SKEW) <= 2 * len(helped) else "skewed_among"
        yield Notice(say(f"checks.{key}", names=helped), "log", [fix], warning=True)


def _tails_off(counts: Floats) -> bool:
    return bool((np.diff(np.bincount(counts.round().astype(int))[:4]) < 0).all())


def _class_codes(raw: Floats, names: list[str], table: Table, recipe: Recipe) -> Iterator[Notice]:
    if len(raw) < 20 or len(names) < 2:
        return
    whole = np.concatenate([(np.abs(one - one.round()) < 1e-6).all(axis=0) for one in _blocks(raw)])
    whole &= np.ptp(raw, axis=0) > 0.5
    small = np.flatnonzero(whole & (np.abs(raw.min(axis=0) - 0.5) < 0.6) & (raw.max(axis=0) < 12.5))
    consecutive = [j for j in small if len(np.unique(raw[:, j].round())) == round(np.ptp(raw[:, j])) + 1]
    # Among counts or ratings such a column is ordinary; alone among measurements, or so named, it is suspect.
    alone = np.count_nonzero(whole) == 1 or (len(consecutive) == 1 and consecutive[0] in (0, len(names) - 1))
    # Among sparse counts, "group" or "type" is one more word that is counted. A class would stand at either end.
    mostly_zero = np.concatenate([(np.abs(one) < 0.5).mean(axis=0) > 0.5 for one in _blocks(raw)])
    if np.count_nonzero(whole & mostly_zero) >= max(COUNT_COLUMNS, len(names) / 2):
        consecutive = [j for j in consecutive if j in (0, len(names) - 1) or raw[:, j].min() > 0.5]
    if codes := [
        names[j]
        for j in consecutive
        if (
            (
                alone
                and not (raw[:, j].max() > 3.5 and (mostly_zero[j] or _tails_off(raw[:, j])))
                and not (RATING_LIKE_NAME.search(names[j]) or PLURAL.search(names[j]))
            )
            or CLASS_LIKE_NAME.search(names[j])
        )
        and not (table.by_name[names[j]].coding or COUNT_LIKE_NAME.search(names[j]) or AGE.fullmatch(names[j]))
    ]:
        fix = Fix(say("checks.use_as_group"), role_edits(table, recipe, codes, "group"))
        yield Notice(say("checks.class_code", names=codes), "features", [fix], warning=True)
