"""From a layer's output to a row for each sample."""

from typing import Any, Literal, get_args

Pool = Literal["flatten", "mean", "first", "last"]


def check_pool(pool: Pool | None) -> None:
    if pool is not None and pool not in get_args(Pool):
        raise ValueError(f"pool must be one of {get_args(Pool)}, not {pool!r}")


def _token_mask(output: Any, mask: Any, name: str) -> Any:
    """(samples, positions), true where a position counts."""
    if mask is None:
        return output.new_ones(output.shape[:2]).bool()
    if tuple(mask.shape) != tuple(output.shape[:2]):
        raise ValueError(
            f"layer {name!r} has {output.shape[1]} positions, but the attention mask has shape "
            f"{tuple(mask.shape)}"
        )
    if not mask.any(dim=1).all():
        raise ValueError("a sample has no token: its attention mask is all zero")
    return mask.to(output.device).bool()


def pool_output(
    output: Any, name: str, pool: Pool | None, mask: Any, feature_axis: int | None
) -> Any:
    """Features are last in three axes, as tokens have them, and second in more, as images do."""
    if output.ndim <= 2:
        return output.reshape(len(output), -1)
    pool = pool or ("flatten" if mask is None else "mean")
    if pool == "flatten" and mask is None:
        return output.flatten(1)
    axis = (-1 if output.ndim == 3 else 1) if feature_axis is None else feature_axis
    if axis == 0 or abs(axis) >= output.ndim:
        raise ValueError(
            f"layer {name!r} has shape {tuple(output.shape)}, so the feature axis cannot be {axis}"
        )
    output = output.movedim(axis, -1).flatten(1, -2)
    counts = _token_mask(output, mask, name)
    if pool in ("first", "last"):
        ranks = counts.cumsum(dim=1)
        return output[counts & (ranks == (1 if pool == "first" else ranks[:, -1:]))]
    output = output.masked_fill(~counts[..., None], 0)
    return (
        output.flatten(1)
        if pool == "flatten"
        else output.sum(dim=1) / counts.sum(dim=1, keepdim=True)
    )
