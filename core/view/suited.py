"""What the sidebar says of the methods, for this table."""

from ..base import Message
from ..base.distances import GIVEN
from ..choose.suited import suited
from ..pipeline import idle_settings, prepared, table
from ..prepare.kinds import correlation_cells
from ..prepare.prepared import Prepared
from ..recipe import Recipe, parse_leniently
from ..reduce import REDUCERS
from .scene import Scene


def suited_method(scene: Scene) -> tuple[str, Message] | None:
    """The name of the method to mark, and why."""
    read = scene.ready(table)
    return suited(read, scene.recipe) if read else None


def worth_saying(scene: Scene, name: str) -> bool:
    """Why a method suits: not once the user has taken the advice or dealt with its cause, nor where step 2 says it."""
    data, recipe = scene.ready(prepared), scene.recipe
    if data and (data.correlations is not None or data.distance == GIVEN):
        return False
    if name == recipe.reduce.method:
        return "method" not in parse_leniently(scene.state.recipe)[0].reduce.model_fields_set  # chosen for the user
    return not (data and REDUCERS[name].takes_counts and allows_for_size(data, recipe))


def keeps_categories(scene: Scene, name: str) -> bool:
    """Whether changing to this method must ask for the categories, so that it maps the same columns."""
    present, method = scene.recipe, REDUCERS[name]
    had = present.needs_categories or present.reduce.with_categories
    return had and method.takes_categories and not method.needs_categories


def allows_for_size(data: Prepared, recipe: Recipe) -> bool:
    """Whether anything keeps the rows' totals from shaping the result."""
    return bool(data.transform.row_totals or data.transform.by_row or data.measured is not None or recipe.divide)


def is_correlation_matrix(scene: Scene) -> bool:
    """Whether the table is taken as one, even while a setting keeps it from being prepared."""
    read = scene.ready(table)
    return read is not None and not scene.recipe.as_rows and correlation_cells(read) is not None


def takes_scaling(scene: Scene) -> bool:
    """Whether scaling, logarithms and evening out have any effect."""
    data = scene.ready(prepared)
    return not (idle_settings(scene.recipe) or is_correlation_matrix(scene) or (data and data.distance == GIVEN))
