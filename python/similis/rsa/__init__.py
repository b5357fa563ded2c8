"""The RDM workflow under rsatoolbox's names: `from similis import rsa as rsatoolbox`."""

import lazy_loader

from similis.rsa import data, inference, model, rdm, searchlight
from similis.rsa._stand_in import replace_rsatoolbox

__getattr__, _, _ = lazy_loader.attach(__name__, ["io", "simulation", "util", "vis"])

__all__ = ["data", "inference", "model", "rdm", "replace_rsatoolbox", "searchlight"]
__all__ += ["io", "simulation", "util"]
