"""What a running server holds: its uploads, their links, its cache and its jobs."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from math import inf
from pathlib import Path
from typing import IO, Any

from ..analysis import Analysis, Stage, T, dataset_ids, short_id
from ..base import Progress, UserError
from ..base.cache import Cache
from ..base.settings import MEGABYTE, Settings
from ..dataset import Dataset
from ..pipeline import fitted, table
from ..reading.cells.spelling import forget_cells
from ..reading.formats.cost import unpacked_size
from ..recipe import Recipe
from ..samples import PREFIX, SAMPLES
from ..shaping import file_table
from .jobs.compiling import load_in_background
from .jobs.queue import Jobs
from .secret import site_secret
from .stored.owners import Owners
from .stored.quotas import Quotas
from .stored.sharing import Links
from .stored.storage import Uploads

log = logging.getLogger(__name__)
PATIENCE_SECONDS = 0.2  # slower work runs as a job
ACTION_PATIENCE_SECONDS = 2.0  # a click needs its answer, so it waits longer
SWEEP_SECONDS = 60
LARGE_BYTES = 10 * MEGABYTE


class _ServedAnalysis(Analysis):
    """Reading takes several times a file's unpacked size, so a web process reads one large file at a time."""

    _reading_large = threading.Lock()

    def __init__(self, *parts: Any, held: Callable[[Collection[str]], tuple[Dataset, ...]]) -> None:
        """`held` finds the owner's uploads by their digests."""
        super().__init__(*parts)
        self._held = held
        if digests := {asked.digest for asked in self.recipe.join}:
            self.dataset = replace(self.dataset, others=held(digests))

    def of(self, dataset: Dataset, recipe: Recipe) -> Analysis:
        return _ServedAnalysis(dataset, recipe, self.cache, self.limits, self.patience, held=self._held)

    def compute(self, stage: Stage[T], progress: Progress) -> T | UserError:
        content = self.dataset.content
        large = stage is file_table and isinstance(content, Path) and unpacked_size(content) > LARGE_BYTES
        with self._reading_large if large else nullcontext():
            return super().compute(stage, progress)


class Services:
    def __init__(self, settings: Settings) -> None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.secret = site_secret(settings.data_dir)
        self.cache = Cache.of(settings)
        self.uploads = Uploads(settings, Quotas(settings, self.cache))
        self.links = Links(self.uploads)
        self.jobs = Jobs(settings)
        self.owners = Owners(self.links)

    def start(self) -> None:
        self.jobs.start_workers()
        if self.settings.warm:
            load_in_background(self.settings.data_dir)
        threading.Thread(target=self._keep_sweeping, name="sweep", daemon=True).start()

    def analysis(self, owner: str, dataset_id: str, recipe: Recipe, patience: float = PATIENCE_SECONDS) -> Analysis:
        dataset, held = self.uploads.find(owner, dataset_id), partial(self.uploads.with_digests, owner)
        return _ServedAnalysis(dataset, recipe, self.cache, self.settings, patience, held=held)

    def upload(self, owner: str, name: str, stream: IO[bytes], size: int | None) -> tuple[Dataset, UserError | None]:
        """Stores and reads a file. One that other reading options might suit is kept, and returned with its error."""
        dataset = self.uploads.add(owner, name, stream, size)
        try:
            self.analysis(owner, dataset.id, Recipe(), patience=inf)[table]
        except BaseException as error:
            if isinstance(error, UserError) and error.notice.at.startswith("reading."):
                return dataset, error
            self.delete(owner, dataset.id)
            raise
        return dataset, None

    def stored_once(self, owner: str, new: Dataset, afresh: bool = False) -> str:
        """The id to use for a new upload: that of the same file sent before. To start `afresh` must cost no work."""
        for held in takewhile(lambda held: held.id != new.id, reversed(self.uploads.holding(owner, new))):
            if not held.is_copy and not (afresh and self.uploads.has_work(owner, held.id)):
                self.delete(owner, new.id)
                self.uploads.renew(owner, held)
                return held.id
        return new.id

    def delete(self, owner: str, dataset_id: str) -> None:
        """With its links and jobs, and with its results unless somebody has a copy that they belong to."""
        self.uploads.describe(owner, dataset_id)
        dataset = self.uploads.find(owner, dataset_id)
        self.uploads.remove(owner, dataset_id)
        self.links.sweep(owner)
        self.jobs.forget(dataset)
        if not self.uploads.held(dataset.id):
            self._forget(dataset.id)

    def _forget(self, dataset_id: str) -> None:
        for folder in self.cache.datasets():
            if {dataset_id, short_id(dataset_id)} & set(dataset_ids(folder)):
                self.cache.forget(folder)
        forget_cells()

    def keep_draft(self, analysis: Analysis) -> Recipe:
        """Makes the running fit's latest draft a result, and returns the recipe that gives it."""
        draft = self.jobs.draft(analysis.key(fitted))
        if draft is None:
            return analysis.recipe
        stopped = analysis.with_recipe(analysis.recipe.model_copy(update={"reduce": draft.options}))
        self.cache.remember(stopped.key(fitted), draft)
        with suppress(OSError):
            self.cache.store(stopped.key(fitted), draft)
        return stopped.recipe

    def sweep(self) -> None:
        """Removes expired uploads, and whatever has outlived the upload or the page that it belonged to."""
        self.uploads.sweep()
        self.links.sweep()
        self.jobs.sweep()
        cached = {one for folder in self.cache.datasets() for one in dataset_ids(folder)}
        held = self.uploads.origins() | {PREFIX + name for name in SAMPLES}
        for dataset_id in cached - held - set(map(short_id, held)):
            self._forget(dataset_id)
        self.cache.make_room(0)

    def _keep_sweeping(self) -> None:
        while True:
            try:
                self.sweep()
            except (OSError, UserError):
                log.exception("Tidying the data folder failed")
            time.sleep(SWEEP_SECONDS)
