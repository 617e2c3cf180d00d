"""The small tables that describe a result, for the workbook and the report."""

from collections.abc import Iterator
from math import isfinite

import numpy as np

from ..analysis import Analysis
from ..base import Message, say
from ..charts.numbers import Sheet as Sheet
from ..charts.numbers import component_titles, has_loading_table, loading_table, row_contributions, scale_table
from ..charts.segment_tables import cluster_titles
from ..explain.components import contributions
from ..explain.names import cluster_word
from ..explain.profiles import profiles
from ..explain.stages import scree
from ..pipeline import clustering, embedding, prepared, reducer, table

MOST_CONTRIBUTING_ROWS = 1_000


def result_sheets(analysis: Analysis) -> Iterator[Sheet]:
    fit, features, titles = analysis[embedding], analysis[prepared].features, component_titles(analysis)
    if fit.variances is not None:
        yield from _variance_sheets(analysis, titles)
    if has_loading_table(analysis):
        yield loading_table(analysis)
    if reducer(analysis.recipe).builds_scales:
        yield scale_table(analysis)
    by_feature = {
        "weights": fit.weights if fit.communalities is None else None,  # a factor is no sum of the columns
        "loadings": fit.loadings,
        "structure": fit.structure if fit.oblique else None,
        "column_points": fit.column_points,
        "contributions": None if fit.column_points is None else contributions(fit),
    }
    for name, values in by_feature.items():
        if values is not None and not fit.of_points:
            rows = [[feature, *line] for feature, line in zip(features, values.T.tolist(), strict=True)]
            yield Sheet(name, [say("export.head.column"), *titles], rows, decimals=3)
    if fit.row_masses is not None:
        yield row_contributions(analysis, list(range(len(titles))), MOST_CONTRIBUTING_ROWS)


def _variance_sheets(analysis: Analysis, titles: list[str]) -> Iterator[Sheet]:
    fit, variances = analysis[embedding], analysis[scree]
    assert fit.shares is not None
    total = variances.sum()
    method, keys = reducer(analysis.recipe), ("component", "variance", "share", "cumulative")
    head: list[str | Message] = [method.worded(say(f"export.head.{key}")) for key in keys]

    def sheet(name: str, labels: list[str], shares: np.ndarray) -> Sheet:
        numbers = np.column_stack([shares * total, shares, shares.cumsum()]).tolist()
        return Sheet(name, head, [[label, *line] for label, line in zip(labels, numbers, strict=True)], (2, 3))

    prefix = method.prefix if fit.communalities is None else "PC"  # the scree is not of factors
    codes = [f"{prefix}{number + 1}" for number in range(len(variances))]
    if fit.options.rotated or fit.communalities is not None:  # either shares the variance out anew
        yield sheet("unrotated", codes, variances / total)
        yield sheet("variance", titles, fit.shares)
    else:
        yield sheet("variance", titles + codes[len(titles) :], variances / total)


def profile_sheet(analysis: Analysis) -> Sheet:
    found, described, titles = analysis[clustering], analysis[profiles], cluster_titles(analysis)
    numbers = list(titles)
    means = np.vstack([described.known_means[numbers], described.moments.overall_means]).T
    ratios = {column.name: column.ratio for column in analysis[table].columns if column.ratio}
    by_feature = zip((ratios.get(name, name) for name in described.features), means.tolist(), strict=True)
    rows = [
        [say("export.head.rows"), *np.bincount(found.labels)[numbers].tolist(), len(found.labels)],
        *([feature, *(mean if isfinite(mean) else None for mean in line)] for feature, line in by_feature),
    ]
    evened = analysis[prepared].transform.row_totals
    note = say("clusters.evened", total=evened.total) if evened else None
    head: list[str | Message] = [say("export.head.mean"), *titles.values(), say("export.head.all")]
    return Sheet(f"{cluster_word(analysis)}_profiles", head, rows, note=note)
