"""One component's scores by the groups of a supplementary column, as box plots."""

import numpy as np

from ..base import Floats, UserError, say
from ..explain.supplementary import Groups, chosen_columns, largest, supplements
from ..pipeline import embedding, prepared, reducer, table
from ..view.scene import Scene
from .parts.base import IN_A_SENTENCE, Drawing, Json, axis, figure, named_axis, plain, short
from .parts.colouring import MOST_GROUPS, by_column, ordered_groups
from .score_bars import chosen_component

WHISKER = 1.5  # interquartile ranges
MOST_OUTLIERS = 100  # drawn for one group
NOTABLE_CHANCE = 0.05


def has_score_boxes(scene: Scene) -> bool:
    return bool(scene.attempt(lambda: any(chosen_columns(scene.analysis).values())))


def boxed_groups(scene: Scene) -> Groups:
    found = supplements(scene.analysis)
    if not reducer(scene.recipe).keeps_distances:
        raise UserError(say("supplementary.boxes.no_axes"))
    if not found.groups:
        raise UserError(say("supplementary.boxes.no_groups"))
    return next((one for one in found.groups if one.name == scene.view.boxes), found.groups[0])


def draw_score_boxes(scene: Scene) -> Drawing:
    groups, position, theme, t = boxed_groups(scene), chosen_component(scene), scene.theme, scene.t
    column, fit = scene[table].by_name[groups.name], scene[embedding]
    codes, colours = column.levels[1][scene[prepared].rows], by_column(scene, column)
    shown, means = largest(groups.sizes, MOST_GROUPS), groups.centres[:, position]
    rows_of = {level: np.flatnonzero(codes == groups.codes[level]) for level in shown}
    drawn_as = [colours.groups[colours.codes[rows[0]]] for rows in rows_of.values()]
    ordered = ordered_groups(scene, drawn_as)
    shown = shown[[j for j, _ in ordered]]
    names, traces = [scene.word(groups.levels[level]) for level in shown], []
    for place, (level, (_, group)) in enumerate(zip(shown, ordered, strict=True)):
        traces += _box(scene, fit.scores[rows_of[level], position], place, group.colour)
    counts = [t("supplementary.boxes.facts", n=int(groups.sizes[level]), mean=means[level]) for level in shown]
    traces.append(
        {
            "type": "scatter",
            "mode": "markers",
            "x": means[shown].tolist(),
            "y": list(range(len(shown))),
            "marker": {"symbol": "square", "color": theme.ink, "size": 7 * theme.scale},
            "hoverinfo": "text",
            "text": [f"<b>{plain(name)}</b><br>{facts}" for name, facts in zip(names, counts, strict=True)],
        }
    )
    downward = [len(shown) - 0.5, -0.5]
    drawn = figure(
        theme,
        [*traces, {"type": "scatter", "x": [], "y": [], "yaxis": "y2"}],  # an axis without a trace is not drawn
        xaxis=axis(theme, scene.axis_title(position)),
        yaxis=named_axis(theme, names, range=downward),
        yaxis2=named_axis(theme, counts, width=40, range=downward, overlaying="y", side="right"),
    )
    high, low = (short(names[place], IN_A_SENTENCE) for place in (means[shown].argmax(), means[shown].argmin()))
    facts = {"name": groups.name, "component": scene.component(position), "eta": groups.eta_squared[position]}
    sentences = [t("supplementary.boxes.sentence", high=high, low=low, **facts)]
    if groups.by_chance >= NOTABLE_CHANCE:
        sentences.append(t("supplementary.boxes.chance", n=groups.level_count, share=groups.by_chance))
    if len(shown) < groups.level_count:
        sentences.append(t("supplementary.boxes.largest", n=len(shown), all=groups.level_count))
    if groups.rows < len(codes):
        sentences.append(t("supplementary.boxes.gaps", n=len(codes) - groups.rows))
    return Drawing(drawn, scene.sentences(sentences), max(200, 60 + 28 * len(shown)))


def _box(scene: Scene, scores: Floats, place: int, colour: str) -> list[Json]:
    """From its five numbers, so that the figure's size does not grow with the rows."""
    lower, median, upper = np.quantile(scores, [0.25, 0.5, 0.75]).tolist()
    reach = WHISKER * (upper - lower)
    within = (scores >= lower - reach) & (scores <= upper + reach)
    ends = {"lowerfence": min(scores[within].min(), lower), "upperfence": max(scores[within].max(), upper)}
    numbers = {"q1": lower, "median": median, "q3": upper, **ends}
    beyond = np.sort(scores[~within])
    beyond = beyond[np.linspace(0, len(beyond) - 1, min(len(beyond), MOST_OUTLIERS)).round().astype(int)]
    box = {"type": "box", "orientation": "h", "y": [place], "width": 0.6, "hoverinfo": "skip"}
    dots = {"type": "scatter", "mode": "markers", "x": beyond.tolist(), "y": [place] * len(beyond), "hoverinfo": "x"}
    return [
        box | {key: [float(value)] for key, value in numbers.items()} | {"line": {"color": colour, "width": 1.5}},
        dots | {"marker": {"color": colour, "size": 4 * scene.theme.scale}},
    ]
