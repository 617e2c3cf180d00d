"""The report: one HTML file with the charts, the findings and the methods, which needs no server and no network."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.resources import files

import numpy as np
import orjson

from ..charts.findings import adequacy_sentences, component_sentence, described_components
from ..charts.map import DOCUMENT_POINTS, draw_map
from ..charts.numbers import has_loading_table
from ..charts.parts.arrows import in_turn
from ..charts.parts.base import CONFIG, LEGEND_ABOVE, Drawing, Json
from ..charts.parts.colouring import colour_choice
from ..charts.parts.new_rows import placed_rows
from ..charts.parts.paper import Paper, drawing_on
from ..charts.parts.points import as_svg
from ..charts.parts.viewpoint import as_viewed
from ..charts.registry import CHARTS, component_charts
from ..charts.segment_tables import rate_sheet, rule_sheet, titled_cluster_charts
from ..charts.supplementary_tables import supplementary_sheets
from ..explain import stages
from ..explain.segments.portraits import portraits
from ..explain.segments.rules import rules
from ..explain.segments.words import is_embedding
from ..explain.supplementary import supplementary_notices, supplements
from ..pipeline import clustering, embedding, prepared, reducer, table
from ..samples import glossary, sample_name
from ..view.headline import dataset_title, finding, settings
from ..view.scene import Scene
from ..view.state import ON_PAPER
from ..view.theme import FONT
from .figures import edits_of, figure_spec
from .methods import CHECKS, methods_paragraph
from .report_summary import SUMMARY_SEGMENTS, SUMMARY_WARNINGS, cautions, left_off, segments
from .rows import saved_groups
from .summary import notices
from .tables import Sheet, result_sheets
from .templating import TEMPLATES
from .typeface import font_faces

MOST_HEIGHT, MAP_FONT = 860, 10.5
TABLE_ROWS, WHOLE_TABLE_ROWS, TABLE_COLUMNS = 30, 200, 8
LONGEST_NUMBER = 20  # characters; a column with longer cells holds words, and wraps
SUMMARY_COMPONENTS = 4
CHECKED_ROWS = 100_000
AS_SAVED = ("heat_map", "dendrogram")  # as on the screen, they would print only every second name
OF_COLUMNS = ("heat_map", "loading_plot", "weights", "parts", "pair_plot", "loadings")  # charts and tables
Block = str | Json  # a paragraph, or the terms, chart or table that the template knows


def report(scene: Scene) -> str:
    scene = scene.with_view(three_d=scene.view.three_d and scene.screen.webgl)  # the map that its author saw
    scene = replace(scene.with_screen(**ON_PAPER, webgl=True), draft_of=lambda _: None)
    t, cards = scene.t, segments(scene)
    warnings = [notice for notice in notices(scene.analysis) if notice.warning]
    if cards:
        heading = t(f"clusters.{scene.cluster_word}.title")
        described: list[Block] = [{"segments": cards[:SUMMARY_SEGMENTS], "whole": False}]
    else:
        heading, described = t("components.title"), list(_meanings(scene, SUMMARY_COMPONENTS))
    sections = [
        (t("report.notes"), [scene.text(notice.message) for notice in warnings[SUMMARY_WARNINGS:]]),
        (t(f"clusters.{scene.cluster_word}.heading"), list(_clusters(scene, cards))),
        (t("report.map"), list(_about_the_map(scene))),
        (t("chart.heat_map.title"), list(_heat_map(scene))),
        (t("report.components"), [*_components(scene), *_charts(scene, _component_charts(scene))]),
        (t("report.methods"), list(_methods(scene))),
        (t("report.tables"), list(_tables(scene))),
    ]
    return TEMPLATES.get_template("report.html.jinja").render(
        t=t,
        language=scene.screen.language,
        font=FONT,
        font_faces=font_faces,
        title=t("report.title", name=dataset_title(scene)),
        finding=finding(scene),
        settings=settings(scene),
        map=list(_charts(scene, ["map"], {"map": ""})),
        described_title=heading,
        described=[*described, *filter(None, [left_off(scene)])],
        cautions=cautions(scene, warnings),
        sections=sections,
        scripts=_scripts(),
    )


def _scripts() -> list[str]:
    from plotly.offline import get_plotlyjs

    own = (
        files("dimlens") / "assets" / name
        for name in ("basics.js", "plotly_private.js", "placement.js", "labels.js", "figure_edits.js", "picture.js")
    )
    return [get_plotlyjs(), *(path.read_text(encoding="utf-8") for path in own)]


def _about_the_map(scene: Scene) -> Iterator[Block]:
    yield from (scene.text(notice.message) for notice in supplementary_notices(scene.analysis))
    for groups_of in supplements(scene.analysis).groups:
        yield from _charts(scene.with_view(boxes=groups_of.name), ["score_boxes"])
    if placed := placed_rows(scene):
        yield from map(scene.text, placed.remarks)
    sizes = {name: int(members.sum()) for name, members in saved_groups(scene.analysis).items()}
    if groups := [scene.t("report.group", name=name, n=size) for name, size in sizes.items() if size]:
        yield scene.t("report.groups", groups=groups)


def _of_an_embedding(scene: Scene) -> bool:
    """Its columns mean nothing one by one, so pages about them would tell a reader nothing."""
    return is_embedding(scene[prepared], scene[table], prose=scene.recipe.clustered and scene[portraits].by_text)


def _meanings(scene: Scene, at_most: int) -> Iterator[Block]:
    if (loadings := scene[embedding].loadings) is not None and not _of_an_embedding(scene):
        with drawing_on(Paper()):  # so that no name is cut
            terms = [(scene.axis_title(j), component_sentence(scene, j)) for j in range(len(loadings))[:at_most]]
        yield {"terms": terms}
        if at_most < len(loadings):
            yield scene.t("chart.weights.first_only", n=at_most)


def _components(scene: Scene) -> Iterator[Block]:
    fit = scene[embedding]
    yield from _meanings(scene, described_components(scene))
    if fit.findings:
        yield scene.sentences(map(scene.text, fit.findings))
    if (
        reducer(scene.recipe).needs_correlations
        and not _of_an_embedding(scene)
        and scene.ready(stages.adequacy) is not None
    ):
        yield scene.sentences(adequacy_sentences(scene))


def _component_charts(scene: Scene) -> list[str]:
    """On a large table, checking a linear map's neighbours would take longer than the rest of the report."""
    large = len(scene[prepared].rows) > CHECKED_ROWS and reducer(scene.recipe).keeps_distances
    return [name for name in component_charts(scene) if not (large and name == "faithfulness")]


def _heat_map(scene: Scene) -> Iterator[Block]:
    """Ordering its rows takes longer than all the other charts, so it needs clusters to show or a sign of interest."""
    view = scene.view
    changed = "heat_map" in view.figures or view.heat_columns or view.heat_ranking or view.strips is not None
    if scene.recipe.clustered or changed or scene.screen.tab == "heat_map":
        yield from _charts(scene, ["heat_map"], {"heat_map": ""})


def _clusters(scene: Scene, cards: list[Json]) -> Iterator[Block]:
    if cards:
        yield {"segments": cards, "whole": True}
    if cards and (found := scene.ready(rules)):
        yield _table(scene, rule_sheet(scene.analysis, found), WHOLE_TABLE_ROWS)
    titles = titled_cluster_charts(scene)
    yield from _charts(scene, list(titles), titles)


def _tables(scene: Scene) -> Iterator[Block]:
    """The profiles are left to their chart, which has the same numbers."""
    if scene.recipe.clustered and (rates := rate_sheet(scene.analysis)).rows:
        yield _table(scene, rates, WHOLE_TABLE_ROWS, turned=len(rates.head) > len(rates.rows) + 1)
    for sheet in (*result_sheets(scene.analysis), *supplementary_sheets(scene.analysis, scene.axes)):
        given_twice = sheet.name == "loadings" and has_loading_table(scene.analysis)
        if not given_twice and not (sheet.name in OF_COLUMNS and _of_an_embedding(scene)):
            yield _table(scene, sheet)


def _methods(scene: Scene) -> Iterator[Block]:
    language, dataset, t = scene.screen.language, scene.analysis.dataset, scene.t
    done = [check for check in CHECKS if scene.ready(check)]
    yield methods_paragraph(scene.analysis, language, glossary(dataset.id, language), done)
    if name := sample_name(dataset.id):
        yield t(f"samples.{name}.about")


def _charts(scene: Scene, names: list[str], titles: dict[str, str] | None = None) -> Iterator[Block]:
    for name in names:
        if name in OF_COLUMNS and name not in scene.view.figures and _of_an_embedding(scene):
            continue
        # None where it is undefined for this data; or slow, and then the whole report is asked for again.
        if block := scene.attempt(partial(_chart, scene, name)):
            if name == "map" and len(scene.axes) == 3:
                block["figure"]["without_webgl"] = _plain_chart(scene.with_view(three_d=False), name)
            text = _as_text(block["figure"])
            title = (titles or {}).get(name, scene.t(f"chart.{name}.title"))
            yield {"title": title} | block | {"figure": text.replace("<", "\\u003c")}  # no text can end its script


def _as_text(content: Json) -> str:
    return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _chart(scene: Scene, name: str) -> Json:
    """One to hover over, unless it has been edited or would cut a name. A saved figure breaks names into lines."""
    if name not in (*scene.view.figures, *AS_SAVED):
        plain = _plain_chart(scene, name)
        if "…" not in _as_text(plain):
            return plain
    return _saved_chart(scene, name)


def _saved_chart(scene: Scene, name: str) -> Json:
    """A title or a caption that the figure has is not given twice."""
    spec, edits = figure_spec(scene, name), edits_of(scene, name)
    remarks = [] if edits.caption else spec["caption"][:1]
    if edits.highlight and scene.selected is not None:
        remarks.append(scene.t("report.highlighted", n=int(scene.selected.sum())))
    block = {"figure": {"edited": spec}, "height": None, "caption": scene.sentences(remarks)}
    return block | {"title": ""} if edits.title else block


def _plain_chart(scene: Scene, name: str) -> Json:
    """Without the selection, which would fade the other rows for no reason that a reader could see."""
    scene = scene.unselected()
    drawing = _map(scene) if name == "map" else CHARTS[name](scene)
    data, layout = drawing.figure["data"], drawing.figure["layout"]
    layout = layout if "scene" in layout else layout | {"dragmode": "zoom" if name == "map" else False}
    figure = {"data": as_svg(data), "layout": layout, "config": CONFIG}
    return {"figure": figure, "height": min(drawing.height, MOST_HEIGHT), "caption": drawing.sentence}


def _map(scene: Scene) -> Drawing:
    """A plane is shown whole, and a space from the user's angle."""
    if len(scene.axes) < 3:
        drawing = draw_map(scene, every_point_up_to=DOCUMENT_POINTS)
    else:
        with drawing_on(Paper()):
            drawing = draw_map(scene)
        drawing = replace(drawing, figure=as_viewed(scene, drawing.figure))
    layout = drawing.figure["layout"]
    layout["legend"] = layout["legend"] | LEGEND_ABOVE | {"maxheight": 1}  # on paper it cannot scroll
    layout["font"] = layout["font"] | {"size": MAP_FONT}
    if colour_choice(scene) == "cluster" and len(scene[clustering].sizes) > SUMMARY_SEGMENTS:
        layout["showlegend"] = False  # it would leave no map, and the list of segments has their colours
    return drawing


def _table(scene: Scene, sheet: Sheet, most_rows: int = 0, turned: bool = False) -> Block:
    """One that has a note is made to be read, and is given whole. If `turned`, its columns are printed as rows."""
    usual_rows = described_components(scene) if sheet.shares else WHOLE_TABLE_ROWS if sheet.note else TABLE_ROWS
    most_rows = most_rows or usual_rows
    width = len(sheet.head) if sheet.note and not sheet.shares else TABLE_COLUMNS
    if strongest := sheet.name in OF_COLUMNS and len(sheet.rows) > most_rows:
        weights = np.nan_to_num(np.array([row[1:width] for row in sheet.rows], float))
        part = replace(sheet, rows=[sheet.rows[at] for at in in_turn(weights.T, most_rows)])
    else:
        part = replace(sheet, rows=sheet.rows[: width if turned else most_rows])
    lines = part.worded(scene)
    head, *rows = zip(*lines, strict=True) if turned else lines
    all_rows, all_columns = (len(rows), len(sheet.rows) + 1) if turned else (len(sheet.rows), len(head))
    cuts = [
        scene.t(f"report.{what}", n=shown, of=of)
        for what, shown, of in (
            ("strongest_rows" if strongest else "first_rows", most_rows, all_rows),
            ("first_columns", width, all_columns),
        )
        if shown < of
    ]
    remarks = [scene.text(sheet.note) if sheet.note else None, *cuts, scene.t("report.in_workbook") if cuts else None]
    return {
        "name": sheet.name,
        "title": scene.t(f"export.sheet.{sheet.name}"),
        "head": head[:width],
        "rows": [row[:width] for row in rows[:most_rows]],
        "wordy": {j for row in rows for j, cell in enumerate(row[:width]) if len(cell) > LONGEST_NUMBER},
        "caption": scene.sentences(remarks),
    }
