"""rsatoolbox's path to `pool_rdm`."""

from similis.rsa.inference._ceiling import pool_rdm

__all__ = ["pool_rdm"]
