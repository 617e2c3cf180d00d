"""Every file that an analysis can become. The Export menu, `dimlens run` and the Python API all list this."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson

from ..core.export.delimited import csv_chunks
from ..core.export.rows import result_table
from ..core.export.summary import summary
from ..core.files import written_whole
from ..core.messages import Message, say
from ..core.notices import UserError
from .scene import Scene


@dataclass(frozen=True)
class Format:
    """Its words are at `export.<name>` in the catalogue. `write` raises any error before it gives the first chunk."""

    file_name: str
    write: Callable[[Scene], Iterable[bytes]]
    section: str | None  # of the Export menu
    by_default: bool = False


def _rows(scene: Scene) -> Iterable[bytes]:
    return csv_chunks(result_table(scene.analysis, scene.screen.language))


def _selection(scene: Scene) -> Iterable[bytes]:
    if not scene.selected_rows.any():
        raise UserError(say("export.nothing_selected"))
    return csv_chunks(result_table(scene.analysis, scene.screen.language), np.flatnonzero(scene.selected_rows))


def _summary(scene: Scene) -> Iterable[bytes]:
    return [orjson.dumps(summary(scene.analysis, scene.screen.language), option=_JSON)]


_JSON = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY

FORMATS: dict[str, Format] = {
    "rows": Format("rows.csv", _rows, "tables", by_default=True),
    "summary": Format("summary.json", _summary, "findings", by_default=True),
    "selection": Format("selection.csv", _selection, None),
}


def save(
    scene: Scene, folder: Path, only: Sequence[str] = (), also: Sequence[str] = (), inputs: Collection[Path] = ()
) -> tuple[list[Path], list[Message]]:
    """Writes all the files or none. Returns their paths, and why any default one had to be left out."""
    if unknown := [name for name in (*only, *also) if name not in FORMATS]:
        raise UserError(say("export.unknown_format", names=unknown, known=list(FORMATS)))
    defaults = [] if only else [name for name, kind in FORMATS.items() if kind.by_default]
    paths = {name: folder / FORMATS[name].file_name for name in (*defaults, *only, *also)}
    for path in paths.values():
        _require_free(path, inputs)
    contents = {path: FORMATS[name].write(scene) for name, path in paths.items()}
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as files:
        for path, chunks in contents.items():
            files.enter_context(written_whole(path)).writelines(chunks)
    return list(contents), []


def _require_free(path: Path, inputs: Collection[Path]) -> None:
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        raise UserError(say("export.cannot_write", path=str(path)))
    if path.exists() and any(map(path.samefile, inputs)):
        raise UserError(say("export.would_overwrite", path=str(path)))
