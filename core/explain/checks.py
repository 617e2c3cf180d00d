"""Traits of the data that would mislead, each with its fix."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from ..base import Fix, Floats, Ints, Notice, sample_rows, say
from ..choose.roles import role_edits, telling_names
from ..kernels.moments import centred_product, deviations, over_centred_blocks
from ..prepare.matrix import fitting_offset
from ..prepare.prepared import Prepared
from ..reading.columns.copies import FEW_COLUMNS, copies, standardised
from ..recipe import Recipe
from ..reduce import REDUCERS
from ..reduce.method import Embedding
from ..table import AGE, Table

CHECKED_CELLS = 150_000
DOMINANT_SHARE = 0.9
FAR_DISTANCES = 3  # times the median distance from the mean
FEWEST_FOR_A_SLIP, SLIP_TIMES = 30, 5  # rows; and times as far from the median as any other value
FAR_SHARE = 0.05  # of all the variance
HEAVY_SKEW, MARKED_SKEW = 2.5, 1.5  # the first raises the check, and its fix takes the second too
COUNT_COLUMNS = CROSS_TABLE_ROWS = 20
LONGEST_NAME = 80  # characters
FOLLOWS_TOTALS = 0.8  # correlation
UNEXPLAINED = 0.005  # 1 - R squared
USUAL_RESIDUAL = 0.05  # its median, over the column's median deviation
EXACT_RESIDUAL = 1e-6
REGRESSED_COLUMNS = 200
MOST_DERIVED, DERIVED_SHARE = 3, 0.2  # more, up to that share of the columns, only if the rest are free of each other
RANK_LIKE_NAME = re.compile(r"rank|place|position|順位|ランク", re.I)
CLASS_LIKE_NAME = re.compile(
    r"(class(es)?|label|target|type|group|category|cluster|origin|digit)(?![a-z])|区分|分類|種別|群|クラス(?!ター)",
    re.I,
)
COUNT_LIKE_NAME = re.compile(r"^(n|nb|num|number)[ ._]|((?<![a-z])count|size|children|kids)$|数$", re.I)
RATING_LIKE_NAME = re.compile(r"satisf|rating|score|stars|満足|評価|点数", re.I)
PLURAL = re.compile(r"[a-z]{2}[^\Wsui](?<!speci.)s$", re.I)  # bedrooms and gears are counted
SHARE_LIKE_NAME = re.compile(r"[%％]|percent|割合|率$", re.I)  # shares have no place in a row's total

Outlier = tuple[int, str, dict[str, object]]  # the row, and the key and numbers of what is said about it


def data_checks(table: Table, data: Prepared, fit: Embedding, recipe: Recipe, table_identity: str) -> list[Notice]:
    if data.no_sample:
        return [] if data.totals is None else list(_owning_outlier(table, data, fit, recipe, table_identity))
    numeric = np.flatnonzero([level is None for level in data.transform.levels])
    if data.transform.by_row:  # the other checks read each column by itself, and these are mixed along the rows
        return [*_leaking_truth(data, table, recipe), *_owning_outlier(table, data, fit, recipe, table_identity)]
    if not len(numeric):
        return list(_owning_outlier(table, data, fit, recipe, table_identity))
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
        *_owning_outlier(table, data, fit, recipe, table_identity),
        *(() if any(map(SHARE_LIKE_NAME.search, names)) else _uneven_totals(plain, fit, rows, recipe)),
        *_duplicates(sample, names, table, recipe),
        *_derived(plain, names, table, recipe),
        *_skewed(raw if unlogged.all() else raw[:, unlogged], np.compress(unlogged, names).tolist(), recipe),
        *_class_codes(raw, names, table, recipe),
    ]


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


def _owning_outlier(table: Table, data: Prepared, fit: Embedding, recipe: Recipe, identity: str) -> Iterator[Notice]:
    if len(data.rows) < 6:
        return
    # A map of neighbours draws a far row beside its nearest ones, so there it is looked for in the data.
    found = _row_owning_a_component(fit) if REDUCERS[recipe.reduce.method].keeps_distances else _far_row(data.values)
    if data.totals is not None:
        found = _row_owning_inertia(fit)
    elif not data.transform.by_row:
        found = chain(found, _row_owning_a_column(data))
    for row, key, numbers in islice(found, 1):
        chosen = recipe.set_aside.mask(table.row_count, identity)
        chosen[data.rows[row]] = True
        fix = Fix(say("checks.set_aside"), {"set_aside": recipe.set_aside.replaced(chosen, identity)})
        (name,) = telling_names(table, recipe, data.rows[[row]])
        if len(name) > LONGEST_NAME:  # a whole text would bury the warning
            name = f"“{name[: LONGEST_NAME // 2].rstrip()}…” (#{data.rows[row] + 1})"
        yield Notice(say(key, name=name, **numbers), "set_aside", [fix], warning=True)


def _row_owning_a_component(fit: Embedding) -> Iterator[Outlier]:
    for number, column in enumerate(fit.scores.T[:3], 1):
        centred = column - column.mean()
        row = int(np.abs(centred).argmax())
        if share := _owned_share(centred, row):
            yield row, "checks.outlier" if number <= 2 else "checks.unseen_outlier", {"share": share, "number": number}


def _row_owning_inertia(fit: Embedding) -> Iterator[Outlier]:
    """By its contribution, since rows weigh by their totals. A cross-table's few rows are each meant to matter."""
    if fit.row_masses is None or len(fit.scores) < CROSS_TABLE_ROWS:
        return
    for number, column in enumerate(fit.scores.T[:2] * np.sqrt(fit.row_masses), 1):
        if share := _owned_share(column, row := int(np.abs(column).argmax())):
            yield row, "checks.heavy_row", {"share": share, "number": number}


def _row_owning_a_column(data: Prepared) -> Iterator[Outlier]:
    """A slip such as an age of 5555 flattens its column, which then takes no part in any axis that is shown."""
    if len(data.rows) < FEWEST_FOR_A_SLIP or len(data.features) > FEW_COLUMNS:
        return
    centres = np.median(data.values[:: 1 + len(data.rows) // 1000], axis=0)
    for name, column, centre in zip(data.features, data.values.T, centres, strict=True):
        offsets = np.abs(column - centre)
        row = int(offsets.argmax())
        farthest, offsets[row] = offsets[row], 0
        if farthest > SLIP_TIMES * offsets.max() and np.count_nonzero(offsets) > len(offsets) / 4:
            share = 1 / (1 + np.square(offsets / farthest).sum())
            if share > 0.5:
                yield row, "checks.far_value", {"column": name}


def _far_row(values: Floats) -> Iterator[Outlier]:
    mean = values.mean(axis=0)
    squares = np.concatenate(over_centred_blocks(values, mean, lambda _, block: np.einsum("ij,ij->j", block, block)))
    row = int(squares.argmax())
    share, direction = squares[row] / squares.sum(), (values[row] - mean) / np.sqrt(squares[row])
    # In a wide table every row owns its direction, so it must also be far out, and matter to the whole.
    far = squares[row] > FAR_DISTANCES**2 * np.median(squares) and share > FAR_SHARE
    if far and _owned_share(centred_product(values, mean, direction[None])[:, 0], row):
        yield row, "checks.far_row", {"share": share}


def _owned_share(centred: Floats, row: int) -> float | None:
    """A row's share of the variance along one direction, if that is beyond chance."""
    count = len(centred)
    share = 1 / float(np.sum((centred / centred[row]) ** 2)) if centred[row] else 0.0
    # Chance alone gives the farthest of n rows a share near 2 ln(n) / n.
    return share if share > min(0.8, max(0.3, 5 * np.log(count) / count)) else None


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


def _like_counts(plain: Floats) -> bool:
    if plain.shape[1] < COUNT_COLUMNS or plain.min() < -1e-6 or plain.max() > 1e15:
        return False
    # Filled gaps need not be whole.
    whole = all(
        ((np.abs(one - one.round()) > 1e-4).sum(axis=0) <= (one > 1e-4).sum(axis=0) / 2).all() for one in _blocks(plain)
    )
    # Ratings, marks and pixels are whole too, but their columns have like means or share a ceiling.
    means, highs = plain.mean(axis=0), plain.max(axis=0)
    return bool(whole and means.max() > 3 * np.quantile(means, 0.25) and np.mean(highs > highs.max() - 0.5) < 0.2)


def _derived(plain: Floats, names: list[str], table: Table, recipe: Recipe) -> Iterator[Notice]:
    if recipe.even_totals or not 3 <= len(names) <= min(REGRESSED_COLUMNS, len(plain) / 2 - 5):
        return
    unit = standardised(_within_one(plain))
    correlations = np.einsum("ij,ik->jk", unit, unit) / len(unit)  # `@` would wake threads that cost ten times this
    left, found, exact = np.flatnonzero(unit.any(axis=0)).tolist(), list[int](), True
    repeated, most = copies(unit), MOST_DERIVED
    left = [j for j in left if j not in repeated]  # a copy would hide its total, and one of the parts be blamed
    while (at := _most_derived(correlations[np.ix_(left, left)], len(unit))) is not None:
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


def _most_derived(correlations: Floats, rows: int) -> int | None:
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
    ranked = suspects[rises][np.lexsort((unexplained[suspects][rises], falls[rises]))]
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
    suspects = np.flatnonzero((skew > MARKED_SKEW) & (raw.min(axis=0) > -1e-9 * np.abs(raw).max(axis=0)))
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
        yield Notice(say("checks.skewed", names=helped), "log", [fix], warning=True)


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
            (alone and not (RATING_LIKE_NAME.search(names[j]) or PLURAL.search(names[j])))
            or CLASS_LIKE_NAME.search(names[j])
        )
        and not (table.by_name[names[j]].coding or COUNT_LIKE_NAME.search(names[j]) or AGE.fullmatch(names[j]))
    ]:
        fix = Fix(say("checks.use_as_group"), role_edits(table, recipe, codes, "group"))
        yield Notice(say("checks.class_code", names=codes), "features", [fix], warning=True)
