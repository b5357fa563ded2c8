"""Figures under rsatoolbox's names. They are drawn by `similis.present`, as all of ours are."""

import lazy_loader

# matplotlib is slow to import, and most users of `similis.rsa` draw nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
