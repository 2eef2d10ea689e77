"""How many cores to use, and maps that run on them and keep the order."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Protocol, TypeVar

from pssp.errors import InputError

SECONDS_TO_START = 0.5
"""About what a pool of processes takes."""

Task = TypeVar("Task")
Result = TypeVar("Result")
Outcome = TypeVar("Outcome", covariant=True)


class Future(Protocol[Outcome]):
    """A thread's or a cluster's."""

    def result(self) -> Outcome: ...

    def cancel(self) -> object: ...


def thread_count(requested: int | None) -> int:
    """`requested`, or else the cores that this process may use."""
    if requested is not None:
        if requested < 1:
            raise InputError(f"threads must be 1 or more, not {requested}")
        return requested
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, cpu_quota()))


@cache
def cpu_quota(root: Path = Path("/")) -> float:
    """The cores' worth of time that Linux control groups allow; infinite without a limit."""
    groups = [line.split(":", 2)[2] for line in _read(root / "proc/self/cgroup").splitlines()]
    quotas = [math.inf]
    for group in map(Path, ["/", *groups]):
        for level in (group, *group.parents):
            v2, v1 = (root / "sys/fs/cgroup" / top / level.relative_to("/") for top in ("", "cpu"))
            limit = _read(v2 / "cpu.max") or _read(v1 / "cpu.cfs_quota_us") + _read(
                v1 / "cpu.cfs_period_us"
            )
            match limit.split():
                case [quota, period] if quota.isdigit():
                    quotas.append(int(quota) / int(period))
    return min(quotas)


def _read(path: Path) -> str:
    return path.read_text() if path.exists() else ""


def in_order(
    submit: Callable[[Task], Future[Result]], tasks: Iterable[Task], in_flight: Callable[[], int]
) -> Iterator[Result]:
    """Yield each task's result in order, with at most `in_flight()` submitted and not yet yielded."""
    pending: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pending.append(submit(task))
            while len(pending) >= in_flight():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def thread_map(
    function: Callable[[Task], Result], tasks: Iterable[Task], threads: int
) -> Generator[Result, None, None]:
    """`map` on `threads` threads, reading `tasks` only a little ahead.

    Even one thread is not the caller's, which stays free to hear Ctrl-C.
    """
    pool = ThreadPoolExecutor(threads)
    try:
        yield from in_order(lambda task: pool.submit(function, task), tasks, lambda: 4 * threads)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def process_map(
    function: Callable[[Task], Result], tasks: Sequence[Task], processes: int
) -> list[Result]:
    """`map` for work that holds the GIL. Processes take over if enough is left to repay their start."""
    results: list[Result] = []
    start = time.monotonic()
    for task in tasks:
        results.append(function(task))
        spent, left = time.monotonic() - start, len(tasks) - len(results)
        if (
            processes > 1
            and spent > SECONDS_TO_START / 4
            and spent * left / len(results) > 2 * SECONDS_TO_START
        ):
            from joblib import Parallel, delayed

            return results + Parallel(processes)(map(delayed(function), tasks[len(results) :]))
    return results
