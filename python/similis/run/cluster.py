"""Tasks on a dask.distributed cluster."""

import concurrent.futures
import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from similis.inputs.input import Input
from similis.results.warnings import warn
from similis.run import user_functions
from similis.run.job import Job, Outcome
from similis.run.options import RunOptions

Key = TypeVar("Key")

# Sent arrays die with their worker, and then have to be sent again.
_MOST_ROUNDS = 5
# Of a cluster that is only starting, nobody knows how large it will grow.
_THREADS_TO_COME = 128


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


def await_workers(client: Any) -> bool:
    """Until there is one, however long it is queued. Says whether there was none at first."""
    if client.nthreads():
        return False
    warn(
        f"the cluster at {client.scheduler.address} has no workers yet; waiting for the first",
        UserWarning,
    )
    client.submit(int, pure=False).result()  # an adaptive cluster starts none until it has a task
    return True


def count_tasks(client: Any) -> int:
    """Into how many to cut some work, so that no thread idles for long, nor one that comes late."""
    least = _THREADS_TO_COME if await_workers(client) else 1
    present = list(client.nthreads().values())
    ordered = len(getattr(client.cluster, "plan", ())) * max(present, default=1)
    return 2 * max(least, sum(present), ordered)


def run_tasks(client: Any, tasks: Mapping[Key, Task]) -> Iterator[tuple[Key, Any]]:
    """Each task's result, as it arrives."""
    from distributed import as_completed

    pending = dict(tasks)
    for _ in range(_MOST_ROUNDS):
        if pending:
            await_workers(client)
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


def on_worker(options: RunOptions) -> RunOptions:
    """Each thread of a worker runs a task, so a task has one core and its share of memory."""
    from distributed import get_worker

    worker = get_worker()
    share = (worker.memory_manager.memory_limit or 0) / worker.state.nthreads / 2
    return dataclasses.replace(
        options, threads=1, memory_limit=options.memory_limit or share or None
    )


@dataclasses.dataclass(frozen=True)
class _RemoteJob:
    """A job without the sources that lie in memory, which arrive in the order of `identities`."""

    job: Job
    identities: list[int]
    functions: user_functions.Snapshot

    def __call__(self, *sources: Any) -> Outcome:
        user_functions.restore(self.functions)
        job = _with_sources(self.job, dict(zip(self.identities, sources, strict=True)))
        return dataclasses.replace(job, options=on_worker(job.options)).run()


def _with_sources(job: Job, sources: Mapping[int, Any]) -> Job:
    """Labels stay behind, since the rows have been matched."""

    def replaced(given: Input) -> Input:
        source = sources.get(given.identity, given.source)
        return dataclasses.replace(given, source=source, labellings=(), design={}, features=None)

    return dataclasses.replace(
        job,
        rows=list(map(replaced, job.rows)),
        columns=list(map(replaced, job.columns)),
        controls=list(map(replaced, job.controls)),
    )


def task_of(job: Job) -> Task:
    """Workers open files themselves."""
    inputs = [*job.inputs, *job.controls]
    sources = {given.identity: given.source for given in inputs if not given.source.place}
    remote = _RemoteJob(
        _with_sources(job, dict.fromkeys(sources)),
        list(sources),
        user_functions.snapshot(job.measures),
    )
    return Task(remote, list(sources.values()))
