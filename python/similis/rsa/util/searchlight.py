"""Searchlights with rsatoolbox's results. `rsa.searchlight` does the same in far less memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.io.images import read_mask
from similis.rsa import searchlight
from similis.rsa.searchlight import get_searchlight_RDMs

__all__ = ["evaluate_models_searchlight", "get_searchlight_RDMs", "get_volume_searchlight"]


def get_volume_searchlight(
    mask: Any, radius: float = 2, threshold: float = 1.0, truncate_at_boundary: bool = False
) -> tuple[NDArray[np.intp], list[NDArray[np.intp]]]:
    """The centres of a mask's spheres, and the voxels of each, as flat indices in C order.

    Args:
        mask: A 3-D array, a NIfTI image or its path.
        radius: A sphere holds the voxels at a distance strictly below it, in voxels.
        threshold: The share of its sphere that must lie in the mask, for a voxel to be a centre.
        truncate_at_boundary: Leave the voxels outside the mask out of the spheres. As in
            rsatoolbox, and unlike in `rsa.searchlight`, every voxel of the mask is then a centre.

    Returns:
        The centres in ascending order, and each one's voxels, ordered by y, then x, then z.

    Raises:
        ValueError: The mask has not 3 axes, or the radius is above 50.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa.util.searchlight import get_volume_searchlight
        >>> centres, spheres = get_volume_searchlight(np.ones((2, 2, 1)))
        >>> centres.tolist(), spheres[0].tolist()
        ([0, 1, 2, 3], [0, 2, 1, 3])
    """
    inside, _ = read_mask(mask)
    share = min(threshold, 0) if truncate_at_boundary else threshold
    centres, spheres = searchlight.get_volume_searchlight(
        inside, radius, share, truncate_at_boundary
    )
    ys = np.arange(inside.size) // inside.shape[2] % inside.shape[1]
    return centres, [voxels[np.argsort(ys[voxels], kind="stable")] for voxels in spheres]


def evaluate_models_searchlight(
    sl_RDM: Any,
    models: Any,
    eval_function: Any,
    method: str = "corr",
    theta: Any = None,
    n_jobs: int | None = 1,
) -> list[Any]:
    """Evaluate models on each RDM of a searchlight by itself.

    Args:
        sl_RDM: What `get_searchlight_RDMs` returned.
        models: One model or a list.
        eval_function: Such as `inference.eval_fixed`. It gets the models, one RDM, `method` and
            `theta`.
        method: How a model is scored: a method of `rdm.compare`, such as "corr".
        theta: The parameters of each model, for models that have any.
        n_jobs: It has no effect. For speed, use the function of this name in `rsa.searchlight`.

    Returns:
        What the function returned for each centre.

    Examples:
        >>> from similis import rsa
        >>> from similis.rsa.util.searchlight import evaluate_models_searchlight
        >>> rdms = rsa.rdm.RDMs([[1, 2, 3], [3, 2, 1]])
        >>> model = rsa.model.ModelFixed("rising", [1, 2, 3])
        >>> results = evaluate_models_searchlight(rdms, model, rsa.inference.eval_fixed)
        >>> [round(result.evaluations.item(), 2) for result in results]
        [1.0, -1.0]
    """
    return [eval_function(models, rdm, method=method, theta=theta) for rdm in sl_RDM]
