"""Whether a table that has just come in is opened, offered or refused."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from ..analysis import Analysis, Pending
from ..base import Message, Notice, UserError, say
from ..choose.roles import columns_with
from ..choose.suited import with_default_method
from ..dataset import Dataset
from ..pipeline import prepared, table
from ..recipe import Recipe, with_edits
from ..table import Table
from ..view.state import opening
from .visitor import Visitor

ROWS_LOOKED_AT = 1000


def open_upload(visitor: Visitor, dataset: Dataset, problem: UserError | None) -> dict[str, Any]:
    """Only a table that can be analysed as it is replaces the open one unasked."""

    def offer(message: Message, label: Message, edits: dict[str, Any]) -> dict[str, Any]:
        language = visitor.language
        return {"message": message.text(language), "offer": {"label": label.text(language), "edits": edits}}

    opened = opening(dataset.id) | {"screen.tab": "map"}
    if problem:
        return offer(problem.notice.message, say("page.adjust_reading"), opened | {"screen.dialog": "reading"})
    analysis = visitor.services.analysis(visitor.owner, dataset.id, Recipe())
    if (obstacle := _obstacle(analysis)) is None:
        kept = visitor.services.stored_once(visitor.owner, dataset, afresh=True)
        return {"edits": opened | {"dataset": kept}, "message": visitor.expiry_note(kept)}
    message = say("hosting.upload.not_opened", name=dataset.name, problem=obstacle.message)
    if not obstacle.fixes and _only_words(analysis[table]):
        visitor.services.delete(visitor.owner, dataset.id)
        raise UserError(say("hosting.upload.only_words", name=dataset.name))
    opened["dataset"] = visitor.services.stored_once(visitor.owner, dataset, afresh=True)
    if obstacle.fixes:
        fix = obstacle.fixes[0]
        return offer(message, fix.label, opened | {"recipe": with_edits({}, fix.edits)})
    return offer(message, say("hosting.upload.anyway"), opened)


def _obstacle(analysis: Analysis) -> Notice | None:
    """Why there is nothing to analyse. A table with features that is slow to prepare is taken on trust."""
    try:
        with suppress(Pending):
            analysis = analysis.with_recipe(with_default_method(analysis[table], analysis.recipe))
            if not columns_with("feature", analysis[table], analysis.recipe):
                analysis.patience = float("inf")  # it is refused at once, however large
            analysis[prepared]
    except UserError as error:
        return error.notice
    return None


def _only_words(read: Table) -> bool:
    """No other reading and no choice of columns would help: there is no digit in its first rows, and no category."""
    rows = np.arange(min(read.row_count, ROWS_LOOKED_AT))
    cells = (cell for column in read.columns for cell in column.texts(rows))
    has_categories = len(read.columns) > 1 and any(column.kind == "category" for column in read.columns)
    return not has_categories and not any(re.search(r"\d", cell) for cell in cells)
