"""What the figure editor is told. Its scripts lay it out, so that an edit needs no round trip."""

from typing import Any

import numpy as np

from ..core.base import UserError, say
from ..core.base.messages import catalogue
from ..core.charts.parts.base import Drawing, Json
from ..core.charts.registry import CHARTS, suiting_charts
from ..core.export.figures import figure_spec, labelled_rows
from ..core.export.formats import download_stem
from ..core.pipeline import prepared, table_identity
from ..core.view.figure_edits import LONGEST_TEXT, RANGES
from ..core.view.scene import Scene
from .cards import Region
from .page import page_regions

MOST_NAMES = 2_000  # offered to be labelled
LABELLING_ROWS = ("map", "pinned-map")
_WORDS = "figure.editor."


def editor_content(scene: Scene, name: str) -> Json:
    """With a `message` in place of the `spec` where the chart cannot be drawn."""
    words = {
        key.removeprefix(_WORDS): text
        for key, text in catalogue(scene.screen.language).items()
        if key.startswith(_WORDS)
    }
    content: dict[str, Any] = {"words": words, "ranges": RANGES, "longestText": LONGEST_TEXT, "charts": _charts(scene)}
    content["selects"] = bool(scene.attempt(lambda: scene.selected_rows.any()))

    def draw(on_paper: Scene) -> Drawing:
        if name in CHARTS:
            return CHARTS[name](on_paper)
        if (region := _on_the_page(on_paper).get(name)) and region.draw:
            return region.draw(on_paper)
        raise UserError(say("figure.gone"))

    try:
        if name not in content["charts"]:
            raise UserError(say("figure.gone"))
        spec = figure_spec(scene, name, draw)
    except UserError as error:
        return content | {"message": scene.text(error.notice.message)}
    return content | {"spec": spec, "stem": download_stem(scene), "rows": _rows(scene, name)}


def _on_the_page(scene: Scene) -> dict[str, Region]:
    return {region.figure: region for region in page_regions(scene).values() if region and region.figure}


def _charts(scene: Scene) -> dict[str, str]:
    """Titles by name."""
    titles = {name: scene.t(f"chart.{name}.title") for name in suiting_charts(scene)}
    return titles | {name: region.title for name, region in _on_the_page(scene).items() if name not in titles}


def _rows(scene: Scene, name: str) -> Json | None:
    """For a chart that labels rows as it is asked: their numbers and names, the chosen ones first."""
    if name not in LABELLING_ROWS:
        return None
    rows = scene[prepared].rows
    chosen = labelled_rows(scene, name)[rows]
    offered = np.argsort(~chosen, kind="stable")[:MOST_NAMES]
    return {
        "table": table_identity(scene.analysis),
        "names": list(zip((rows[offered] + 1).tolist(), scene.row_names(offered), strict=True)),
        "selected": (np.flatnonzero(scene.selected_rows)[:MOST_NAMES] + 1).tolist(),
    }
