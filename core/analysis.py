"""A dataset and a recipe, from which any stage's result is computed on demand, once."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

import orjson

from .base import Progress, UserError
from .base.cache import ABSENT, Cache
from .base.progress import WATCHER
from .base.settings import Limits
from .dataset import Dataset
from .recipe import Recipe

T = TypeVar("T")
RESULT_FORMAT = (8, version("dimlens"))  # raise the number when a stage's result changes, to retire cached ones
WORTH_STORING_SECONDS = 0.3


@dataclass(frozen=True)
class Stage(Generic[T]):
    """A pure function of what `uses` lists: earlier stages, and parts of the recipe."""

    compute: Callable[["Analysis", Progress], T]
    uses: Callable[["Analysis"], tuple[Any, ...]]
    seconds: Callable[["Analysis"], float]  # a rough forecast, which never refuses
    check: Callable[["Analysis"], object]  # raises UserError where the work cannot be done, before any job starts
    instead: Callable[["Analysis"], "Stage[T] | None"]  # an earlier stage, where this one would only hand that on

    @property
    def name(self) -> str:
        return self.compute.__name__

    def __reduce__(self) -> tuple[Any, ...]:
        return resolve_name, (f"{self.compute.__module__}:{self.name}",)


def stage(
    uses: Callable[["Analysis"], tuple[Any, ...]],
    seconds: Callable[["Analysis"], float] = lambda _: 0.0,
    check: Callable[["Analysis"], object] = lambda _: None,
    instead: Callable[["Analysis"], Stage[Any] | None] = lambda _: None,
) -> Callable[[Callable[["Analysis", Progress], T]], Stage[T]]:
    return lambda compute: Stage(compute, uses, seconds, check, instead)


def short_id(dataset_id: str) -> str:
    """Several whole ids in a folder's name would pass the 260 characters of a path on Windows."""
    return dataset_id[:12]


def dataset_ids(folder: str) -> list[str]:
    """Those from which the results in this part of the cache derive. All but the first are short."""
    return folder.split("+")


@dataclass
class Pending(Exception):
    """A stage is too slow to wait for, and its result is not there yet."""

    analysis: "Analysis"
    stage: Stage[Any]
    seconds: float

    @property
    def key(self) -> str:
        return self.analysis.key(self.stage)


class Analysis:
    def __init__(
        self,
        dataset: Dataset,
        recipe: Recipe,
        cache: Cache | None = None,
        limits: Limits | None = None,
        patience: float = float("inf"),
    ) -> None:
        """A stage forecast to take over `patience` seconds raises Pending instead of being computed."""
        self.dataset, self.recipe, self.patience = dataset, recipe, patience
        self.cache, self.limits = cache or Cache(), limits or Limits()
        self.seconds: dict[str, float] = {}  # by stage, of those computed here
        self.all_seconds: dict[str, float] = {}  # the same, with those of every analysis made from or leading to this
        self._keys: dict[str, str] = {}
        self._outcomes: dict[str, Any] = {}

    def with_recipe(self, recipe: Recipe) -> "Analysis":
        return self.of(self.dataset, recipe)

    def of(self, dataset: Dataset, recipe: Recipe) -> "Analysis":
        other = Analysis(dataset, recipe, self.cache, self.limits, self.patience)
        other.all_seconds = self.all_seconds
        return other

    def key(self, stage: Stage[Any]) -> str:
        """It starts with the id of every dataset that the result derives from, so as to go when any of them does."""
        if earlier := stage.instead(self):
            return self.key(earlier)
        if stage.name not in self._keys:
            ids, parts = [self.dataset.id], list[Any]()
            for part in stage.uses(self):
                if isinstance(part, Stage):
                    folder, _, digest = self.key(part).partition("/")
                    parts.append(digest)
                    ids += dataset_ids(folder)
                elif isinstance(part, Dataset):
                    parts.append(part.digest)
                    ids.append(part.id)
                else:
                    parts.append(part)
            text = orjson.dumps([RESULT_FORMAT, self.dataset.digest, parts], default=lambda model: model.model_dump())
            folder = "+".join(dict.fromkeys(one if one == self.dataset.id else short_id(one) for one in ids))
            self._keys[stage.name] = f"{folder}/{stage.name}-{hashlib.sha256(text).hexdigest()[:24]}"
        return self._keys[stage.name]

    def __getitem__(self, stage: Stage[T]) -> T:
        if earlier := stage.instead(self):
            return self[earlier]
        if stage.name not in self._outcomes:
            self._outcomes[stage.name] = self._outcome(stage)
        outcome = self._outcomes[stage.name]
        if isinstance(outcome, UserError):
            raise UserError(*outcome.args)  # a fresh one, or the cached error would keep every traceback alive
        return outcome

    def get(self, stage: Stage[T]) -> T | None:
        """The result, or None where this data or recipe does not define one."""
        try:
            return self[stage]
        except UserError:
            return None

    def _outcome(self, stage: Stage[T]) -> T | UserError:
        key = self.key(stage)
        with self.cache.lock(key):
            if (cached := self.cache.get(key)) is not ABSENT:
                return cached
            for earlier in stage.uses(self):
                if isinstance(earlier, Stage):
                    self[earlier]  # first, so that each slow stage is a job of its own and outlives later changes
            stage.check(self)
            if (forecast := stage.seconds(self)) > self.patience:
                raise Pending(self, stage, forecast)
            with WATCHER.get()(stage.name, self.recipe.reduce.method) as progress:
                outcome = self.compute(stage, progress)
            if not isinstance(outcome, UserError):
                self.cache.remember(key, outcome)
                if self.seconds[stage.name] > WORTH_STORING_SECONDS:
                    with suppress(OSError):  # a full disk only costs time here
                        self.cache.store(key, outcome)
            return outcome

    def compute(self, stage: Stage[T], progress: Progress) -> T | UserError:
        started, others = time.perf_counter(), sum(self.all_seconds.values())
        try:
            return stage.compute(self, progress)
        except UserError as error:
            return UserError(*error.args)
        finally:
            self.seconds[stage.name] = own = time.perf_counter() - started - (sum(self.all_seconds.values()) - others)
            self.all_seconds[stage.name] = self.all_seconds.get(stage.name, 0.0) + own
