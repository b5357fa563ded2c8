"""Forward and backward in PyTorch, against the losses that people write. `gpu` needs a device."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from harness import Peer, Workload, activations, measure
from scale import in_fresh_process, watch
from similis import tensors

Tensor = Any
Loss = Callable[[Tensor, Tensor], Tensor]

_FIXED_WIDTH, _MEDIAN_WIDTH = "cka-kernel=(rbf-sigma=16)", "cka-kernel=rbf"
_RBF_MEGABYTES = 500


def usual_cka(x: Tensor, y: Tensor) -> Tensor:
    """On centred Gram matrices, but without the products with H that many write."""
    k, m = (z @ z.T for z in (x, y))
    k, m = (g - g.mean(0) - g.mean(1, keepdim=True) + g.mean() for g in (k, m))
    return 1 - (k * m).sum() / ((k * k).sum() * (m * m).sum()).sqrt()


def careful_cka(x: Tensor, y: Tensor) -> Tensor:
    x, y = x - x.mean(0), y - y.mean(0)
    if len(x) > x.shape[1]:
        product, k, m = (x.T @ y).square().sum(), x.T @ x, y.T @ y
    else:
        k, m = x @ x.T, y @ y.T
        product = (k * m).sum()
    return 1 - product / (k.norm() * m.norm())


def careful_procrustes(x: Tensor, y: Tensor) -> Tensor:
    import torch

    x, y = x - x.mean(0), y - y.mean(0)
    return 1 - torch.linalg.svdvals(x.T @ y).sum() / (x.norm() * y.norm())


def _layers(rows: int, columns: int, count: int, device: str) -> list[Tensor]:
    import torch

    arrays = activations(rows, columns, count, np.float32)
    return [torch.from_numpy(array).to(device).requires_grad_() for array in arrays]


def _step(loss: Loss, x: Tensor, y: Tensor) -> list[float]:
    """The loss and one entry of its gradient; reading them also waits for the device."""
    x.grad = y.grad = None
    value = loss(x, y)
    value.backward()
    return [value.item(), len(x) * x.grad[0, 0].item()]


def _losses(device: str, times: int) -> Iterator[Workload]:
    usual, careful = "the usual loss, on Gram matrices", "careful PyTorch"
    cases: list[tuple[str, int, int, list[tuple[str, Loss, float]]]] = [
        ("cka", 4000 * times, 512, [(usual, usual_cka, 4), (careful, careful_cka, 0.8)]),
        ("cka", 256 * times, 8192, [(careful, careful_cka, 0.8)]),
        ("cka", 64, 128, [(careful, careful_cka, 0.6)]),
        ("procrustes", 4000 * times, 512, [(careful, careful_procrustes, 0.9)]),
    ]
    for name, rows, columns, peers in cases:
        x, y = _layers(rows, columns, 2, device)
        yield Workload(
            f"`tensors.loss`, {name}, {rows} × {columns}, forward and backward, {device}",
            partial(_step, partial(tensors.loss, measure=name), x, y),
            [Peer(peer, partial(_step, loss, x, y), least, 1e-3) for peer, loss, least in peers],
            calls=500 if rows == 64 else 1,
        )


def tensors_on_cpu() -> Iterator[Workload]:
    yield from _losses("cpu", 1)


def _ckatorch_grid(first: list[Tensor], second: list[Tensor]) -> Any:
    from ckatorch import cka_base

    return [[cka_base(x, y).item() for y in second] for x in first]


def _on_gpu() -> Iterator[Workload]:
    yield from _losses("cuda", 10)
    layers = [layer.detach() for layer in _layers(2000, 768, 24, "cuda")]
    a, b = layers[:12], layers[12:]
    yield Workload(
        "`tensors.pairwise`, linear CKA, 12 × 12 layers, 2000 × 768, cuda",
        lambda: tensors.pairwise(a, b)[0].tolist(),
        [Peer("ckatorch", lambda: _ckatorch_grid(a, b), 1, 1e-3, repeats=3)],
    )


def _rbf_step(name: str, rows: int, device: str) -> tuple[float, float]:
    """The seconds, and the bytes beyond the inputs."""
    import torch

    loss = partial(tensors.loss, measure=name)
    _step(loss, *_layers(1500, 2, 2, device))  # what PyTorch loads on first use is not ours
    run = partial(_step, loss, *_layers(rows, 256, 2, device))
    if device == "cpu":
        return watch(run)
    torch.cuda.reset_peak_memory_stats()
    before, start = torch.cuda.memory_allocated(), time.perf_counter()
    run()
    return time.perf_counter() - start, torch.cuda.max_memory_allocated() - before


def _print_rbf_steps(device: str, rows: dict[str, int], target: float | None) -> None:
    print("\n| workload | peak | one whole kernel | time | target |\n|---|---|---|---|---|")
    for name, n in rows.items():
        seconds, peak = in_fresh_process(_rbf_step, name, n, device)
        verdict = "" if target is None else f"{target} MB" + " MISSED" * (peak > target * 1e6)
        title = f"`tensors.loss`, `{name}`, {n:,} × 256, forward and backward, {device}"
        cells = [title, f"{peak / 1e6:.0f} MB", f"{4 * n**2 / 1e9:.1f} GB", f"{seconds:.3g} s"]
        print("|", " | ".join([*cells, verdict]), "|", flush=True)


def memory() -> None:
    """A median width takes twice the time, in strips of the same size."""
    _print_rbf_steps("cpu", {_FIXED_WIDTH: 20_000, _MEDIAN_WIDTH: 6000}, _RBF_MEGABYTES)


def gpu() -> None:
    import torch

    if not torch.cuda.is_available():
        print("The GPU benchmarks are skipped: PyTorch finds no CUDA device.")
        return
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| workload | similis | peer | its time | ratio | target |\n|---|---|---|---|---|---|")
    for workload in _on_gpu():
        measure(workload)
    _print_rbf_steps("cuda", {_FIXED_WIDTH: 200_000, _MEDIAN_WIDTH: 60_000}, None)


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [tensors_on_cpu]
