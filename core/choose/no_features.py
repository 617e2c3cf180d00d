"""Why a table has no column to analyse, and the ways out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base import Fix, Notice, UserError, say
from ..reading.columns.ordered import likely_order
from ..recipe import Recipe
from ..table import Column, Table
from .dormant import suggested_roles
from .roles import columns_with, role_edits

LEAST_ITEMS, STRAY_NUMBERS = 3, 4
PROSE_LENGTH = 30  # characters in the average cell
# Three words, or kana that join two.
PHRASE = re.compile(r"[^\W\d] [^\W\d]+ [^\W\d]|[ァ-ー一-龥][ぁ-ん]+[ァ-ー一-龥、。]")
SEPARATOR = re.compile(r"[,;|\t]")


def no_features(table: Table, recipe: Recipe) -> UserError:
    if table.row_count < 2:
        return UserError(say("prepare.too_few_rows", rows=table.row_count), "reading")
    if any(column.role == "feature" for column in table.columns):
        fix = Fix(say("prepare.default_columns"), suggested_roles(table, recipe))
        return UserError(say("prepare.none_chosen"), "features", [fix])
    groups = [column.name for column in columns_with("group", table, recipe)]
    edits = {"reduce": {"method": "mca"}} if recipe.features is None else role_edits(table, recipe, groups, "feature")
    if recipe.features is None and sum(not table.by_name[name].outcome for name in groups) < 2:
        edits |= role_edits(table, recipe, groups, "feature")  # MCA would not take an outcome unasked
    fixes = [Fix(say("prepare.use_categories"), edits), *_number_answers(table, recipe)] if len(groups) > 1 else []
    if not fixes and (prose := next((one for one in table.columns if _is_prose(one, len(table.columns) == 1)), None)):
        return UserError(say("prepare.only_texts", name=prose.name), "features")
    if numeric := [column for column in table.columns if column.kind == "number"]:
        reasons = [say("prepare.column_and_reason", name=c.name, reason=c.reason or "") for c in numeric[:3]]
        return UserError(say("prepare.no_measurements", reasons=reasons), "features", fixes)
    return UserError(say("prepare.no_numbers"), "features", fixes)


def unanalysed_texts(table: Table, features: Sequence[Column]) -> list[Notice]:
    """A table of texts with a few stray numbers or categories opens on those, which is hardly what was wanted."""
    columns = table.columns if len(features) <= STRAY_NUMBERS else ()
    thin = len(features) == 1 or (len(features) == 2 and all(one.numbers is None for one in features))
    prose = next((one for one in columns if _is_prose(one, alone=False) and (thin or one.role != "label")), None)
    return [Notice(say("prepare.only_texts", name=prose.name), "features", warning=thin)] if prose else []


def _is_prose(column: Column, alone: bool) -> bool:
    filled = column.kind == "text" and column.absent()[:50].mean() < 0.8
    texts = column.texts(np.flatnonzero(~column.absent()[:50])) if filled else []
    worded = 2 * sum(bool(PHRASE.search(text)) for text in texts) > len(texts)
    if alone:  # a single column of long cells may be a table read with the wrong separator
        return worded and not all(map(SEPARATOR.search, texts))
    return worded or sum(map(len, texts)) > PROSE_LENGTH * len(texts)


def _number_answers(table: Table, recipe: Recipe) -> list[Fix]:
    """For a questionnaire of yes and no. Two answers correlate alike whichever numbers they get."""
    items = defaultdict(list)
    for column in columns_with("group", table, recipe):
        if column.kind == "category" and len(column.levels[0]) == 2:
            items[tuple(sorted(column.levels[0]))].append(column.name)
    answers, names = max(items.items(), key=lambda item: len(item[1]), default=((), []))
    if len(names) < LEAST_ITEMS:
        return []
    low, high = likely_order(answers)
    edits: dict[str, Any] = {"reading.codings": recipe.reading.codings | {name: {low: 1, high: 2} for name in names}}
    edits["reading.as_written"] = [name for name in recipe.reading.as_written if name not in names] or None
    if recipe.features is not None or recipe.roles.keys() & names:
        edits |= role_edits(table, recipe, names, "feature")
    return [Fix(say("prepare.number_answers", low=low, high=high), edits)]
