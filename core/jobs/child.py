"""What runs in a job's own process."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from ..analysis import Analysis
from ..cache import ABSENT, Cache
from ..messages import say
from ..notices import Notice
from ..settings import Settings
from .board import Job, Request

REPORT_SECONDS = 0.15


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


def run(job: Job, request: Request, settings: Settings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, whose end ends this process
    threading.Thread(target=_end_with_parent, daemon=True).start()
    cache = Cache.of(settings)
    analysis = Analysis(request.dataset, request.recipe, cache, settings)
    key = analysis.key(request.stage)
    try:
        if cache.get(key) is ABSENT:
            cache.store(key, analysis.compute(request.stage, _Reporter(job)))
    except MemoryError:
        job.put("failure", Notice(say("jobs.out_of_memory")))
    except OSError as error:
        job.put("failure", Notice(say("jobs.cannot_write", reason=error.strerror)))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
