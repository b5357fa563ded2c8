"""Compare representations: network layers, brain recordings and dissimilarity matrices."""

import lazy_loader

from similis import _core, _moved

_moved.keep_importable()
__version__ = _core.version()
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
