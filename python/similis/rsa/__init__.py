"""The RDM workflow under rsatoolbox's names: `from similis import rsa as rsatoolbox`."""

from similis.rsa import data, group, inference, model, rdm, searchlight

__all__ = ["data", "group", "inference", "model", "rdm", "searchlight"]
