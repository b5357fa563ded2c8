"""rsatoolbox's name for what every dataset is."""

from similis.rsa.data._dataset import Dataset

DatasetBase = Dataset

__all__ = ["DatasetBase"]
