"""A scene away from the server, from a table or a saved project."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import starmap, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..analysis import Analysis
from ..applying import apply_recipe, named_truly
from ..base import Message, UserError, say
from ..base.settings import Limits
from ..base.shape_options import Shape
from ..dataset import Dataset, file_dataset
from ..pipeline import table
from ..recipe import Recipe, parse_recipe, upgraded, validated
from ..shape.join import join_sentence
from ..shape.shaped import shaped
from ..view.keeping import SHARED
from ..view.scene import Scene
from ..view.state import Screen, State
from .portable_view import with_carried
from .project import DATA, NEW_ROWS, Manifest, is_project, open_project


def saved_state(manifest: Manifest) -> State:
    return State.model_validate(manifest.model_dump(include=SHARED) | {"recipe": upgraded(manifest.recipe)})


@contextmanager
def opened_scene(
    data: Path | Dataset,
    recipe: Recipe | None,
    new_rows: Path | None,
    language: str,
    tell: Callable[[Message], None],
    keys: Mapping[str, Any] | None = None,
    joined: Sequence[Dataset] = (),
) -> Iterator[Scene]:
    """`recipe` and `new_rows` replace a project's own; without a recipe, `keys` replace those of the project's.

    `joined` stand in for the recipe's second files in order, and any further ones are joined by a guessed key.
    Its tables are unpacked for as long as the scene is in use. `tell` gets what there is to say of applying the recipe.
    """
    with _unpacked(data, new_rows) as (dataset, state, second):
        analysis = Analysis(dataset, parse_recipe(state.recipe))
        if recipe is None and keys:
            # Only what is asked for now must name columns that exist.
            own = analysis.recipe.applied_to(analysis[table]).as_json() if state.recipe else {}
            recipe, analysis = parse_recipe({**own, **keys}), analysis.with_recipe(Recipe())
        if recipe is None and joined:
            recipe, analysis = analysis.recipe, analysis.with_recipe(Recipe())
        if recipe is not None:
            recipe, dataset = _with_files(recipe, dataset, joined, data.parent if isinstance(data, Path) else Path())
            analysis = analysis.of(dataset, analysis.recipe)
        analysis, remarks = named_truly(analysis) if recipe is None else apply_recipe(analysis, recipe)
        remarks += shaping_remarks(analysis, strict=recipe is not None)
        for remark in remarks:
            tell(remark)
        screen = Screen.model_validate({"language": language})
        view = with_carried(state.view, recipe.view) if recipe else state.view
        yield Scene(analysis, state.model_copy(update={"screen": screen, "view": view}), new_rows=second)


def _with_files(recipe: Recipe, dataset: Dataset, given: Sequence[Dataset], folder: Path) -> tuple[Recipe, Dataset]:
    """A file that is not given, or in the project, is looked for beside the table and then from the working folder."""
    joins, others = [], {other.digest: other for other in dataset.others}
    for asked, other in zip_longest(recipe.join, given):
        if other is None and (other := others.get(asked.digest)) is None:
            path = next((path for path in (folder / asked.file, Path(asked.file)) if path.is_file()), None)
            if path is None:
                raise UserError(say("shape.join.not_found", file=asked.file), "join")
            other = file_dataset(path.absolute())
        others[other.digest] = other
        joins.append((asked.model_dump() if asked else {}) | {"file": other.name, "digest": other.digest})
    checked = validated(Shape, {"join": joins})
    return recipe.model_copy(update={"join": checked.join}), replace(dataset, others=tuple(others.values()))


def shaping_remarks(analysis: Analysis, strict: bool = False) -> list[Message]:
    """What is asked for now must be done. A project opens as it was saved, with its warnings."""
    recipe = analysis.recipe
    if not (recipe.join or recipe.rename or recipe.divide):
        return []
    read = shaped(analysis[table])
    if strict and read.problems:
        raise UserError(read.problems[0])
    pairs = zip(recipe.join, read.joins, strict=True)
    return [*read.problems, *(join_sentence(done, asked.file) for asked, done in pairs if done.unmatched)]


@contextmanager
def _unpacked(data: Path | Dataset, new_rows: Path | None) -> Iterator[tuple[Dataset, State, Dataset | None]]:
    dataset = file_dataset(data) if isinstance(data, Path) else data
    second = file_dataset(new_rows) if new_rows else None
    if not (isinstance(data, Path) and is_project(data)):
        yield dataset, State(), second
        return
    project = open_project(data, Limits())
    manifest, state = project.manifest, saved_state(project.manifest)
    with TemporaryDirectory() as folder:

        def unpacked(member: str, name: str) -> Dataset:
            return replace(file_dataset(project.extract(member, Path(folder))), name=name)

        if second is not None:
            state = state.model_copy(update={"recipe": state.recipe | {"new_rows_sheet": None}})
        elif manifest.new_rows_name is not None:
            second = unpacked(NEW_ROWS, manifest.new_rows_name)
        others = tuple(starmap(unpacked, manifest.joined_members().items()))
        yield replace(unpacked(DATA, manifest.name), others=others), state, second
