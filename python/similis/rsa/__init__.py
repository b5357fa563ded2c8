"""The RDM workflow under rsatoolbox's names: `from similis import rsa as rsatoolbox`."""

from typing import TYPE_CHECKING

import lazy_loader

from similis.rsa import data, group, inference, model, rdm, searchlight
from similis.rsa._stand_in import replace_rsatoolbox

if TYPE_CHECKING:
    from similis.rsa import io, simulation, util, vis

__getattr__, _, _ = lazy_loader.attach(__name__, ["io", "simulation", "util", "vis"])

__all__ = ["data", "group", "inference", "model", "rdm", "replace_rsatoolbox", "searchlight"]
__all__ += ["io", "simulation", "util", "vis"]
