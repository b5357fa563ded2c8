"""Recording layers while a model runs."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from similis.models._batches import Batch, as_batch
from similis.models._features import FeatureSearch
from similis.models._layers import Layers, named_layers
from similis.models._network import Network, See, torch
from similis.models._padding import Padding, UnknownPaddingError
from similis.models._pooling import OnePool, Output, Pooled, Pooling, by_layer, joined, takes_mask
from similis.models._probe import Layout, Probe, relative_error
from similis.results.origin import Origin

Recorded = dict[str, Pooled]


class Recorder:
    """Runs a model on one batch at a time. Between batches, the model is as its owner left it.

    Attributes:
        pools: The layers, once the first batch has been seen, with the pooling of each.
        used: The modules that run up to the last of those layers.
        samples: How many have been recorded.
    """

    def __init__(self, model: Any, layers: Layers, pooling: Pooling, seed: int = 0) -> None:
        self.network, self._pooling, self._seeds = Network(model), pooling, itertools.count(seed)
        self._named = None if layers is None else named_layers(self.network, layers)
        self.pools: dict[str, OnePool] = {}
        self.used: list[Any] = []
        self.samples = 0
        self._layouts: dict[str, Layout] = {}
        self._is_masked = False
        self._widths: dict[str, int] = {}
        self._must_trim: dict[tuple[Any, ...], bool] = {}

    def prepare(self, batch: Batch, default: OnePool | None = None) -> None:
        """Probes the model, if this is the first batch."""
        if self.pools:
            return
        probe = Probe(self.network, batch, self._named)
        names = self._named or probe.default_layers()
        self._layouts = {name: probe.layout(name) for name in names}
        probe.check_independence(self._layouts)
        ran = list(probe.calls)
        ran = ran[: 1 + max(ran.index(probe.call_name(name)) for name in names)]
        self.used = [self.network.module_of(name)[0] for name in ran]
        self._is_masked = batch.is_masked
        pools: dict[str, OnePool] = dict.fromkeys(
            names, default or ("mean" if batch.is_masked else "flatten")
        )
        pools |= by_layer(self._pooling.pool, names)
        has_gaps = batch.is_masked or not self._pooling.special_tokens
        needing = {
            name: self._layouts[name]
            for name, pool in pools.items()
            if has_gaps or (takes_mask(pool) if callable(pool) else pool != "flatten")
        }
        if needing:
            FeatureSearch(probe).fill(needing, by_layer(self._pooling.feature_axis, names))
        self.pools = pools

    def may_widen(self, name: str) -> bool:
        """Whether a longer sample only adds features, which shorter ones have as 0."""
        return self.pools[name] == "flatten" and self._is_masked

    def origin(self, model: str = "", stimuli: str = "") -> Origin:
        network = self.network
        named = getattr(network.core, "name_or_path", "") or type(network.model).__name__
        pooling = self._pooling.phrase(self.pools, self._is_masked)
        return Origin(
            model or named, tuple(self.pools), pooling, stimuli or f"{self.samples} samples"
        )

    @contextlib.contextmanager
    def pooling(self, batch: Batch, pools: Mapping[str, OnePool], found: Recorded) -> Iterator[See]:
        """For one pass, what puts each layer's rows into `found`."""
        padding = Padding(batch)

        def see(layer: str, values: Any) -> None:
            output = Output(layer, values, self._layouts[layer], batch)
            has_gaps = batch.tracks or not self._pooling.special_tokens
            if has_gaps and self._layouts[layer].features is not None:
                output.leave_out(padding, self._pooling.special_tokens)
            found[layer] = output.pooled(pools[layer])

        with padding.following(self.network):
            yield see

    def _pass(self, batch: Batch, pools: Mapping[str, OnePool], seed: int = 0) -> Recorded:
        found: Recorded = {}
        with self.pooling(batch, pools, found) as see:
            self.network.run(batch.inputs, pools, see, seed)
        return self.complete(found)

    def complete(self, found: Recorded) -> Recorded:
        if missing := [name for name in self.pools if name not in found]:
            raise ValueError(
                f"layer {missing[0]!r} does not run in every pass; choose one that does, such as "
                "the block that holds it"
            )
        return {name: found[name] for name in self.pools}

    def _padding_leaks(self, sample: Batch) -> bool:
        """Whether it changes the real positions, or some layer does not show which those are."""
        every: dict[str, OnePool] = dict.fromkeys(self.pools, "tokens")
        try:
            with self.network.restoring():
                alone = self._pass(next(sample.unpadded())[1], every)
        except Exception:
            return False  # the model takes one length only, as Whisper does
        try:
            padded = self._pass(sample, every)
        except UnknownPaddingError:
            return True
        bound = max(1e-5, 4 * torch.finfo(self.network.precision).eps)
        return any(relative_error(padded[k].rows, alone[k].rows) > bound for k in every)

    def _needs_trimming(self, batch: Batch) -> bool:
        """Tried once for each side and sequence, on the sample that has the most padding."""
        if not self._is_masked:
            return False
        for name, track in batch.tracks.items():
            key = name, bool(track.mask[:, 0].all())
            if track.can_trim and key not in self._must_trim:
                shortest = batch.take([int(track.spans[1].argmin())])
                self._must_trim[key] = self._padding_leaks(shortest)
            if track.can_trim and self._must_trim[key]:
                return True
        return False

    def accept(self, found: Recorded, batch: Batch, is_aligned: bool) -> Recorded:
        """Counts the samples from the first batch on. `is_aligned`: all start at position 0."""
        for name, (rows, places) in found.items():
            is_same = self._widths.setdefault(name, rows.shape[1]) == rows.shape[1]
            if not (is_same or (self.may_widen(name) and is_aligned)):
                raise ValueError(
                    f"the width of layer {name!r} differs between batches; pad to one length, "
                    "or use pool='mean'"
                )
            if places is not None:
                places[:, 0] += self.samples
        self.samples += batch.size or len(next(iter(found.values())).rows)
        return found

    def run(self, given: Any, at_once: int | None = None) -> Recorded:
        """The rows are NumPy arrays, and as if each sample had been run alone.

        A batch of more than `at_once` texts takes several passes, each of texts of like length.
        """
        batch, seed = as_batch(given, self.network), next(self._seeds)
        self.prepare(batch)
        is_trimmed = self._needs_trimming(batch)
        passes = batch.unpadded(at_once) if is_trimmed else None
        if not is_trimmed and at_once and (batch.size or 0) > at_once:
            passes = batch.by_length(at_once)
        if passes:
            parts = [(own, self._pass(part, self.pools, seed)) for own, part in passes]
            found = {
                name: joined(((own, part[name]) for own, part in parts), self.may_widen(name))
                for name in self.pools
            }
        else:
            found = self._pass(batch, self.pools, seed)
        return self.accept(as_numpy(found), batch, is_trimmed or not batch.starts_with_padding)


def rows_of(found: Recorded) -> dict[str, Any]:
    return {name: rows for name, (rows, _) in found.items()}


def as_numpy(found: Recorded) -> Recorded:
    return {
        name: Pooled(rows.numpy(force=True), None if places is None else places.numpy())
        for name, (rows, places) in found.items()
    }
