"""Patches of sensors and windows of time. An observation is channels × times."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.input import Input
from similis.io.epochs import (
    Sensors,
    as_epochs,
    describe_trials,
    is_epochs,
    read_trials,
    sensors_of,
)
from similis.io.images import Space
from similis.results.phrases import quote_some
from similis.rsa._adjacency import Graph, of_places
from similis.rsa.searchlight._neighbourhoods import Neighbourhoods
from similis.run.options import check_count

Times = NDArray[np.float64]


def _as_times(times: Any) -> Times:
    values = np.asarray(times, np.float64)
    is_finite = values.ndim == 1 and len(values) and np.isfinite(values).all()
    if not is_finite or (np.diff(values) <= 0).any():
        raise ValueError("times must be a vector of numbers that rise")
    return values


def _tolerance(times: Times) -> float:
    """Files store times rounded, which must not decide whether a sample counts."""
    return float(np.diff(times).min(initial=1)) * 1e-3


def _windows(times: Times, window: float) -> list[list[int]]:
    if not window >= 0:
        raise ValueError(f"the window must be at least 0, not {window}")
    reach = window / 2 + _tolerance(times)
    if len(times) > 1 and reach > times[-1] - times[0]:
        raise ValueError(
            f"a window of {window:g} covers all times, {times[0]:g} to {times[-1]:g}, from each "
            "of them; it is in their unit, which for Epochs is seconds"
        )
    begins, ends = np.searchsorted(times, times - reach), np.searchsorted(times, times + reach)
    return [list(range(begin, end)) for begin, end in zip(begins, ends, strict=True)]


def _sensor_patches(layout: Sensors, radius: float) -> list[list[int]]:
    from scipy.spatial.distance import cdist

    if not radius >= 1:
        raise ValueError(f"the radius is in millimetres, and must be at least 1, not {radius}")
    if (unplaced := ~np.isfinite(layout.positions).all(axis=1)).any():
        names = quote_some(np.array(layout.names)[unplaced].tolist())
        raise ValueError(f"the sensors {names} have no position; set a montage, or leave them out")
    near = cdist(layout.positions, layout.positions) < radius
    return [np.flatnonzero(row).tolist() for row in near]


class _OverTime(Neighbourhoods):
    """Without a radius, all sensors are one patch; without a window, all times are one."""

    def __init__(
        self, layout: Sensors, times: Times | None, radius: float | None, window: float | None
    ) -> None:
        self._layout, self._times, self._kinds = layout, times, sorted(set(layout.kinds))
        channels, samples = len(layout.names), 1 if times is None else len(times)
        self._patches, self._windows = [list(range(channels))], [list(range(samples))]
        self._axes: dict[str, int] = {}
        if radius is not None:
            self._patches, self._axes["sensor"] = _sensor_patches(layout, radius), channels
        if window is not None and times is not None:
            self._windows, self._axes["time"] = _windows(times, window), samples
        shape = (channels,) if times is None else (channels, samples)
        self._lay_out(Space("the sensors", shape), tuple(self._axes.values()))

    def _around(self, centres: list[int]) -> _core.Neighbourhoods:
        in_space = _core.listed_neighbourhoods(self._patches, self.shape[0])
        in_time = _core.listed_neighbourhoods(self._windows, (*self.shape, 1)[1])
        return _core.pick_neighbourhoods(_core.cross_neighbourhoods(in_space, in_time), centres)

    def _graph(self) -> Graph:
        return of_places(self.places)

    @property
    def places(self) -> dict[str, NDArray[Any]]:
        at = dict(zip(self._axes, np.unravel_index(self.centres, self.map_shape), strict=True))
        places: dict[str, NDArray[Any]] = {}
        if "sensor" in at:
            places["sensor"] = np.array(self._layout.names)[at["sensor"]]
            places |= zip("xyz", self._layout.positions[at["sensor"]].T, strict=True)
        if "time" in at and self._times is not None:
            places["time"] = self._times[at["time"]]
        return places

    def _read(self, data: Any, name: str) -> Input:
        if not is_epochs(data):
            return super()._read(data, name)
        epochs, times = as_epochs(data), self._times
        if times is None or len(times) != len(epochs.times):
            count = 0 if times is None else len(times)
            raise ValueError(f"{name} have {len(epochs.times)} times, but the windows have {count}")
        if not np.allclose(times, epochs.times, rtol=0, atol=_tolerance(times)):
            raise ValueError(
                f"{name} run from {epochs.times[0]:g} to {epochs.times[-1]:g} s, but the windows "
                f"from {times[0]:g} to {times[-1]:g}"
            )
        trials = read_trials(epochs, self._layout.names if self._kinds else None)
        return dataclasses.replace(super()._read(trials, name), design=describe_trials(epochs))


def _of_epochs(source: Any, picks: Any, other: tuple[str, Any]) -> tuple[Sensors, Times]:
    if other[1] is not None:
        raise ValueError(f"Epochs bring their own {other[0]}, so leave {other[0]}= out")
    epochs = as_epochs(source)
    return sensors_of(epochs, picks), _as_times(epochs.times)


def _numbered(positions: NDArray[np.float64], picks: Any) -> Sensors:
    if picks is not None:
        raise ValueError("picks choose among the channels of Epochs; select an array's yourself")
    return Sensors(list(map(str, range(len(positions)))), positions, [])


def sensors(
    layout: Any, radius: float, window: float | None = 0.0, *, times: Any = None, picks: Any = None
) -> Neighbourhoods:
    """A patch around each sensor, in a window around each time.

    A pattern holds every sample of the patch in the window. For clusters, successive times are
    adjacent, and so are sensors within 1.5 times the distance from either to its nearest.

    Args:
        layout: MNE's `Epochs` or their file; or the sensors' positions, as rows, in millimetres.
        radius: A patch holds the sensors strictly nearer than this, in millimetres.
        window: Its width in seconds: it holds the samples up to half of that before and after.
            None takes the whole epoch, for one score a sensor.
        times: With positions, the time of each sample. Without them an observation has no time.
        picks: The channels of `Epochs`, as MNE names them, such as "grad". By default all that
            measure the brain and are not marked as bad.

    Returns:
        The neighbourhoods, whose `to_map` gives sensors × times.

    Raises:
        ValueError: A sensor has no position, or the radius or the window seems in another unit.

    Examples:
        >>> from similis.rsa import searchlight
        >>> positions = [[0, 0, 0], [30, 0, 0], [60, 0, 0]]
        >>> where = searchlight.sensors(positions, 40, times=[0.0, 0.01])
        >>> where.map_shape, where[1].tolist()
        ((3, 2), [1, 3])
    """
    if is_epochs(layout):
        return _OverTime(*_of_epochs(layout, picks, ("times", times)), radius, window)
    positions = np.asarray(layout, np.float64)
    if positions.shape[1:] not in ((2,), (3,)):
        raise ValueError(f"positions must be sensors × 2 or 3, not of shape {positions.shape}")
    if times is None and window:
        raise ValueError("a window needs the time of each sample; give those as times=")
    placed = _numbered(np.pad(positions, [(0, 0), (0, 3 - positions.shape[1])]), picks)
    return _OverTime(placed, None if times is None else _as_times(times), radius, window)


def windows(
    times: Any, window: float = 0.0, *, channels: int | None = None, picks: Any = None
) -> Neighbourhoods:
    """A window around each time, over all channels. Successive times are adjacent.

    Args:
        times: MNE's `Epochs` or their file; or the time of each sample.
        window: Its width in seconds: it holds the samples up to half of that before and after.
        channels: How many there are, unless `Epochs` say so.
        picks: The channels of `Epochs`, as MNE names them, such as "grad". By default all that
            measure the brain and are not marked as bad.

    Returns:
        A neighbourhood for each time, for data of trials × channels × times.

    Raises:
        ValueError: The times do not rise, or the window seems in another unit.

    Examples:
        >>> from similis.rsa import searchlight
        >>> searchlight.windows([0.0, 0.01, 0.02], 0.02, channels=2)[0].tolist()
        [0, 1, 3, 4]
    """
    if window is None:
        raise ValueError("the window must be a width, not None")
    if is_epochs(times):
        return _OverTime(*_of_epochs(times, picks, ("channels", channels)), None, window)
    unplaced = np.full((check_count(channels, "channels", 1), 3), np.nan)
    return _OverTime(_numbered(unplaced, picks), _as_times(times), None, window)
