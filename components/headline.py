"""The finding above every tab, with the settings beneath it."""

from copy import copy
from dataclasses import replace

from dash import html
from dash.development.base_component import Component

from ..core.view.headline import finding, settings
from ..core.view.scene import Scene


def headline_lines(scene: Scene) -> list[Component]:
    return [html.P(finding(scene), className="finding"), html.P(settings(scene), className="caption")]


def headline_takes_time(scene: Scene) -> bool:
    """Whether it needs anything that is not computed yet, such as the verdict."""
    impatient = replace(scene, analysis=copy(scene.analysis), waiting={})
    impatient.analysis.patience = 0
    finding(impatient)
    return bool(impatient.waiting.keys() - scene.waiting.keys())
