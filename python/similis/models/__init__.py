"""Layers of PyTorch models. All but a zoo of files needs the `torch` extra."""

from similis.models._capture import LayerShape, capture, list_layers
from similis.models._compare import compare
from similis.models._extract import extract
from similis.models._record import Recording, record
from similis.models._zoo import zoo
from similis.results.zoo import LayerMatch, Zoo

__all__ = [
    "LayerMatch",
    "LayerShape",
    "Recording",
    "Zoo",
    "capture",
    "compare",
    "extract",
    "list_layers",
    "record",
    "zoo",
]
