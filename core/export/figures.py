"""A chart for the figure editor, with the edits that take the data. assets/figure_edits.js applies the others."""

from collections.abc import Callable
from dataclasses import replace

import orjson

from ..base import Mask
from ..charts.parts.base import Drawing, Json, plain, short
from ..charts.parts.own_colours import own_order
from ..charts.parts.paper import Paper, drawing_on
from ..charts.parts.viewpoint import as_viewed
from ..charts.registry import CHARTS
from ..pipeline import table, table_identity
from ..view.figure_edits import FigureEdits
from ..view.headline import dataset_title, headline
from ..view.scene import Scene
from ..view.state import ON_PAPER
from .methods import method_sentences


def edits_of(scene: Scene, name: str) -> FigureEdits:
    return scene.view.figures.get(name, FigureEdits())


def paper_scene(scene: Scene, name: str) -> Scene:
    """On white, at normal size, in the figure's language, and with no row faded unless that is asked for."""
    edits = edits_of(scene, name)
    scene = scene.with_screen(**ON_PAPER, language=edits.language or scene.screen.language)
    scene = replace(scene if edits.highlight else scene.unselected(), draft_of=lambda _: None)
    return scene.with_view(labels=edits.labels != "none") if edits.labels else scene


def labelled_rows(scene: Scene, name: str) -> Mask:
    return edits_of(scene, name).labelled.mask(scene[table].row_count, table_identity(scene.analysis))


def chart_caption(scene: Scene) -> str:
    """What was done, to go under a chart that is saved on its own."""
    done = [scene.text(sentence) for sentence in method_sentences(scene.analysis)]
    return scene.sentences([scene.t("export.caption", data=dataset_title(scene)), headline(scene), *done])


def figure_spec(scene: Scene, name: str, draw: Callable[[Scene], Drawing] | None = None) -> Json:
    """What `dimlens.drawFigure` takes."""
    edits, scene = edits_of(scene, name), paper_scene(scene, name)
    paper = Paper(labelled_rows(scene, name) if edits.labels == "chosen" else None)
    with drawing_on(paper):
        drawing = (draw or CHARTS[name])(scene)
        figure = as_viewed(scene, drawing.figure)
        _head_the_colours(figure)
        entries = _entries(scene, figure, paper)
    return {
        "figure": figure,
        "height": drawing.height,
        "entries": entries,
        "order": list(dict.fromkeys(filter(None, [*paper.ordered, *(entry["key"] for entry in entries)]))),
        "caption": [drawing.sentence, chart_caption(scene) if edits.caption else ""],
        "outside": scene.t("figure.editor.outside"),
        "edits": edits.model_dump(mode="json", exclude_defaults=True),
    }


def _head_the_colours(figure: Json) -> None:
    """In a legend that has a section for shapes, the title heads only the colours."""
    listed = [trace for trace in figure["data"] if trace.get("showlegend")]
    loose = [trace for trace in listed if "legendgrouptitle" not in trace]
    if listed and not loose:  # one section needs no more room than a plain legend
        figure["layout"]["legend"]["title"] = listed[0]["legendgrouptitle"]
        for trace in listed:
            del trace["legendgrouptitle"]
    elif len(loose) < len(listed):
        title = figure["layout"]["legend"].pop("title", {})
        for trace in loose:
            trace |= {"legendgroup": "colours", "legendgrouptitle": title}


def _entries(scene: Scene, figure: Json, paper: Paper) -> list[Json]:
    """The legend's entries, with their traces; then the groups that the chart shows by their colour alone.

    Those with the same `among` can change places.
    """
    groups = [
        {"key": key, "name": plain(short(name)), "colour": colour} for key, (name, colour) in paper.groups.items()
    ]
    entries: list[Json] = []
    for position, trace in enumerate(figure["data"] if figure["layout"].get("showlegend") else ()):
        if trace.get("showlegend", True) and (name := trace.get("name")) and trace.get("visible") != "legendonly":
            colour = trace.get("marker", {}).get("color")
            free = (one for one in groups if all(one["key"] != entry["key"] for entry in entries))
            own = next((one for one in free if (one["name"], one["colour"]) == (name, colour)), None)
            heading = trace.get("legendgrouptitle", {}).get("text", "")
            entries.append(
                {"key": f"entry:{heading}:{name}", "name": name, "trace": position, "among": heading} | (own or {})
            )
    listed, drawn = {entry["key"] for entry in entries}, orjson.dumps(figure["data"], option=orjson.OPT_SERIALIZE_NUMPY)
    unlisted = {one["key"]: one for one in groups if one["key"] not in listed and str(one["colour"]).encode() in drawn}
    movable = [unlisted.pop(key) | {"among": ""} for key in paper.ordered if key in unlisted]
    entries = [entries[j] for j in own_order(scene, [entry["key"] for entry in entries])]
    return entries + movable + list(unlisted.values())
