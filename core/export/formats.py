"""Every file that an analysis can become. The Export menu, `dimlens run` and the Python API all list this."""

import os
import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

import numpy as np
import orjson

from ..base import Message, UserError, say
from ..base.files import write_together
from ..pipeline import sheet_name, table
from ..recipe import parse_leniently
from ..samples import glossary, sample_name
from ..view.scene import Scene
from .delimited import csv_chunks
from .frames import parquet_chunks
from .methods import methods_paragraph
from .portable_view import portable_view
from .project import SUFFIX, Manifest, NoFile, original_file, project_chunks
from .recipes import portable_recipe
from .report import report
from .rows import placed_table, result_table
from .script import notebook, reading_call, script
from .script_picture import script_picture
from .script_reading import tidy_table
from .script_shaping import before_division
from .spool import file_chunks, spooled
from .summary import summary
from .workbook import WORKBOOKS


@dataclass(frozen=True)
class Format:
    """Its words are at `export.<name>` in the catalogue. `write` raises any error before it gives the first chunk."""

    file_name: str
    write: Callable[..., Iterable[bytes]]  # of the scene
    section: str | None  # of the Export menu
    reads_data: bool = False  # a program: `write` can also be told the way from it to the data

    def name_for(self, scene: Scene) -> str:
        """The original file keeps its own ending."""
        ending = re.search(r"(\.[A-Za-z]\w{0,7}){1,2}$", scene.analysis.dataset.name, re.ASCII)
        return self.file_name + (ending[0] if ending and "." not in self.file_name else "")


def _rows(scene: Scene) -> Iterable[bytes]:
    return csv_chunks(result_table(scene.analysis, scene.screen.language, for_csv=True))


def _selection(scene: Scene) -> Iterable[bytes]:
    if not scene.selected_rows.any():
        raise UserError(say("export.nothing_selected"))
    return csv_chunks(
        result_table(scene.analysis, scene.screen.language, for_csv=True), np.flatnonzero(scene.selected_rows)
    )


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
    return parquet_chunks(result_table(scene.analysis, scene.screen.language, typed=True))


def _script(scene: Scene, data_path: str | None = None) -> Iterable[bytes]:
    path = data_path or _data_name(scene)
    return [script(scene.analysis, script_picture(scene), path, scene.screen.language).encode()]


def _notebook(scene: Scene, data_path: str | None = None) -> Iterable[bytes]:
    path = data_path or _data_name(scene)
    return [notebook(scene.analysis, script_picture(scene), path, scene.screen.language)]


def _data_format(scene: Scene) -> str:
    """The file that the script and the notebook read."""
    return "original" if reading_call(scene.analysis, script_picture(scene)) else "tidy"


def _data_name(scene: Scene) -> str:
    """What that file is called where a program is given alone."""
    return scene.analysis.dataset.name if _data_format(scene) == "original" else FORMATS["tidy"].file_name


def _recipe(scene: Scene) -> Iterable[bytes]:
    view = portable_view(scene)
    return [orjson.dumps(portable_recipe(scene.analysis) | ({"view": view} if view else {}), option=_JSON)]


def _project(scene: Scene) -> Iterable[bytes]:
    """Computes nothing, so that work can be saved while a fit is running or failing."""
    state = scene.state
    pinned = None if state.pinned is None else parse_leniently(state.pinned)[0]
    joins = (*scene.recipe.join, *(pinned.join if pinned else ()))
    dataset = scene.analysis.with_recipe(scene.recipe.model_copy(update={"join": joins})).dataset
    manifest = Manifest(
        name=dataset.name,
        new_rows_name=scene.new_rows.name if scene.new_rows else None,
        joined_names=[other.name for other in dataset.others],
        recipe=scene.recipe.as_json(),
        view=state.view.model_dump(mode="json", exclude_defaults=True),
        selection=state.selection,
        tab="map" if state.screen.tab == "learn" else state.screen.tab,  # a project holds no lesson
        pinned=pinned.as_json() if pinned else None,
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
    "script": Format("script.py", _script, "code", reads_data=True),
    "notebook": Format("notebook.ipynb", _notebook, "code", reads_data=True),
    "original": Format("original", lambda scene: file_chunks(original_file(scene.analysis.dataset)), "code"),
    "project": Format(f"project{SUFFIX}", _project, "keep"),
    "recipe": Format("recipe.json", _recipe, "keep"),
    "tidy": Format("tidy.parquet", lambda scene: [before_division(scene.analysis)[tidy_table].tobytes()], None),
    "selection": Format("selection.csv", _selection, None),
    "new-rows": Format("new-rows.csv", _new_rows, None),
}
BY_DEFAULT = ["summary", "rows", "script", "report"]


def download_stem(scene: Scene) -> str:
    stem, sheet = PurePath(scene.analysis.dataset.name).stem or "dimlens", sheet_name(scene.ready(table))
    return f"{stem}-{sheet}" if sheet else stem


def download(scene: Scene, name: str) -> tuple[str, Iterable[bytes]]:
    """The name and content of what one click gives. A program is zipped with any data that the user does not have."""
    kind, dataset = FORMATS[name], scene.analysis.dataset
    if kind.reads_data and (_data_format(scene) == "tidy" or sample_name(dataset.id)):
        data = FORMATS[_data_format(scene)]
        files = {kind.file_name: kind.write(scene, data.name_for(scene)), data.name_for(scene): data.write(scene)}
        return f"{download_stem(scene)}-{name}.zip", spooled(lambda file: _zip(files, file))
    # The original keeps its name, by which a program that was downloaded alone looks for it.
    return dataset.name if name == "original" else f"{download_stem(scene)}-{kind.name_for(scene)}", kind.write(scene)


def _zip(files: dict[str, Iterable[bytes]], target: IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for name, chunks in files.items():
            archive.writestr(name, b"".join(chunks))


def save(
    scene: Scene, folder: Path, only: Sequence[str] = (), also: Sequence[str] = (), inputs: Collection[Path] = ()
) -> tuple[list[Path], list[Message]]:
    """Writes all the files or none. Returns their paths, and why any default one had to be left out."""
    if unknown := [name for name in (*only, *also) if name not in FORMATS]:
        raise UserError(say("export.unknown_format", names=unknown, known=list(FORMATS)))
    inputs = [*inputs, *filter(None, (other.unchanged_file() for other in scene.analysis.dataset.others))]
    defaults = [] if only else BY_DEFAULT
    paths = {name: folder / FORMATS[name].name_for(scene) for name in (*defaults, *only, *also)}
    for path in paths.values():
        _require_free(path, inputs)
    contents: dict[Path, Iterable[bytes]] = {}
    left_out = []
    for name, path in paths.items():
        try:
            if FORMATS[name].reads_data:
                contents |= _program(scene, name, paths, inputs)
            else:
                contents[path] = FORMATS[name].write(scene)
        except NoFile as error:
            if name in (*only, *also):
                raise
            left_out.append(say("export.left_out", file=path.name, reason=error.notice.message))
    if "summary" in paths:  # again, now that its `seconds` can cover the stages of the other files
        contents[paths["summary"]] = FORMATS["summary"].write(scene)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_together(contents)
    except OSError as error:
        raise UserError(say("export.write_failed", path=str(folder), reason=error.strerror or "")) from None
    return list(contents), left_out


def _program(scene: Scene, name: str, paths: dict[str, Path], inputs: Collection[Path]) -> dict[Path, Iterable[bytes]]:
    """A script or notebook, with its data unless it can read the input where that is."""
    path, data, content = paths[name], _data_format(scene), scene.analysis.dataset.content
    lasting = isinstance(content, Path) and content.absolute() in map(Path.absolute, inputs)  # unlike a project's table
    if isinstance(content, Path) and lasting and data == "original" and data not in paths:
        source, folder = content.resolve(), path.parent.resolve()
        way = os.path.relpath(source, folder) if source.drive == folder.drive else source
        return {path: FORMATS[name].write(scene, Path(way).as_posix())}
    beside = path.with_name(FORMATS[data].name_for(scene))
    _require_free(beside, inputs)
    return {path: FORMATS[name].write(scene, beside.name), beside: FORMATS[data].write(scene)}


def _require_free(path: Path, inputs: Collection[Path]) -> None:
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        raise UserError(say("export.cannot_write", path=str(path)))
    if path.exists() and any(map(path.samefile, inputs)):
        raise UserError(say("export.would_overwrite", path=str(path)))
