"""Choosing how a job runs."""

from collections.abc import Iterator
from typing import Any

from similis import _core
from similis.io.files import PathLike
from similis.run import cluster, dask_arrays
from similis.run.blocks import LARGEST_SIDE, Block, Cutting, assemble
from similis.run.job import Job, Outcome, Report, pairs_rows

_CHECKPOINTED_BLOCKS = 16


def _refuse_early(job: Job) -> None:
    """What would otherwise come to light only in some late block."""
    for planned in job.plan():
        if planned.refusal:
            raise _core.MemoryLimitError(planned.refusal)
    by_count = {given.sample_count: given for given in job.inputs}
    if len(by_count) > 1 and pairs_rows(job.measures):
        a, b, *_ = by_count.values()
        Job([a], [b], job.measures, job.options).run()  # which says so, if the rows must be paired


def run(
    job: Job, report: Report = None, client: Any = None, checkpoint: PathLike | None = None
) -> Outcome:
    if job.options.device is not None:
        if job.permutations or client is not None or checkpoint is not None:
            raise ValueError("permutations, checkpoints and Dask use the CPU, so give no device")
        from similis.run.devices import run_on_device

        return run_on_device(job, report, run)
    if checkpoint is None and dask_arrays.can_reduce(job):
        if client is not None:
            cluster.await_workers(client)
        return dask_arrays.reduce_grid(job, client)
    stored = sum(given.source.place is not None for given in job.inputs)
    if client is None and checkpoint is None and stored <= 2 * LARGEST_SIDE:
        return job.run(report)
    tasks = cluster.count_tasks(client) if client is not None else 1
    cutting = Cutting.into(job, tasks if checkpoint is None else max(tasks, _CHECKPOINTED_BLOCKS))
    return assemble(job, _run_blocks(job, cutting, report, client, checkpoint))


def _run_blocks(
    job: Job, cutting: Cutting, report: Report, client: Any, folder: PathLike | None
) -> Iterator[tuple[Block, Outcome]]:
    from similis.run.checkpoint import Checkpoint

    if client is None:
        _refuse_early(job)
    saved = None if folder is None else Checkpoint(folder, job, cutting)
    cutting = saved.cutting if saved else cutting
    blocks = cutting.blocks(job)
    pending = {b: cutting.job_of(job, b) for b in blocks if not (saved and saved.has(b))}
    if saved:
        yield from ((block, saved.load(block)) for block in blocks if block not in pending)
    if client is None:
        outcomes: Iterator[tuple[Block, Outcome]] = ((b, part.run()) for b, part in pending.items())
    else:
        outcomes = cluster.run_tasks(
            client, {b: cluster.task_of(part) for b, part in pending.items()}
        )
    for done, (block, outcome) in enumerate(outcomes, start=len(blocks) - len(pending) + 1):
        if saved:
            saved.save(block, outcome)
        if report:
            report(done / len(blocks))
        yield block, outcome
