"""Links that hand an analysis, as it stood, to whoever has them."""

import re
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base import UserError, say
from ...base.files import patiently
from ...recipe import upgraded
from ...samples import sample_name
from ...view.keeping import joined_digests
from .records import Record
from .storage import Gone, Uploads, store, storing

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
        self.uploads.quotas.require_room(owner, link.stored_bytes)
        store(link, self._path(owner, link.token))
        return link

    def _path(self, owner: str, token: str) -> Path:
        return self.folder / f"{owner}.{token}.json"

    def of(self, owner: str, token: str = "*") -> list[Link]:
        """The newest first."""
        links = []
        for path in self.folder.glob(self._path(owner, token).name):
            with suppress(UserError):
                links.append(Link.read(path))
        return sorted(filter(None, links), key=lambda link: -link.time)

    def open(self, token: str, recipient: str) -> tuple[str, dict[str, Any]]:
        """The id of the recipient's own copy of the table, and the state to show it in.

        The state's `new_rows` is their own copy too, or None if that table has been deleted since.
        """
        link = next(iter(self.of("*", token)), None) if _TOKEN.fullmatch(token) else None
        if link is None or not self._is_there(link, link.dataset):
            raise UserError(say("hosting.link.dead"))
        # As the copy will save it, so that opening the link again finds that copy.
        state = {**link.state, "recipe": upgraded(link.state.get("recipe", {}))}
        if second := state.get("new_rows"):
            state["new_rows"] = self._copy(link, second, recipient, {}) if self._is_there(link, second) else None
        for upload in self.uploads.having(link.owner, joined_digests(state)):
            if not self.uploads.having(recipient, [upload.about.digest]):
                self._copy(link, upload.id, recipient, {})
        saved = {part: value for part, value in state.items() if value is not None and part != "tab"}
        return self._copy(link, link.dataset, recipient, saved), state

    def _copy(self, link: Link, dataset_id: str, recipient: str, state: dict[str, Any]) -> str:
        return dataset_id if sample_name(dataset_id) else self.uploads.copy(link.owner, dataset_id, recipient, state)

    def _is_there(self, link: Link, dataset_id: str) -> bool:
        try:
            self.uploads.find(link.owner, dataset_id)
        except UserError as error:
            return not isinstance(error, Gone)
        return True

    def revoke(self, owner: str, token: str) -> None:
        if _TOKEN.fullmatch(token):
            with storing():
                patiently(self._path(owner, token).unlink, missing_ok=True)

    def hand_over(self, owner: str, heir: str) -> None:
        """Makes one owner's uploads another's, and keeps the links to them working."""
        links = self.of(owner)  # before a sweep can find them without their tables
        self.uploads.hand_over(owner, heir)
        for link in links:
            link.model_copy(update={"owner": heir}).write(self._path(heir, link.token))
            self.revoke(owner, link.token)

    def sweep(self, owner: str = "*") -> None:
        """Removes the links to tables that were deleted or have expired."""
        for link in self.of(owner):
            if not sample_name(link.dataset) and not (self.uploads.folder / link.owner / link.dataset).exists():
                self.revoke(link.owner, link.token)
