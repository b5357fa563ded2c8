"""Recognising a precision, or a model's parameters, that were estimated from the data at hand.

Both are plain arrays, which cannot carry their origin. So the latest estimates of this process are
noted by a hash of their values and of their data, which also recognises a copy.
"""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SAMPLED = 256

_noted: deque[int] = deque(maxlen=1024)


def _sample(values: Any) -> bytes:
    array = np.asarray(values)
    return array.flat[:: array.size // _SAMPLED + 1].astype(np.float64).tobytes()


def precision_key(precision: NDArray[Any], measurements: NDArray[Any], conditions: int) -> int:
    """The same for any order of the rows. The noisiest channel stands for the data."""
    diagonal = precision[0] if len(precision) == 1 else precision.diagonal()
    channel = np.sort(measurements[:, diagonal.argmin()])
    return hash((_sample(diagonal), _sample(channel), conditions))


def fit_key(theta: Any, basis: NDArray[Any], data: NDArray[Any]) -> int:
    return hash((_sample(theta), _sample(basis), _sample(data)))


def note(key: int) -> None:
    _noted.append(key)


def is_noted(key: int) -> bool:
    return key in _noted
