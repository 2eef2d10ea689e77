"""Progress lines with the time left, for work that takes minutes or days."""

import logging
import time
from datetime import timedelta

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 30


class ProgressLog:
    def __init__(self, total: int, done: int = 0) -> None:
        self._total = total
        self._first = done
        self._start = self._reported = time.monotonic()

    def report(self, done: int, status: str, *, always: bool = False) -> None:
        now = time.monotonic()
        if always or now - self._reported >= _SECONDS_BETWEEN_LINES:
            self._reported = now
            left = (now - self._start) * (self._total - done) / max(done - self._first, 1)
            share = 100 * done / self._total
            log.info("%s; %.0f%%, %s left", status, share, timedelta(seconds=round(left)))
