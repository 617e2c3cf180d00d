"""The Python interface: the same analysis as the page and the command line."""

import secrets
import warnings
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from .core.base import Floats, Ints, Message, UserError, say
from .core.base.messages import LANGUAGES
from .core.base.reading_options import Reading
from .core.charts.registry import CHARTS, suiting_charts
from .core.charts.standalone import plotly_figure
from .core.dataset import Dataset, file_dataset
from .core.export.cell_output import cell_output
from .core.export.formats import save
from .core.export.frames import data_frame
from .core.export.opening import opened_scene, shaping_remarks
from .core.export.rows import placed_table, result_table
from .core.export.summary import summary
from .core.new_rows import sheet_remark
from .core.pipeline import clustering, embedding, prepared
from .core.reading.columns.settle import decided_alike
from .core.recipe import parse_recipe
from .core.shaping import file_reading, file_table
from .core.table import Table
from .core.view.headline import finding, settings
from .core.view.scene import Scene
from .core.view.state import View

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

Data: TypeAlias = "str | PathLike[str] | pd.DataFrame"


class Result:
    """A finished analysis. The slower statistics are computed when they are asked for."""

    def __init__(self, scene: Scene, index: "pd.Index | None", inputs: Sequence[Path] = ()) -> None:
        self._scene, self._analysis = scene, (analysis := scene.analysis)
        self._index, self._inputs = index, inputs
        # Copies, so that `result.clusters -= 1` does not change what is exported.
        self.used_rows: Ints = analysis[prepared].rows.copy()
        self.scores: Floats = analysis[embedding].scores.copy("K")
        self.clusters: Ints | None = analysis[clustering].labels.copy() if analysis.recipe.clustered else None

    def __repr__(self) -> str:
        return f"<dimlens.Result: {settings(self._scene)}>"

    def _repr_html_(self) -> str:
        return cell_output(self._scene)

    def finding(self, language: str = "en") -> str:
        """What was found, as the page says it above the map."""
        return finding(self._in(language))

    def charts(self) -> list[str]:
        """The names that `figure` takes for this analysis."""
        return suiting_charts(self._scene)

    def figure(self, chart: str = "map", language: str = "en", **view: Any) -> "go.Figure":
        """`view` says how it is drawn, as the page's controls do: `colour="column:species"`, `y=3`, `labels=True`."""
        if chart not in self.charts():
            raise UserError(say("cli.no_chart", name=chart, known=self.charts()))
        checked = View.model_validate(view)  # which drops what is not valid
        if key := next((key for key in view if key not in checked.model_fields_set), None):
            raise UserError(say("cli.bad_view", key=key, value=repr(view[key]), known=list(View.model_fields)))
        scene = self._in(language).with_view(**{key: getattr(checked, key) for key in view})
        return plotly_figure(CHARTS[chart](scene))

    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        return summary(self._analysis)

    def rows(self) -> "pd.DataFrame":
        """What rows.csv holds: every row of the input, with its scores and cluster."""
        return _frame(result_table(self._analysis, typed=True), self._index)

    def place(self, data: Data) -> "pd.DataFrame":
        """A second table's rows with their scores and clusters on this fit, which does not change."""
        reading = decided_alike(file_reading(self._analysis), self._analysis[file_table])
        second = replace(_dataset(data, reading), id=secrets.token_hex(8))
        try:
            if remark := sheet_remark(self._analysis, second):
                warnings.warn(remark.text(), stacklevel=2)
            return _frame(placed_table(self._analysis, second, typed=True), index_of(data))
        finally:
            self._analysis.cache.forget(second.id)

    def save(self, folder: "str | PathLike[str]", formats: Sequence[str] = (), language: str = "en") -> list[Path]:
        """Writes the files of `dimlens run`, or just those of `formats`, and returns their paths."""
        chosen = [formats] if isinstance(formats, str) else formats
        paths, left_out = save(self._in(language), Path(folder), chosen, inputs=self._inputs)
        for reason in left_out:
            warnings.warn(reason.text(language), stacklevel=2)
        return paths

    def _in(self, language: str) -> Scene:
        if language not in LANGUAGES:
            raise UserError(say("recipe.choice", key="language", given=language, choices=LANGUAGES))
        return self._scene.with_screen(language=language)


def analyse(data: Data, recipe: Mapping[str, Any] | None = None, **keys: Any) -> Result:
    """Analyse a file, a project or a DataFrame. `keys` are recipe keys too, and override those in `recipe`.

    Raises `UserError`, whose text names the cause, where the data or the recipe cannot be analysed.
    """
    if not isinstance(recipe, Mapping | None):
        raise UserError(say("cli.recipe_not_a_dict"))
    joined: list[Dataset] = []
    if "join" in keys:
        joined, rules = _joins(keys.pop("join"), (recipe or {}).get("join", ()))
        keys |= {"join": rules} if rules else {}
    given = None if recipe is None else parse_recipe({**recipe, **keys})
    reading = (given or parse_recipe({"reading": keys.get("reading", {})})).reading
    source = Path(data).absolute() if isinstance(data, str | PathLike) else _dataset(data, reading)
    remarks: list[Message] = []
    with ExitStack() as unpacked:
        scene = unpacked.enter_context(opened_scene(source, given, None, "en", remarks.append, keys, joined))
        result = Result(scene, index_of(data), [source] if isinstance(source, Path) else [])
        weakref.finalize(result, unpacked.pop_all().close)
    # Whoever has just said how to read the file need not be told that.
    for remark in shaping_remarks(scene.analysis) if "reading" in keys else remarks:
        warnings.warn(remark.text(), stacklevel=2)
    return result


def _joins(given: Any, known: Sequence[Any]) -> tuple[list[Dataset], list[Any]]:
    """A table, or a dict with one as its `file`, or a list of those. A bare table takes the recipe's keys."""
    tables, rules = [], list(known)
    for place, one in enumerate(given if isinstance(given, list | tuple) else [] if given is None else [given]):
        second = _dataset(one.get("file") if isinstance(one, Mapping) else one, Reading())
        tables.append(replace(second, digest=secrets.token_hex(8)) if isinstance(second.content, Table) else second)
        rule = one if isinstance(one, Mapping) else rules[place] if place < len(rules) else {}
        rules[place : place + 1] = [{**rule, "file": second.name}]
    return tables, rules


def _dataset(data: Any, reading: Reading) -> Dataset:
    if isinstance(data, str | PathLike):
        return file_dataset(Path(data))
    from .core.reading.formats.frames import table_from_frame

    return Dataset("frame", "DataFrame", table_from_frame(require_frame(data), reading), "frame")


def require_frame(data: Any) -> "pd.DataFrame":
    import pandas as pd

    if not isinstance(data, pd.DataFrame):
        raise UserError(say("cli.not_a_frame", kind=type(data).__name__))
    return data


def index_of(data: Data) -> "pd.Index | None":
    """Without its names: a named index has become a column too, and pandas cannot tell the two apart."""
    return None if isinstance(data, str | PathLike) else data.index.set_names([None] * data.index.nlevels)


def _frame(rows: Table, index: "pd.Index | None") -> "pd.DataFrame":
    """With a DataFrame's own index, so that the result lines up with it."""
    frame = data_frame(rows)
    return frame if index is None else frame.set_axis(index)
