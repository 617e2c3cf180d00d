"""A project file: a zip archive of project.json, the table's own bytes, and those of any further tables."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from ..base import UserError, say
from ..base.rowset import RowSet
from ..base.settings import MEGABYTE, Limits
from ..base.shape_options import MOST_JOINS
from ..dataset import Dataset
from ..recipe import parse_recipe
from ..view.state import Tab
from .spool import CHUNK_BYTES, spooled

T = TypeVar("T")
FORMAT_VERSION = 2
SUFFIX = ".dimlens"
MANIFEST, DATA, NEW_ROWS = "project.json", "data", "new-rows"
MANIFEST_MB = 50
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


class NoFile(UserError):
    """A format that this analysis cannot have. One that was not asked for by name is left out, with the reason."""


class Manifest(BaseModel):
    format: Literal["dimlens-project"] = "dimlens-project"
    version: int = FORMAT_VERSION
    name: str  # of the table's file
    new_rows_name: str | None = None
    joined_names: list[str] = Field([], max_length=2 * MOST_JOINS)  # of the recipe's and the pinned one's files
    recipe: dict[str, Any]
    view: dict[str, Any] = {}
    selection: RowSet = RowSet()
    pinned: dict[str, Any] | None = None
    tab: Tab = "map"

    def joined_members(self) -> dict[str, str]:
        return {f"joined-{number}": name for number, name in enumerate(self.joined_names, 1)}


def original_file(dataset: Dataset) -> Path:
    if not isinstance(dataset.content, Path):
        raise NoFile(say("project.needs_file"))
    return dataset.content


def project_chunks(manifest: Manifest, dataset: Dataset, new_rows: Dataset | None) -> Iterator[bytes]:
    members = {DATA: original_file(dataset)} | ({NEW_ROWS: original_file(new_rows)} if new_rows else {})
    members |= zip(manifest.joined_members(), map(original_file, dataset.others), strict=True)

    def write(file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
            for name, path in members.items():
                archive.write(path, name)

    return spooled(write)


def is_project(path: Path) -> bool:
    """By its content, or else by its name, so that a damaged project is not taken for a damaged table."""
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist() or path.suffix.lower() == SUFFIX
    except (*_DAMAGE, OSError):
        return path.suffix.lower() == SUFFIX


@dataclass(frozen=True)
class Project:
    manifest: Manifest
    path: Path

    def unpack(self, member: str, keep: Callable[[IO[bytes], int], T]) -> T:
        """What `keep` makes of a member's stream and size."""
        try:
            with zipfile.ZipFile(self.path) as archive, archive.open(member) as stream:
                return keep(stream, archive.getinfo(member).file_size)
        except _DAMAGE:
            raise UserError(say("project.damaged")) from None

    def extract(self, member: str, folder: Path) -> Path:
        with (folder / member).open("wb") as file:
            self.unpack(member, lambda stream, _: shutil.copyfileobj(stream, file, CHUNK_BYTES))
        return folder / member


def open_project(path: Path, limits: Limits) -> Project:
    """Checks all that can be checked without unpacking the tables."""
    try:
        with zipfile.ZipFile(path) as archive:
            if MANIFEST not in archive.namelist():
                raise UserError(say("project.foreign"))
            _require_plain(archive, MANIFEST, MANIFEST_MB)
            manifest = _manifest(archive.read(MANIFEST))
            tables = [DATA] if manifest.new_rows_name is None else [DATA, NEW_ROWS]
            for member in (*tables, *manifest.joined_members()):
                _require_plain(archive, member, limits.max_upload_mb)
    except (*_DAMAGE, KeyError, OSError):
        with path.open("rb") as file:
            raise UserError(say("project.damaged" if file.read(2) == b"PK" else "project.foreign")) from None
    return Project(manifest, path)


def _require_plain(archive: zipfile.ZipFile, name: str, megabytes: int) -> None:
    member = archive.getinfo(name)  # zipfile never gives more than the size stated here
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UserError(say("project.foreign"))
    if member.file_size > megabytes * MEGABYTE:
        raise UserError(say("project.too_large", limit=megabytes))


def _manifest(text: bytes) -> Manifest:
    try:
        given = json.loads(text)
    except (ValueError, RecursionError):
        raise UserError(say("project.damaged")) from None
    if not isinstance(given, dict) or given.get("format") != "dimlens-project":
        raise UserError(say("project.foreign"))
    if isinstance(version := given.get("version"), int) and version > FORMAT_VERSION:
        raise UserError(say("project.newer", version=version, known=FORMAT_VERSION))
    try:
        manifest = Manifest.model_validate(given)
        for recipe in (manifest.recipe, manifest.pinned or {}):
            parse_recipe(recipe)
    except ValidationError:
        raise UserError(say("project.damaged")) from None
    except UserError as error:
        raise UserError(say("project.bad_settings", problem=error.notice.message)) from None
    return manifest
