"""Which way round a table is analysed: as it is, or with its columns as the rows."""

from dataclasses import replace

import numpy as np

from ..base import Fix, Notice, arrow, say
from ..base.reading_options import Reading, Source
from ..base.settings import Limits
from ..table import Column, Table
from .cells.raw import Cells
from .columns.assemble import assemble
from .formats.genes import Layout, is_annotation, layout_of
from .reshape import heading_column, transposed


def oriented(table: Table, limits: Limits) -> Table:
    """A known layout is turned unless the recipe says otherwise. `reading.transpose` then says what was done."""
    asked = table.reading
    layout = layout_of(list(table.by_name)) if asked.todays_rules and asked.pivot is None else None
    annotations = (
        [one for one in table.columns[1:] if one.numbers is not None and is_annotation(one.name)] if layout else []
    )
    samples = sum(column.numbers is not None for column in table.columns[1:]) - len(annotations)
    certain = layout is not None and layout.certain
    by_default = asked.transpose is None and certain and samples > 1
    turn = bool(asked.transpose or (by_default and table.row_count < limits.max_columns))
    table = replace(table, reading=asked.model_copy(update={"transpose": turn}))
    if layout and turn:
        return _by_sample(table, layout, annotations, limits)
    if turn:
        return _turned(table, heading_column(table), limits)
    if by_default:
        notice = Notice(
            say("reading.too_long_to_transpose", limit=limits.max_columns), "reading.transpose", warning=True
        )
        table = replace(table, notices=(*table.notices, notice))
    if not certain:
        return table
    reason = say("reading.reason.annotation")
    label = replace(table.columns[0], role="label", reason=say("reading.reason.label"))
    others = (
        replace(one, role="ignored", reason=reason) if one in annotations or one.role == "label" else one
        for one in table.columns[1:]
    )
    return replace(table, columns=(label, *others))


def _by_sample(table: Table, layout: Layout, annotations: list[Column], limits: Limits) -> Table:
    assert table.source is not None
    heading = table.columns[0] if layout.certain else heading_column(table)
    left_out = [one for one in table.columns if one is not heading and (one.numbers is None or one in annotations)]
    kept = tuple(column for column in table.columns if column not in left_out)
    turned = _turned(replace(table, columns=kept), heading, limits)
    notices = []
    if layout.certain:
        undo = Fix(say("reading.fix.undo_transpose"), {"reading.transpose": False})
        notices.append(Notice(say(f"reading.layouts.{layout.name}"), "reading.transpose", [undo]))
    if left_out:
        notices.append(Notice(say("reading.annotations", names=[one.name for one in left_out]), "reading.transpose"))
    # Without those rows, a row's number means another sample than it did in format 1.
    part = f"{table.source.part} by sample" if annotations else table.source.part
    source = replace(table.source, by_sample=True, part=part)
    label, *genes = turned.columns
    genes = [_measurement(gene) for gene in genes]
    if layout.certain and "Sample" not in turned.by_name:
        label = replace(label, name="Sample")
    described = _descriptions(source, [one.name for one in kept if one is not heading], turned)
    return replace(turned, columns=(label, *described, *genes), source=source, notices=(*notices, *turned.notices))


def _measurement(gene: Column) -> Column:
    """A gene may be called SEX or ID, and its few counts may look like codes."""
    if (
        gene.role == "feature"
        or gene.numbers is None
        or not np.fmin.reduce(gene.numbers) < np.fmax.reduce(gene.numbers)
    ):
        return gene
    return replace(gene, role="feature", reason=None)


def _descriptions(source: Source, samples: list[str], turned: Table) -> list[Column]:
    """What the file says of the samples above the table. It may colour the map, but never moves it."""
    names = [name for name in source.descriptions if name not in turned.by_name]
    if not names:
        return []
    texts = ([source.descriptions[name].get(source.positions[sample], "") for sample in samples] for name in names)
    columns = assemble(names, [Cells(texts=arrow.strings(cells)) for cells in texts], Reading()).columns
    reason = say("reading.reason.description")
    return [replace(one, role="ignored", reason=reason) if one.role in ("feature", "label") else one for one in columns]


def _turned(table: Table, heading: Column | None, limits: Limits) -> Table:
    turned = assemble(*transposed(table, heading, limits), table.reading)
    # A row of words is unreadable only until it becomes a column.
    notices = [notice for notice in table.notices if turned.notices or notice.at != "reading.missing_codes"]
    if left_out := [column.name for column in table.columns if column.numbers is None and column is not heading]:
        notices.append(Notice(say("reading.left_out_of_transpose", names=left_out), "reading.transpose"))
    label = replace(turned.columns[0], role="label", reason=say("reading.reason.label"))
    others = (replace(column, role="ignored") if column.role == "label" else column for column in turned.columns[1:])
    return replace(turned, columns=(label, *others), source=table.source, notices=tuple(notices))
