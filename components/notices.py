"""Gathering what there is to tell the user, and sorting it to the steps it concerns."""

from dataclasses import replace
from functools import partial
from typing import Any

from dash import html
from dash.development.base_component import Component

from ..core.analysis import Pending, Stage
from ..core.base import Notice, UserError, say
from ..core.choose.dormant import dormant_notices
from ..core.choose.roles import reading_notices
from ..core.explain.names import UNMATCHED, texts_of, unmatched_message
from ..core.explain.stages import checks
from ..core.pipeline import clustering, fitted, prepared, table
from ..core.view.scene import Scene
from ..core.view.setting_words import setting_title
from .widgets import button, div, fold, notice_line

_STEPS = {
    "columns": (
        "features",
        "roles",
        "missing",
        "filters",
        "set_aside",
        "keep_totals",
        "join",
        "rename",
        "divide",
        "low_counts",
        "most_variable",
    ),
    "prepare": ("scaling", "distance", "even_totals", "log", "reduce.whiten"),
    "reduce": ("reduce", "seed", "flip"),
    "cluster": ("cluster", "truth"),
}


def step_of(notice: Notice) -> str:
    return next((step for step, paths in _STEPS.items() if notice.at.startswith(paths)), "data")


def _in_words(scene: Scene, fault: Notice) -> Notice:
    """A recipe's fault names its key; the page has a title for it."""
    text = fault.message.text(scene.screen.language, {fault.at: setting_title(scene, fault.at)})
    return replace(fault, message=say("common.as_it_is", text=text))


def gather(scene: Scene) -> tuple[list[Notice], list[Notice]]:
    """The errors, and the other notices, of the stages that have a result so far."""
    stages: list[Stage[Any]] = [prepared, fitted, checks]
    errors, notices = [_in_words(scene, fault) for fault in scene.faults], []
    if read := scene.ready(table):
        notices += [*dormant_notices(read, scene.recipe), *reading_notices(read, scene.recipe)]
    for stage in [*stages, *([clustering] if scene.recipe.clustered else [])]:
        try:
            result = scene[stage]
            notices += result if stage is checks else result.notices
        except Pending as pending:
            scene.wait_for(pending)
        except UserError as error:
            if error.notice not in errors:
                errors.append(error.notice)
    return errors, notices


def step_notices(scene: Scene, step: str) -> list[Component]:
    errors, notices = gather(scene)
    return [
        *(notice_line(scene, error, "error") for error in errors if step_of(error) == step),
        *(notice_line(scene, notice) for notice in notices if step_of(notice) == step and not notice.warning),
    ]


def warnings_banner(scene: Scene) -> list[Component] | None:
    return [part for part in (_warnings(scene), _unmatched_marks(scene)) if part is not None] or None


def _warnings(scene: Scene) -> Component | None:
    """One warning in sight, a flaw in the fit before any other, and the rest a click away."""
    warnings = sorted((one for one in gather(scene)[1] if one.warning), key=lambda one: not one.for_the_record)
    lines = [notice_line(scene, notice) for notice in warnings]
    if not lines:
        return None
    more = fold(scene.t("page.more_checks", n=len(lines) - 1), lines[1:]) if len(lines) > 1 else None
    return div([lines[0], more], "banner", id="checks")


def _unmatched_marks(scene: Scene) -> Component | None:
    """Names and flips that wait for their component or cluster, each kind once its result is there."""
    lines = []
    for key in UNMATCHED:
        if marks := scene.attempt(partial(UNMATCHED[key], scene.analysis)):
            delete = {"name": "delete_unmatched", "key": key}
            deletions = [
                button(scene.t("pipeline.delete_name", name=text), action=delete | {"text": text}, look="link")
                for text in texts_of(marks)
            ]
            if len(marks) > 1 or not deletions:
                deletions.append(button(scene.t("pipeline.delete_all", n=len(marks)), action=delete, look="link"))
            words = scene.text(unmatched_message(scene.analysis, key, marks))
            lines.append(div([html.Span(words), *deletions], "notice note"))
    return div(lines, "banner", id="unmatched", role="status") if lines else None
