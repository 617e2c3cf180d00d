"""What a running server holds: its uploads, its cache and its jobs."""

import threading
from contextlib import suppress
from typing import IO

from .analysis import Analysis
from .cache import Cache
from .dataset import Dataset
from .jobs.queue import Jobs
from .kernels.warm import warm
from .notices import UserError
from .pipeline import fitted, table
from .recipe import Recipe
from .settings import Settings
from .storage import Uploads

PATIENCE_SECONDS = 0.2  # slower work runs as a job


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.uploads = Uploads(settings)
        self.cache = Cache.of(settings)
        self.jobs = Jobs(settings)

    def start(self) -> None:
        self.jobs.start_workers()
        threading.Thread(target=warm, daemon=True).start()

    def analysis(self, owner: str, dataset_id: str, recipe: Recipe, patience: float = PATIENCE_SECONDS) -> Analysis:
        return Analysis(self.uploads.find(owner, dataset_id), recipe, self.cache, self.settings, patience)

    def upload(self, owner: str, name: str, stream: IO[bytes], size: int | None) -> tuple[Dataset, UserError | None]:
        """Stores and reads a file. One that other reading options might suit is kept, and returned with its error."""
        dataset = self.uploads.add(owner, name, stream, size)
        try:
            Analysis(dataset, Recipe(), self.cache, self.settings)[table]
        except BaseException as error:
            if isinstance(error, UserError) and error.notice.at.startswith("reading."):
                return dataset, error
            self.delete(owner, dataset.id)
            raise
        return dataset, None

    def delete(self, owner: str, dataset_id: str) -> None:
        self.uploads.find(owner, dataset_id)
        self.uploads.remove(owner, dataset_id)
        self.cache.forget(dataset_id)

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
