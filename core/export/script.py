"""The analysis as a Python script or notebook that needs no Dimlens.

A method's lines are in templates/<method>.py.jinja. A reducer's turn `values` into `scores`; a clusterer's turn
`points` into `labels`. Each is given its resolved options as `options`.
"""

import hashlib
import re
import sys
from dataclasses import dataclass
from importlib.metadata import version
from itertools import compress
from typing import Any

import numpy as np
import orjson

from ..analysis import Analysis
from ..explain.names import SAME_CLUSTER_DISTANCE, cluster_names
from ..messages import say
from ..pipeline import clustering, component_codes, embedding, prepared, table, table_identity
from ..prepare.prepared import SetAside
from ..prepare.roles import columns_with
from ..prepare.totals import SAME_SHARE
from ..recipe import Filter
from ..table import Column
from .literals import literal
from .project import NoFile, original_file
from .rows import saved_groups
from .script_reading import reading_steps
from .templating import TEMPLATES

LISTED_NUMBERS = 2_000  # the most that a starting point may take
LISTED_FEATURES = 100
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


def script(analysis: Analysis, picture: Picture, language: str = "en") -> str:
    return _render(analysis, picture, language, in_notebook=False)


def notebook(analysis: Analysis, picture: Picture, language: str = "en") -> bytes:
    opening, *parts = _CELL.split(_render(analysis, picture, language, in_notebook=True))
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


def _render(analysis: Analysis, picture: Picture, language: str, in_notebook: bool) -> str:
    with original_file(analysis.dataset).open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    recipe, fit = analysis.recipe, analysis[embedding]
    for method in [recipe.reduce.method, *[recipe.cluster.method] * recipe.clustered]:
        if f"{method}.py.jinja" not in TEMPLATES.list_templates():
            raise NoFile(say("script.no_template", method=say(f"{method}.title")))
    features = [column.name for column in columns_with("feature", analysis[table], recipe)]
    label = next((column.name for column in columns_with("label", analysis[table], recipe)), None)
    others = [name for name in (*(rule.column for rule in recipe.filters), picture.colour, label) if name]
    codes = component_codes(analysis)
    text = TEMPLATES.get_template("script.py.jinja").render(
        t=lambda key, **values: say(f"script.{key}", **values).text(language),
        version=version("dimlens"),
        in_notebook=in_notebook,
        file_name=analysis.dataset.name,
        checksum=checksum,
        features=features,
        not_features=_not_features(analysis, features),
        others=[name for name in dict.fromkeys(others) if name not in features],
        label=label,
        picture=picture,
        recipe=recipe,
        fit=fit,
        fit_notes={notice.message.key for notice in fit.notices},
        codes=codes,
        flipped=[code for n, code in enumerate(codes, 1) if n in recipe.flip and fit.variances is not None],
        parts=np.round(fit.weights, 10) if fit.weights is not None and fit.weights.size <= LISTED_NUMBERS else None,
        **reading_steps(analysis, [*features, *others]),
        **_rows(analysis),
        **_preparing(analysis, features),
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


def _not_features(analysis: Analysis, features: list[str]) -> list[str] | None:
    """Reshaping can make thousands of columns, which are better given by what they leave out."""
    read, chosen = analysis[table], set(features)
    if not (read.reading.transpose or read.reading.pivot) or len(features) <= LISTED_FEATURES:
        return None
    in_order = [name for name in read.by_name if name in chosen] == features
    others = [name for name in read.by_name if name not in chosen]
    return others if in_order and len(others) < len(features) else None


def _rows(analysis: Analysis) -> dict[str, Any]:
    read, recipe, identity = analysis[table], analysis.recipe, table_identity(analysis)
    tests = [_test(read.by_name[rule.column], rule) for rule in recipe.filters]
    return {
        "totals": [] if recipe.keep_totals else read.total_rows + 1,
        "by_hand": np.flatnonzero(recipe.set_aside.mask(read.row_count, identity)) + 1,
        "tests": [test for test in tests if test],
        "infinite": (analysis[prepared].set_aside == SetAside.infinite).any(),
        "used_count": len(analysis[prepared].rows),
        "groups": {f"group: {name}": np.flatnonzero(members) + 1 for name, members in saved_groups(analysis).items()},
    }


def _test(column: Column, rule: Filter) -> str:
    cells, tests = f"table[{literal(column.name)}]", []
    if rule.values:
        values: Any = list(rule.values)
        if column.numbers is not None:
            levels, codes = column.levels
            chosen = [code for code, level in enumerate(levels) if level in rule.values]
            values = np.unique(column.numbers[np.isin(codes, chosen) & np.isfinite(column.numbers)])
        tests.append(f"{cells}.isin({literal(values)})")
    tests += [f"{cells}.{sign}({at!r})" for sign, at in (("ge", rule.low), ("le", rule.high)) if at is not None]
    test = " & ".join(tests)
    return f"~({test})" if test and rule.exclude else test


def _preparing(analysis: Analysis, features: list[str]) -> dict[str, Any]:
    data = analysis[prepared]
    transform, told = data.transform, {notice.message.key: notice.message.values for notice in data.notices}
    sparse = told.get("prepare.sparse_columns", {}).get("names", [])
    kept = {*transform.sources, *sparse}
    is_level = [level is not None for level in transform.levels]
    by_name, summed = analysis[table].by_name, {*sparse, *(transform.evening.names if transform.evening else features)}
    return {
        "transform": transform,
        "unsummed": [name for name in features if name not in summed and by_name[name].numbers is not None],
        "same_share": SAME_SHARE,
        "sparse": sparse,
        "constant": not kept.issuperset(features),
        "narrow": "scaling.narrow" in told,
        "logged": list(compress(transform.sources, transform.logged)),
        "all_logged": transform.logged.all(),
        "categories": list(dict.fromkeys(compress(transform.sources, is_level))),
        "values_width": len(data.features),
        "number_count": is_level.count(False),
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
    used = set(analysis[prepared].features)
    names = [
        [name.text, {feature: mean for feature, mean in name.looks_like.items() if feature in used}]
        for _, name in sorted(cluster_names(analysis).items())
    ]
    return {
        "found": found,
        "found_notes": {notice.message.key for notice in found.notices},
        "centres": centres,
        "same_points": same_points,
        "cluster_names": names,
        "same_cluster": SAME_CLUSTER_DISTANCE,
    }
