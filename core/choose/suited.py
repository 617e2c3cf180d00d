"""The method that suits a table."""

from collections.abc import Iterable
from contextlib import suppress

from ..base import Message, UserError, say
from ..base.distances import DISTANCES, WITH_COORDINATES
from ..prepare.kinds import KINDS, Candidate
from ..recipe import Recipe
from ..reduce import REDUCERS
from ..table import Table
from .roles import columns_with, is_plain_category
from .takers import reducer_for


def suited(table: Table, recipe: Recipe, kinds: Iterable[str] = KINDS) -> tuple[str, Message] | None:
    """Its name, and why. None for plain measurements, which any method takes."""
    if (distance := DISTANCES.get(recipe.distance or "")) and distance not in WITH_COORDINATES:
        return reducer_for(distance), say("distance.suits", distance=distance.phrase)
    plain = recipe.model_copy(update={"reduce": Recipe().reduce})  # whichever method is chosen now
    groups = [c for c in columns_with("group", table, plain) if is_plain_category(c) and c.name != recipe.truth]
    unassigned = [column for column in groups if recipe.features is None and column.name not in recipe.roles]
    candidate = Candidate(table, columns_with("feature", table, plain), unassigned)
    kind = next((kind for kind in kinds if KINDS[kind].test(candidate)), None)
    if kind in ("lone_number", "mixed") and not REDUCERS[recipe.reduce.method].takes_numbers:
        return None  # the user has said that the numbers are codes
    name = next((name for name, method in REDUCERS.items() if kind in method.suits), None)
    return (name, say(f"kinds.suits.{kind}")) if name else None


def with_default_method(table: Table, recipe: Recipe) -> Recipe:
    """Where the recipe names no method, and the table is of a kind that decides it."""
    if "method" in recipe.reduce.model_fields_set:
        return recipe
    found = suited(table, recipe, [name for name, kind in KINDS.items() if kind.decides])
    if not found or found[0] == recipe.reduce.method:
        return recipe
    waiting = {f"reduce.{key}": value for key, value in recipe.reduce.waiting.items()}
    with suppress(UserError):  # values that suit only another method give way to the defaults
        return recipe.edited({"reduce.method": found[0], **waiting})
    return recipe.model_copy(update={"reduce": REDUCERS[found[0]].options.model_validate({})})
