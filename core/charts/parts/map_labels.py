"""The names on the map: those of rows, and those of groups. assets/labels.js finds room for them."""

import numpy as np

from ...base import Floats, Ints, sample_rows
from ...choose.roles import columns_with
from ...pipeline import prepared, table
from ...table import Column
from ...view.scene import Scene
from ...view.theme import NOISE_COLOUR
from .arrows import longest
from .base import Json, short, short_names
from .colouring import Colouring, chosen_column, colour_choice
from .paper import on_paper

ROW_NUMBER = "number"
LABELLED_UP_TO = 200  # rows, or paths; above it labels are off until asked for
LABEL_CANDIDATES = 300
FEW_SELECTED = 10
FEW_MEMBERS = 20  # of which one is missed, if their group's name hides it
CENTRED_ON = 2_000  # rows


def label_column(scene: Scene) -> Column | None:
    """The user's choice, else what the paths go by, else the table's label. None stands for the rows' numbers."""
    if scene.view.label == ROW_NUMBER:
        return None
    chosen = chosen_column(scene, scene.view.label) or chosen_column(scene, scene.view.path)
    return chosen or next(iter(columns_with("label", scene[table], scene.recipe)), None)


def shows_labels(scene: Scene) -> bool:
    if scene.view.labels is not None:
        return scene.view.labels
    by = chosen_column(scene, scene.view.path)
    if len(by.levels[0] if by else scene[prepared].rows) > LABELLED_UP_TO or (column := label_column(scene)) is None:
        return False
    chosen = column is by or scene.recipe.roles.get(column.name) == "label"
    return chosen or bool(scene[table].reading.pivot) or not _only_counts(column)


def _only_counts(column: Column) -> bool:
    """Whether it is the rows' numbers, perhaps those of a table that has lost some rows since."""
    numbers = column.numbers
    return numbers is not None and bool(np.nanmax(numbers, initial=0) <= 3 * len(numbers))


def shows_group_names(scene: Scene) -> bool:
    if scene.view.group_names is not None:
        return scene.view.group_names
    rows_need_the_room = len(scene[prepared].rows) <= FEW_MEMBERS and shows_labels(scene)
    return colour_choice(scene) == "cluster" and bool(scene.cluster_names) and not rows_need_the_room


def labelled_on_paper(scene: Scene) -> Ints | None:
    """The rows that the user has chosen to label in a saved figure."""
    paper = on_paper()
    if paper is None or paper.labelled is None:
        return None
    return np.flatnonzero(paper.labelled[scene[prepared].rows])[:LABEL_CANDIDATES]


def row_labels(scene: Scene, places: Floats, shown: Ints, column: Column | None, wanted: bool) -> list[Json]:
    """Selected rows first, then the outermost, which are the ones people ask about.

    A few selected rows are labelled even if labels are not `wanted`, and by their numbers if they have no names.
    """
    chosen = shown[:0] if scene.selected is None else shown[scene.selected[shown]]
    few = set(chosen.tolist()) if len(chosen) <= FEW_SELECTED else set()
    candidates = chosen[:LABEL_CANDIDATES] if few or wanted else chosen[:0]
    if wanted and len(shown) and not scene.draft:
        outermost = shown[longest(places[shown] - places[shown].mean(axis=0), LABEL_CANDIDATES)]
        candidates = np.concatenate([candidates, outermost[~np.isin(outermost, candidates)]])[:LABEL_CANDIDATES]
    if (asked := labelled_on_paper(scene)) is not None:
        candidates, few = np.intersect1d(asked, shown), set(asked.tolist())
    rows = scene[prepared].rows[candidates]
    names = short_names([*map(scene.word, column.texts(rows))], 24) if column else [""] * len(rows)
    return [
        {"at": at, "text": name or f"#{number}", "selected": row in few, "row": number}
        for row, at, name, number in zip(
            candidates.tolist(), places[candidates].tolist(), names, (rows + 1).tolist(), strict=True
        )
        if name or row in few or column is None
    ]


def group_labels(scene: Scene, colours: Colouring, places: Floats, rows: Ints) -> list[Json]:
    """Each on the member nearest to its group's median, which for a ring or a crescent lies outside the group."""
    labels, codes = [], colours.codes[rows]
    for code, group in enumerate(colours.groups if colours.values is None else []):
        members = rows[codes == code]
        if len(members) and group.name and group.colour != NOISE_COLOUR and not group.leftovers:
            own = places[members[sample_rows(len(members), CENTRED_ON, scene.recipe.seed)]]
            at = own[np.linalg.norm(own - np.median(own, axis=0), axis=1).argmin()].tolist()
            look = {"centred": True, "beside": len(members) <= FEW_MEMBERS, "size": 1.15, "underline": group.colour}
            look["optional"] = scene.view.group_names is None
            labels.append({"at": at, "text": short(group.name, 30), **look})
    return labels
