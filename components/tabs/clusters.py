"""What each cluster is, and whether to believe it."""

from dash import html
from dash.development.base_component import Component

from ...core.charts.segment_tables import titled_cluster_charts
from ...core.pipeline import table
from ...core.view.scene import Scene
from ..cards import Region, card, chart_region
from ..sidebar.methods import choosing_clusterer
from ..verdict import verdict_card
from ..widgets import button, div, named, select
from .choice import choice_region
from .map_menus import column_options
from .segments import segments_card


def cluster_regions(scene: Scene) -> list[Region]:
    t = scene.t
    if not scene.recipe.clustered:
        auto = button(t("clusters.find"), choosing_clusterer(scene, "auto"), look="primary", id="find-clusters")
        invitation = [div(t("clusters.invitation"), "sentence"), div(auto, "line")]
        return [Region("invitation", lambda: card(t("clusters.cluster.title"), invitation, look="wide"))]
    charts = [chart_region(scene, name, title=title) for name, title in titled_cluster_charts(scene).items()]
    # The choice of a known label stands just before the charts that it brings.
    place = next((place for place, chart in enumerate(charts) if chart.name == "cluster_map"), len(charts))
    charts.insert(place, Region("truth", lambda: _truth(scene)))
    return [
        Region("descriptions", lambda: segments_card(scene), t(f"clusters.{scene.cluster_word}.title")),
        Region("verdict", lambda: verdict_card(scene), t(f"clusters.{scene.cluster_word}.real")),
        *filter(None, [choice_region(scene, "wide")]),
        *charts,
    ]


def _truth(scene: Scene) -> Component:
    title = scene.t("clusters.truth")
    options = {"": scene.t("steps.cluster.none"), **column_options(scene)}
    chooser = select("recipe.truth", scene.recipe.applied_to(scene[table]).truth or "", options, **named(title))
    return card("", div([html.H3(title), chooser], "line"), look="wide")
