"""Measurements, and the noise between their channels."""

from similis.rsa.data import noise
from similis.rsa.data._dataset import Dataset, dataset_from_dict
from similis.rsa.data._load import load_dataset
from similis.rsa.data.noise import (
    cov_from_measurements,
    cov_from_residuals,
    cov_from_unbalanced,
    prec_from_measurements,
    prec_from_residuals,
    prec_from_unbalanced,
)

__all__ = [
    "Dataset",
    "cov_from_measurements",
    "cov_from_residuals",
    "cov_from_unbalanced",
    "dataset_from_dict",
    "load_dataset",
    "noise",
    "prec_from_measurements",
    "prec_from_residuals",
    "prec_from_unbalanced",
]
