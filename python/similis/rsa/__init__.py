"""The RDM workflow under rsatoolbox's names: `from similis import rsa as rsatoolbox`."""

from similis.rsa import data, rdm

__all__ = ["data", "rdm"]
