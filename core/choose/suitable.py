"""Whether the features are of the kinds that the chosen method works on."""

from ..base import Fix, UserError, say
from ..prepare.prepared import Prepared
from ..recipe import Recipe
from ..reduce import REDUCERS
from ..table import Table
from .dormant import suggested_roles
from .roles import columns_with, feature_edits, is_plain_category, role_edits
from .takers import require_reducer_takes


def require_suitable(data: Prepared, table: Table, recipe: Recipe) -> None:
    method, title = REDUCERS[recipe.reduce.method], say(f"{recipe.reduce.method}.title")
    require_reducer_takes(data, recipe)
    categories = data.transform.categories
    if categories and len(set(data.transform.sources)) == 1 and not recipe.keeps_format_1:
        fixes = [Fix(say("prepare.default_columns"), suggested_roles(table, recipe))] if recipe.features else []
        raise UserError(say("prepare.lone_category", name=categories[0]), "features", fixes)
    if categories and not method.takes_categories:
        fixes = [
            Fix(say("prepare.use_famd"), {"reduce": {"method": "famd"}}),
            Fix(say("prepare.leave_out"), feature_edits(table, recipe, without=categories)),
        ]
        raise UserError(say("prepare.needs_numbers", method=title, names=categories), "reduce.method", fixes)
    if recipe.needs_categories and not categories:
        groups = [
            c.name for c in columns_with("group", table, recipe) if is_plain_category(c) and c.name != recipe.truth
        ]
        fixes = [Fix(say("prepare.use_pca"), as_pca(recipe))]
        if groups:
            fixes.insert(0, Fix(say("prepare.add", names=groups), role_edits(table, recipe, groups, "feature")))
        raise UserError(say("prepare.needs_categories", method=title), "reduce.method", fixes)


def as_pca(recipe: Recipe) -> dict[str, object]:
    """The edits for the PCA that a method for mixed data comes to on numbers alone."""
    return {"reduce": {"method": "pca", "components": recipe.reduce.components}, "scaling": None}
