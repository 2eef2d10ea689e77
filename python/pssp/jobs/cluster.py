"""Runs tasks on a Dask cluster."""

import logging
import math
import pickle
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from pssp.errors import PsspError, needs_extra
from pssp.parallel import Result, Task, in_order
from pssp.version import VERSION

with needs_extra("cluster"):
    from distributed import Client, Future, KilledWorker

log = logging.getLogger(__name__)

SECONDS_WITHOUT_WORKERS = 30
SECONDS_BETWEEN_LOOKS = 1.0

_SECONDS_TO_ANSWER, _SECONDS_TO_CLOSE = 60, 2
_TASKS_PER_THREAD = 3


def cluster_map(
    function: Callable[[Task], Result], tasks: Iterable[Task], address: str, wait: float | None
) -> Generator[Result, None, None]:
    """`map` on the scheduler at `address`, in order. Dask runs again what a lost worker held.

    It gives up after `wait` seconds with no worker. The default is `SECONDS_WITHOUT_WORKERS`, or
    no limit if a manager such as dask-jobqueue is getting the workers from a queue.
    """
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PsspError(f"no Dask scheduler answers at {address} ({error})") from error
    try:
        cluster = _Cluster(client, address, wait)
        yield from in_order(lambda task: cluster.submit(function, task), tasks, cluster.in_flight)
    finally:
        with suppress(OSError):  # a lost scheduler never answers
            client.close(_SECONDS_TO_CLOSE)


class _Cluster:
    """Watches over the scheduler and its workers, whose loss Dask would wait out for ever."""

    def __init__(self, client: Client, address: str, wait: float | None) -> None:
        self._client, self._address, self._wait = client, address, wait
        self._threads, self._looked = 0, -math.inf
        self._empty_since: float | None = None

    def submit(self, function: Callable[[Any], Any], task: object) -> "_Pending":
        # As bytes, since the scheduler opens what it is sent, and would load the model too.
        call = pickle.dumps((function, task))
        with self._explaining_loss():
            return _Pending(self._client.submit(_run, VERSION, call, pure=False), self)

    def in_flight(self) -> int:
        if time.monotonic() - self._looked >= SECONDS_BETWEEN_LOOKS:
            self._look()
        return _TASKS_PER_THREAD * max(self._threads, 1)

    def result(self, future: "Future[Any]") -> Any:
        while True:
            with self._explaining_loss(), suppress(TimeoutError):
                return future.result(timeout=SECONDS_BETWEEN_LOOKS)
            self._look()

    def _look(self) -> None:
        with self._explaining_loss():
            if self._client.status != "running":
                raise ConnectionError
            self._threads = sum(self._client.nthreads(callback_timeout=_SECONDS_TO_ANSWER).values())
            self._looked = time.monotonic()
            if self._threads:
                self._empty_since = None
            elif self._empty_since is None:
                self._empty_since = self._looked
                log.warning("The Dask scheduler at %s has no workers; waiting", self._address)
            elif self._looked - self._empty_since >= (limit := self._longest_wait()):
                raise PsspError(
                    f"the Dask scheduler at {self._address} has had no workers for {limit:g} "
                    "seconds; start some, or allow more with --wait-for-workers SECONDS"
                )

    def _longest_wait(self) -> float:
        if self._wait is not None:
            return self._wait
        manager = self._client.get_metadata(["cluster-manager-info"], {}).get("type")
        is_queued = manager is not None and not manager.startswith("distributed.")
        return math.inf if is_queued else SECONDS_WITHOUT_WORKERS

    @contextmanager
    def _explaining_loss(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise PsspError(
                "every worker that was given one batch has died; see that they have enough memory"
            ) from error
        except ModuleNotFoundError as error:
            raise PsspError(f"a worker lacks {error.name}; install the same pssp on all") from error
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise PsspError(
                f"lost the Dask scheduler at {self._address}; start it again, and repeat the run"
            ) from error


@dataclass(frozen=True, slots=True)
class _Pending:
    future: "Future[Any]"
    cluster: _Cluster

    def result(self) -> Any:
        return self.cluster.result(self.future)

    def cancel(self) -> None:
        self.future.release()  # which, unlike cancelling, needs no answer from the scheduler


def _run(version: str, call: bytes) -> Any:
    if version != VERSION:
        raise PsspError(f"a worker has pssp {VERSION}, and the run began with {version}")
    function, task = pickle.loads(call)
    return function(task)
