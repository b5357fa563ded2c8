"""rsatoolbox's path to the datasets."""

from similis.rsa.data._dataset import Dataset
from similis.rsa.data._load import load_dataset
from similis.rsa.data._temporal import TemporalDataset, dataset_from_dict
from similis.rsa.data.base import DatasetBase
from similis.rsa.data.ops import merge_datasets, merge_subsets

__all__ = [
    "Dataset",
    "DatasetBase",
    "TemporalDataset",
    "dataset_from_dict",
    "load_dataset",
    "merge_datasets",
    "merge_subsets",
]
