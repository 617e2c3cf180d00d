"""The stages from bytes to clusters."""

import hashlib
import json
from dataclasses import replace
from itertools import compress
from typing import Any

from .analysis import Analysis, Stage, stage
from .base import Fix, Ints, Notice, Progress, UserError, say
from .base.distances import EUCLIDEAN, GIVEN, Distance
from .choose.measuring import scaling_for
from .choose.preparing import preparation, prepare_for_method
from .choose.roles import columns_with
from .choose.rows import gaps_by_row
from .choose.suitable import require_suitable
from .choose.takers import require_clusterer_takes
from .cluster import CLUSTERERS
from .cluster.method import Clusterer, Clustering
from .cluster.panel import most_kinds, panel_things
from .prepare.prepared import Prepared
from .recipe import Recipe
from .reduce import REDUCERS
from .reduce.axes import flipped_axes
from .reduce.method import Embedding, Reducer
from .shaping import file_table
from .shaping import table as table
from .space import Points
from .table import Table

CELLS_PREPARED_A_SECOND = 150e6


def reducer(recipe: Recipe) -> Reducer:
    return REDUCERS[recipe.reduce.method]


def clusterer(recipe: Recipe) -> Clusterer:
    if not recipe.clustered:
        raise UserError(say("pipeline.no_clustering"), "cluster.method")
    return CLUSTERERS[recipe.cluster.method]


def table_identity(analysis: Analysis) -> str:
    """Differs wherever a row number would mean another row. Recipes store it, so it must never change."""
    read = analysis[file_table]
    reading = read.reading
    # A file's rows are counted from the top, so trimming its end moves none of them.
    start = read.source.first_row if read.source and not reading.pivot else read.row_count
    shape = (
        analysis.dataset.digest,
        start,
        read.source.part if read.source else reading.sheet,
        bool(reading.transpose),
        reading.pivot and reading.pivot.model_dump(exclude={"combine"}),
        *filter(None, [reading.cases]),
    )
    return hashlib.sha256(json.dumps(shape).encode()).hexdigest()[:12]


def sheet_name(read: Table | None) -> str | None:
    """Where the file has several."""
    return read.reading.sheet if read and read.source and len(read.source.sheets) > 1 else None


def cell_count(analysis: Analysis) -> int:
    return analysis[table].row_count * len(analysis[table].columns)


def _preparing(analysis: Analysis) -> tuple[Any, ...]:
    # The features rather than the roles, so that choosing a label or a known answer refits nothing.
    features = [column.name for column in columns_with("feature", analysis[table], analysis.recipe)]
    parts = {
        "filters",
        "set_aside",
        "keep_totals",
        "missing",
        "even_totals",
        "log",
        "scaling",
        "low_counts",
        "most_variable",
    }
    return (
        table,
        features,
        preparation(analysis[table], analysis.recipe),
        analysis.recipe.applied_to(analysis[table]).model_dump(include=parts),
    )


@stage(_preparing, lambda a: cell_count(a) / CELLS_PREPARED_A_SECOND)
def prepared(analysis: Analysis, _: Progress) -> Prepared:
    return prepare_for_method(analysis[table], analysis.recipe, table_identity(analysis))


def _check_fit(analysis: Analysis) -> None:
    require_suitable(analysis[prepared], analysis[table], analysis.recipe)
    reducer(analysis.recipe).check(analysis[prepared], analysis.recipe.reduce)


@stage(
    lambda a: (prepared, a.recipe.reduce, a.recipe.seed),
    lambda a: reducer(a.recipe).seconds(a[prepared], a.recipe.reduce),
    _check_fit,
)
def fitted(analysis: Analysis, progress: Progress) -> Embedding:
    recipe = analysis.recipe
    return reducer(recipe).fit(analysis[prepared], recipe.reduce, recipe.seed, progress)


@stage(lambda a: (fitted, a.recipe.flip, a.recipe.component_names))
def embedding(analysis: Analysis, _: Progress) -> Embedding:
    """The fit, with each axis that the user flipped or named pointing their way."""
    fit = analysis[fitted]
    if not (flipped := flipped_axes(analysis.recipe, fit, analysis[prepared].features)):
        return fit
    return fit.reversed(flipped)


def space(recipe: Recipe) -> Stage[Any]:
    return fitted if recipe.cluster.on == "components" else prepared


def clusters_a_map(recipe: Recipe) -> bool:
    return space(recipe) is fitted and not reducer(recipe).keeps_distances


def points(analysis: Analysis) -> Points:
    """What is clustered."""
    return analysis[fitted].scores if space(analysis.recipe) is fitted else analysis[prepared].points


def clustered_distance(analysis: Analysis) -> Distance:
    """Components are coordinates, whatever distance they were made from."""
    return EUCLIDEAN if space(analysis.recipe) is fitted else analysis[prepared].distance


def filled_gaps(analysis: Analysis) -> Ints:
    """How many each prepared row had."""
    data, read = analysis[prepared], analysis[table]
    names = set(data.transform.sources) if data.transform.fill is not None else ()
    return gaps_by_row((read.by_name[name] for name in names), read.row_count)[data.rows]


def things_of_rows(analysis: Analysis) -> Ints | None:
    """In a panel, which thing each prepared row is of."""
    return panel_things(analysis[table], analysis[prepared].rows, analysis[prepared].points, analysis.recipe.seed)


def _check_sweep(analysis: Analysis) -> None:
    require_clusterer_takes(clustered_distance(analysis), analysis.recipe)
    clusterer(analysis.recipe).check(points(analysis), analysis.recipe.cluster)


@stage(
    lambda a: (space(a.recipe), a.recipe.cluster.model_dump(exclude={clusterer(a.recipe).tuned}), a.recipe.seed),
    lambda a: clusterer(a.recipe).sweep_seconds(points(a), a.recipe.cluster),
    _check_sweep,
)
def sweep(analysis: Analysis, progress: Progress) -> Any:
    recipe = analysis.recipe
    found = clusterer(recipe).sweep(points(analysis), recipe.cluster, recipe.seed, progress)
    if recipe.keeps_format_1 or (things := things_of_rows(analysis)) is None:
        return found
    return clusterer(recipe).suggesting_at_most(found, most_kinds(things))


@stage(lambda a: (sweep, a.recipe.cluster), lambda a: clusterer(a.recipe).cut_seconds(points(a), a.recipe.cluster))
def clustering(analysis: Analysis, _: Progress) -> Clustering:
    recipe = analysis.recipe
    if choose := clusterer(recipe).choose:
        features, things = analysis[prepared].points, things_of_rows(analysis)
        found = choose(points(analysis), features, filled_gaps(analysis), analysis[sweep], recipe.seed, things)
    else:
        found = clusterer(recipe).cut(points(analysis), analysis[sweep], recipe.cluster, recipe.seed)
    if rare := left_out_as_rare(analysis, found):
        left_out = say("clusters.rare_left_out", names=rare, n=len(rare))
        are_levels = space(recipe) is prepared and not analysis[table].by_name.keys() >= set(rare)
        notice = Notice(
            say("clusters.rare_levels", left_out=left_out) if are_levels else left_out,
            "cluster.method",
            for_the_record=say("clusters.rare_recorded", names=rare, n=len(rare)),
        )
        found = replace(found, notices=(*found.notices, notice))
    if clusters_a_map(recipe):
        message = say("pipeline.clustering_a_map", method=say(f"{recipe.reduce.method}.title"))
        fix = Fix(say("pipeline.cluster_features"), {"cluster.on": None})
        return replace(found, notices=(*found.notices, Notice(message, "cluster.on", [fix], warning=True)))
    return found


def left_out_as_rare(analysis: Analysis, found: Clustering) -> list[str]:
    if found.rare is None:
        return []
    columns = analysis[prepared].features if space(analysis.recipe) is prepared else component_codes(analysis)
    return list(compress(columns, found.rare))


def used_clusterer(analysis: Analysis) -> Clusterer:
    """The method that made the clusters: under Auto, the one that it chose."""
    return CLUSTERERS[analysis[clustering].options.method]


def component_code(recipe: Recipe, position: int) -> str:
    """PC1, PC2 and so on. Rotated components are no longer principal ones, and are RC1, RC2 as in R's psych."""
    return f"{reducer(recipe).rotated_prefix if recipe.reduce.rotated else reducer(recipe).prefix}{position + 1}"


def component_codes(analysis: Analysis) -> list[str]:
    return [component_code(analysis.recipe, position) for position in range(analysis[fitted].scores.shape[1])]


def idle_settings(recipe: Recipe) -> set[str]:
    """Those that the recipe keeps for other methods, and that must not be reported as used."""
    method = reducer(recipe)
    return {"scaling", "distance", "log", "even_totals"} if method.takes_counts or not method.takes_numbers else set()


def resolved_recipe(analysis: Analysis) -> Recipe:
    """The recipe with every automatic choice spelled out."""
    recipe, data = analysis.recipe.applied_to(analysis[table]), analysis[prepared]
    return recipe.model_copy(
        update={
            "reading": analysis[table].reading,
            "features": tuple(column.name for column in columns_with("feature", analysis[table], recipe)),
            # A distance can overrule the scaling that was asked for.
            "scaling": scaling_for(analysis[table], recipe) if data.distance in (GIVEN, EUCLIDEAN) else data.scaling,
            "distance": None if data.distance == GIVEN else data.distance.name,
            "reduce": analysis[fitted].options,
            "cluster": analysis[clustering].options if recipe.clustered else recipe.cluster,
        }
    )
