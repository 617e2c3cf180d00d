"""Whose tables a browser works with: its own, or those that a key has led it to."""

import re
import secrets
from pathlib import Path

from ...base import UserError, say
from ...base.files import matching, patiently
from .records import Record
from .sharing import Links
from .storage import store, storing

LOCAL = "local"  # the owner who starts Dimlens on their own computer
_KEY = re.compile(r"[0-9a-f]{64}")


class Key(Record):
    """What a private link carries."""

    key: str
    owner: str


class Followed(Record):
    owners: tuple[str, ...]  # the one in use comes last


class Owners:
    """A browser is its own owner until it follows a key. That moves no table, and leaving undoes it.

    owners/<owner>.<key>.key.json is a private link, and owners/<browser>.json what a browser has followed.
    """

    def __init__(self, links: Links) -> None:
        self.folder, self.links = links.uploads.settings.data_dir / "owners", links
        self._start_key: str | None = None

    def of(self, browser: str) -> str:
        return (browser, *self._followed(browser))[-1]

    def _followed(self, browser: str) -> tuple[str, ...]:
        record = Followed.read(self.folder / f"{browser}.json")
        return record.owners if record else ()

    def _set_followed(self, browser: str, owners: list[str]) -> None:
        if (distinct := tuple(dict.fromkeys(owners))) != self._followed(browser):
            store(Followed(owners=distinct), self.folder / f"{browser}.json")

    def follow(self, browser: str, owner: str) -> None:
        self._set_followed(browser, [*(other for other in self._followed(browser) if other != owner), owner])

    def leave(self, browser: str) -> None:
        """Back to the tables that it had before."""
        self._set_followed(browser, list(self._followed(browser)[:-1]))

    def bring_along(self, browser: str) -> None:
        """Adds the browser's own tables to those that it has followed. Whatever led to them still does."""
        heir = self.of(browser)
        if heir == browser:
            return
        with storing():
            self.links.hand_over(browser, heir)
            for key in self._keys(browser):
                store(Key(key=key.key, owner=heir), self._key_path(heir, key.key))
                patiently(self._key_path(browser, key.key).unlink, missing_ok=True)
        for other in self._browsers():
            self._set_followed(other, [heir if owner == browser else owner for owner in self._followed(other)])

    def without_key(self) -> list[str]:
        """Those to whose tables only a cookie leads, which may be lost."""
        holders = {folder.parent.name for folder in matching(self.links.uploads.folder, "*/*/")}
        return sorted(owner for owner in holders - {LOCAL} if self.key(owner) is None)

    def _browsers(self) -> list[str]:
        return [path.stem for path in matching(self.folder, "*.json") if "." not in path.stem]

    def _key_path(self, owner: str, key: str) -> Path:
        return self.folder / f"{owner}.{key}.key.json"

    def _keys(self, owner: str, key: str = "*") -> list[Key]:
        return list(filter(None, map(Key.read, sorted(matching(self.folder, self._key_path(owner, key).name)))))

    def key(self, owner: str) -> str | None:
        return next((found.key for found in self._keys(owner)), None)

    def make_key(self, owner: str) -> None:
        if self.key(owner) is None:
            key = Key(key=secrets.token_hex(32), owner=owner)
            self.links.uploads.quotas.require_room(owner, key.stored_bytes)
            store(key, self._key_path(owner, key.key))

    def behind(self, key: str) -> str:
        """The owner that a private link leads to."""
        if not (found := _KEY.fullmatch(key) and self._keys("*", key)):
            raise UserError(say("hosting.private.dead"))
        return found[0].owner

    def revoke_key(self, browser: str) -> None:
        """Also shuts out the other browsers that came by a key."""
        owner = self.of(browser)
        with storing():
            for key in self._keys(owner):
                patiently(self._key_path(owner, key.key).unlink, missing_ok=True)
        for other in set(self._browsers()) - {browser}:
            self._set_followed(other, [followed for followed in self._followed(other) if followed != owner])

    def new_start_key(self) -> str:
        """It lasts as long as this process, so one that is left in a terminal or a browser's history opens nothing."""
        self._start_key = secrets.token_hex(16)
        return self._start_key

    @property
    def has_start_key(self) -> bool:
        return self._start_key is not None

    def start(self, browser: str, key: str) -> None:
        """Nobody is asked, since this key comes from whoever started the server and can read its folder anyway."""
        if self._start_key is None or not secrets.compare_digest(key.encode(), self._start_key.encode()):
            raise UserError(say("hosting.private.earlier_start"))
        self.follow(browser, LOCAL)
        self.bring_along(browser)
