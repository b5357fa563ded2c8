"""One batch: the model's arguments, and which of their positions are real."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from similis.models._network import Inputs, Network, torch
from similis.results.warnings import InputWarning, warn

MAIN, DECODER = "main", "decoder"
SPECIAL, WORDS = "special_tokens_mask", "word_ids"
_LABELS = ("labels", "label")
_MARKS = ("offset_mapping", SPECIAL, WORDS)  # inputs only to a model that names them
_MASK = re.compile(r"(attention_|attn_|input_|src_)?mask|(src_)?(key_)?pad(ding)?_mask")
_IGNORED_LABEL = -100


@dataclasses.dataclass(frozen=True)
class Track:
    """A sequence that some inputs run along, such as the encoder's tokens or the decoder's.

    Attributes:
        mask: Samples × positions, true where real, and on the CPU.
        axes: For each of those inputs, the axis that does.
        marks: For each position, whether it is a special token, and its word or else −1.
        is_fixed: The model was trained with this padding, which must therefore stay.
    """

    mask: Any
    axes: dict[int | str, int]
    marks: dict[str, Any] = dataclasses.field(default_factory=dict)
    is_fixed: bool = False

    @property
    def spans(self) -> tuple[Any, Any]:
        """For each sample, its first real position and the number up to its last."""
        start, gap = (mask.byte().argmax(1) for mask in (self.mask, self.mask.flip(1)))
        return start, self.mask.shape[1] - gap - start

    @property
    def can_trim(self) -> bool:
        return not self.is_fixed and not bool(self.mask[:, [0, -1]].all())

    def through(self, change: Any) -> "Track":
        marks = {name: change(values) for name, values in self.marks.items()}
        return dataclasses.replace(self, mask=change(self.mask), marks=marks)


@dataclasses.dataclass(frozen=True)
class Batch:
    """`size` is None if no input is a tensor. `is_masked` is false if no mask is known."""

    inputs: Inputs
    size: int | None
    tracks: dict[str, Track] = dataclasses.field(default_factory=dict)
    is_masked: bool = False

    @property
    def has_tokens(self) -> bool:
        return _is_tokens(self.inputs.get("input_ids", self.inputs.get(0)))

    @property
    def starts_with_padding(self) -> bool:
        return any(not track.mask[:, 0].all() for track in self.tracks.values())

    def take(self, samples: Sequence[int]) -> "Batch":
        def pick(value: Any) -> Any:
            if isinstance(value, torch.Tensor) and value.shape[:1] == (self.size,):
                return value[list(samples)]
            is_listed = isinstance(value, list) and len(value) == self.size
            return [value[k] for k in samples] if is_listed else value

        return Batch(
            {key: pick(value) for key, value in self.inputs.items()},
            len(samples),
            {name: track.through(pick) for name, track in self.tracks.items()},
            self.is_masked,
        )

    def _at(self, name: str, positions: Any) -> "Batch":
        """With only these positions of a track; they are given as samples × positions."""

        def pick(value: Any, axis: int = 1) -> Any:
            samples = torch.arange(len(value))[:, None]
            return value.movedim(axis, 1)[samples, positions].movedim(1, axis).contiguous()

        track = self.tracks[name]
        inputs = self.inputs | {key: pick(self.inputs[key], a) for key, a in track.axes.items()}
        tracks = self.tracks | {name: track.through(pick)}
        return dataclasses.replace(self, inputs=inputs, tracks=tracks)

    def with_other_length(self, name: str) -> "Batch":
        """Half as long, from the first real position on; or of two positions if it has one."""
        length = self.tracks[name].mask.shape[1]
        steps = torch.arange(2 if length == 1 else (length + 1) // 2)
        return self._at(name, (self.tracks[name].spans[0][:, None] + steps).clamp(max=length - 1))

    def by_length(self, most: int) -> Iterator[tuple[list[int], "Batch"]]:
        """Batches of samples of like length, each cut to its longest. Padding is on the right."""
        track = self.tracks[MAIN]
        lengths = track.spans[1]
        for samples in lengths.argsort(descending=True, stable=True).split(most):
            part = self.take(samples.tolist())
            kept = torch.arange(int(lengths[samples[0]])).expand(len(samples), -1)
            yield samples.tolist(), part._at(MAIN, kept) if track.can_trim else part

    def unpadded(self, most: int | None = None) -> Iterator[tuple[list[int], "Batch"]]:
        """Samples of one length, and a batch of those without any padding."""
        spans = {name: track.spans for name, track in self.tracks.items() if track.can_trim}
        groups: dict[tuple[int, ...], list[int]] = {}
        for k in range(self.size or 0):
            groups.setdefault(tuple(int(length[k]) for _, length in spans.values()), []).append(k)
        for lengths, group in groups.items():
            for samples in torch.tensor(group).split(most or len(group)):
                part = self.take(samples.tolist())
                for (name, (start, _)), length in zip(spans.items(), lengths, strict=True):
                    part = part._at(name, start[samples, None] + torch.arange(length))
                yield samples.tolist(), part


def _as_tensor(value: Any) -> Any:
    return torch.as_tensor(value) if hasattr(value, "__array_interface__") else value


def _real_value(mask: Any, name: str) -> int:
    """PyTorch's own layers take a mask that is true at the padding; others of such names vary."""
    return int(not name.endswith("key_padding_mask") and ("pad" not in name or mask[:, 0].any()))


def _real_positions(value: Any, name: str, first: Any) -> Any:
    """The mask, if a value looks like one: ones and then zeros in every row, or the reverse."""
    if not isinstance(value, torch.Tensor) or value.ndim != 2 or getattr(first, "ndim", 0) < 2:
        return None
    if len(value) != len(first) or value.shape[1] not in (first.shape[1], first.shape[-1]):
        return None
    if not ((value == 0) | (value == 1)).all():
        return None
    real = value == _real_value(value, name)
    steps = real.int().diff(dim=1)
    return real if real.any(1).all() and ((steps <= 0).all() or (steps >= 0).all()) else None


def _is_tokens(value: Any) -> bool:
    return getattr(value, "ndim", 0) == 2 and value.dtype in (torch.int32, torch.int64)


def _is_decoders(key: int | str) -> bool:
    return str(key).startswith("decoder_")


def _track(mask: Any, inputs: Inputs, name: str) -> Track:
    mask = (mask != 0).cpu()
    if mask.ndim != 2:
        raise ValueError(f"a mask must be samples × positions, not {tuple(mask.shape)}")
    if not mask.any(1).all():
        raise ValueError("a sample has no token: its attention mask is all zero")
    axes = {
        key: 1 if value.shape[1] == mask.shape[1] else value.ndim - 1
        for key, value in inputs.items()
        if isinstance(value, torch.Tensor) and value.ndim in (2, 3) and len(value) == len(mask)
        if mask.shape[1] in (value.shape[1], value.shape[-1])
        if _is_decoders(key) == (name == DECODER)
    }
    return Track(mask, axes)


def _before_silence(features: Any) -> Any:
    """Whisper pads every clip to 30 s, and in its spectrogram that padding is one value."""
    varies = (features != features[:, :1, -1:]).any(1)
    real = varies.flip(1).cumsum(1).flip(1) > 0
    real[:, 0] = True
    if not real.all():
        warn(
            "the batch has no attention_mask, so the silence at each clip's end is taken as "
            "padding; for the exact lengths, extract features with return_attention_mask=True",
            InputWarning,
        )
    return real


def _main_mask(inputs: Inputs, first: Any, network: Network) -> Any:
    names = dict(enumerate(network.parameters))
    named = {str(names.get(key, key)): value for key, value in inputs.items()}  # type: ignore[arg-type]
    if named.get("attention_mask") is not None:
        return named["attention_mask"]
    for name, value in named.items():
        if _MASK.fullmatch(name) and (real := _real_positions(value, name, first)) is not None:
            return real
    if network.kind == "whisper" and getattr(first, "ndim", 0) == 3:
        return real if not (real := _before_silence(first)).all() else None
    return None


def _decoder_mask(inputs: Inputs, labels: Any, network: Network) -> Any:
    """Labels become the decoder's input, as in training, if it has no other."""
    given = inputs.get("decoder_input_ids", inputs.get("decoder_inputs_embeds"))
    mask = inputs.get("decoder_attention_mask")
    if given is None and network.has_decoder and _is_tokens(labels):
        start = torch.full_like(labels[:, :1], network.start_token())
        given = inputs["decoder_input_ids"] = torch.cat([start, labels[:, :-1].clamp(min=0)], 1)
    if mask is None and given is not None:
        if not _is_tokens(labels) or labels.shape != given.shape[:2]:
            return torch.ones(given.shape[:2])
        return (labels != _IGNORED_LABEL).flip(1).cumsum(1).flip(1) > 0
    return mask


def batch_of_call(arguments: Inputs, network: Network, mask: Any = None) -> Batch:
    """`mask` is for pooling, if the model does not take it."""
    if arguments.get("past_key_values") is not None:
        raise ValueError("a pass with past_key_values cannot be recorded; give the whole sequence")
    required = {name for name, p in network.parameters.items() if p.default is p.empty}
    given = {
        key: _as_tensor(value)
        for key, value in arguments.items()
        if value is not None or isinstance(key, int) or key in required
    }
    left_out = {*_LABELS, *(key for key in _MARKS if key not in network.parameters)}
    inputs = {key: value for key, value in given.items() if key not in left_out}
    tensors = {k: v for k, v in inputs.items() if isinstance(v, torch.Tensor) and v.ndim}
    if not tensors:
        return Batch(inputs, None)
    own = (v for k, v in tensors.items() if "mask" not in str(k) and not _is_decoders(k))
    first = next(own, next(iter(tensors.values())))
    masks = {
        MAIN: _main_mask(inputs, first, network) if mask is None else mask,
        DECODER: _decoder_mask(inputs, given.get("labels"), network),
    }
    is_masked = masks[MAIN] is not None or (masks[DECODER] is not None and not masks[DECODER].all())
    is_masked = is_masked or "decoder_attention_mask" in inputs
    if masks[MAIN] is None and _is_tokens(first):
        masks[MAIN] = torch.ones(first.shape)
    tracks = {name: _track(m, inputs, name) for name, m in masks.items() if m is not None}
    if MAIN in tracks:
        tracks[MAIN].marks.update({k: given[k].cpu() for k in (SPECIAL, WORDS) if k in given})
    return Batch(inputs, len(first), tracks, is_masked)


def _pads(real: Any, first: Any) -> bool:
    """For a model that takes no mask, whether this is one all the same, and not some labels."""
    if _is_tokens(first) and real[:, 0].all():
        return True
    is_sequence = _is_tokens(first) or (first.ndim == 3 and first.shape[:2] == real.shape)
    return bool(is_sequence and len(first[~real].unique()) <= 1)


def _of_tuple(items: Sequence[Any], network: Network) -> Batch:
    """The input, perhaps its mask, and then whatever else, such as labels."""
    first, *rest = map(_as_tensor, items)
    if isinstance(first, Mapping):
        return as_batch(first, network)
    names = filter(_MASK.fullmatch, list(network.parameters)[1:])
    name = max(names, key=lambda k: k == "attention_mask" or "pad" in k, default="")
    found = [(item, _real_positions(item, name, first)) for item in rest]
    masks = [(k, real) for k, real in found if real is not None and (name or _pads(real, first))]
    if not masks:
        return batch_of_call({0: first}, network)
    item, real = max(masks, key=lambda mask: bool(mask[1][:, 0].all()))  # not the tokens' types
    return batch_of_call({0: first} | ({name: item} if name else {}), network, real)


def as_batch(given: Any, network: Network) -> Batch:
    """From a tensor, a tuple that starts with the input, or a dict of the model's keywords."""
    if isinstance(given, Batch):
        return given
    if isinstance(given, tuple | list):
        return _of_tuple(given, network)
    if not isinstance(given, Mapping):
        return batch_of_call({0: given}, network)
    marks = {}
    if (encodings := getattr(given, "encodings", None)) and _is_tokens(given.get("input_ids")):
        words = [[-1 if k is None else k for k in text.word_ids] for text in encodings]
        marks = {WORDS: words, SPECIAL: [text.special_tokens_mask for text in encodings]}
        marks = {k: v for k, v in marks.items() if (len(v), len(v[0])) == given["input_ids"].shape}
    return batch_of_call({k: torch.tensor(v) for k, v in marks.items()} | dict(given), network)
