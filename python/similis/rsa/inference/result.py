"""rsatoolbox's path to `Result`."""

from similis.rsa.inference._result import Result, load_results, result_from_dict

__all__ = ["Result", "load_results", "result_from_dict"]
