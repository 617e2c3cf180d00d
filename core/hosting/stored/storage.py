"""Uploads on the server's disk. Each belongs to the browser that sent it."""

import filecmp
import hashlib
import re
import secrets
import shutil
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import orjson

from ...base import UserError, say
from ...base.files import BLOCK_BYTES, age, is_read_only, matching, patiently, size_of, written_whole
from ...base.settings import Settings
from ...dataset import Dataset, file_dataset
from ...recipe import FORMAT_VERSION as RECIPE_FORMAT
from ...samples import sample, sample_name
from .quotas import Quotas
from .records import Record

CHUNK_BYTES = 1 << 16  # small enough that a slow upload is seen to be alive
DAY = 24 * 3600
UNFINISHED_SECONDS = 300
_ID = re.compile(r"[0-9a-f]{32}(-[0-9a-f]{16})?")


class Gone(UserError):
    """An upload that was deleted, has expired, or is somebody else's."""


class About(Record):
    name: str
    time: float
    size: int
    digest: str
    defaults: int = 1  # the format of recipe whose defaults it is read by until it is given a setting


class SavedState(Record):
    state: dict[str, Any]


@dataclass(frozen=True)
class Upload:
    id: str
    about: About
    expires: float | None

    @property
    def is_copy(self) -> bool:
        return self.id != origin(self.id)


def origin(dataset_id: str) -> str:
    """A copy's id is "<the original's id>-<its own part>". All have the same content, so they share results."""
    return dataset_id.partition("-")[0]


@contextmanager
def storing(failure: str = "storage.cannot_write") -> Iterator[None]:
    """Words a failure to write. `failure` is the message where the folder is not read-only."""
    try:
        yield
    except OSError as error:
        key = "storage.read_only" if is_read_only(error) else failure
        raise UserError(say(key, reason=error.strerror or ""), "upload") from error


def store(record: Record, path: Path) -> None:
    with storing():
        path.parent.mkdir(exist_ok=True)
        record.write(path)


class Uploads:
    """uploads/<owner>/<id>/ holds `content`, the file as it was sent; `about.json`, written last; and `state.json`."""

    def __init__(self, settings: Settings, quotas: Quotas) -> None:
        self.folder, self.settings, self.quotas = settings.data_dir / "uploads", settings, quotas
        self._swapping = threading.Lock()

    def add(self, owner: str, name: str, stream: IO[bytes], size: int | None) -> Dataset:
        self.quotas.require_size(size or 0)
        self.quotas.require_room(owner, size or 0)
        with self._new_folder(owner, secrets.token_hex(16)) as folder:
            received = self._receive(stream, size, folder / "content")
            self.quotas.require_room(owner, 0)  # others may have been uploading too
            digest = file_dataset(folder / "content").digest
            about = About(name=name[:200], time=time.time(), size=received, digest=digest, defaults=RECIPE_FORMAT)
            about.write(folder / "about.json")
        return self.find(owner, folder.name)

    def copy(self, giver: str, dataset_id: str, owner: str, state: dict[str, Any]) -> str:
        """The id of a copy that `owner` holds in this state."""
        about = self.describe(giver, dataset_id).about
        for held in self.of(owner):
            if origin(held.id) == origin(dataset_id) and self.state(owner, held.id) == state:
                return held.id
        saved = SavedState(state=state)
        self.quotas.require_room(owner, saved.stored_bytes)
        with self._new_folder(owner, f"{origin(dataset_id)}-{secrets.token_hex(8)}") as folder:
            original = self.folder / giver / dataset_id / "content"
            try:
                (folder / "content").hardlink_to(original)  # so that a class stores the file once
            except OSError:  # exFAT and some network mounts have no hard links
                self.quotas.require_room(owner, about.size)
                with original.open("rb") as stream:
                    self._receive(stream, about.size, folder / "content")
            saved.write(folder / "state.json")
            about.model_copy(update={"defaults": RECIPE_FORMAT}).write(folder / "about.json")
        return folder.name

    @contextmanager
    def _new_folder(self, owner: str, dataset_id: str) -> Iterator[Path]:
        folder = self.folder / owner / dataset_id
        with storing():
            folder.mkdir(parents=True)
            try:
                yield folder
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise

    def _receive(self, stream: IO[bytes], size: int | None, path: Path) -> int:
        with written_whole(path, durable=True) as file:
            while chunk := stream.read(CHUNK_BYTES):
                file.write(chunk)
                self.quotas.require_size(file.tell())
            if size is not None and file.tell() < size:
                raise UserError(say("storage.cut_short"), "upload")
            return file.tell()

    def describe(self, owner: str, dataset_id: str) -> Upload:
        """Someone else's upload looks just like one that does not exist."""
        upload = self._read(self.folder / owner / dataset_id) if _ID.fullmatch(dataset_id) else None
        if upload is None or _expired(upload):
            raise Gone(say("storage.gone"), "upload")
        return upload

    def _read(self, folder: Path) -> Upload | None:
        about, days = About.read(folder / "about.json"), self.settings.upload_days
        return Upload(folder.name, about, days and about.time + days * DAY) if about else None

    def find(self, owner: str, dataset_id: str) -> Dataset:
        """A sample, or one of this owner's uploads."""
        if name := sample_name(dataset_id):
            return sample(name)
        about = self.describe(owner, dataset_id).about
        return Dataset(origin(dataset_id), about.name, self.folder / owner / dataset_id / "content", about.digest)

    def of(self, owner: str) -> list[Upload]:
        """The newest first."""
        uploads = []
        for folder in self.folder.glob(f"{owner}/*"):
            with suppress(UserError):
                uploads.append(self.describe(owner, folder.name))
        return sorted(uploads, key=lambda upload: -upload.about.time)

    def last_used(self, owner: str) -> Upload | None:
        """Of those that were opened, as a second file for a join never is."""
        ages = {path.parent.name: age(path) for path in matching(self.folder, f"{owner}/*/state.json")}
        return min((one for one in self.of(owner) if one.id in ages), key=lambda one: ages[one.id], default=None)

    def having(self, owner: str, digests: Collection[str]) -> list[Upload]:
        """One of this owner's uploads for each digest that they have, the one that will last longest."""
        found = {upload.about.digest: upload for upload in reversed(self.of(owner)) if upload.about.digest in digests}
        return list(found.values())

    def holding(self, owner: str, given: Dataset) -> list[Upload]:
        """Those of this owner's uploads that are this very file, by name and content."""
        return [
            upload
            for upload in self.of(owner)
            if (upload.about.name, upload.about.digest) == (given.name, given.digest)
            and isinstance(given.content, Path)
            # A digest covers only a large file's ends.
            and filecmp.cmp(given.content, self.folder / owner / upload.id / "content", shallow=False)
        ]

    def renew(self, owner: str, upload: Upload) -> None:
        """As if it had just been sent."""
        store(upload.about.model_copy(update={"time": time.time()}), self.folder / owner / upload.id / "about.json")

    def with_digests(self, owner: str, digests: Collection[str]) -> tuple[Dataset, ...]:
        return tuple(self.find(owner, upload.id) for upload in self.having(owner, digests))

    def state(self, owner: str, dataset_id: str) -> dict[str, Any]:
        """The analysis as its owner left it."""
        defaults = self.describe(owner, dataset_id).about.defaults
        saved = SavedState.read(self.folder / owner / dataset_id / "state.json")
        if saved and saved.state:
            return saved.state
        return {} if defaults == RECIPE_FORMAT else {"recipe": {"version": defaults}}

    def has_work(self, owner: str, dataset_id: str) -> bool:
        """Merely opening a table stores an empty recipe."""
        return self.state(owner, dataset_id) not in ({}, {"recipe": {"version": RECIPE_FORMAT}})

    def keep_state(self, owner: str, dataset_id: str, state: dict[str, Any]) -> None:
        """Settings that fit the space they already take are saved even over the quota."""
        with storing("storage.state_not_kept"):
            if state == self.state(owner, dataset_id):
                return
            saved, path = SavedState(state=state), self.folder / owner / dataset_id / "state.json"
            if saved.stored_bytes > max(taken := size_of([path]), BLOCK_BYTES):
                try:
                    self.quotas.require_quota(owner, saved.stored_bytes - taken)
                except UserError as error:
                    raise UserError(say("storage.state_over_quota", problem=error.notice.message), "upload") from None
            saved.write(path)

    def swap_state(self, owner: str, dataset_id: str, state: dict[str, Any], over: str) -> dict[str, Any]:
        """Takes a state only `over` the revision that is stored, or assets/keeping.js has to merge the two first."""
        with self._swapping:
            stored = self.state(owner, dataset_id)
            if taken := over == _revision(stored):
                self.keep_state(owner, dataset_id, stored := state)
        return {"taken": taken, "stored": stored, "revision": _revision(stored)}

    def remove(self, owner: str, dataset_id: str) -> None:
        folder = self.folder / owner / dataset_id
        with storing():
            # First: if the rest fails, it is swept as unfinished.
            patiently((folder / "about.json").unlink, missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)

    def hand_over(self, owner: str, heir: str) -> None:
        """Makes all of one owner's uploads another's, under the same ids."""
        for upload in self.of(owner):
            (self.folder / heir).mkdir(exist_ok=True)
            with suppress(FileNotFoundError):  # another tab was quicker
                patiently((self.folder / owner / upload.id).rename, self.folder / heir / upload.id)

    def held(self, dataset_id: str) -> bool:
        """Whether anybody has this upload or a copy of it."""
        return any(matching(self.folder, f"*/{origin(dataset_id)}*/about.json"))

    def origins(self) -> set[str]:
        return {origin(folder.name) for folder in self.folder.glob("*/*")}

    def sweep(self) -> None:
        """Removes what has expired, and what a killed process left half written."""
        for folder in matching(self.folder, "*/*/"):
            with suppress(OSError, UserError):
                for partial in folder.glob(".*.partial"):
                    if age(partial) > UNFINISHED_SECONDS:
                        partial.unlink()
                if not (folder / "about.json").exists():
                    if min(map(age, [folder, *folder.iterdir()])) > UNFINISHED_SECONDS:
                        shutil.rmtree(folder)
                elif self.settings.upload_days and (upload := self._read(folder)) and _expired(upload):
                    self.remove(folder.parent.name, folder.name)


def _revision(stored: dict[str, Any]) -> str:
    return hashlib.sha256(orjson.dumps(stored)).hexdigest()[:16]


def _expired(upload: Upload) -> bool:
    return upload.expires is not None and upload.expires < time.time()
