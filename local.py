"""Opening the page on a file of whoever started Dimlens, for `dimlens FILE` and `dimlens.show`."""

from functools import partial
from pathlib import Path

from .core.dataset import file_dataset
from .core.export.project import is_project, open_project
from .core.export.restoring import restore_project
from .core.hosting.services import Services
from .core.hosting.stored.owners import LOCAL
from .core.view.keeping import KEPT, snapshot
from .core.view.state import State


def start_address(site: str, key: str, dataset_id: str | None = None) -> str:
    """For assets/hosting.js. A fragment is in no request."""
    return f"{site}#start={key}" + (f"&table={dataset_id}" if dataset_id else "")


def open_file(services: Services, path: Path) -> str:
    """The id of the upload that holds it. A table that is there already is not stored again, and keeps its work."""
    held = [] if is_project(path) else services.uploads.holding(LOCAL, file_dataset(path))
    return held[0].id if held else add_file(services, path)


def add_file(services: Services, path: Path) -> str:
    """Stores a table or a project as an upload of the local owner, and returns its id."""
    name, upload = file_dataset(path).name, partial(services.upload, LOCAL)
    if not is_project(path):
        with path.open("rb") as stream:
            return upload(name, stream, path.stat().st_size)[0].id
    delete, stored_once = partial(services.delete, LOCAL), partial(services.stored_once, LOCAL)
    edits = restore_project(open_project(path, services.settings), upload, delete, stored_once)
    state = State.model_validate(edits)
    services.uploads.keep_state(LOCAL, state.dataset, snapshot(state, KEPT))
    return state.dataset
