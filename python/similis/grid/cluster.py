"""Tasks on a dask.distributed cluster."""

import concurrent.futures
import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from similis._layers import Layer
from similis._options import Settings
from similis.catalog import user_functions
from similis.grid.job import Job, Outcome
from similis.io.arrays import StoredArray

Key = TypeVar("Key")

# Sent arrays die with their worker, and then have to be sent again.
_MOST_ROUNDS = 5


@dataclasses.dataclass(frozen=True)
class Task:
    """function(*shared), where each of `shared` is sent to the cluster once for all tasks."""

    function: Callable[..., Any]
    shared: Sequence[Any]


@dataclasses.dataclass(frozen=True)
class _Parcel:
    """Dask looks inside lists and tuples, and leaves this alone."""

    content: Any


def _call(function: _Parcel, *shared: _Parcel) -> Any:
    return function.content(*(parcel.content for parcel in shared))


def count_tasks(client: Any) -> int:
    """Into how many to cut some work, so that no thread idles for long at the end."""
    return 2 * max(1, sum(client.nthreads().values()))


def run_tasks(client: Any, tasks: Mapping[Key, Task]) -> Iterator[tuple[Key, Any]]:
    """Each task's result, as it arrives."""
    from distributed import as_completed

    pending = dict(tasks)
    for _ in range(_MOST_ROUNDS):
        things = {id(thing): thing for task in pending.values() for thing in task.shared}
        sent = dict(
            zip(
                things,
                client.scatter(list(map(_Parcel, things.values())), hash=False) if things else [],
                strict=True,
            )
        )
        futures = {
            client.submit(
                _call,
                _Parcel(task.function),
                *(sent[id(thing)] for thing in task.shared),
                pure=False,
            ): key
            for key, task in pending.items()
        }
        try:
            for future in as_completed(list(futures), loop=client.loop):
                try:
                    result = future.result()
                except concurrent.futures.CancelledError:
                    continue
                del pending[futures[future]]
                yield futures.pop(future), result
        finally:
            client.cancel(list(futures))
        if not pending:
            return
    raise OSError(f"the cluster lost its workers or their data {_MOST_ROUNDS} times")


def on_worker(settings: Settings) -> Settings:
    """Each thread of a worker runs a task, so a task has one core and its share of memory."""
    from distributed import get_worker

    worker = get_worker()
    share = (worker.memory_manager.memory_limit or 0) / worker.state.nthreads / 2
    return dataclasses.replace(
        settings, threads=1, memory_limit=settings.memory_limit or share or None
    )


@dataclasses.dataclass(frozen=True)
class _RemoteJob:
    """A job without its arrays, which arrive in the order of `identities`."""

    job: Job
    identities: list[int]
    functions: user_functions.Snapshot

    def __call__(self, *arrays: Any) -> Outcome:
        user_functions.restore(self.functions)
        job = _with_data(self.job, dict(zip(self.identities, arrays, strict=True)))
        return dataclasses.replace(job, settings=on_worker(job.settings)).run()


def _with_data(job: Job, data: Mapping[int, Any]) -> Job:
    def replaced(layers: list[Layer]) -> list[Layer]:
        return [
            dataclasses.replace(layer, data=data.get(layer.identity, layer.data))
            for layer in layers
        ]

    return dataclasses.replace(job, rows=replaced(job.rows), columns=replaced(job.columns))


def task_of(job: Job) -> Task:
    """Workers open files themselves."""
    arrays = {
        layer.identity: layer.data
        for layer in job.rows + job.columns
        if not isinstance(layer.data, StoredArray)
    }
    return Task(
        _RemoteJob(
            _with_data(job, dict.fromkeys(arrays)),
            list(arrays),
            user_functions.snapshot(job.measures),
        ),
        list(arrays.values()),
    )
