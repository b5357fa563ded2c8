"""Reading a saved `Result`."""

from collections.abc import Mapping
from typing import Any

from similis.rsa._stored import PathOrFile, load_saved
from similis.rsa.inference._result import Result
from similis.rsa.model.model import model_from_dict

__all__ = ["Result", "load_results", "result_from_dict"]


def result_from_dict(result_dict: Mapping[str, Any]) -> Result:
    """Make a `Result` of the dictionary that its `to_dict` gave.

    Args:
        result_dict: That dictionary, from this library or from rsatoolbox.

    Returns:
        The result, with its models and tests.

    Raises:
        KeyError: An entry is missing.
        ValueError: The shapes of the entries disagree.

    Examples:
        >>> from similis.rsa.inference import eval_fixed, result_from_dict
        >>> result = eval_fixed([1, 2, 3], [[1, 2, 4], [2, 2, 3], [1, 3, 3]])
        >>> result_from_dict(result.to_dict()).summary() == result.summary()
        True
    """
    stored, cv_method = result_dict["models"], result_dict["cv_method"]
    # rsatoolbox stores both counts, but only that of what was resampled corrects the variances.
    draws_conditions = cv_method != "fixed" and not cv_method.endswith("_rdm")
    result = Result(
        [model_from_dict(stored[f"model_{k}"]) for k in range(len(stored))],
        result_dict["evaluations"],
        result_dict["method"],
        cv_method,
        result_dict["noise_ceiling"],
        result_dict.get("variances"),
        result_dict.get("dof", 1),
        n_rdm=None if cv_method.endswith("_pattern") else result_dict.get("n_rdm"),
        n_pattern=result_dict.get("n_pattern") if draws_conditions else None,
    )
    if own := result_dict.get("similis"):
        result._restore(own)
    return result


def load_results(filename: PathOrFile, file_type: str | None = None) -> Result:
    """Read what `Result.save` wrote, here or in rsatoolbox.

    Args:
        filename: A path, or a file that is open for bytes.
        file_type: Only "hdf5", since pickles can run code.

    Returns:
        The result, with its models and tests.

    Raises:
        OSError: The file cannot be opened.
        ValueError: The file is damaged, holds no result, or has a newer format.

    Examples:
        >>> import io
        >>> from similis.rsa.inference import eval_fixed, load_results
        >>> file = io.BytesIO()
        >>> eval_fixed([1, 2, 3], [[1, 2, 4], [2, 2, 3], [1, 3, 3]]).save(file)
        >>> load_results(file).dof
        2
    """
    return load_saved(filename, file_type, result_from_dict, "evaluations", "models")
