"""Distils a teacher into a small student on the digits, of which the student gets few labels.

Both students see the same 30 labels. One is also pulled towards the teacher's hidden layer, on
images without labels. The layers differ in width, which a similarity measure does not mind.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from sklearn.datasets import load_digits
from torch import nn

from similis import tensors

MEASURE = "cka-hsic=song"  # unbiased, so that small batches aim at the right value
STEPS, BATCH, EVERY = 300, 64, 10


def network(width: int, seed: int) -> Any:
    """Its first part makes the hidden layer, and its second reads the digit from that."""
    torch.manual_seed(seed)
    body = nn.Sequential(nn.Linear(64, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
    return nn.Sequential(body, nn.Linear(width, 10))


def descend(optimiser: Any, loss: Any) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def train_teacher(images: Any, digits: Any) -> Any:
    teacher = network(128, seed=0)
    optimiser = torch.optim.Adam(teacher.parameters(), 0.01)
    for batch in torch.randint(len(images), (STEPS, BATCH)):
        descend(optimiser, nn.functional.cross_entropy(teacher(images[batch]), digits[batch]))
    return teacher.requires_grad_(False)


def train_student(teacher: Any, weight: float, train: Any, test: Any) -> list[tuple[float, float]]:
    """Its accuracy and its similarity to the teacher on the test images, as it learns."""
    (images, digits), student = train, network(24, seed=1)
    labelled = torch.cat([torch.nonzero(digits == digit)[:3, 0] for digit in range(10)])
    optimiser, history = torch.optim.Adam(student.parameters(), 0.01), []
    for step, batch in enumerate(torch.randint(len(images), (STEPS + 1, BATCH))):
        if step % EVERY == 0:
            with torch.no_grad():
                accuracy = (student(test[0]).argmax(1) == test[1]).float().mean()
                similarity = tensors.compare(student[0](test[0]), teacher[0](test[0]), MEASURE)
            history.append((accuracy.item(), similarity.item()))
        loss = nn.functional.cross_entropy(student(images[labelled]), digits[labelled])
        if weight:
            hidden = student[0](images[batch]), teacher[0](images[batch])
            loss = loss + weight * tensors.loss(*hidden, MEASURE)
        descend(optimiser, loss)
    return history


def main(folder: Path) -> dict[str, list[tuple[float, float]]]:
    pixels, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(pixels))
    images, digits = torch.tensor(pixels[order] / 16).float(), torch.tensor(labels[order])
    train, test = (images[:1200], digits[:1200]), (images[1200:], digits[1200:])
    teacher = train_teacher(*train)
    histories = {
        "30 labels alone": train_student(teacher, 0, train, test),
        "with tensors.loss": train_student(teacher, 5, train, test),
    }
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    panels = figure.subplots(1, 2)
    for name, history in histories.items():
        print(f"{name}: {history[-1][0]:.1%} right, CKA with the teacher {history[-1][1]:.2f}")
        for panel, curve in zip(panels, zip(*history, strict=True), strict=True):
            panel.plot(range(0, STEPS + 1, EVERY), curve, label=name)
    for panel, title in zip(panels, ["accuracy", "CKA with the teacher"], strict=True):
        panel.set(xlabel="step", ylabel=f"{title}, on test images", ylim=(0, 1))
    panels[0].legend(loc="lower right")
    folder.mkdir(parents=True, exist_ok=True)
    figure.savefig(folder / "distillation.png", dpi=150)
    return histories


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
