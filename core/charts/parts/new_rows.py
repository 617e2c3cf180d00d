"""A second table's rows on the map."""

import numpy as np

from ...base import Floats, sample_rows, say
from ...choose.roles import columns_with
from ...cluster.panel import panel_columns
from ...new_rows import Placement, placement
from ...pipeline import table, used_clusterer
from ...view.scene import Scene
from .base import Json, binary, plain, short
from .colouring import MOST_GROUPS, cluster_group, colour_choice

MOST_LISTED = 6
MOST_DRAWN = 1_000
LABELLED_UP_TO, LARGE_UP_TO = 30, 200


def placed_rows(scene: Scene) -> Placement | None:
    second = scene.new_rows
    return scene.attempt(lambda: placement(scene.analysis, second)) if second and not scene.draft else None


def new_row_marks(scene: Scene, kind: str, labelled: bool) -> tuple[list[Json], list[Json], list[list[float]]]:
    """Their traces, labels, and places for other labels to keep clear of. They take their cluster's colour."""
    if (placed := placed_rows(scene)) is None:
        return [], [], []
    theme, shown = scene.theme, sample_rows(len(placed.scores), MOST_DRAWN, scene.recipe.seed)
    places: Floats = placed.scores[shown][:, scene.axes]
    if len(scene.axes) == 1:
        places = np.column_stack([places, np.zeros(len(shown))])
    names = _names(scene, placed, placed.rows[shown].tolist())
    hovers = [f"<b>{plain(name[:60])}</b>" for name in names]
    solid = kind == "scatter3d"
    marker: Json = {
        "symbol": "diamond" if solid else "star",
        "size": theme.scale * (6 if solid else 14 if len(shown) <= LARGE_UP_TO else 7),
        "color": theme.paper,
        "line": {"color": theme.ink, "width": (1.2 if len(shown) <= LARGE_UP_TO else 0.5) * theme.scale},
    }
    name = plain(scene.t("new_rows.legend" if placed.exact_scores else "new_rows.legend_by_neighbours"))
    trace = {"type": kind, "mode": "markers", "name": name}
    # The legend has an entry of its own, or it would show the colour of the first new row.
    key = {**trace, **{letter: [None] for letter in "xyz"[: places.shape[1]]}, "marker": marker, "showlegend": True}
    if placed.labels is not None:
        numbers = placed.labels[shown].tolist()
        hovers = [f"{hover}<br>{plain(scene.cluster(number))}" for hover, number in zip(hovers, numbers, strict=True)]
        if colour_choice(scene) == "cluster":
            colours = [cluster_group(scene, n).colour if n <= MOST_GROUPS else theme.paper for n in numbers]
            marker = {**marker, "color": colours}
    points = {
        **trace,
        **dict(zip("xyz", map(binary, places.T), strict=False)),
        "marker": marker,
        "showlegend": False,
        "text": hovers,
        "hovertemplate": f"%{{text}}<br>{name}<extra></extra>",
    }
    labels = [{"at": at, "text": short(text, 20)} for at, text in zip(places.tolist(), names, strict=True)]
    if labelled and len(shown) <= LABELLED_UP_TO:
        return [points, key], labels, []
    return [points, key], [], places.tolist() if len(shown) <= LARGE_UP_TO else []


def _names(scene: Scene, placed: Placement, rows: list[int]) -> list[str]:
    """From the column that names the first table's rows, or else from one that only the second table has."""
    first = [column.name for column in columns_with("label", scene[table], scene.recipe)]
    thing, time = panel_columns(scene[table]) or ("", "")
    first = first or [thing]
    columns = [placed.table.by_name[name] for name in first if name in placed.table.by_name]
    columns += [
        column for column in placed.table.columns if column.role == "label" and column.name not in scene[table].by_name
    ]
    texts = columns[0].texts(np.array(rows)) if columns else [""] * len(rows)
    if (when := placed.table.by_name.get(time)) and when not in columns and columns:
        texts = [f"{text} {moment}".strip() for text, moment in zip(texts, when.texts(np.array(rows)), strict=True)]
    return [text or scene.t("new_rows.row", number=row + 1) for text, row in zip(texts, rows, strict=True)]


def new_rows_sentence(scene: Scene, placed: Placement) -> str:
    assert scene.new_rows is not None
    t, count = scene.t, len(placed.scores)
    how = "new_rows.placed_exactly" if placed.exact_scores else "new_rows.placed_by_neighbours"
    sentences = [t(how, n=count, name=short(scene.new_rows.name, 40))]
    if placed.labels is not None:
        sizes = np.bincount(placed.labels)
        numbers = [number for number in [*range(1, len(sizes)), 0] if sizes[number]]
        if len(numbers) > MOST_LISTED:
            numbers.sort(key=lambda number: number not in scene.cluster_names)
        counts = [say("new_rows.count", cluster=short(scene.cluster(n)), n=int(sizes[n])) for n in numbers]
        if len(counts) > MOST_LISTED:  # a list's own "and 2 more" would read as two rows
            rest = int(sizes[numbers[MOST_LISTED - 1 :]].sum())
            counts[MOST_LISTED - 1 :] = [say("new_rows.elsewhere", n=rest)]
        sentences.append(t(used_clusterer(scene.analysis).assignment.words, counts=counts))
    if count > MOST_DRAWN:
        sentences.append(t("new_rows.sampled", n=MOST_DRAWN))
    return scene.sentences(sentences)
