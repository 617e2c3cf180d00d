"""A result as a notebook shows it: the finding, the map and its sentence."""

from dataclasses import replace

from markupsafe import Markup

from ..charts.map import DOCUMENT_POINTS, draw_map
from ..charts.parts.base import CONFIG
from ..charts.parts.points import as_svg
from ..charts.standalone import MAP_HEIGHT, WIDTH, plotly_figure
from ..view.headline import finding, settings
from ..view.scene import Scene

# In a frame of its own, plotly.js needs no network and no extension, and meets none of the notebook's scripts.
_OUTPUT = Markup(
    '<p style="font-size: 1.15em; margin: 0; max-width: {width}px">{finding}</p>'
    '<p style="opacity: 0.75; max-width: {width}px">{settings}</p>'
    '<iframe sandbox="allow-scripts" title="{title}" width="{width}" height="{height}"'
    ' style="border: 0; max-width: 100%" srcdoc="{page}"></iframe>'
    '<p style="opacity: 0.75; max-width: {width}px">{sentence}</p>'
)


def cell_output(scene: Scene) -> str:
    drawing = draw_map(scene, every_point_up_to=DOCUMENT_POINTS)
    figure = plotly_figure(replace(drawing, figure=drawing.figure | {"data": as_svg(drawing.figure["data"])}))
    chart = figure.update_layout(width=None).to_html(CONFIG | {"responsive": True}, full_html=False)
    output = _OUTPUT.format(
        finding=finding(scene),
        settings=settings(scene),
        title=scene.t("chart.map.title"),
        page=f'<!doctype html><body style="margin: 0; overflow: hidden">{chart}',
        sentence=drawing.sentence,
        width=WIDTH,
        height=MAP_HEIGHT,
    )
    return str(output)
