"""PyTorch."""

import contextlib
from collections.abc import Callable
from typing import Any

import array_api_compat.torch as xp
import torch

from similis.tensors._libraries.library import (
    Array,
    Arrays,
    Constant,
    Library,
    StripFunction,
    strips_of,
)

_BFLOAT16_BITS = -(2**16)
_WORTH_A_FUNCTION = 2**23  # multiplications that take as long as a call of an autograd.Function


def _rounds_products(device_type: str) -> bool:
    """Whether products of float32 matrices have been allowed to use TF32 or bfloat16."""
    backend = torch.backends.cuda if device_type == "cuda" else torch.backends.mkldnn
    return backend.matmul.fp32_precision not in ("none", "ieee")


def _leading_bits(array: Array) -> Array:
    """By a mask, since a compiler may drop a cast to bfloat16 and back."""
    return (array.detach().view(torch.int32) & _BFLOAT16_BITS).view(torch.float32)


class _Gram(torch.autograd.Function):  # type: ignore[misc]
    """AAᵀ, whose backward pass takes one product in place of two."""

    generate_vmap_rule = True

    @staticmethod
    def forward(a: Array) -> Array:
        return a @ a.mT

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Array) -> None:
        ctx.save_for_backward(*inputs)
        ctx.save_for_forward(*inputs)

    @staticmethod
    def backward(ctx: Any, upstream: Array) -> Array:
        (a,), both = ctx.saved_tensors, upstream + upstream.mT
        return both @ a if a.stride(-1) == 1 else (a.mT @ both).mT  # in the layout of A

    @staticmethod
    def jvp(ctx: Any, tangent: Array) -> Array:
        half = tangent @ ctx.saved_tensors[0].mT
        return half + half.mT


class _RecomputedStrips(torch.autograd.Function):  # type: ignore[misc]
    """Unlike `torch.utils.checkpoint`, it works under `torch.func`, and keeps nothing for each
    strip. Small blocks between the large ones would stop the allocator from reusing those."""

    generate_vmap_rule = True

    @staticmethod
    def forward(function: StripFunction, height: int, *arrays: Array) -> Array:
        strips, done = strips_of(arrays, height), 0
        for strip in strips:
            result = function(strip, arrays)
            if done == 0:
                results = result.new_empty((len(strips) * len(result), *result.shape[1:]))
            results[done : done + len(result)] = result
            done += len(result)
        return results[:done].clone()

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Array) -> None:
        ctx.function, ctx.height, *arrays = inputs
        ctx.save_for_backward(*arrays)

    @staticmethod
    def backward(ctx: Any, upstream: Array) -> Arrays:
        arrays = ctx.saved_tensors
        wanted = [k for k, needed in enumerate(ctx.needs_input_grad[2:]) if needed]

        def replaced(old: Arrays, new: dict[int, Array]) -> Arrays:
            return tuple(new.get(k, array) for k, array in enumerate(old))

        totals: dict[int, Array] = {}

        def add_strip(strip: Arrays, first_row: int, done: int) -> int:
            result, pull = torch.func.vjp(
                lambda own, whole: ctx.function(replaced(strip, own), replaced(arrays, whole)),
                {k: strip[k] for k in wanted},
                {k: arrays[k] for k in wanted},
            )
            own, whole = pull(upstream[done : done + len(result)], retain_graph=is_tracked)
            for k in wanted:
                totals[k] = totals[k].add_(whole[k]) if first_row else whole[k].clone()
                totals[k].narrow(0, first_row, len(own[k])).add_(own[k])
            return done + len(result)

        done, is_tracked = 0, torch.is_grad_enabled()
        with PyTorch(upstream.device).full_precision():
            for index, strip in enumerate(strips_of(arrays, ctx.height)):
                done = add_strip(strip, index * ctx.height, done)
        return None, None, *(totals.get(k) for k in range(len(arrays)))


class PyTorch(Library):
    def __init__(self, device: Any) -> None:
        self._type, self.is_compiling = device.type, torch.compiler.is_compiling()
        widest = torch.float32 if self._type == "mps" else torch.float64
        super().__init__(xp, device, widest, self._type == "cpu")
        self._rounds = self.on_host(_rounds_products, self._type)

    def owns(self, array: Any) -> bool:
        return isinstance(array, torch.Tensor) and array.device == self.device

    def working_type(self, array: Array) -> Any:
        if array.is_floating_point():  # the usual case, at a tenth of the cost
            return torch.float64 if array.dtype == torch.float64 else torch.float32
        return super().working_type(array)

    def full_precision(self) -> contextlib.AbstractContextManager[Any]:
        if self._type == "meta" or not torch.is_autocast_enabled(self._type):
            return contextlib.nullcontext()
        context: contextlib.AbstractContextManager[Any] = torch.autocast(self._type, enabled=False)
        return context

    def on_host(self, function: Callable[..., Constant], *arguments: Any) -> Constant:
        if not self.is_compiling:
            return function(*arguments)
        from similis.tensors._libraries.pytorch_compiler import call_outside_graph

        return call_outside_graph(function, *arguments)

    def constant(self, array: Array) -> Array:
        return array.detach()

    def expects_gradient(self, array: Array) -> bool:
        is_tracked = self.owns(array) and array.requires_grad and torch.is_grad_enabled()
        return bool(is_tracked and not self.is_compiling)

    def clip(self, array: Array, low: float | None = None, high: float | None = None) -> Array:
        return array.clamp(low, high)

    def gram(self, a: Array) -> Array:
        is_large = len(a) * a.numel() > _WORTH_A_FUNCTION
        if self.is_compiling or self._rounds or not (is_large and a.requires_grad):
            return self.product(a, a.mT)
        return _Gram.apply(a)

    def product(self, a: Array, b: Array) -> Array:
        """Under TF32, three products of short parts give back the digits that one would lose."""
        if not self._rounds or a.dtype != torch.float32:
            return a @ b
        a_high, b_high = _leading_bits(a), _leading_bits(b)
        return a_high @ b_high + ((a - a_high) @ b_high + a @ (b - b_high))

    def running_sums(self, array: Array, from_zero: bool = False) -> Array:
        """The compiler would warn of the caches in the standard's wrapper."""
        return torch.nn.functional.pad(array.cumsum(-1), (int(from_zero), 0))

    def largest(self, values: Array, count: int) -> tuple[Array, Array]:
        found, positions = torch.topk(values, count, dim=1)
        return found, positions

    def histogram(self, bins: Array, count: int) -> Array:
        """`bincount` would ask the device for the largest bin."""
        zeros = bins.new_zeros((len(bins), count))
        return zeros.scatter_add(1, bins.long(), bins.new_ones(()).expand_as(bins)).sum(0)

    def _map_strips(self, function: StripFunction, arrays: Arrays, height: int) -> Array:
        if not self.is_compiling:
            return _RecomputedStrips.apply(function, height, *arrays)
        from torch.utils.checkpoint import checkpoint

        strips = strips_of(arrays, height)
        return torch.cat([checkpoint(function, s, arrays, use_reentrant=False) for s in strips])
