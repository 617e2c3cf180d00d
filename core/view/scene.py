"""What every builder is given: the analysis, the user's view of it, and the words for it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..analysis import Analysis, Pending, Stage
from ..base import Ints, Mask, Message, Notice, UserError, say
from ..base.rowset import RowSet
from ..choose.roles import row_names
from ..cluster.method import NOISE
from ..dataset import Dataset
from ..explain.names import cluster_colours, cluster_names, cluster_word, component_names
from ..pipeline import component_code, embedding, fitted, prepared, reducer, table, table_identity
from ..recipe import Recipe
from ..reduce.method import Embedding
from ..samples import glossary
from ..table import Column
from .state import Screen, State, View
from .theme import Theme

T = TypeVar("T")


@dataclass
class Scene:
    analysis: Analysis
    state: State
    faults: tuple[Notice, ...] = ()  # settings that were not valid, and gave way to their defaults
    draft_of: Callable[[str], Any] = lambda _: None  # a running job's result so far, by key
    new_rows: Dataset | None = None
    waiting: dict[str, Pending] = field(default_factory=dict)  # the slow stages that builders have asked for

    @property
    def recipe(self) -> Recipe:
        return self.analysis.recipe

    @property
    def view(self) -> View:
        return self.state.view

    @property
    def screen(self) -> Screen:
        return self.state.screen

    @cached_property
    def theme(self) -> Theme:
        """A phone has no room for charts in large type."""
        screen = self.screen
        return Theme(screen.dark) if screen.narrow else Theme(screen.dark, screen.projector, screen.text_scale)

    def with_view(self, **changes: Any) -> "Scene":
        return replace(self, state=self.state.model_copy(update={"view": self.view.model_copy(update=changes)}))

    def with_screen(self, **changes: Any) -> "Scene":
        return replace(self, state=self.state.model_copy(update={"screen": self.screen.model_copy(update=changes)}))

    def unselected(self) -> "Scene":
        return replace(self, state=self.state.model_copy(update={"selection": RowSet()}))

    def __getitem__(self, stage: Stage[T]) -> T:
        return self.analysis[stage]

    def ready(self, stage: Stage[T]) -> T | None:
        """The result if it is defined and there already. A slow one is started, for a later drawing."""
        return self.attempt(lambda: self.analysis[stage])

    def refuses(self, stage: Stage[Any]) -> bool:
        return self.ready(stage) is None and not self.waiting

    def attempt(self, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Pending as pending:
            self.wait_for(pending)
        except UserError:
            pass
        return None

    def wait_for(self, pending: Pending) -> None:
        # A traceback would hold this scene, and its table, in a cycle.
        self.waiting[pending.key] = pending.with_traceback(None)

    @cached_property
    def draft(self) -> Embedding | None:
        """The fit so far, while it is running."""
        key = self.attempt(lambda: self.analysis.key(fitted))
        return self.draft_of(key) if key and self.ready(fitted) is None else None

    @property
    def fit(self) -> Embedding:
        """What the map shows."""
        return self.draft or self[embedding]

    @cached_property
    def selected_rows(self) -> Mask:
        """Over the rows of the table."""
        return self.state.selection.mask(self[table].row_count, table_identity(self.analysis))

    @cached_property
    def selected(self) -> Mask | None:
        """Over the analysed rows; None where nothing is selected."""
        return self.selected_rows[self[prepared].rows] if self.selected_rows.any() else None

    def t(self, key: str, /, **values: Any) -> str:
        return self.text(say(key, **values))

    def text(self, message: Message) -> str:
        worded = reducer(self.recipe).worded(message)
        return worded.text(self.screen.language, self._glossary, lambda: self.cluster_word)

    def sentences(self, parts: Iterable[str | None]) -> str:
        return self.t("common.sentence_separator").join(filter(None, parts))

    @cached_property
    def _glossary(self) -> dict[str, str]:
        return glossary(self.analysis.dataset.id, self.screen.language)

    def word(self, name: str) -> str:
        """A column name or a category's value, translated where it comes from a sample."""
        return self._glossary.get(name, name)

    def column_title(self, column: Column) -> str:
        """What to call a column beside its numbers."""
        return self.text(column.ratio) if column.ratio else self.word(column.name)

    def feature(self, position: int) -> str:
        transform = self[prepared].transform
        source, level = self.word(transform.sources[position]), transform.levels[position]
        return source if level is None else f"{source}={self.word(level)}"

    def row_names(self, positions: Ints) -> list[str]:
        """Of analysed rows, by their positions among those."""
        return row_names(self[table], self.recipe, self[prepared].rows[np.asarray(positions, int)])

    @cached_property
    def component_names(self) -> dict[int, str]:
        names = self.attempt(lambda: component_names(self.analysis)) or {}
        return {position: name.text for position, name in names.items()}

    def component_code(self, position: int) -> str:
        return component_code(self.recipe, position)

    def component(self, position: int) -> str:
        """ "PC1", or "PC1: size" once it has a name."""
        code, name = self.component_code(position), self.component_names.get(position)
        return self.t("chart.named", code=code, name=name) if name else code

    def axis_title(self, position: int) -> str:
        shares = self.fit.shares
        if shares is None:
            return self.component(position)
        return self.t("chart.axis", name=self.component(position), share=shares[position])

    @cached_property
    def cluster_names(self) -> dict[int, str]:
        names = self.attempt(lambda: cluster_names(self.analysis)) or {}
        return {number: name.text for number, name in names.items()}

    @cached_property
    def cluster_colours(self) -> dict[int, int]:
        return (self.cluster_names and self.attempt(lambda: cluster_colours(self.analysis))) or {}

    @cached_property
    def cluster_word(self) -> str:
        return (self.recipe.clustered and self.attempt(lambda: cluster_word(self.analysis))) or "cluster"

    def numbered_cluster(self, number: int) -> str:
        return self.t("chart.noise") if number == NOISE else self.t(f"chart.{self.cluster_word}", number=number)

    def cluster(self, number: int) -> str:
        return self.cluster_names.get(number) or self.numbered_cluster(number)

    @cached_property
    def axes(self) -> list[int]:
        """Positions of the components on the map: distinct, and among those kept."""
        kept, wanted = self.fit.scores.shape[1], 3 if self.view.three_d and self.screen.webgl else 2
        chosen = [number - 1 for number in (self.view.x, self.view.y, self.view.z)[:wanted] if number <= kept]
        return list(dict.fromkeys([*chosen, *range(min(kept, 3))]))[:wanted]
