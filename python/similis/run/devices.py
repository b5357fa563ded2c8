"""Running a job on a PyTorch device, with the core for whatever `similis.tensors` leaves open."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.arrays import warn_of_lost_gradient
from similis.inputs.input import Input
from similis.io.files import extra
from similis.results.remarks import Cause, Reason
from similis.results.scores import Scores
from similis.results.warnings import warn_once
from similis.run.job import Job, Outcome, Report
from similis.tensors import supports
from similis.tensors._libraries.choice import library_of
from similis.tensors._scores import Call
from similis.tensors._support import plan_of

# In hundredths, as in the core.
_NOTABLE_BIAS, _GRAVE_BIAS = 20, 30


def run_on_device(job: Job, report: Report, run_on_cpu: Callable[[Job], Outcome]) -> Outcome:
    """A cell that is undefined or trivial is scored again by the core, which knows the reason."""
    torch = extra("torch", "torch", "device=")
    device = _checked_device(torch, job.options.device)
    job = dataclasses.replace(job, options=dataclasses.replace(job.options, device=None))
    if any(given.source.kind != "features" for given in job.inputs):
        warn_once(f"precomputed inputs are scored on the CPU, not on {device}", UserWarning)
        return run_on_cpu(job)
    if len({given.shape[0] for given in job.inputs}) > 1 or any(0 in g.shape for g in job.inputs):
        return run_on_cpu(job)  # which says what is wrong, unless no measure pairs rows
    names = [planned.measure for planned in job.plan()]  # with "all" spelt out, and each name once
    ours = [name for name in names if _runs_on_device(name, job)]
    rest = [name for name in names if name not in ours]
    rows, columns = ([given.name for given in side] for side in (job.rows, job.columns))
    scores = Scores(np.empty((len(names), len(rows), len(columns))), names, rows, columns)
    causes: list[Cause] = []
    if rest:
        warn_once(f"scored on the CPU, not on {device}: {', '.join(rest)}", UserWarning)
        part, causes, _ = run_on_cpu(dataclasses.replace(job, measures=rest))
        scores.values[[names.index(name) for name in rest]] = part.values
    try:
        for done, (name, values, is_open, found) in enumerate(_score(torch, device, job, ours), 1):
            causes += found + _settle(dataclasses.replace(job, measures=[name]), values, is_open)
            scores.values[names.index(name)] = values
            if report:
                report((len(rest) + done) / len(names))
    except torch.OutOfMemoryError as error:
        raise MemoryError(
            f"{device} has too little memory for these inputs; compare fewer layers at a time, or "
            "use the CPU"
        ) from error
    return Outcome(scores, causes)


def _checked_device(torch: Any, name: Any) -> Any:
    try:
        probe = torch.zeros(1, device=name)
        probe.cpu()
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"PyTorch cannot use the device {name!r}: {cause}") from error
    return probe.device


def _runs_on_device(name: str, job: Job) -> bool:
    if not supports(name):
        return False
    return job.options.groups is None or not plan_of(name).measure.splits_rows


def _to_tensor(torch: Any, device: Any, given: Input, precision: str) -> Any:
    """A tensor that is used as it lies does not pass through the host."""
    tensor = getattr(given.source, "data", None)
    if isinstance(tensor, torch.Tensor) and given.is_whole and given.extra_axes == "flatten":
        warn_of_lost_gradient(torch, tensor)
    else:
        tensor = torch.from_numpy(np.require(given.matrix(), requirements=["C", "W"]))
    lib = library_of(torch.empty(0, device=device))
    if precision == "float64" and lib.widest != torch.float64:
        raise ValueError(f"{device} has no float64")
    is_wide = precision == "float64" or lib.working_type(tensor) == torch.float64
    return tensor.detach().to(device, lib.widest if is_wide else torch.float32)


def _score(
    torch: Any, device: Any, job: Job, names: list[str]
) -> Iterator[tuple[str, NDArray[np.float64], NDArray[np.bool], list[Cause]]]:
    """For each measure its values, the cells that need the core, and the cautions of the others."""
    if not names:
        return
    distinct = {given.identity: given for given in job.inputs}
    tensors = {k: _to_tensor(torch, device, g, job.options.precision) for k, g in distinct.items()}
    first, second = ([(str(g), tensors[g.identity]) for g in s] for s in (job.rows, job.columns))
    call = Call(library_of(first[0][1]), first, second)

    def on_host(part: Any, dtype: Any) -> NDArray[Any]:
        array = np.asarray(part if part is False else part.cpu(), dtype)
        return np.broadcast_to(array, (len(first), len(second))).copy()

    for name in names:
        value, undefined, trivial = call.score(plan_of(name))
        values = on_host(value, np.float64)
        is_open = on_host(undefined, bool) | on_host(trivial, bool) | ~np.isfinite(values)
        causes = []
        if estimates := call.estimates(plan_of(name)):
            biased, unbiased = (on_host(estimate, np.float64) for estimate in estimates)
            causes = _biases(name, np.where(is_open, np.nan, biased), unbiased)
        yield name, values, is_open, causes


def _biases(name: str, biased: NDArray[np.float64], unbiased: NDArray[np.float64]) -> list[Cause]:
    cells: dict[tuple[int, int], list[int]] = {}
    for cell in np.flatnonzero(100 * (biased - unbiased) >= _NOTABLE_BIAS):
        hundredths = round(100 * biased.flat[cell]), round(100 * unbiased.flat[cell])
        cells.setdefault(hundredths, []).append(int(cell))
    causes = []
    for (ours, theirs), found in cells.items():
        text = (
            f"the estimator is biased upwards, and here that matters: its score is {ours / 100:g} "
            f"where the unbiased hsic=song gives {theirs / 100:g}"
        )
        is_grave = ours - theirs >= _GRAVE_BIAS
        kind = _core.RemarkKind.very_biased if is_grave else _core.RemarkKind.biased
        causes.append(Cause(name, Reason.of(text, kind), np.array(found, np.uint32)))
    return causes


def _settle(job: Job, values: NDArray[np.float64], is_open: NDArray[np.bool]) -> list[Cause]:
    """Puts the core's values into the open cells. Rows that are open alike go together."""
    cells: dict[Reason, list[NDArray[Any]]] = {}
    for pattern in np.unique(is_open[is_open.any(axis=1)], axis=0):
        rows, columns = np.flatnonzero((is_open == pattern).all(axis=1)), np.flatnonzero(pattern)
        down, across = [job.rows[i] for i in rows], [job.columns[j] for j in columns]
        part, causes, _ = dataclasses.replace(job, rows=down, columns=across).run()
        values[np.ix_(rows, columns)] = part.values[0]
        places = np.add.outer(rows * len(job.columns), columns).ravel()
        for _, reason, own in causes:
            cells.setdefault(reason, []).append(places[own])
    return [
        Cause(job.measures[0], reason, np.sort(np.concatenate(found)).astype(np.uint32))
        for reason, found in cells.items()
    ]
