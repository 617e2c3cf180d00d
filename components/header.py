"""The bar across the top, the tabs and the headline."""

from typing import Any, get_args

from dash import html

from ..core.cluster import CLUSTERERS
from ..core.messages import LANGUAGES, say
from ..core.pipeline import clustering, embedding, prepared, table
from ..core.samples import sample_name
from .export_menu import export_menu
from .lessons.script import leaving
from .scene import Scene
from .state import Tab
from .widgets import button, choices, div, icon_button, toggle


def dataset_title(scene: Scene) -> str:
    name = sample_name(scene.analysis.dataset.id)
    return scene.t(f"samples.{name}.title") if name else scene.analysis.dataset.name


def header(scene: Scene) -> list[Any]:
    t, screen, pinned = scene.t, scene.screen, scene.state.pinned is not None
    languages = [(code, say("common.language").text(code), {"screen.language": code}) for code in LANGUAGES]
    return [
        html.H1("Dimlens"),
        button(dataset_title(scene), {"screen.dialog": "reading"}, look="dataset", title=t("page.how_read")),
        div([], "spacer"),
        icon_button("undo", t("page.undo"), id="undo", command="undo"),
        icon_button("redo", t("page.redo"), id="redo", command="redo"),
        toggle(t("page.pin"), pinned, action={"name": "pin"}, look="quiet", id="pin", title=t("page.pin_help")),
        export_menu(scene),
        button(t("page.share"), {"screen.dialog": "share"}, look="quiet", id="share"),
        toggle(
            t("page.projector"),
            screen.projector,
            {"screen.projector": not screen.projector},
            "quiet",
            id="projector",
            title=t("page.projector_help"),
        ),
        icon_button(
            "theme", t("page.light" if screen.dark else "page.dark"), {"screen.dark": not screen.dark}, id="theme"
        ),
        choices(t("page.language"), screen.language, languages, "language"),
    ]


def tabs(scene: Scene) -> list[Any]:
    current, selected = scene.screen.tab, scene.attempt(lambda: int(scene.selected_rows.sum()))
    buttons = [
        toggle(
            scene.t(f"page.tab.{tab}"), tab == current, {"screen.tab": tab, "screen.page": None}, "tab", id=f"tab-{tab}"
        )
        for tab in get_args(Tab)
    ]
    clear = (
        button(scene.t("page.selected_clear", rows=selected), {"selection": None}, look="chip") if selected else None
    )
    leave = (
        button(scene.t("lessons.leave"), leaving(scene), look="chip", id="leave-lesson") if scene.state.lesson else None
    )
    unfolded = scene.screen.unfolded
    unfold = toggle(scene.t("page.controls"), unfolded, {"screen.unfolded": not unfolded}, "quiet", id="unfold")
    return [*buttons, div([], "spacer"), clear, leave, unfold if scene.screen.projector else None]


def headline(scene: Scene) -> str:
    """What is shown, as far as it is known yet."""
    data, t = scene.ready(prepared), scene.t
    if data is None:
        read = scene.ready(table)
        return t("page.headline.unanalysed", rows=read.row_count, columns=len(read.columns)) if read else ""
    used, rows = len(data.rows), scene[table].row_count
    sentences = [
        t(
            "page.headline.data",
            rows=t("page.headline.all_rows" if used == rows else "page.headline.some_rows", used=used, rows=rows),
            columns=len(set(data.transform.sources)),
            scaled=t(f"page.headline.{data.scaling}"),
        )
    ]
    if fit := scene.ready(embedding):
        method = t(f"{scene.recipe.reduce.method}.title")
        if fit.shares is None:
            sentences.append(t("page.headline.method", method=method, n=fit.scores.shape[1]))
        else:
            *others, last = (t("chart.axis", name=scene.component_code(j), share=fit.shares[j]) for j in scene.axes)
            key = "page.headline.shares" if others else "page.headline.share"
            sentences.append(
                t(key, others=others, last=last, name=scene.component_code(0), share=fit.shares[scene.axes].sum())
            )
    if scene.recipe.cluster.method in CLUSTERERS and (found := scene.ready(clustering)):
        key = "page.headline.clusters_and_noise" if found.noise else "page.headline.clusters"
        sentences.append(
            t(key, method=t(f"{scene.recipe.cluster.method}.title"), n=len(found.sizes), noise=found.noise)
        )
    return scene.sentences(sentences)
