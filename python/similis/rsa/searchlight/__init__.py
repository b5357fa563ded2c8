"""An RDM for each of many neighbourhoods, and maps of how well model RDMs fit them.

`spheres`, `patches`, `sensors`, `windows` and `regions` make the `Neighbourhoods`. `score`,
`partition_variance` and `calc_rdms` visit them, and `rsa.group` tests the maps of many subjects.
"""

from similis.rsa.searchlight._neighbourhoods import Neighbourhoods
from similis.rsa.searchlight._rdms import (
    calc_rdms,
    evaluate_models_searchlight,
    get_searchlight_RDMs,
)
from similis.rsa.searchlight._regions import regions
from similis.rsa.searchlight._scores import partition_variance, score
from similis.rsa.searchlight._sensors import sensors, windows
from similis.rsa.searchlight._spheres import get_centers, get_volume_searchlight, spheres
from similis.rsa.searchlight._surfaces import patches

__all__ = [
    "Neighbourhoods",
    "calc_rdms",
    "evaluate_models_searchlight",
    "get_centers",
    "get_searchlight_RDMs",
    "get_volume_searchlight",
    "partition_variance",
    "patches",
    "regions",
    "score",
    "sensors",
    "spheres",
    "windows",
]
