"""How long work is getting on, with the way to stop it."""

from collections.abc import Mapping

from dash import html
from dash.development.base_component import Component

from ..core.jobs.queue import Status
from ..core.messages import catalogue
from .scene import Scene
from .widgets import button, div, named


def progress_line(scene: Scene, statuses: Mapping[str, Status], cancelled: bool) -> Component | None:
    t = scene.t
    if not scene.waiting:
        return None
    if cancelled:
        resume = button(t("progress.resume"), look="primary", id="resume", command="resume")
        return div([html.Span(t("progress.cancelled")), resume, button(t("page.undo"), command="undo")], "progress")
    if failure := next((status.failure for status in statuses.values() if status.failure), None):
        again = button(t("progress.again"), id="retry", command="retry")
        return div([html.Span(scene.text(failure.message)), again], "progress failed", role="alert")
    key, pending = next(iter(scene.waiting.items()))
    status, words = statuses[key], f"progress.stage.{pending.stage.name}"
    doing = t(
        words if words in catalogue("en") else "page.working",
        method=t(f"{pending.analysis.recipe.reduce.method}.title"),
    )
    return div(
        [
            html.Span(doing if status.started else t("progress.queued")),
            html.Progress(value=str(round(100 * status.fraction)), max="100", **named(doing)),
            button(t("progress.keep"), action={"name": "keep_draft"}, id="keep-draft") if scene.draft else None,
            button(t("progress.cancel"), id="cancel", command="cancel"),
        ],
        "progress",
    )
