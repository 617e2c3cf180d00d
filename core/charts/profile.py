"""Each cluster's means in original units, shaded by how far they lie from the overall mean."""

import numpy as np

from ..base.messages import number_text, share_text, zero_if_centred
from ..cluster.method import NOISE
from ..explain.profiles import NOTABLE_DEVIATIONS, profiles
from ..explain.segments.variables import WELL_KNOWN
from ..pipeline import clustering, prepared, table
from ..shape.divide import divided_among, divisor_words
from ..view.scene import Scene
from .parts.base import IN_A_SENTENCE, Drawing, Json, figure, named_axis, short
from .parts.cells import KEY_PIXELS, keyed_cells
from .parts.colouring import ordered_clusters

MOST_FEATURES = 24
MOST_CLUSTERS = 10
FEW_CLUSTERS, ROOMY_CLUSTERS = 2, 6
BRIEF_FROM = 100_000
LINE_PIXELS, HEAD_PIXELS = 24, 70
NAME_PIXELS, KEY_ROOM, CLUSTERS_ACROSS = 20, 90, 6  # on a phone
FULL_COLOUR = 1.5  # standard deviations


def mean_text(scene: Scene, feature: int, mean: float) -> str:
    """A category's level is given as a share; a number with the digits that it takes to show a notable difference."""
    if np.isnan(mean):
        return ""
    is_level, totals = scene[prepared].transform.levels[feature] is not None, scene[prepared].transform.row_totals
    if totals and not is_level:  # as the cards have it
        return number_text(100 * mean / totals.total, int(scene[profiles].digits[feature])) + "%"
    column = scene[table].by_name.get(scene[prepared].features[feature])
    if is_level or (column and column.holds_flags):
        return share_text(mean, decimals=0)
    text = number_text(mean, int(scene[profiles].digits[feature]))
    return text.replace(",", "") if column and column.holds_years else text


def profile_texts(scene: Scene, features: list[int], clusters: list[int]) -> list[list[str]]:
    """A line for each feature: its mean in each cluster, then overall."""
    moments = scene[profiles].moments
    overall = list(map(zero_if_centred, moments.overall_means, moments.overall_deviations))
    means = np.vstack([scene[profiles].known_means[clusters], overall])
    text = _brief_text if _is_crowded(scene, clusters) and not scene[prepared].transform.row_totals else mean_text
    return [[text(scene, j, mean) for mean in means[:, j]] for j in features]


def _is_crowded(scene: Scene, clusters: list[int]) -> bool:
    return len(clusters) * (1.5 if scene.screen.narrow else scene.theme.scale) > ROOMY_CLUSTERS


def _brief_text(scene: Scene, feature: int, mean: float) -> str:
    """A large number in the language's own units: 1.23M, 123万."""
    units = dict(pair.split("=") for pair in scene.t("chart.profile.units").split())
    fitting = [unit for unit, size in units.items() if abs(mean) >= max(float(size), BRIEF_FROM)]
    return (
        mean_text(scene, feature, mean / float(units[fitting[-1]])) + fitting[-1]
        if fitting
        else mean_text(scene, feature, mean)
    )


def _stacked(drawn: Json, parts: list[list[int]], pixels: int) -> Json:
    """For a phone: a table of each part's columns, one under another, with each name over its line."""
    layout, (cells,) = drawn["layout"] | {"annotations": []}, drawn["data"]
    heads, lines, tables = layout["xaxis"] | {"tickfont": {"size": 11}}, layout["yaxis"], []
    at_left = {"xref": "paper", "x": 0, "xanchor": "left", "yshift": -1, "showarrow": False}
    key = cells["colorbar"] | {"orientation": "h", "x": 0.5, "y": 0, "len": 2 * KEY_PIXELS}
    key["title"]["side"] = "bottom"
    gap = HEAD_PIXELS / pixels
    pitch = (1 + gap) / len(parts)
    for place, columns in enumerate(parts):
        n, top = str(place + 1) if place else "", 1 - place * pitch
        own = {name: [[line[j] for j in columns] for line in cells[name]] for name in ("z", "text")}
        own_axes = {"xaxis": f"x{n}", "yaxis": f"y{n}"}
        tables.append(cells | own | own_axes | {"ygap": NAME_PIXELS, "colorbar": key, "showscale": not place})
        ticks = {"tickvals": heads["tickvals"][: len(columns)], "ticktext": [heads["ticktext"][j] for j in columns]}
        layout[f"xaxis{n}"] = heads | ticks | {"anchor": f"y{n}"}
        ends = {"range": [len(lines["ticktext"]) - 0.5, -0.8], "domain": [max(0, top - pitch + gap), top]}
        layout[f"yaxis{n}"] = lines | ends | {"visible": False, "autorange": False}
        layout["annotations"] += [
            {"text": name, "y": line - 0.5, "yref": f"y{n}", **at_left} for line, name in enumerate(lines["ticktext"])
        ]
    return {"data": tables, "layout": layout}


def _units(scene: Scene) -> str:
    transform = scene[prepared].transform
    if transform.row_totals:
        return scene.t("chart.profile.evened")
    if (asked := scene.recipe.divide) and (divided := divided_among(scene[table], transform.sources)):
        return scene.t("shape.divide.means", names=divided, by=divisor_words(asked))
    return scene.t("chart.profile.original")


def draw_profile(scene: Scene) -> Drawing:
    found, theme = scene[clustering], scene.theme
    clusters = ordered_clusters(scene, range(1, min(len(found.sizes), MOST_CLUSTERS) + 1))
    clusters += [NOISE] if found.noise else []
    scores = (scene[profiles].moments.standard_scores * ~np.isnan(scene[profiles].known_means))[clusters]
    farthest = np.abs(scores[np.array(clusters) != NOISE]).max(axis=0, initial=0)
    telling = np.argsort(-farthest, kind="stable")
    features = sorted(telling[:MOST_FEATURES].tolist())
    shades = np.vstack([scores[:, features], np.zeros(len(features))]).T
    names = [*map(scene.cluster, clusters), scene.t("chart.profile.all")]
    sizes = [*np.bincount(found.labels)[clusters].tolist(), len(found.labels)]
    crowded = _is_crowded(scene, clusters)
    small = {"size": min(12 * theme.scale, 14) if crowded else 12 * theme.scale}
    heads = named_axis(theme, names, width=16, side="top", autotickangles=[0, -90], tickfont=small)
    heads["ticktext"] = [
        f"<b>{name}</b><br>{scene.t('chart.profile.size', rows=size)}"
        for name, size in zip(heads["ticktext"], sizes, strict=True)
    ]
    texts, ends = profile_texts(scene, features, clusters), [-FULL_COLOUR, 0, FULL_COLOUR]
    drawn = figure(
        theme,
        [keyed_cells(theme, shades, texts, FULL_COLOUR, scene.t("chart.profile.key"), tickvals=ends)],
        xaxis=heads,
        yaxis=named_axis(
            theme,
            [scene.feature(j) for j in features],
            width=40 if scene.screen.narrow or (len(clusters) > FEW_CLUSTERS and not crowded) else 28,
            tickfont=small,
            autorange="reversed",
        ),
    )
    sentences = [
        _units(scene),
        scene.t("chart.profile.sentence", name=short(scene.feature(telling[0]), IN_A_SENTENCE))
        if farthest.max() > NOTABLE_DEVIATIONS
        else scene.t("chart.profile.alike"),
    ]
    known = scene[profiles].moments.counts[clusters][:, features] / np.array(sizes[:-1])[:, None]
    if patchy := [scene[prepared].transform.sources[j] for j in np.compress(known.min(axis=0) < WELL_KNOWN, features)]:
        sentences.append(scene.t("chart.profile.patchy", names=list(dict.fromkeys(patchy))))
    if len(features) < len(telling):
        sentences.append(scene.t("chart.strongest_only", shown=len(features), columns=len(telling)))
    if len(found.sizes) > MOST_CLUSTERS:
        sentences.append(scene.t("chart.largest_only", n=MOST_CLUSTERS))
    height = HEAD_PIXELS + max(KEY_PIXELS, LINE_PIXELS * len(features))
    if scene.screen.narrow:
        parts = np.array_split(np.arange(len(clusters)), -(-len(clusters) // CLUSTERS_ACROSS))
        height = len(parts) * (height + NAME_PIXELS * len(features)) + KEY_ROOM
        drawn = _stacked(drawn, [[*part.tolist(), len(clusters)] for part in parts], height - KEY_ROOM - HEAD_PIXELS)
    return Drawing(drawn, scene.sentences(sentences), height, narrow=len(clusters) * theme.scale <= FEW_CLUSTERS)
