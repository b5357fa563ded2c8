"""Optimises noise until it resembles a target, under four measures.

The experiment is that of Cloos et al. (arXiv 2407.07059). It asks what a score means: how high must
it be before each principal component of the target can be read from the other input?
"""

import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import NDArray

from similis import tensors

# Each name, and what turns its loss into a score from 0 to 1.
MEASURES = {
    "cka": 1.0,
    "cka-distance=angular": math.pi / 2,
    "procrustes": 1.0,
    "procrustes-distance=angular": math.pi / 2,
}
ROWS, COLUMNS, STEPS = 200, 8, 150


def make_target() -> Any:
    """Its columns are its principal components, each with half the variance of the one before."""
    noise = torch.randn(ROWS, COLUMNS)
    return torch.linalg.qr(noise - noise.mean(0))[0] * 0.5 ** (torch.arange(COLUMNS) / 2)


def readable_shares(x: Any, target: Any) -> list[float]:
    """For each component, the share of its variance that a linear map of x explains."""
    basis = torch.linalg.qr(x - x.mean(0))[0]
    return list(((basis.T @ target).square().sum(0) / target.square().sum(0)).tolist())


def optimise(name: str, target: Any, start: Any) -> NDArray[np.float64]:
    """For each step, the score and then the readable shares."""
    x = start.clone().requires_grad_()
    optimiser, history = torch.optim.Adam([x], 0.03), []
    for _ in range(STEPS):
        loss = tensors.loss(x, target, name)
        history.append([1 - loss.item() / MEASURES[name], *readable_shares(x.detach(), target)])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return np.array(history)


def main(folder: Path) -> dict[str, NDArray[np.float64]]:
    torch.manual_seed(0)
    target, start = make_target(), torch.randn(ROWS, COLUMNS)
    histories = {name: optimise(name, target, start) for name in MEASURES}
    figure = Figure(figsize=(12, 3.2), layout="constrained")
    panels = figure.subplots(1, len(MEASURES), sharey=True)
    for panel, (name, history) in zip(panels, histories.items(), strict=True):
        readable = (history[np.argmax(history[:, 0] >= 0.9), 1:] > 0.5).sum()
        print(f"{name}: at a score of 0.9, {readable} of {COLUMNS} components are half explained")
        for k, colour in enumerate(colormaps["viridis"](np.linspace(0, 0.9, COLUMNS)), start=1):
            panel.plot(history[:, 0], history[:, k], color=colour, label=str(k))
        panel.set(title=name, xlabel="score", xlim=(0, 1), ylim=(0, 1.02))
    panels[0].set_ylabel("share of a component explained")
    figure.legend(handles=panels[0].lines, title="component", loc="outside right upper")
    folder.mkdir(parents=True, exist_ok=True)
    figure.savefig(folder / "optimised_noise.png", dpi=150)
    return histories


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
