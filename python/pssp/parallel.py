"""How many cores to use, and maps that run on them and keep the order."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import Protocol, TypeVar

from pssp.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")
Outcome = TypeVar("Outcome", covariant=True)


class Future(Protocol[Outcome]):
    """A thread's or a cluster's."""

    def result(self) -> Outcome: ...

    def cancel(self) -> object: ...


def thread_count(requested: int | None) -> int:
    """`requested`, or else the cores that this process may use."""
    if requested is not None and requested < 1:
        raise InputError(f"threads must be 1 or more, not {requested}")
    return requested or _usable_cores()


@cache
def _usable_cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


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
    function: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None
) -> Generator[Result, None, None]:
    """`map` on `threads` threads, or on all cores, reading `tasks` only a little ahead.

    Even one thread is not the caller's, which stays free to hear Ctrl-C.
    """
    if threads is None:  # counting the cores imports joblib, which takes longer than one task
        tasks = iter(tasks)
        first_tasks = list(islice(tasks, 2))
        tasks, threads = chain(first_tasks, tasks), 1 if len(first_tasks) < 2 else None
    workers = thread_count(threads)
    pool = ThreadPoolExecutor(workers)
    try:
        yield from in_order(lambda task: pool.submit(function, task), tasks, lambda: 4 * workers)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def process_map(
    function: Callable[[Task], Result], tasks: Iterable[Task], processes: int | None
) -> list[Result]:
    """`map` for work that holds the GIL. What the workers log is logged here, in order."""
    if (workers := thread_count(processes)) == 1:
        return list(map(function, tasks))
    from joblib import Parallel, delayed

    calls = (delayed(_with_messages)(function, task, os.getpid()) for task in tasks)
    results = []
    for result, messages in Parallel(workers, backend="loky")(calls):
        results.append(result)
        for message in messages:
            logging.getLogger(message.name).log(message.levelno, message.getMessage())
    return results


def _with_messages(
    function: Callable[[Task], Result], task: Task, caller: int
) -> tuple[Result, list[logging.LogRecord]]:
    from logging.handlers import BufferingHandler

    if os.getpid() == caller:  # joblib could start no worker, and the caller hears all
        return function(task), []
    logger, handler = logging.getLogger("pssp"), BufferingHandler(capacity=sys.maxsize)
    logger.addHandler(handler)
    try:
        return function(task), handler.buffer
    finally:
        logger.removeHandler(handler)
