"""A recipe on a file that it may not have been made on. The analysis is the recipe's, and the layout the file's."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any

from .analysis import Analysis
from .base import Message, UserError, say
from .base.reading_options import Reading
from .base.rowset import RowSets
from .base.shape_options import Join
from .choose.roles import columns_with, is_coded_group
from .choose.suitable import as_pca
from .choose.suited import with_default_method
from .pipeline import sheet_name, table, table_identity
from .reading.describe import describe_reading
from .recipe import LAYOUT, Filter, Origin, Recipe
from .reduce import REDUCERS
from .shape.shaped import shaped
from .table import Table

Applied = tuple[Analysis, list[Message]]  # with what there is to say of it


def given(reading: Reading, keys: Collection[str] = Reading.model_fields) -> dict[str, Any]:
    """Those of these options that are not left to the file."""
    return {key: getattr(reading, key) for key in reading.model_dump(exclude_defaults=True) if key in keys}


def without_layout(reading: Reading) -> Reading:
    return reading.model_copy(update=dict.fromkeys(LAYOUT))


def apply_recipe(opened: Analysis, recipe: Recipe) -> Applied:
    """Layout that is written under `reading` is an instruction. That under `made_on` is for its own file."""
    for asked in recipe.join:
        if opened.with_recipe(recipe).dataset.other(asked.digest) is None:
            raise UserError(say("shape.join.needed", file=asked.file), "join")
    current, origin, written = opened.recipe.reading, recipe.made_on, _written_layout(recipe)
    earlier = origin.reading if origin else Reading()
    layout = given(current, LAYOUT)
    if not layout and origin and origin.file == opened.dataset.digest:
        layout = given(earlier, LAYOUT)
    own_shape = without_layout(recipe.reading).model_copy(update=layout | written)
    reading = suitable_reading(
        lambda reading: opened.with_recipe(recipe.model_copy(update={"reading": reading}))[table],
        [current.model_copy(update=given(own_shape)), own_shape],
        earlier,
        [*recipe.named_columns(), *(recipe.divide.named_columns() if recipe.divide else [])],
    )
    analysis = opened.with_recipe(recipe.model_copy(update={"reading": reading, "made_on": None, "view": {}}))
    read, remarks = analysis[table], []
    among_sheets = reading.sheet != current.sheet and sheet_name(read)
    if among_sheets or reading.last_row != current.last_row:
        remarks.append(say("recipe.read_otherwise", how=describe_reading(read)))
        remarks += [notice.message for notice in read.notices if notice.at == "reading.last_row"]
    analysis, left_out = _with_labels_left_out(analysis)
    analysis, renamed = named_truly(analysis)
    return analysis, remarks + left_out + renamed


def _with_labels_left_out(analysis: Analysis) -> Applied:
    """In another file, rows set aside by hand become a filter on their labels, which also lasts to the file after."""
    recipe, here = analysis.recipe, table_identity(analysis)
    aside, filters, remarks = recipe.set_aside.model_copy(update={"labels": {}}), recipe.filters, []
    if aside.outside(here) and not aside.belongs_to(here):
        remarks = [say("recipe.rows_not_carried")]
        for name, labels in recipe.set_aside.labels.items():
            if name in analysis[table].by_name:
                aside, filters = RowSets(), _leaving_out(filters, name, labels)
                remarks = [say("recipe.rows_carried", name=name, labels=labels)]
    return analysis.with_recipe(recipe.model_copy(update={"set_aside": aside, "filters": filters})), remarks


def _leaving_out(filters: Sequence[Filter], name: str, labels: Sequence[str]) -> tuple[Filter, ...]:
    """One filter holds every month's labels."""
    earlier = [rule for rule in filters if rule == Filter(column=name, values=rule.values, exclude=True)]
    values = dict.fromkeys([*(value for rule in earlier for value in rule.values), *labels])
    return *(rule for rule in filters if rule not in earlier), Filter(column=name, values=tuple(values), exclude=True)


def named_truly(analysis: Analysis) -> Applied:
    """A method for mixed data refuses numbers alone. A recipe that asks for it gets the same result as a PCA."""
    recipe = with_default_method(analysis[table], analysis.recipe)
    analysis, method = (
        analysis if recipe is analysis.recipe else analysis.with_recipe(recipe),
        REDUCERS[recipe.reduce.method],
    )
    if not (recipe.needs_categories and method.takes_numbers):
        return analysis, []
    if any(
        one.numbers is None or is_coded_group(one, recipe) for one in columns_with("feature", analysis[table], recipe)
    ):
        return analysis, []
    remark = say("recipe.as_pca", method=say(f"{recipe.reduce.method}.title"))
    return analysis.with_recipe(recipe.edited(as_pca(recipe))), [remark]


def with_own_files(opened: Analysis, recipe: Recipe) -> Recipe:
    """For the page. Where the recipe's second file is not at hand, the one joined to the open table stands in."""
    at_hand, own = opened.with_recipe(recipe).dataset, iter(opened.recipe.join)
    joins = [asked if at_hand.other(asked.digest) else _standing_in(asked, next(own, asked)) for asked in recipe.join]
    return recipe.model_copy(update={"join": tuple(joins)})


def _standing_in(asked: Join, own: Join) -> Join:
    return own.model_copy(update={"on": asked.on, "key": asked.key})


def without_instructions(opened: Analysis, recipe: Recipe) -> Recipe:
    """For the page, where the user has seen the table: written layout counts as that of the recipe's own file."""
    if not (written := _written_layout(recipe)):
        return recipe
    origin = Origin(file=opened.dataset.digest if _picked_here(opened, recipe) else "", reading=Reading(**written))
    return recipe.model_copy(update={"reading": without_layout(recipe.reading), "made_on": origin})


def replaced_keys(analysis: Analysis) -> list[str]:
    """Of the open table's recipe. Its names, hand-picked rows and groups stay, unless this recipe has some for it."""
    recipe, here = analysis.recipe, table_identity(analysis)
    staying = {
        "set_aside": recipe.set_aside == RowSets() or not recipe.set_aside.belongs_to(here),
        "groups": not any(rows.belongs_to(here) for rows in recipe.groups.values()),
        "component_names": not recipe.component_names,
        "cluster_names": not recipe.cluster_names,
        "join": not recipe.join,
        "new_rows_sheet": True,
    }
    return [key for key in Recipe.model_fields if not staying.get(key)]


def suitable_reading(
    read: Callable[[Reading], Table], preferred: Sequence[Reading], earlier: Reading, columns: Sequence[str]
) -> Reading:
    """The first of `preferred` that finds the columns, or else an error that names those it lacks.

    An `earlier` file's layout settles only what this one leaves open: an unclear decimal mark, or where the table is
    when none of its columns is found. Its last row says nothing of another file.
    """
    problems, tables = [], []

    def finds(reading: Reading) -> bool:
        try:
            tables.append(read(reading))
            if (failed := shaped(tables[-1]).problems) and not tables[-1].by_name.keys() >= set(columns):
                raise UserError(failed[0])  # the likely cause
            tables[-1].require(list(columns), "features")
        except UserError as error:
            problems.append(error)
            return False
        return True

    found = next(filter(finds, preferred), None)
    if found is None and not any(name in one.by_name for one in tables for name in columns):
        sheets = next((one.source.sheets for one in tables if one.source), ())
        helped = preferred[0].model_copy(update=given(earlier, LAYOUT - {"sheet", "last_row"}) | given(preferred[0]))
        if earlier.sheet and not helped.sheet and sheets:
            # Of several sheets that would do, the earlier file's is as likely as not last month's.
            fitting = list(filter(finds, (helped.model_copy(update={"sheet": sheet}) for sheet in sheets)))
            found = fitting[0] if len(fitting) == 1 else None
        elif helped != preferred[0] and finds(helped):
            found = helped
    if found is None:
        raise problems[0]
    unclear = found.decimal is None and any(notice.at == "reading.decimal" for notice in read(found).notices)
    return found.model_copy(update={"decimal": earlier.decimal}) if unclear else found


def _written_layout(recipe: Recipe) -> dict[str, Any]:
    """summary.json repeats the layout of `made_on` under `reading`, and that is no instruction."""
    earlier = given(recipe.made_on.reading) if recipe.made_on else {}
    return {key: value for key, value in given(recipe.reading, LAYOUT).items() if earlier.get(key) != value}


def _read_as(opened: Analysis, reading: Reading) -> Analysis:
    return opened.with_recipe(Recipe(reading=reading))


def _picked_here(opened: Analysis, recipe: Recipe) -> bool:
    """Hand-picked rows name their table, which shows that a recipe without `made_on` is on its own file."""
    tables = {rows.table for rows in (recipe.set_aside, *recipe.groups.values())} - {None}
    with suppress(UserError):
        return bool(tables) and table_identity(_read_as(opened, recipe.reading)) in tables
    return False
