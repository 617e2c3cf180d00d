"""Every file that an analysis can become. The Export menu, `dimlens run` and the Python API all list this."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson

from ..core.export.delimited import csv_chunks
from ..core.export.frames import parquet_chunks
from ..core.export.methods import methods_paragraph
from ..core.export.project import SUFFIX, Manifest, NoFile, original_file, project_chunks
from ..core.export.recipes import portable_recipe
from ..core.export.rows import result_table
from ..core.export.script import notebook, script
from ..core.export.spool import file_chunks
from ..core.export.summary import summary
from ..core.export.workbook import WORKBOOKS
from ..core.files import written_whole
from ..core.messages import Message, say
from ..core.new_rows import placed_table
from ..core.notices import UserError
from ..core.recipe import parse_leniently
from ..core.samples import glossary
from .report import report
from .scene import Scene
from .script_picture import script_picture


@dataclass(frozen=True)
class Format:
    """Its words are at `export.<name>` in the catalogue. `write` raises any error before it gives the first chunk."""

    file_name: str
    write: Callable[[Scene], Iterable[bytes]]
    section: str | None  # of the Export menu

    def name_for(self, scene: Scene) -> str:
        """The original file keeps its own ending."""
        ending = re.search(r"(\.[A-Za-z]\w{0,7}){1,2}$", scene.analysis.dataset.name, re.ASCII)
        return self.file_name + (ending[0] if ending and "." not in self.file_name else "")


def _rows(scene: Scene) -> Iterable[bytes]:
    return csv_chunks(result_table(scene.analysis, scene.screen.language))


def _selection(scene: Scene) -> Iterable[bytes]:
    if not scene.selected_rows.any():
        raise UserError(say("export.nothing_selected"))
    return csv_chunks(result_table(scene.analysis, scene.screen.language), np.flatnonzero(scene.selected_rows))


def _summary(scene: Scene) -> Iterable[bytes]:
    return [orjson.dumps(summary(scene.analysis, scene.screen.language), option=_JSON)]


def _methods(scene: Scene) -> Iterable[bytes]:
    analysis, language = scene.analysis, scene.screen.language
    return [f"{methods_paragraph(analysis, language, glossary(analysis.dataset.id, language))}\n".encode()]


def _new_rows(scene: Scene) -> Iterable[bytes]:
    if scene.new_rows is None:
        raise UserError(say("new_rows.none"))
    return csv_chunks(placed_table(scene.analysis, scene.new_rows, scene.screen.language))


def _workbook(scene: Scene) -> Iterable[bytes]:
    return [scene[WORKBOOKS[scene.screen.language]].tobytes()]


def _parquet(scene: Scene) -> Iterable[bytes]:
    return parquet_chunks(result_table(scene.analysis, scene.screen.language))


def _script(scene: Scene) -> Iterable[bytes]:
    return [script(scene.analysis, script_picture(scene), scene.screen.language).encode()]


def _notebook(scene: Scene) -> Iterable[bytes]:
    return [notebook(scene.analysis, script_picture(scene), scene.screen.language)]


def _recipe(scene: Scene) -> Iterable[bytes]:
    return [orjson.dumps(portable_recipe(scene.analysis), option=_JSON)]


def _project(scene: Scene) -> Iterable[bytes]:
    """Computes nothing, so that work can be saved while a fit is running or failing."""
    dataset, state = scene.analysis.dataset, scene.state
    manifest = Manifest(
        name=dataset.name,
        new_rows_name=scene.new_rows.name if scene.new_rows else None,
        recipe=scene.recipe.as_json(),
        view=state.view.model_dump(mode="json", exclude_defaults=True),
        selection=state.selection,
        pinned=None if state.pinned is None else parse_leniently(state.pinned)[0].as_json(),
    )
    return project_chunks(manifest, dataset, scene.new_rows)


_JSON = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY

FORMATS: dict[str, Format] = {
    "rows": Format("rows.csv", _rows, "tables"),
    "workbook": Format("workbook.xlsx", _workbook, "tables"),
    "parquet": Format("rows.parquet", _parquet, "tables"),
    "report": Format("report.html", lambda scene: [report(scene).encode()], "findings"),
    "methods": Format("methods.txt", _methods, "findings"),
    "summary": Format("summary.json", _summary, "findings"),
    "script": Format("script.py", _script, "code"),
    "notebook": Format("notebook.ipynb", _notebook, "code"),
    "original": Format("original", lambda scene: file_chunks(original_file(scene.analysis.dataset)), "code"),
    "project": Format(f"project{SUFFIX}", _project, "keep"),
    "recipe": Format("recipe.json", _recipe, "keep"),
    "selection": Format("selection.csv", _selection, None),
    "new-rows": Format("new-rows.csv", _new_rows, None),
}
BY_DEFAULT = ["summary", "rows", "script", "report"]


def save(
    scene: Scene, folder: Path, only: Sequence[str] = (), also: Sequence[str] = (), inputs: Collection[Path] = ()
) -> tuple[list[Path], list[Message]]:
    """Writes all the files or none. Returns their paths, and why any default one had to be left out."""
    if unknown := [name for name in (*only, *also) if name not in FORMATS]:
        raise UserError(say("export.unknown_format", names=unknown, known=list(FORMATS)))
    defaults = [] if only else BY_DEFAULT
    paths = {name: folder / FORMATS[name].name_for(scene) for name in (*defaults, *only, *also)}
    for path in paths.values():
        _require_free(path, inputs)
    contents, left_out = {}, []
    for name, path in paths.items():
        try:
            contents[path] = FORMATS[name].write(scene)
        except NoFile as error:
            if name in (*only, *also):
                raise
            left_out.append(say("export.left_out", file=path.name, reason=error.notice.message))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as files:
            for path, chunks in contents.items():
                file = files.enter_context(written_whole(path))
                file.writelines(chunks)
                file.flush()  # so that a full disk shows before any earlier result is replaced
    except OSError as error:
        raise UserError(say("export.write_failed", path=str(folder), reason=error.strerror or "")) from None
    return list(contents), left_out


def _require_free(path: Path, inputs: Collection[Path]) -> None:
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        raise UserError(say("export.cannot_write", path=str(path)))
    if path.exists() and any(map(path.samefile, inputs)):
        raise UserError(say("export.would_overwrite", path=str(path)))
