"""The line that says how a second table was placed."""

from dash.development.base_component import Component

from ..core.analysis import Pending
from ..core.messages import say
from ..core.new_rows import placement
from ..core.notices import UserError
from .figures.new_rows import new_rows_sentence
from .scene import Scene
from .widgets import button, div


def new_rows_line(scene: Scene) -> Component | None:
    if scene.state.new_rows is None:
        return None
    t = scene.t
    remove = button(t("new_rows.remove"), {"new_rows": None}, look="link", id="remove-new-rows")
    try:
        if scene.new_rows is None:
            raise UserError(say("new_rows.gone"))
        placed = placement(scene.analysis, scene.new_rows)
    except Pending as pending:
        scene.wait_for(pending)
        return div(div([div(t("new_rows.waiting"), "words"), remove], "line"), "new-rows")
    except UserError as error:
        return div(
            div([div(scene.text(error.notice.message), "words"), remove], "line"), "new-rows failed", role="alert"
        )
    download = button(t("new_rows.download"), look="link", command="download", value="new-rows", id="download-new-rows")
    line = div([div(new_rows_sentence(scene, placed), "words"), download, remove], "line")
    return div([line, *(div(scene.text(remark), "caption") for remark in placed.remarks)], "new-rows")
