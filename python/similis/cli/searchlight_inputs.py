"""The data and the neighbourhoods of `similis rdm searchlight`, from its files and flags."""

import dataclasses
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from similis.io.epochs import as_epochs, describe_trials, is_epochs
from similis.io.files import names_file
from similis.io.gifti import is_gifti
from similis.io.images import Space, read_observations
from similis.io.labels import read_labels
from similis.results.phrases import quote_some
from similis.rsa import searchlight
from similis.rsa.searchlight._spheres import Unit

# The flags that each kind of neighbourhood takes.
_FLAGS = {
    "spheres": ("radius", "unit", "threshold", "truncate"),
    "patches of a surface": ("radius", "within"),
    "regions": ("atlas", "within"),
    "sensors": ("radius", "window", "picks"),
    "windows of time": ("window", "picks"),
}
SHAPING_FLAGS = sorted({flag for flags in _FLAGS.values() for flag in flags})


class Recording(NamedTuple):
    """`space` is None for Epochs, and `columns` describe their trials."""

    data: Any
    observations: int
    space: Space | None
    columns: dict[str, Any]

    def labels(self, source: str, headings: tuple[str, ...]) -> Any:
        if source in self.columns:
            return self.columns[source]
        if self.columns and not names_file(source):
            known = quote_some(self.columns, 12)
            raise ValueError(f"{source!r} is no file, and no column of the Epochs: {known}")
        return read_labels(source, self.observations, headings)


def read_recording(path: Path) -> Recording:
    if is_epochs(path):
        epochs = as_epochs(path)
        return Recording(epochs, len(epochs), None, describe_trials(epochs))
    maps, space = read_observations(path, "the data")
    return Recording(maps, len(maps), space, {})


@dataclasses.dataclass(frozen=True)
class Shaping:
    """The flags that shape neighbourhoods. `typed` names those that were given."""

    typed: Collection[str]
    radius: float
    unit: Unit
    threshold: float
    truncate: bool
    within: Path | None
    window: float
    picks: str | None

    def kind(self, data: Path, where: str) -> str:
        """Refuses flags that it would ignore."""
        if not is_epochs(data):
            on_surface = "patches of a surface" if is_gifti(data) else "spheres"
            kind = "regions" if "atlas" in self.typed else on_surface
        elif where in ("sensors", "time"):
            kind = "sensors" if where == "sensors" else "windows of time"
        else:
            raise ValueError(f"after Epochs comes the word 'sensors' or 'time', not {where!r}")
        has_mm = self.unit == "mm" and "radius" in _FLAGS[kind]
        if unused := sorted(set(self.typed) - {*_FLAGS[kind], *["unit"] * has_mm}):
            flags = ", ".join(f"--{flag}" for flag in _FLAGS[kind])
            raise ValueError(f"--{unused[0]} does not shape {kind}; these do: {flags}")
        if (
            "radius" in _FLAGS[kind]
            and (has_mm or kind != "spheres")
            and "radius" not in self.typed
        ):
            raise ValueError(f"{kind} need a --radius in millimetres")
        return kind

    def neighbourhoods(
        self, kind: str, where: str, recording: Recording
    ) -> searchlight.Neighbourhoods:
        if recording.space is None:
            picks = self.picks and self.picks.split(",")
            if kind == "sensors":
                window = None if self.window == float("inf") else self.window
                return searchlight.sensors(recording.data, self.radius, window, picks=picks)
            return searchlight.windows(recording.data, self.window, picks=picks)
        if kind == "regions":
            made = searchlight.regions(where, mask=self.within)
        elif kind == "spheres":
            made = searchlight.spheres(
                where,
                self.radius,
                unit=self.unit,
                threshold=self.threshold,
                truncate_at_boundary=self.truncate,
            )
        else:
            made = searchlight.patches(where, self.radius, mask=self.within)
        made._space.check_same(recording.space)
        return made
