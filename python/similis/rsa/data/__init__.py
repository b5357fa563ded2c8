"""Measurements, and the noise between their channels."""

from similis.rsa.data import base, computations, dataset, noise, ops
from similis.rsa.data.computations import average_dataset, average_dataset_by
from similis.rsa.data.dataset import Dataset, TemporalDataset, dataset_from_dict, load_dataset
from similis.rsa.data.noise import (
    cov_from_measurements,
    cov_from_residuals,
    cov_from_unbalanced,
    prec_from_measurements,
    prec_from_residuals,
    prec_from_unbalanced,
    sigmak_from_measurements,
)
from similis.rsa.data.ops import merge_datasets

__all__ = [
    "Dataset",
    "TemporalDataset",
    "average_dataset",
    "average_dataset_by",
    "base",
    "computations",
    "cov_from_measurements",
    "cov_from_residuals",
    "cov_from_unbalanced",
    "dataset",
    "dataset_from_dict",
    "load_dataset",
    "merge_datasets",
    "noise",
    "ops",
    "prec_from_measurements",
    "prec_from_residuals",
    "prec_from_unbalanced",
    "sigmak_from_measurements",
]
