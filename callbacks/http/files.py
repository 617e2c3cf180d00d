"""The routes by which tables, projects and recipes come in, and results leave as files."""

import hashlib
from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any
from urllib.parse import parse_qsl, quote

import orjson
from flask import Blueprint, Response, request
from werkzeug.datastructures import MultiDict

from ...components.figures import editor_content
from ...core.analysis import Pending
from ...core.base import UserError
from ...core.dataset import Dataset
from ...core.export.figure_files import figure_file
from ...core.export.formats import FORMATS, download
from ...core.export.project import open_project, original_file
from ...core.export.restoring import read_recipe, restore_project, restore_recipe
from ...core.hosting.services import Services
from ...core.hosting.uploading import open_upload
from ...core.recipe import parse_leniently
from ...core.view.scene import Scene
from .visitor import language, owner, visitor_of

_OWN = (("reading", dict[str, Any]()), ("join", ()))  # what a recipe needs to know of the open table


def routes(services: Services) -> Blueprint:
    blueprint = Blueprint("files", __name__)

    def when_ready(answer: Callable[[Scene], Response]) -> Any:
        """The answer; or 202 while the slow stages that it needs run as jobs, until the browser asks again."""
        scene, response = visitor_of(services).scene(request.json["state"]), None
        try:
            response = answer(scene)
        except Pending as pending:
            scene.wait_for(pending)
        progress = visitor_of(services).watch(_watcher(), scene)
        return (progress, 202) if progress else response

    @blueprint.post(f"/export/<any({', '.join(map(repr, FORMATS))}):name>")
    def export(name: str) -> Any:
        return when_ready(partial(_file, name))

    @blueprint.post("/export/cancel")
    def cancel() -> Any:
        services.jobs.watch(_watcher(), owner(), [])
        return {}

    @blueprint.post("/export/figure")
    def figure() -> Any:
        return when_ready(_figure)

    @blueprint.post("/export/figure.<any(pdf, svg):kind>")
    def typeset(kind: str) -> Any:
        file = figure_file(request.get_data(as_text=True), kind)
        return Response(file, headers={"Content-Disposition": "attachment"}, mimetype="application/octet-stream")

    def receive() -> tuple[Dataset, UserError | None]:
        return services.upload(owner(), _about_upload().get("name", ""), request.stream, request.content_length)

    def second_file() -> str:
        return services.stored_once(owner(), receive()[0])

    @blueprint.put("/upload")
    def upload() -> Any:
        reply = open_upload(visitor_of(services), *receive())
        return reply, 200 if "edits" in reply else 422

    @blueprint.put("/open/project")
    def open_saved() -> Any:
        parcel = services.uploads.add(owner(), "", request.stream, request.content_length)
        try:
            project = open_project(original_file(parcel), services.settings)
            store, delete = partial(services.upload, owner()), partial(services.delete, owner())
            edits = restore_project(project, store, delete, partial(services.stored_once, owner()))
        finally:
            services.delete(owner(), parcel.id)
        return {"edits": edits, "message": visitor_of(services).expiry_note(edits["dataset"])}

    @blueprint.put("/open/recipe/<dataset_id>")
    def apply_recipe(dataset_id: str) -> Any:
        recipe = read_recipe(request.stream)
        current, _ = parse_leniently(
            {key: _about_upload().get(key, None, orjson.loads) or default for key, default in _OWN}
        )
        reply = restore_recipe(services.analysis(owner(), dataset_id, current, patience=inf), recipe, language())
        return reply, 200 if "edits" in reply else 422

    @blueprint.put("/open/new-rows")
    def add_new_rows() -> Any:
        """Whether the table suits the fit is for the page to say, since that changes with the settings."""
        return {"edits": {"new_rows": second_file(), "recipe.new_rows_sheet": None, "screen.tab": "map"}}

    @blueprint.put("/open/columns")
    def add_columns() -> Any:
        """The joining is an action, so that it takes its turn and sees the recipe as it is by then."""
        return {"action": {"name": "join", "dataset": second_file()}}

    return blueprint


def _about_upload() -> MultiDict[str, str]:
    """Names of files and columns come in a header, since a proxy's log keeps every address."""
    return MultiDict(parse_qsl(request.headers.get("Dimlens-Upload", "")))


def _file(name: str, scene: Scene) -> Response:
    file_name, chunks = download(scene, name)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"}
    return Response(chunks, headers=headers, mimetype="application/octet-stream")


def _figure(scene: Scene) -> Response:
    content = editor_content(scene, scene.screen.figure or "map")
    return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), mimetype="application/json")


def _watcher() -> str:
    return hashlib.sha256(f"{owner()}{request.json.get('ticket')}".encode()).hexdigest()[:32]
