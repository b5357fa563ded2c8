"""The RDM workflow under rsatoolbox's names: `from similis import rsa as rsatoolbox`."""

from similis.rsa import data, inference, model, rdm, searchlight, vis

__all__ = ["data", "inference", "model", "rdm", "searchlight", "vis"]
