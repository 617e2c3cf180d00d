"""A saved recipe or project as edits to an open page's state."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, Any

from ..analysis import Analysis
from ..applying import apply_recipe, replaced_keys, with_own_files, without_instructions
from ..base import UserError, say
from ..dataset import Dataset
from ..pipeline import table
from ..reading.describe import describe_reading
from ..recipe import Recipe, recipe_from_json
from ..view.keeping import SHARED
from ..view.state import opening
from .opening import saved_state
from .portable_view import view_edits
from .project import DATA, NEW_ROWS, Project

RECIPE_BYTES = 20_000_000
Upload = Callable[[str, IO[bytes], int], tuple[Dataset, UserError | None]]


def read_recipe(stream: IO[bytes]) -> Recipe:
    text = stream.read(RECIPE_BYTES + 1)
    if len(text) > RECIPE_BYTES or text.lstrip().startswith(b"["):
        raise UserError(say("project.not_a_recipe"))
    try:
        return recipe_from_json(text)
    except UserError as error:
        raise UserError(say("project.recipe_not_applied", problem=error.notice.message)) from None


def restore_recipe(opened: Analysis, recipe: Recipe, language: str) -> dict[str, Any]:
    """To the table as it is seen. Where the recipe's own reading options would give another, that is offered."""
    reply: dict[str, Any] = {}
    recipe = with_own_files(opened, recipe)
    portable, shown = without_instructions(opened, recipe), None
    try:
        analysis, remarks = apply_recipe(opened, portable)
        reply["edits"], shown = _edits(analysis, recipe), analysis[table].reading
    except UserError as error:
        remarks = [say("project.recipe_not_applied", problem=error.notice.message)]
    with suppress(UserError):
        if portable is not recipe and (written := apply_recipe(opened, recipe)[0])[table].reading != shown:
            remarks.append(say("recipe.made_otherwise", details=describe_reading(written[table]).values["details"]))
            reply["offer"] = {"label": say("recipe.read_that_way").text(language), "edits": _edits(written, recipe)}
    separator = say("common.sentence_separator").text(language)
    return reply | {"message": separator.join(remark.text(language) for remark in remarks)}


def _edits(analysis: Analysis, given: Recipe) -> dict[str, Any]:
    values = analysis.recipe.as_json()
    edits = {f"recipe.{key}": values.get(key) for key in replaced_keys(analysis)}
    return edits | {f"view.{path}": value for path, value in view_edits(given.view).items()}


def restore_project(
    project: Project, upload: Upload, delete: Callable[[str], None], stored_once: Callable[[Dataset], str]
) -> dict[str, Any]:
    """Stores the project's tables, all or none, and returns the edits that bring its screen back."""
    manifest = project.manifest
    with ExitStack() as undo:

        def store(member: str, name: str) -> Dataset:
            dataset, _ = project.unpack(member, partial(upload, name))
            undo.callback(delete, dataset.id)
            return dataset

        saved = saved_state(manifest)
        edits = opening(store(DATA, manifest.name).id) | saved.model_dump(mode="json", include=SHARED)
        edits["view"] = saved.view.model_dump(mode="json", exclude_defaults=True)  # the page's scripts expect no nulls
        new_rows = None if manifest.new_rows_name is None else store(NEW_ROWS, manifest.new_rows_name)
        joined = [store(member, name) for member, name in manifest.joined_members().items()]
        undo.pop_all()
    if new_rows:
        edits["new_rows"] = stored_once(new_rows)
    for dataset in joined:
        stored_once(dataset)  # the recipe finds it by its digest
    return edits | {"screen.tab": manifest.tab}
