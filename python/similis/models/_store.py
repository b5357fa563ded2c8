"""The rows of some layers so far, in memory or in scratch files."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs.extracted import Parts, describe_rows
from similis.inputs.labels import LabelledArray
from similis.inputs.pieces import GrowingRows, MemoryShare, Piece, Pieces, tiles
from similis.models._loaders import NO_BATCHES
from similis.models._recorder import Recorded

Rows = dict[str, NDArray[Any]]


class Places:
    """For each layer that has several rows to a sample, whose rows they are."""

    def __init__(self) -> None:
        self._places: dict[str, list[NDArray[Any]]] = {}

    def append(self, found: Recorded) -> None:
        earlier = None
        for name, (_, places) in found.items():
            if places is not None:
                earlier = (
                    earlier if earlier is not None and np.array_equal(earlier, places) else places
                )
                self._places.setdefault(name, []).append(earlier)

    def parts(self, count: int, names: Mapping[str, Sequence[Sequence[str]]]) -> dict[str, Parts]:
        """Of `count` samples. For some layers, `names` has each sample's tokens or words."""
        found: dict[str, Parts] = {}
        known: dict[tuple[int, ...], Parts] = {}
        for layer, batches in self._places.items():
            own = names.get(layer) or None
            if (key := tuple(map(id, [own, *batches]))) not in known:
                known[key] = Parts.of(np.concatenate(batches), count, own)
            found[layer] = known[key]
        return found


class Store:
    def __init__(self, share: MemoryShare) -> None:
        self._share = share
        self._runs: dict[str, list[tuple[int, GrowingRows]]] = {}  # each of one width
        self._finished: Rows = {}
        self.places = Places()

    def append(self, found: Recorded) -> None:
        self.places.append(found)
        for name, (rows, _) in found.items():
            runs = self._runs.setdefault(name, [])
            if not runs or runs[-1][0] < rows.shape[1]:
                runs.append((rows.shape[1], GrowingRows(self._share)))
            missing = runs[-1][0] - rows.shape[1]
            runs[-1][1].append(np.pad(rows, [(0, 0), (0, missing)]) if missing else rows)

    def _joined(self, runs: list[NDArray[Any]]) -> NDArray[Any]:
        width = max(run.shape[1] for run in runs)

        def each(entries: int) -> Iterator[Piece]:
            start = 0
            for run in runs:
                for (down,) in tiles((len(run),), max(1, entries // width)):
                    rows = np.pad(run[down], [(0, 0), (0, width - run.shape[1])])
                    yield (slice(start, start := start + len(rows)),), rows

        shape = sum(map(len, runs)), width
        return self._share.assemble(Pieces(shape, each)) if runs[1:] else runs[0]

    def arrays(self) -> Rows:
        """More rows may follow."""
        if not self._runs and not self._finished:
            raise ValueError(NO_BATCHES)
        while self._runs:
            runs = self._runs.pop(name := next(iter(self._runs)))
            earlier = [self._finished[name]] if name in self._finished else []
            self._finished[name] = self._joined(earlier + [rows.finish() for _, rows in runs])
        return dict(self._finished)

    def finish(self, count: int) -> Rows:
        """Tokens and words are labelled, and grouped, by the number of their sample."""
        arrays, parts = self.arrays(), self.places.parts(count, {})
        described = describe_rows(list(map(str, range(count))), {}, parts, None) if parts else {}
        return arrays | {k: LabelledArray.of(arrays[k], *described[k]) for k in parts}
