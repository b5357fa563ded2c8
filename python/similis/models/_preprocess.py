"""From stimuli to a model's batches."""

import bisect
import copy
import dataclasses
import re
from collections.abc import Iterator
from typing import Any

from similis.models._batches import MAIN, SPECIAL, WORDS, Batch, batch_of_call
from similis.models._network import Network, torch
from similis.models._stimuli import Stimuli, read_image, read_sound
from similis.results.phrases import quote_some
from similis.results.warnings import SkippedWarning, warn

_LONGEST_TEXT = 2**20  # tokens, for a model that states no limit


def words_of_tokens(text: str, offsets: list[list[int]], is_cut: bool) -> list[int]:
    """For each token the word that holds its last letter, or −1. Spaces part the words."""
    words = [found.span() for found in re.finditer(r"\S+", text)]
    starts = [start for start, _ in words]
    ends = [
        start + len(text[start:end].rstrip()) if text[start:end].strip() else 0
        for start, end in offsets
    ]
    found = [bisect.bisect_left(starts, end) - 1 for end in ends]
    last = max(found, default=-1)
    is_partial = is_cut and last >= 0 and max(ends) < words[last][1]
    return [-1 if is_partial and word == last else word for word in found]


def _longest_text(tokenizer: Any, network: Network) -> int:
    config = getattr(network.core, "config", None)
    config = getattr(config, "text_config", config)
    positions = getattr(config, "max_position_embeddings", None) or 0
    # RoBERTa and its kin count positions from beyond the padding's number.
    tables = (m for name, m in network.modules.items() if name.endswith("position_embeddings"))
    numbers = (getattr(table, "padding_idx", None) for table in tables)
    offset = next((number + 1 for number in numbers if number is not None), 0)
    limits = (tokenizer.model_max_length, positions - offset, _LONGEST_TEXT)
    return int(min(limit for limit in limits if limit > 0))


class Batches:
    """The stimuli in order, a batch at a time.

    Attributes:
        tokens, words: Of each text so far, if they were asked for.
    """

    def __init__(
        self,
        stimuli: Stimuli,
        preprocess: Any,
        network: Network,
        size: int,
        pools: set[Any],
        special_tokens: bool = True,
    ) -> None:
        self._stimuli, self._preprocess, self._network = stimuli, preprocess, network
        self._starts = range(0, len(stimuli.items), size)
        self._pools, self._special_tokens = pools, special_tokens
        self._cut: list[str] = []
        self._limit = ""
        self.tokens: list[list[str]] = []
        self.words: list[list[str]] = []
        if stimuli.kind == "texts" and not hasattr(preprocess, "pad_token"):
            raise ValueError(
                "for texts, preprocess must be a Hugging Face tokenizer, not a "
                f"{type(preprocess).__name__}; with another, give its ids to similis.models.capture"
            )
        if "words" in pools and not getattr(preprocess, "is_fast", False):
            raise ValueError(
                "pooling by words needs texts and a fast tokenizer, which knows where each token "
                "lies in its text; choose another pooling, such as 'mean'"
            )
        if stimuli.kind == "texts" and preprocess.pad_token is None:
            self._preprocess = copy.deepcopy(preprocess)
            self._preprocess.pad_token = preprocess.convert_ids_to_tokens(0)

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[Batch]:
        make = {"texts": self._texts, "images": self._images, "audio": self._sounds}
        for start in self._starts:
            own = slice(start, start + self._starts.step)
            yield from make[self._stimuli.kind](self._stimuli.items[own], self._stimuli.labels[own])

    def tell_cuts(self) -> str:
        """Warns of the stimuli that were cut, and returns their phrase for a methods section."""
        if not self._cut:
            return self._stimuli.phrase
        warn(
            f"{len(self._cut)} of {self._stimuli.phrase} {'were' if self._cut[1:] else 'was'} cut "
            f"to the model's {self._limit}: {quote_some(self._cut, 3)}",
            SkippedWarning,
        )
        return f"{self._stimuli.phrase} ({len(self._cut)} cut to {self._limit})"

    def _texts(self, texts: list[str], labels: list[str]) -> Iterator[Batch]:
        """Padding goes on the right, where it moves no token's position."""
        tokenizer, longest = self._preprocess, _longest_text(self._preprocess, self._network)
        is_fixed = self._network.kind.startswith("siglip")  # trained at one length, with no mask
        inputs = dict(
            tokenizer(
                texts,
                padding="max_length" if is_fixed else True,
                padding_side="right",
                truncation=True,
                max_length=longest,
                return_attention_mask=True,
                return_special_tokens_mask=True,
                return_offsets_mapping="words" in self._pools,
                return_tensors="pt",
            )
        )
        mask = inputs.pop("attention_mask") if is_fixed else inputs["attention_mask"]
        are_cut = [
            count == longest and len(tokenizer(text, verbose=False)["input_ids"]) > longest
            for text, count in zip(texts, mask.sum(1).tolist(), strict=True)
        ]
        self._cut += [label for label, is_cut in zip(labels, are_cut, strict=True) if is_cut]
        self._limit = f"{longest} tokens"
        if "words" in self._pools:
            offsets = inputs["offset_mapping"].tolist()
            inputs[WORDS] = torch.tensor(list(map(words_of_tokens, texts, offsets, are_cut)))
            self.words += map(str.split, texts)
        if "tokens" in self._pools:
            kept = mask.bool() & (self._special_tokens | (inputs[SPECIAL] == 0))
            rows = zip(inputs["input_ids"], kept, strict=True)
            self.tokens += (tokenizer.convert_ids_to_tokens(ids[own].tolist()) for ids, own in rows)
        batch = batch_of_call(dict(inputs), self._network, mask)
        batch.tracks[MAIN] = dataclasses.replace(batch.tracks[MAIN], is_fixed=is_fixed)
        yield batch

    def _images(self, paths: list[Any], _: list[str]) -> Iterator[Batch]:
        """Each is prepared alone, so that none is padded to the size of another."""
        is_hugging_face = hasattr(self._preprocess, "model_input_names")
        prepared = [
            dict(self._preprocess(images=image, return_tensors="pt"))
            if is_hugging_face
            else {0: torch.as_tensor(self._preprocess(image))[None]}
            for image in map(read_image, paths)
        ]
        run: list[dict[Any, Any]] = []
        for inputs in [*prepared, {}]:
            if run and _shapes(inputs) != _shapes(run[0]):
                joined = {key: torch.cat([one[key] for one in run]) for key in _shapes(run[0])}
                yield Batch(joined, len(run))
                run = []
            run.append(inputs)

    def _sounds(self, paths: list[Any], labels: list[str]) -> Iterator[Batch]:
        """Each is prepared alone, so that it is normalised without any padding."""
        extractor, clips = self._preprocess, []
        rate, longest = extractor.sampling_rate, getattr(extractor, "n_samples", None)
        for path, label in zip(paths, labels, strict=True):
            sound = read_sound(path, rate)
            if longest and len(sound) > longest:
                self._cut.append(label)
                self._limit = f"{longest / rate:g} s"
            how = {"sampling_rate": rate, "return_attention_mask": True, "return_tensors": "pt"}
            clips.append(extractor(sound, **how))
        if "attention_mask" not in clips[0]:
            warn(
                "this model's feature extractor brings every clip to one length and gives no "
                "mask, so any padding is pooled too",
                UserWarning,
            )
        pad = torch.nn.utils.rnn.pad_sequence
        inputs = {k: pad([clip[k][0] for clip in clips], batch_first=True) for k in clips[0]}
        yield batch_of_call(inputs, self._network)


def _shapes(inputs: dict[Any, Any]) -> dict[Any, Any]:
    return {key: value.shape for key, value in inputs.items() if isinstance(value, torch.Tensor)}
