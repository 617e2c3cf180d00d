"""Links that hand an analysis, as it stood, to whoever has them."""

import re
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from .messages import say
from .notices import UserError
from .records import Record
from .samples import sample_name
from .storage import Uploads, storing

_TOKEN = re.compile(r"[0-9a-f]{32}")


class Link(Record):
    token: str
    owner: str
    dataset: str
    state: dict[str, Any]
    time: float


class Links:
    """Each is links/<owner>.<token>.json, so that it can be found by either."""

    def __init__(self, uploads: Uploads) -> None:
        self.folder, self.uploads = uploads.settings.data_dir / "links", uploads

    def make(self, owner: str, dataset_id: str, state: dict[str, Any]) -> Link:
        self.uploads.find(owner, dataset_id)
        if same := [link for link in self.of(owner) if (link.dataset, link.state) == (dataset_id, state)]:
            return same[0]
        link = Link(token=secrets.token_hex(16), owner=owner, dataset=dataset_id, state=state, time=time.time())
        self.uploads.quotas.require_room(owner, len(link.model_dump_json()))
        with storing():
            self.folder.mkdir(exist_ok=True)
            link.write(self._path(owner, link.token))
        return link

    def _path(self, owner: str, token: str) -> Path:
        return self.folder / f"{owner}.{token}.json"

    def _matching(self, owner: str, token: str) -> list[Link]:
        links = []
        for path in self.folder.glob(self._path(owner, token).name):
            with suppress(UserError):
                links.append(Link.read(path))
        return sorted(filter(None, links), key=lambda link: -link.time)

    def of(self, owner: str) -> list[Link]:
        """The newest first."""
        return self._matching(owner, "*")

    def open(self, token: str, recipient: str) -> tuple[str, dict[str, Any]]:
        """The id of the recipient's own copy of the table, and the state to show it in."""
        link = next(iter(self._matching("*", token)), None) if _TOKEN.fullmatch(token) else None
        if link is None or not self._leads_somewhere(link):
            raise UserError(say("hosting.link.dead"))
        if sample_name(link.dataset):
            return link.dataset, link.state
        return self.uploads.copy(link.owner, link.dataset, recipient, link.state), link.state

    def _leads_somewhere(self, link: Link) -> bool:
        try:
            self.uploads.find(link.owner, link.dataset)
        except UserError as error:
            return error.notice.message.key != "storage.gone"
        return True

    def revoke(self, owner: str, token: str) -> None:
        if _TOKEN.fullmatch(token):
            self._path(owner, token).unlink(missing_ok=True)

    def sweep(self, owner: str = "*") -> None:
        """Removes the links to tables that were deleted or have expired."""
        for link in self.of(owner):
            if not sample_name(link.dataset) and not (self.uploads.folder / link.owner / link.dataset).exists():
                self.revoke(link.owner, link.token)
