"""Layers of PyTorch models. This needs the `torch` extra."""

from similis.models._capture import capture
from similis.models._compare import compare

__all__ = ["capture", "compare"]
