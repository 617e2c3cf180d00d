"""The stages from bytes to the table that is analysed."""

from .analysis import Analysis, stage
from .base import Message, Progress, UserError, say
from .base.reading_options import Reading
from .base.shape_options import Join
from .reading.formats.cost import unpacked_size
from .reading.read import read_table
from .recipe import Recipe
from .shape.divide import divide, measurements
from .shape.join import join
from .shape.rename import by_column, file_names, rename, renamed_reading
from .shape.shaped import shaped
from .table import Table

BYTES_READ_A_SECOND, CELLS_JOINED_A_SECOND = 50e6, 20e6


def file_reading(analysis: Analysis) -> Reading:
    """An option for one column may know it by its new name."""
    return renamed_reading(analysis.recipe.reading, file_names(analysis.recipe.rename))


def _reading_seconds(analysis: Analysis) -> float:
    content = analysis.dataset.content
    return 0.0 if isinstance(content, Table) else unpacked_size(content) / BYTES_READ_A_SECOND


@stage(lambda a: (file_reading(a),), _reading_seconds)
def file_table(analysis: Analysis, _: Progress) -> Table:
    content = analysis.dataset.content
    return content if isinstance(content, Table) else read_table(content, file_reading(analysis), analysis.limits)


def second_table(analysis: Analysis, asked: Join) -> Table | Message:
    """Or else why it cannot be had."""
    if (second := analysis.dataset.other(asked.digest)) is None:
        return say("shape.join.gone", file=asked.file)
    by_its_columns = by_column(file_reading(analysis)) | by_column(asked.reading)
    reading = asked.reading.model_copy(update=by_its_columns | {"cases": False})  # its counts are values to look up
    try:
        return analysis.of(second, Recipe(reading=reading))[file_table]
    except UserError as error:
        return say("shape.join.unreadable", file=asked.file, problem=error.notice.message)


def _joining_seconds(analysis: Analysis) -> float:
    seconds = [second_table(analysis, asked) for asked in analysis.recipe.join]
    rows = analysis[file_table].row_count
    return sum((rows + one.row_count) * (len(one.columns) + 5) for one in seconds if isinstance(one, Table)) / (
        CELLS_JOINED_A_SECOND
    )


@stage(
    lambda a: (file_table, a.recipe.join, *(a.dataset.other(asked.digest) for asked in a.recipe.join)),
    _joining_seconds,
    instead=lambda a: None if a.recipe.join else file_table,
)
def joined(analysis: Analysis, _: Progress) -> Table:
    read = analysis[file_table]
    for asked in analysis.recipe.join:
        read = join(read, second_table(analysis, asked), asked)
    return read


@stage(lambda a: (joined, a.recipe.rename), instead=lambda a: None if a.recipe.rename else joined)
def renamed(analysis: Analysis, _: Progress) -> Table:
    return rename(analysis[joined], analysis.recipe.rename)


@stage(
    lambda a: (renamed, a.recipe.divide, measurements(a[renamed], a.recipe)),
    instead=lambda a: None if a.recipe.divide else renamed,
)
def table(analysis: Analysis, _: Progress) -> Table:
    assert analysis.recipe.divide is not None
    return divide(analysis[renamed], analysis.recipe.divide, measurements(analysis[renamed], analysis.recipe))


def shaped_alike(analysis: Analysis, read: Table) -> Table:
    """New rows, shaped as the analysed ones were. They may bring the joined columns themselves."""
    recipe, first = analysis.recipe, shaped(analysis[table])
    for asked, outcome in zip(recipe.join, first.joins, strict=True):
        has_them = all(name in read.by_name or recipe.rename.get(name) in read.by_name for name in outcome.added)
        on = next((name for name in (outcome.on, recipe.rename.get(outcome.on or "")) if name in read.by_name), None)
        if on and not has_them:
            read = join(read, second_table(analysis, asked), asked.model_copy(update={"on": on, "key": outcome.key}))
    if recipe.rename:
        read = rename(read, recipe.rename)
    if recipe.divide and first.divided:
        if (by := read.require([recipe.divide.by], "divide")[0]).numbers is None:
            raise UserError(say("shape.divide.not_numbers", by=by.name))
        read = divide(read, recipe.divide.model_copy(update={"columns": first.divided}), ())
    return read
