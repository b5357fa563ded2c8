"""Trains two small networks on scikit-learn's handwritten digits, and saves their layers."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

NETWORKS = {"wide": (256, 256, 128), "deep": (64, 64, 64, 64, 64, 32)}


def layers_of(network: MLPClassifier, images: NDArray[Any]) -> dict[str, NDArray[Any]]:
    layers = {"pixels": images}
    activity = images
    hidden = zip(network.coefs_[:-1], network.intercepts_[:-1], strict=True)
    for depth, (weights, biases) in enumerate(hidden, start=1):
        activity = layers[f"relu{depth}"] = np.maximum(activity @ weights + biases, 0)
    return layers | {"logits": activity @ network.coefs_[-1] + network.intercepts_[-1]}


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    images, digits = load_digits(return_X_y=True)
    images = (images / 16).astype(np.float32)
    train, test, train_digits, test_digits = train_test_split(
        images, digits, test_size=0.5, random_state=0
    )
    for seed, (name, widths) in enumerate(NETWORKS.items()):
        network = MLPClassifier(widths, max_iter=500, random_state=seed).fit(train, train_digits)
        layers: dict[str, Any] = layers_of(network, test)
        np.savez(folder / f"{name}.npz", **layers)
        accuracy = network.score(test, test_digits)
        print(f"{name}: {accuracy:.1%} right on {len(test)} held-out digits; saved {name}.npz")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
