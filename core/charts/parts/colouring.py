"""Which colour and shape each row has. One answer serves every chart, so that a group looks the same in all."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np

from ...base import Floats, Ints
from ...choose.roles import column_roles, columns_with
from ...cluster.method import NOISE
from ...explain.stages import neighbours_kept
from ...pipeline import clustering, prepared, table, table_identity
from ...table import Column
from ...view.scene import Scene
from ...view.theme import NOISE_COLOUR, SYMBOLS, group_colour
from .ordering import by_numbers
from .own_colours import cluster_key, level_key, own_order, rows_key
from .paper import on_paper

MOST_GROUPS, TOLD_APART = 20, 12
COLUMN = "column:"


@dataclass(frozen=True)
class Group:
    name: str
    colour: str
    symbol: str = "circle"
    leftovers: bool = False  # of many small groups, which lie in no one place
    key: str = ""  # of the colour and the place that the user may give it


@dataclass(frozen=True, eq=False)
class Colouring:
    """Over the analysed rows. With `values`, group 0 is shaded by them and group 1 has none."""

    title: str
    groups: list[Group]
    codes: Ints
    values: Floats | None = None


def nth_group(name: str, position: int) -> Group:
    return Group(name, group_colour(position), SYMBOLS[position % len(SYMBOLS)])


def _own_group(scene: Scene, key: str, name: str, position: int) -> Group:
    usual = nth_group(name, position)
    group = replace(usual, key=key, colour=scene.view.group_colours.get(key, usual.colour))
    if key and (paper := on_paper()):
        paper.groups[key] = name, group.colour
    return group


def _free_positions(taken: Collection[str]) -> Iterator[int]:
    return (position for position in count() if group_colour(position) not in taken)


def cluster_group(scene: Scene, number: int) -> Group:
    if number == NOISE:
        return Group(scene.cluster(NOISE), NOISE_COLOUR, "x")
    position = scene.cluster_colours.get(number, number) - 1
    return _own_group(scene, cluster_key(scene, number), scene.cluster(number), position)


def ordered_groups(scene: Scene, groups: Sequence[Group]) -> list[tuple[int, Group]]:
    """Each with its position in `groups`, in the user's order."""
    return [(j, groups[j]) for j in own_order(scene, [group.key for group in groups])]


def ordered_clusters(scene: Scene, numbers: Sequence[int]) -> list[int]:
    return [numbers[j] for j in own_order(scene, [cluster_key(scene, number) for number in numbers])]


def chosen_column(scene: Scene, choice: str | None) -> Column | None:
    """The one that a setting of the view names, if the table has it."""
    return scene[table].by_name.get(choice.removeprefix(COLUMN)) if choice and choice.startswith(COLUMN) else None


def commonest_levels(column: Column, at_most: int) -> tuple[list[str], Ints]:
    """Those levels, and each table row's place among them. The next place is the other levels', then the missing.

    They are counted over the whole table, so that a filter does not change how a group looks.
    """
    levels, codes = column.levels
    commonest = np.sort(np.argsort(-np.bincount(codes + 1, minlength=len(levels) + 1)[1:], kind="stable")[:at_most])
    if column.numbers is None and (order := by_numbers([levels[level] for level in commonest])):
        commonest = commonest[order]  # bands and months
    positions = np.full(len(levels) + 1, len(commonest), np.int8)
    positions[commonest], positions[-1] = np.arange(len(commonest)), len(commonest) + 1
    return [levels[level] for level in commonest], positions[codes]


def has_certainty(scene: Scene) -> bool:
    found = scene.ready(clustering) if scene.recipe.clustered else None
    return found is not None and found.certainty is not None


def colour_choice(scene: Scene) -> str:
    """What the user chose if that still exists; else the clusters, the known label or the first group column."""
    chosen, recipe, names = scene.view.colour or "", scene.recipe, scene[table].by_name
    clustered = recipe.clustered
    possible = {"none": True, "faithfulness": True, "cluster": clustered, "groups": bool(recipe.groups)}
    possible["certainty"] = chosen == "certainty" and has_certainty(scene)
    if possible.get(chosen) or chosen_column(scene, chosen):
        return chosen
    if clustered:
        return "cluster"
    if recipe.truth in names:
        return f"{COLUMN}{recipe.truth}"
    # Categories still colour the map while they are features.
    groups = columns_with("group", scene[table], recipe) or [c for c in scene[table].columns if c.role == "group"]
    filled = [column for column in groups[:MOST_GROUPS] if column.absent().mean() < 0.5]
    plain = (column for column in filled if len(column.levels[0]) <= TOLD_APART)
    return next((COLUMN + column.name for column in chain(plain, filled)), "none")


def colouring(scene: Scene, taken: Collection[str] = ()) -> Colouring:
    """Saved groups and a column's levels pass over the colours that are `taken`."""
    choice, rows = colour_choice(scene), scene[prepared].rows
    # While a fit unfolds, the map does not wait for colours that depend on its end.
    result = scene.ready if scene.draft else scene.analysis.get
    if choice == "cluster" and (found := result(clustering)):
        return by_cluster(scene, found.labels)
    if choice == "certainty" and (certainty := scene[clustering].certainty) is not None:
        return _shaded(scene.t("page.colour.certainty"), certainty, "")
    if choice == "faithfulness" and (faithful := result(neighbours_kept)):
        kept = np.full(len(rows), np.nan)
        kept[faithful.rows] = faithful.kept
        return _shaded(scene.t("chart.faithfulness.title"), kept, scene.t("chart.not_measured"))
    if choice == "groups":
        return _by_saved_group(scene, taken)
    if column := chosen_column(scene, choice):
        return by_column(scene, column, taken)
    return Colouring("", [_own_group(scene, "all", "", 0)], np.zeros(len(rows), np.int8))


def legend_identity(scene: Scene, colours: Colouring) -> str:
    """Differs wherever a place in the legend would mean other rows."""
    legend = repr((scene.state.dataset, colour_choice(scene), [group.name for group in colours.groups])).encode()
    return f"{zlib.crc32(np.ascontiguousarray(colours.codes).data, zlib.crc32(legend)):x}"


def hidden_groups(scene: Scene, colours: Colouring) -> tuple[int, ...]:
    hidden = scene.screen.hidden
    return hidden.groups if hidden and hidden.of == legend_identity(scene, colours) else ()


def by_cluster(scene: Scene, labels: Ints) -> Colouring:
    shown = min(int(labels.max()), MOST_GROUPS)
    groups = [cluster_group(scene, number) for number in range(1, shown + 1)]
    groups += [
        Group(scene.t("chart.smaller_clusters"), scene.theme.ink, "circle-open", leftovers=True),
        cluster_group(scene, NOISE),
    ]
    return Colouring("", groups, np.where(labels == NOISE, shown + 1, np.minimum(labels - 1, shown)))


def by_column(scene: Scene, column: Column, taken: Collection[str] = ()) -> Colouring:
    rows, title, empty = scene[prepared].rows, scene.column_title(column), scene.t("chart.missing")
    coded = column_roles(scene[table], scene.recipe)[column.name] == "group"
    coded = coded or column.name in scene[prepared].transform.categories
    if column.numbers is not None and (not coded or len(column.levels[0]) > MOST_GROUPS):
        return _shaded(title, column.numbers[rows], empty)
    levels, codes = commonest_levels(column, MOST_GROUPS)
    groups = [
        _own_group(scene, level_key(scene, column.name, level), scene.word(level), position)
        for level, position in zip(levels, _free_positions(taken), strict=False)
    ]
    groups += [
        Group(scene.t("chart.others"), scene.theme.faint, "circle-open", leftovers=True),
        Group(empty, NOISE_COLOUR, "x"),
    ]
    return Colouring(title, groups, codes[rows])


def _shaded(title: str, values: Floats, without_value: str) -> Colouring:
    groups = [nth_group(title, 0), Group(without_value, NOISE_COLOUR, "x")]
    return Colouring(title, groups, (~np.isfinite(values)).view(np.int8), values)


def _by_saved_group(scene: Scene, taken: Collection[str]) -> Colouring:
    saved = scene.recipe.groups
    codes = np.full(scene[table].row_count, len(saved))
    groups, positions = [], _free_positions(taken)
    for code, (name, members) in enumerate(saved.items()):
        rows = np.flatnonzero(members.mask(len(codes), table_identity(scene.analysis)))
        codes[rows] = code
        groups.append(_own_group(scene, rows_key(scene, "saved", rows), name, next(positions)))
    return Colouring("", [*groups, Group(scene.t("chart.others"), NOISE_COLOUR)], codes[scene[prepared].rows])
