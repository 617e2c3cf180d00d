"""The report: one HTML file with the charts, the findings and the methods, which needs no server and no network."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.resources import files

import orjson

from ..charts.findings import adequacy_sentences, cluster_sentence, component_sentence, verdict_sentence
from ..charts.map import draw_map
from ..charts.parts.base import CONFIG, Json, short
from ..charts.parts.colouring import MOST_GROUPS
from ..charts.parts.new_rows import new_rows_sentence, placed_rows
from ..charts.registry import CHARTS, cluster_charts, component_charts
from ..charts.supplementary_tables import supplementary_sheets
from ..choose.roles import row_names
from ..explain import stages
from ..explain.profiles import profiles
from ..explain.supplementary import supplementary_notices, supplements
from ..pipeline import clustering, embedding, prepared, reducer, table
from ..samples import glossary, sample_name
from ..view.headline import dataset_title, headline
from ..view.scene import Scene
from ..view.theme import FONT
from .methods import CHECKS, method_sentences, methods_paragraph
from .rows import saved_groups
from .summary import notices
from .tables import Sheet, result_sheets
from .templating import TEMPLATES

VECTOR_POINTS = 5_000  # WebGL does not print reliably, so a larger map is a sample over an image of every row
MAP_HEIGHT, MOST_HEIGHT = 520, 860
TABLE_ROWS, WHOLE_TABLE_ROWS, TABLE_COLUMNS = 30, 200, 8
DESCRIBED_COMPONENTS = 10
CHECKED_ROWS = 100_000
Block = str | Json  # a paragraph, or the terms, chart or table that the template knows


def report(scene: Scene) -> str:
    screen = scene.screen.model_copy(update={"dark": False, "projector": False, "zoom": None})
    scene = replace(scene, state=scene.state.model_copy(update={"screen": screen}), draft_of=lambda _: None)
    t, told = scene.t, notices(scene.analysis)
    tables = [_table(scene, sheet) for sheet in result_sheets(scene.analysis)]
    sections = [
        (t("report.map"), list(_map(scene))),
        (t("report.notes"), [scene.text(notice.message) for notice in told if notice.warning]),
        (t("report.components"), [*_components(scene), *tables, *_charts(scene, _component_charts(scene))]),
        (t("report.clusters"), [*_clusters(scene), *_charts(scene, cluster_charts(scene))]),
        (t("report.methods"), list(_methods(scene))),
    ]
    return TEMPLATES.get_template("report.html.jinja").render(
        language=screen.language,
        font=FONT,
        title=t("report.title", name=dataset_title(scene)),
        headline=headline(scene),
        needs_scripts=t("report.needs_scripts"),
        sections=sections,
        scripts=_scripts(),
    )


def chart_caption(scene: Scene) -> str:
    """What was done, to go under a chart that is saved on its own."""
    done = [scene.text(sentence) for sentence in method_sentences(scene.analysis)]
    return scene.sentences([scene.t("export.caption", data=dataset_title(scene)), headline(scene), *done])


def _scripts() -> list[str]:
    from plotly.offline import get_plotlyjs

    own = (files("dimlens") / "assets" / name for name in ("plotly_private.js", "labels.js"))
    return [get_plotlyjs(), *(path.read_text(encoding="utf-8") for path in own)]


def _map(scene: Scene) -> Iterator[Block]:
    yield from _charts(scene, ["map"])
    yield from (_table(scene, sheet) for sheet in supplementary_sheets(scene.analysis, scene.axes))
    yield from (scene.text(notice.message) for notice in supplementary_notices(scene.analysis))
    for groups_of in supplements(scene.analysis).groups:
        yield from _charts(scene.with_view(boxes=groups_of.name), ["score_boxes"])
    if placed := placed_rows(scene):
        yield scene.sentences([new_rows_sentence(scene, placed), *map(scene.text, placed.remarks)])
    sizes = {name: int(members.sum()) for name, members in saved_groups(scene.analysis).items()}
    if groups := [scene.t("report.group", name=name, n=size) for name, size in sizes.items() if size]:
        yield scene.t("report.groups", groups=groups)


def _components(scene: Scene) -> Iterator[Block]:
    fit = scene[embedding]
    if fit.loadings is not None:
        described = range(min(len(fit.loadings), DESCRIBED_COMPONENTS))
        yield {"terms": [(scene.axis_title(j), component_sentence(scene, j)) for j in described]}
        if len(described) < len(fit.loadings):
            yield scene.t("chart.weights.first_only", n=len(described))
    if fit.findings:
        yield scene.sentences(map(scene.text, fit.findings))
    if reducer(scene.recipe).needs_correlations and scene.ready(stages.adequacy) is not None:
        yield scene.sentences(adequacy_sentences(scene))


def _component_charts(scene: Scene) -> list[str]:
    """On a large table, checking a linear map's neighbours would take longer than the rest of the report."""
    large = len(scene[prepared].rows) > CHECKED_ROWS and reducer(scene.recipe).keeps_distances
    return [name for name in component_charts(scene) if not (large and name == "faithfulness")]


def _clusters(scene: Scene) -> Iterator[Block]:
    if not scene.recipe.clustered:
        return
    if scene.ready(stages.verdict):
        yield verdict_sentence(scene)
    found, t, terms = scene[clustering], scene.t, []
    for number, size in enumerate(found.sizes[:MOST_GROUPS].tolist(), 1):
        typical = [short(name) for name in row_names(scene[table], scene.recipe, scene[profiles].typical[number - 1])]
        share = t("clusters.size", rows=size, share=size / len(found.labels))
        meaning = scene.sentences([cluster_sentence(scene, number), t("clusters.typical", names=typical)])
        terms.append((t("chart.named", code=scene.cluster(number), name=share), meaning))
    yield {"terms": terms}
    if len(terms) < len(found.sizes):
        yield t("chart.largest_only", n=len(terms))


def _methods(scene: Scene) -> Iterator[Block]:
    language, dataset, t = scene.screen.language, scene.analysis.dataset, scene.t
    done = [check for check in CHECKS if scene.ready(check)]
    yield methods_paragraph(scene.analysis, language, glossary(dataset.id, language), done)
    if name := sample_name(dataset.id):
        yield t(f"samples.{name}.about")


def _charts(scene: Scene, names: list[str]) -> Iterator[Block]:
    for name in names:
        draw = partial(draw_map, every_point_up_to=VECTOR_POINTS) if name == "map" else CHARTS[name]
        if (drawing := scene.attempt(partial(draw, scene))) is None:
            continue  # undefined for this data; or slow, and then the whole report is asked for again
        traces = [
            trace | {"type": "scatter"} if trace["type"] == "scattergl" else trace for trace in drawing.figure["data"]
        ]
        layout = drawing.figure["layout"]
        layout = layout if "scene" in layout else layout | {"dragmode": "zoom" if name == "map" else False}
        text = orjson.dumps({"data": traces, "layout": layout, "config": CONFIG}, option=orjson.OPT_SERIALIZE_NUMPY)
        yield {
            "title": scene.t(f"chart.{name}.title"),
            "figure": text.decode().replace("<", "\\u003c"),  # so that no text can end its script element
            "height": MAP_HEIGHT if name == "map" else min(drawing.height, MOST_HEIGHT),
            "caption": drawing.sentence,
        }


def _table(scene: Scene, sheet: Sheet) -> Block:
    """One that has a note is made to be read, and is given whole."""
    most_rows = DESCRIBED_COMPONENTS if sheet.shares else WHOLE_TABLE_ROWS if sheet.note else TABLE_ROWS
    width = len(sheet.head) if sheet.note and not sheet.shares else TABLE_COLUMNS
    part = replace(sheet, head=sheet.head[:width], rows=[row[:width] for row in sheet.rows[:most_rows]])
    head, *rows = part.worded(scene, lambda text: short(text, 40))
    sizes = {"rows": len(rows), "all_rows": len(sheet.rows), "columns": len(head), "all_columns": len(sheet.head)}
    remarks = [
        scene.text(sheet.note) if sheet.note else None,
        scene.t("report.first_only", **sizes) if part != sheet else None,
    ]
    return {
        "title": scene.t(f"export.sheet.{sheet.name}"),
        "head": head,
        "rows": rows,
        "caption": scene.sentences(remarks),
    }
