"""Uploads on the server's disk. Each belongs to the browser that sent it."""

import json
import re
import secrets
import shutil
import time
from pathlib import Path
from typing import IO

from .dataset import Dataset, file_dataset
from .files import written_whole
from .messages import say
from .notices import UserError
from .samples import sample, sample_name
from .settings import MEGABYTE, Settings

FORMAT_VERSION = 1
CHUNK_BYTES = 1 << 20
_ID = re.compile(r"[0-9a-f]{32}")


class Uploads:
    """uploads/<owner>/<id>/ holds `content`, the file as it was sent, and `about.json`, which is written last."""

    def __init__(self, settings: Settings) -> None:
        self.folder, self.settings = settings.data_dir / "uploads", settings

    def add(self, owner: str, name: str, stream: IO[bytes], size: int | None) -> Dataset:
        self.require_size(size or 0)
        folder = self.folder / owner / secrets.token_hex(16)
        try:
            folder.mkdir(parents=True)
            self._receive(stream, size, folder / "content")
            about = {"version": FORMAT_VERSION, "name": name[:200], "time": time.time()}
            with written_whole(folder / "about.json", durable=True) as file:
                file.write(json.dumps(about | {"digest": file_dataset(folder / "content").digest}).encode())
        except BaseException as error:
            shutil.rmtree(folder, ignore_errors=True)
            if isinstance(error, OSError):
                raise UserError(say("storage.cannot_write", reason=error.strerror), "upload") from error
            raise
        return self.find(owner, folder.name)

    def require_size(self, size: int) -> None:
        if size > self.settings.max_upload_mb * MEGABYTE:
            raise UserError(say("storage.too_large", limit=self.settings.max_upload_mb), "upload")

    def _receive(self, stream: IO[bytes], size: int | None, path: Path) -> None:
        with written_whole(path, durable=True) as file:
            while chunk := stream.read(CHUNK_BYTES):
                file.write(chunk)
                self.require_size(file.tell())
            if size is not None and file.tell() < size:
                raise UserError(say("storage.cut_short"), "upload")

    def find(self, owner: str, dataset_id: str) -> Dataset:
        """A sample, or one of this owner's uploads. Someone else's looks just like one that does not exist."""
        if name := sample_name(dataset_id):
            return sample(name)
        folder = self.folder / owner / dataset_id
        if not _ID.fullmatch(dataset_id) or not (folder / "about.json").exists():
            raise UserError(say("storage.gone"), "upload")
        about = json.loads((folder / "about.json").read_bytes())
        return Dataset(dataset_id, about["name"], folder / "content", about["digest"])

    def remove(self, owner: str, dataset_id: str) -> None:
        if _ID.fullmatch(dataset_id):
            shutil.rmtree(self.folder / owner / dataset_id, ignore_errors=True)
