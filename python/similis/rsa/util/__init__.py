"""The helpers of rsatoolbox that its users' scripts call."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    [
        "data_utils",
        "descriptor_utils",
        "inference_util",
        "matrix",
        "pooling",
        "rdm_utils",
        "searchlight",
    ],
)
