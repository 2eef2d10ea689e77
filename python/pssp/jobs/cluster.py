"""Runs batches on a Dask cluster."""

from collections.abc import Callable, Generator, Iterable

from pssp.errors import PsspError, needs_extra
from pssp.parallel import Result, Task, in_order

_TASKS_PER_THREAD = 3


def cluster_map(
    function: Callable[[Task], Result], tasks: Iterable[Task], address: str
) -> Generator[Result, None, None]:
    """`map` on the scheduler at `address`, in order. Dask runs again what a lost worker held."""
    with needs_extra("cluster"):
        from distributed import Client

    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PsspError(f"no Dask scheduler answers at {address} ({error})") from error
    with client:
        yield from in_order(
            lambda task: client.submit(function, task, pure=False),
            tasks,
            lambda: _TASKS_PER_THREAD * max(sum(client.nthreads().values()), 1),
        )
