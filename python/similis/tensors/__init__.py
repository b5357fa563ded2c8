"""The measures in PyTorch and JAX: the same names and numbers, with gradients, on any device."""

from similis.tensors._calls import compare, loss, pairwise
from similis.tensors._support import Support, supports

__all__ = ["Support", "compare", "loss", "pairwise", "supports"]
