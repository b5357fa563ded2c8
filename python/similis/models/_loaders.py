"""Where batches come from, and that two models get the same samples in the same order."""

import collections
import contextlib
import itertools
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from similis.models._network import Network, torch
from similis.results.warnings import InputWarning, warn

NO_BATCHES = "there are no batches: the loader is empty, or is a generator that has been used up"
_HASHED_ENTRIES = 256


def as_batches(batches: Any) -> Iterable[Any]:
    """One tensor or one dict is one batch."""
    if batches is None or isinstance(batches, str | os.PathLike):
        raise ValueError(
            f"batches must be a tensor, a data loader or a list of batches, not {batches!r}; "
            "similis.models.extract reads texts, images and sounds"
        )
    return [batches] if hasattr(batches, "shape") or isinstance(batches, Mapping) else batches


def count_of(batches: Any) -> int:
    """0 if it is not known."""
    try:
        return len(batches)
    except TypeError:
        return 0


def with_progress(batches: Iterable[Any], count: int, report: Any) -> Iterator[Any]:
    for done, batch in enumerate(batches, start=1):
        yield batch
        if report and count:
            report(min(1, done / count))


def in_stored_order(batches: Any) -> Any:
    """A loader that shuffles is read in its data set's order, so that two passes agree."""
    data = torch.utils.data
    if not isinstance(batches, data.DataLoader) or not count_of(batches):
        return as_batches(batches)
    sampler = getattr(batches.batch_sampler, "sampler", None)
    is_stream = isinstance(batches.dataset, data.IterableDataset) or batches.batch_sampler is None
    if is_stream or isinstance(sampler, data.SequentialSampler):
        return batches
    with torch.random.fork_rng([], device_type="cpu"):
        first, second = (
            list(itertools.chain(*batches.batch_sampler) if sampler is None else sampler)
            for _ in range(2)
        )
    if first == second and not isinstance(sampler, data.RandomSampler | data.SubsetRandomSampler):
        return batches
    note = "the loader shuffles, so its samples are taken in the order of its data set"
    if sorted(first) != sorted(second):
        note += "; it draws other samples each time, so the rows of two passes are not paired"
    warn(note, InputWarning)
    kept = ("num_workers", "collate_fn", "pin_memory", "timeout", "worker_init_fn")
    return data.DataLoader(
        batches.dataset,
        batches.batch_size or len(next(iter(batches.batch_sampler))),
        sampler=sorted(first),
        multiprocessing_context=batches.multiprocessing_context,
        **{name: getattr(batches, name) for name in kept},
    )


def _tensors(batch: Any) -> dict[Any, Any]:
    if isinstance(batch, tuple | list):
        batch = dict(enumerate(batch))
    items = batch.items() if isinstance(batch, Mapping) else [(0, batch)]
    return {key: value for key, value in items if getattr(value, "ndim", 0) and len(value)}


class _Order:
    """Two checksums of each input and label: one of the samples, and one also of their order."""

    def __init__(self) -> None:
        self.sums: collections.Counter[Any] = collections.Counter()
        self.chains: dict[Any, int] = {}

    def add(self, batch: Any) -> None:
        for key, value in _tensors(batch).items():
            with contextlib.suppress(TypeError):  # it holds no numbers
                rows = torch.as_tensor(value).reshape(len(value), -1)
                some = rows[:, :: 1 + rows.shape[1] // _HASHED_ENTRIES].cpu().double()
                for row in some.numpy(force=True):
                    self.sums[key] += zlib.crc32(row.tobytes())
                    self.chains[key] = zlib.crc32(row.tobytes(), self.chains.get(key, 0))


def paired(first: Iterable[Any], second: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Raises at the end if the two hold the same inputs or labels in different orders."""
    a, b, end = _Order(), _Order(), object()
    for pair in itertools.zip_longest(first, second, fillvalue=end):
        if any(batch is end for batch in pair):
            raise ValueError(
                "batches and batches_b differ in their number of batches; give both the same "
                "samples and the same batch size"
            )
        a.add(pair[0])
        b.add(pair[1])
        yield pair
    if any(
        a.sums[key] == b.sums[key] and chain != b.chains[key] for key, chain in a.chains.items()
    ):
        raise ValueError(
            "batches and batches_b hold the same samples in different orders, so their rows "
            "would not be paired; do not shuffle them"
        )


def _vocabulary(name: str) -> dict[str, int] | None:
    """That of the tokenizer which was saved or downloaded with the model, if one was."""
    if not name:
        return None
    from transformers import AutoTokenizer

    with contextlib.suppress(Exception):
        tokenizer = AutoTokenizer.from_pretrained(
            name, local_files_only=True, trust_remote_code=False
        )
        if tokenizer.vocab_size > len(tokenizer.all_special_ids):  # else it is an empty default
            return {k: v for k, v in tokenizer.get_vocab().items() if v < tokenizer.vocab_size}
    return None


def check_vocabularies(first: Network, second: Network) -> None:
    """For two models that are about to get the same token ids."""
    names = [getattr(network.core, "name_or_path", "") for network in (first, second)]
    if names[0] and names[0] == names[1]:
        return
    words = list(map(_vocabulary, names))
    sizes = [network.vocabulary_size for network in (first, second)]
    if words[0] != words[1] if all(words) else all(sizes) and sizes[0] != sizes[1]:
        raise ValueError(
            f"both models would get the same token ids, but their vocabularies differ ({sizes[0]} "
            f"and {sizes[1]} tokens); give the second its own tokenizer's ids in batches_b, or "
            "pass the same batches there if the ids do mean the same"
        )
