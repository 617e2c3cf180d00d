"""The analysis as a Python script or notebook that needs no Dimlens.

A method declares its lines as `script`. A reducer's turn `values` into `scores`; a clusterer's turn `points` into
`labels`. Each sees its resolved `options` and its result (`fit` or `found`), and adds what it needs to `packages`.
"""

import hashlib
import re
import sys
from collections import Counter
from dataclasses import dataclass
from importlib.metadata import version
from itertools import compress
from typing import Any

import numpy as np
import orjson

from ..analysis import Analysis
from ..base import say
from ..choose.roles import columns_with
from ..choose.rows import TOLERATED_LOSS, judges_gaps
from ..explain import same_cluster
from ..explain.names import cluster_names, directed_axes
from ..explain.profiles import profiles
from ..explain.scales import has_scale_scores, scale_code, scales
from ..pipeline import (
    clustering,
    component_codes,
    embedding,
    left_out_as_rare,
    prepared,
    reducer,
    table,
    table_identity,
    used_clusterer,
)
from ..prepare.by_row import ROW_SCALINGS
from ..prepare.gaps import ENOUGH_KNOWN, FEWEST_KNOWN, FITTED_ROWS, LEAST_EXPLAINED, ROUNDS
from ..prepare.totals import SAME_SHARE
from ..reading.cells.spelling import MISSING_TEXT
from ..reading.columns.totals import TOTAL_WORDS
from ..reduce.axes import SAME_AXIS_COSINE
from ..table import Column
from .rows import saved_groups
from .script_reading import TOTAL_ROWS, Call, column_types, deciding_columns, pandas_call, tidy_table
from .script_shaping import before_division, needs_second_file, shaping_values, to_be_read
from .supplementary import script_values
from .templating import TEMPLATES

LISTED_NUMBERS = 2_000  # the most that a starting point may take
TELLING_FEATURES = 60  # by which a named cluster is known again
_CELL = re.compile(r"^# %% (.*)\n", re.MULTILINE)
_IMPORT = re.compile(r"^(?:import|from) \w.*\n", re.MULTILINE)


@dataclass(frozen=True)
class Picture:
    """The map as it is on the screen."""

    axes: list[int]
    titles: dict[str, str]  # as Plotly shows them, by component code, and of the colours under "color"
    cluster_titles: dict[int, str]  # without the user's names, which the script places itself
    colour: str | None = None  # a column
    shaded: bool = False  # by its values, rather than a colour for each
    by_cluster: bool = False
    arrows: int = 0  # how many, at most
    labels: bool = False
    as_loadings: bool = False  # supplementary arrows are correlations


def reading_call(analysis: Analysis, picture: Picture) -> Call | None:
    """How the script reads the user's file. None where it reads the tidy table instead."""
    columns = _columns(analysis, picture)
    return None if needs_second_file(analysis, columns) else pandas_call(before_division(analysis), columns)


def script(analysis: Analysis, picture: Picture, data_path: str, language: str = "en") -> str:
    """`data_path` leads from the script to the file that it reads."""
    return _render(analysis, picture, data_path, language, in_notebook=False)


def notebook(analysis: Analysis, picture: Picture, data_path: str, language: str = "en") -> bytes:
    opening, *parts = _CELL.split(_render(analysis, picture, data_path, language, in_notebook=True))
    _, introduction, imports = opening.split('"""')
    sources = [introduction, imports, *(f"## {part}" if at % 2 == 0 else part for at, part in enumerate(parts))]
    kinds: list[dict[str, Any]] = [
        {"cell_type": "markdown"},
        {"cell_type": "code", "execution_count": None, "outputs": []},
    ]
    cells = [
        {"id": f"cell-{at}", "metadata": {}, "source": source.strip(), **kinds[at % 2]}
        for at, source in enumerate(sources)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    content = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells}
    return orjson.dumps(content, option=orjson.OPT_INDENT_2)


def _render(analysis: Analysis, picture: Picture, data_path: str, language: str, in_notebook: bool) -> str:
    recipe, fit = analysis.recipe, analysis[embedding]
    features = [column.name for column in columns_with("feature", analysis[table], recipe)]
    codes = component_codes(analysis)
    text = TEMPLATES.get_template("script.py.jinja").render(
        t=lambda key, **values: say(f"script.{key}", **values).text(language),
        version=version("dimlens"),
        language=language,
        in_notebook=in_notebook,
        packages=["pandas", "scikit-learn", "plotly"],
        data_path=data_path,
        features=features,
        label=_label(analysis),
        picture=picture,
        supplementary=script_values(analysis),
        recipe=recipe,
        fit=fit,
        reducing=TEMPLATES.from_string(reducer(recipe).script),
        same_map=fit.project is not None,
        codes=codes,
        parts=np.round(fit.weights, 10) if fit.weights is not None and fit.weights.size <= LISTED_NUMBERS else None,
        **_reading(analysis, picture, features),
        **_rows(analysis),
        **shaping_values(analysis, _columns(analysis, picture), language),
        **_preparing(analysis, features),
        **_directions(analysis, codes),
        **_scales(analysis),
        **_clusters(analysis),
    )
    return _with_imports_on_top(text)


def _with_imports_on_top(text: str) -> str:
    """So that each template can import what it uses."""
    found = set(_IMPORT.findall(text))
    standard = {line for line in found if line.split()[1] in sys.stdlib_module_names}
    groups = ["".join(sorted(lines, key=lambda line: (line[0] == "f", line))) for lines in (standard, found - standard)]
    opening, mark, rest = _IMPORT.sub("", text).partition("\n# %% ")
    return f"{opening.rstrip()}\n\n" + "\n".join(filter(None, groups)) + mark + rest


def _label(analysis: Analysis) -> str | None:
    return next((column.name for column in columns_with("label", analysis[table], analysis.recipe)), None)


def _columns(analysis: Analysis, picture: Picture) -> list[Column]:
    """All that the script uses."""
    names = (picture.colour, _label(analysis), *analysis.recipe.applied_to(analysis[table]).supplementary)
    shown = [analysis[table].by_name[name] for name in names if name]
    sources = filter(None, map(analysis[table].by_name.get, analysis[prepared].transform.sources))
    return to_be_read(analysis, [*deciding_columns(analysis), *sources, *shown])


def _reading(analysis: Analysis, picture: Picture, features: list[str]) -> dict[str, Any]:
    read, call = analysis[table], reading_call(analysis, picture)
    types, original = column_types(_columns(analysis, picture)), None
    if path := analysis.dataset.unchanged_file():
        with path.open("rb") as file:
            original = hashlib.file_digest(file, "sha256").hexdigest()
    numeric = {name for name in features if types[name] == "float64"}
    values = {"call": call, "original": original, "types": {name: types[name] for name in types if name not in numeric}}
    if call is None:
        checksum = hashlib.sha256(before_division(analysis)[tidy_table].data).hexdigest()
        return values | {"checksum": checksum, "total_rows": TOTAL_ROWS}
    marks = call.arguments.get("na_values", MISSING_TEXT)
    by_column = marks if isinstance(marks, dict) else {}
    usual = Counter(by_column.values()).most_common(1)[0][0] if by_column else marks
    levels = {level for column in read.columns if column.kind == "category" for level in column.levels[0]}
    return values | {
        "checksum": original,
        "missing": usual,
        "other_missing": {name: own for name, own in by_column.items() if own != usual},
        "texts": [column.name for column in deciding_columns(analysis) if column.numbers is None],
        "total_words": TOTAL_WORDS,
        "not_totals": sorted(level for level in levels if re.fullmatch(TOTAL_WORDS, level, re.IGNORECASE)),
    }


def _rows(analysis: Analysis) -> dict[str, Any]:
    read, recipe, identity = analysis[table], analysis.recipe, table_identity(analysis)
    return {
        "totals": [] if recipe.keep_totals else read.total_rows + 1,
        "by_hand": np.flatnonzero(recipe.set_aside.mask(read.row_count, identity)) + 1,
        "used_count": len(analysis[prepared].rows),
        "groups": {f"group: {name}": np.flatnonzero(members) + 1 for name, members in saved_groups(analysis).items()},
    }


def _preparing(analysis: Analysis, features: list[str]) -> dict[str, Any]:
    data, by_name = analysis[prepared], analysis[table].by_name
    by_row, row_totals = data.transform.by_row, data.transform.row_totals
    transform = data.transform.by_column
    used = {*transform.sources, *(row_totals.names if row_totals else ())}

    def costs_no_rows(column: Column) -> bool:
        """Whether it was left out before the rows were chosen, as one that is sparse or constant can be."""
        if column.numbers is None:
            return bool(column.absent()[data.rows].any())
        return row_totals is not None or not np.isfinite(column.numbers[data.rows]).all()

    return {
        "transform": data.transform,
        "distance": data.distance,
        "keeps_constant": by_row and data.scaling in ("none", *ROW_SCALINGS),
        "used_rows": data.rows + 1,
        "scaling": data.scaling,
        "left_out": [name for name in features if name not in used and costs_no_rows(by_name[name])],
        "thin_rows_go": judges_gaps(analysis.recipe),
        "tolerated_loss": TOLERATED_LOSS,
        "gap_fit": {
            "rows": FITTED_ROWS,
            "rounds": ROUNDS,
            "least_explained": LEAST_EXPLAINED,
            "known": (FEWEST_KNOWN, ENOUGH_KNOWN),
        },
        "same_share": SAME_SHARE,
        "logged": list(compress(transform.sources, transform.logged)),
        "all_logged": transform.logged.all(),
        "categories": transform.categories,
        "codes_as_categories": {name: names for name in transform.categories if (names := _code_names(by_name[name]))},
        "values_width": len(data.features),
        "number_count": transform.levels.count(None),
    }


def _code_names(column: Column) -> dict[float, str]:
    if column.numbers is None:
        return {}
    return dict(zip(np.unique(column.numbers[~column.absent()]).tolist(), column.levels[0], strict=True))


def _scales(analysis: Analysis) -> dict[str, Any]:
    if not has_scale_scores(analysis):
        return {"scales": {}}
    found, features = analysis[scales], analysis[prepared].features
    keys = {
        scale_code(analysis, factor): {
            features[j]: -1 if back else 1 for j, back in zip(one.items, one.reversed, strict=True)
        }
        for factor, one in found.by_factor.items()
    }
    pivots = {scale_code(analysis, factor): pivot for factor, pivot in (found.pivots or {}).items()}
    return {"scales": keys, "pivots": pivots}


def _directions(analysis: Analysis, codes: list[str]) -> dict[str, Any]:
    fit = analysis[embedding]
    marks = directed_axes(analysis) if fit.signed_axes else {}
    return {
        "flipped": [codes[position] for position in fit.flipped],
        "flipped_by_number": [codes[position] for position in fit.flipped if position not in marks],
        "directions": [mark.looks_like for mark in marks.values()],
        "same_axis": SAME_AXIS_COSINE,
    }


def _clusters(analysis: Analysis) -> dict[str, Any]:
    if not analysis.recipe.clustered:
        return {"found": None}
    found, centres = analysis[clustering], None
    # Centres mean nothing on a map that the script draws afresh.
    same_points = found.options.on == "features" or analysis[embedding].project is not None
    if found.centres is not None and found.centres.size <= LISTED_NUMBERS and same_points:
        spread = np.sqrt((found.inertia or 0) / len(found.labels) / found.centres.shape[1])
        centres = [
            [round(value, 6 - int(np.log10(spread))) if spread else value for value in row]
            for row in found.centres.tolist()
        ]
    return {
        "found": found,
        "clustering": TEMPLATES.from_string(used_clusterer(analysis).script),
        "centres": centres,
        "same_points": same_points,
        "rare": left_out_as_rare(analysis, found),
        "listed_numbers": LISTED_NUMBERS,
        "cluster_names": _named_clusters(analysis),
    }


def _named_clusters(analysis: Analysis) -> dict[str, Any] | None:
    """The names on the page, and what all its clusters look like."""
    if not (names := cluster_names(analysis)):
        return None
    described = analysis[profiles]
    moments = described.moments
    telling = np.argsort(-np.abs(moments.standard_scores[1:]).max(axis=0), kind="stable")
    known = telling[np.isfinite(moments.means[1:, telling]).all(axis=0)][:TELLING_FEATURES]
    offsets = same_cluster.log_offsets(analysis)
    return {
        "texts": {number: name.text for number, name in sorted(names.items())},
        "means": {described.features[j]: moments.means[1:, j] for j in known},
        "deviations": moments.overall_deviations[known],
        "rule": same_cluster,
        "offsets": {name: offsets[name] for name in (described.features[j] for j in known) if name in offsets},
        "least_outside": {
            number: round(same_cluster.LEAST_LEFT_OUTSIDE * float(np.mean(analysis[clustering].labels != number)), 4)
            for number in sorted(names)
        },
    }
