"""What runs in a job's own process."""

import gc
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ...analysis import Analysis
from ...base.cache import Cache
from ...base.settings import Settings
from .board import Failure, Job, QueueName, Request, writing_failure
from .compiling import NotCompiled, cached_code_only, compile_in_turn
from .processes import become_child, lower_priority
from .warm import warm

log = logging.getLogger(__name__)
REPORT_SECONDS = 0.15
preloaded = False  # whether this process was born with the kernels loaded


class _Reporter:
    def __init__(self, job: Job) -> None:
        self.job, self.due, self.draft_due = job, 0.0, 0.0

    def __call__(self, fraction: float, draft: Callable[[], Any] | None = None) -> None:
        now = time.monotonic()
        if now >= self.due:
            self.job.put("progress", fraction)
            self.due = now + REPORT_SECONDS
        if draft and now >= self.draft_due:
            self.job.put("draft", draft())
            # However large a draft is, saving drafts takes at most a tenth of the time.
            self.draft_due = now + max(REPORT_SECONDS, 10 * (time.monotonic() - now))


def serve(supervisor: Connection, queue: QueueName, settings: Settings) -> None:
    """Answers each job with its failure or None, and with whether a new process would start as promptly."""
    become_child()
    if queue == "slow":
        lower_priority()
    with suppress(EOFError, ConnectionError):
        while True:
            job, request = supervisor.recv()
            supervisor.send((_attempt(job, request, settings), preloaded))
            gc.collect()


def _attempt(job: Job, request: Request, settings: Settings) -> Failure | None:
    try:
        return _run(job, request, settings)
    except MemoryError:
        return "out_of_memory"
    except Exception:
        log.exception("The stage %s failed", request.stage.name)
        return "crashed"


def _run(job: Job, request: Request, settings: Settings) -> Failure | None:
    cache = Cache.of(settings)
    analysis = Analysis(request.dataset, request.recipe, cache, settings)

    def compute() -> Any:
        return analysis.compute(request.stage, _Reporter(job))

    if analysis.key(request.stage) != request.key:
        return "other_version"
    try:
        with cached_code_only():
            outcome = compute()
    except NotCompiled:
        job.mark("compiling")
        compile_in_turn(warm, settings.data_dir)
        job.unmark("compiling")
        outcome = compute()
    if any(isinstance(one.content, Path) and not one.content.exists() for one in request.dataset.files()):
        return None  # deleted meanwhile: nothing of it may be kept
    try:
        cache.store(request.key, outcome)
    except OSError as error:
        return writing_failure(error)
    return None
