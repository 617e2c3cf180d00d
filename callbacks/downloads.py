"""The routes by which results leave as files, and projects, recipes and new rows come in."""

import hashlib
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, request

from ..components.exports import FORMATS
from ..components.scene import Scene
from ..core.analysis import Pending
from ..core.notices import UserError
from ..core.services import Services
from .visitor import owner, scene_of


def routes(services: Services) -> Blueprint:
    blueprint = Blueprint("downloads", __name__)

    @blueprint.post(f"/export/<any({', '.join(FORMATS)}):name>")
    def export(name: str) -> Any:
        """The file; or 202 while the slow stages that it needs run as jobs, until the browser asks again."""
        scene, kind = scene_of(services, request.json["state"]), FORMATS[name]
        chunks = None
        try:
            chunks = kind.write(scene)
        except Pending as pending:
            scene.wait_for(pending)
        if progress := _watch(services, scene):
            return progress, 202
        file_name = f"{PurePath(scene.analysis.dataset.name).stem}-{kind.file_name}"
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"}
        return Response(chunks, headers=headers, mimetype="application/octet-stream")

    @blueprint.post("/export/cancel")
    def cancel() -> Any:
        services.jobs.watch(_watcher(), owner(), [])
        return {}

    return blueprint


def _watcher() -> str:
    return hashlib.sha256(f"{owner()}{request.json.get('ticket')}".encode()).hexdigest()[:32]


def _watch(services: Services, scene: Scene) -> dict[str, float] | None:
    """Starts what the scene waits for, and says how far that is; None if it waits for nothing."""
    statuses = services.jobs.watch(_watcher(), owner(), list(scene.waiting.values())).values()
    if failure := next((status.failure for status in statuses if status.failure), None):
        services.jobs.watch(_watcher(), owner(), [])  # forgets the failure, so that another click tries afresh
        raise UserError(failure.message)
    return {"fraction": sum(status.fraction for status in statuses) / len(statuses)} if statuses else None
