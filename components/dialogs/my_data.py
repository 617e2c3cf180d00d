"""This browser's uploads and links: to reopen, delete or revoke."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from ...core.base.settings import MEGABYTE
from ...core.hosting.stored.storage import Upload
from ...core.hosting.visitor import Visitor
from ...core.samples import sample_name
from ...core.view.keeping import ago, span
from ...core.view.scene import Scene
from ..widgets import button, current_page, div, pager
from .access import access_entries
from .share import asking_first, link_entry

AT_ONCE = 8


def my_data_dialog(scene: Scene, visitor: Visitor) -> list[Any]:
    t, services = scene.t, visitor.services
    uploads = services.uploads.of(visitor.owner)
    names = {upload.id: upload.about.name for upload in uploads}
    links = [
        link_entry(scene, visitor, link, names.get(link.dataset) or t(f"samples.{sample_name(link.dataset)}.title"))
        for link in services.links.of(visitor.owner)
        if names.get(link.dataset) or sample_name(link.dataset)
    ]
    first = current_page(scene, len(uploads), AT_ONCE) * AT_ONCE
    used, limit = services.uploads.quotas.used(visitor.owner), services.settings.user_quota_mb
    earliest = {(upload.about.name, upload.about.digest): upload.id for upload in uploads}.values()
    entries = [_entry(scene, upload, upload.id not in earliest) for upload in uploads[first : first + AT_ONCE]]
    usage = div(t("hosting.data.used", size=_size(scene, used), limit=limit), "caption")
    return [
        div(t("hosting.data.lead"), "sentence"),
        div(entries or t("hosting.data.none"), id="my-uploads"),
        div([usage, pager(scene, len(uploads), AT_ONCE, "hosting.data.range")], "line spread") if uploads else None,
        div([html.H3(t("hosting.data.links")), *links], id="my-links") if links else None,
        div(access_entries(scene, visitor), id="my-access"),
    ]


def _size(scene: Scene, size: int) -> str:
    if size < MEGABYTE:
        return scene.t("hosting.data.kilobytes", n=max(1, round(size / 1000)))
    return scene.t("hosting.data.megabytes", n=size / MEGABYTE)


def _entry(scene: Scene, upload: Upload, again: bool) -> Component:
    t, about = scene.t, upload.about
    facts = [
        _size(scene, about.size),
        t("hosting.data.from_link") if upload.is_copy else t("hosting.data.uploaded", when=ago(about.time)),
        t("hosting.data.again") if again and not upload.is_copy else None,
        t("hosting.data.expires", span=span(upload.expires)) if upload.expires else None,
    ]
    if upload.id == scene.state.dataset:
        reopen = button(t("hosting.data.is_open"), disabled=True)
    else:
        reopen = button(t("hosting.data.open"), action={"name": "reopen", "dataset": upload.id})
    question = t("hosting.data.sure", name=about.name)
    delete = asking_first(t("hosting.data.delete"), question, {"name": "delete", "dataset": upload.id})
    words = div([html.B(about.name), div(" · ".join(filter(None, facts)), "caption")], "words")
    return div([words, reopen, delete], "entry", key=upload.id)
