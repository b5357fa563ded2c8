"""The results of Cloos, Yang and Cueva (2024), for any selection of the catalog."""

from similis.study._results import Study
from similis.study._writing import write_study

__all__ = ["Study", "write_study"]
