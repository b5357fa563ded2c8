"""Recording a model's layers, against its bare forward passes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness import Peer, Workload
from similis import models

_TARGET = 1 / 1.1
_BATCH = 16


def _bare(model: Any, batches: Callable[[], Any], pooled: Callable[..., Any]) -> NDArray[Any]:
    import torch

    with torch.no_grad():
        return np.concatenate([pooled(model, batch).numpy() for batch in batches()])


def _mean_of_tokens(model: Any, batch: Any) -> Any:
    mask = batch["attention_mask"][..., None]
    return (model(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)


def _texts(count: int) -> Iterator[Workload]:
    import tokenizers
    import transformers

    words = [f"w{k}" for k in range(1000)]
    inner = tokenizers.Tokenizer(tokenizers.models.WordLevel({w: k for k, w in enumerate(words)}))
    inner.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=inner, pad_token="w0")
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(words[1:], rng.integers(8, 25))) for _ in range(count)]
    model = transformers.AutoModel.from_config(transformers.GPT2Config(n_layer=6)).eval()

    def batches() -> Iterator[Any]:
        for start in range(0, count, _BATCH):
            yield tokenizer(texts[start : start + _BATCH], padding=True, return_tensors="pt")

    def ours() -> NDArray[Any]:
        with TemporaryDirectory() as folder:
            out = Path(folder, "layers.safetensors")
            return np.array(
                models.extract(model, texts=texts, preprocess=tokenizer, out=out)["ln_f"]
            )

    bare = Peer(
        "bare forward passes", lambda: _bare(model, batches, _mean_of_tokens), _TARGET, 1e-4
    )
    yield Workload(
        f"`extract` to a file, GPT-2 of 6 blocks, {count} texts", ours, [bare], repeats=3
    )


def _images(count: int) -> Iterator[Workload]:
    import torch
    import torchvision

    model = torchvision.models.resnet18().eval()
    model.fc = torch.nn.Identity()
    batches = torch.rand(count, 3, 224, 224).split(_BATCH)
    yield Workload(
        f"`capture`, ResNet-18's 8 blocks, {count} images",
        lambda: models.capture(model, batches, pool="mean")["layer4.1"],
        [
            Peer(
                "bare forward passes",
                lambda: _bare(model, lambda: batches, type(model).__call__),
                _TARGET,
                1e-4,
            )
        ],
        repeats=3,
    )


def extraction(count: int = 256) -> Iterator[Workload]:
    """With random weights, which take as long as trained ones."""
    import torch

    torch.manual_seed(0)
    yield from _texts(2 * count)
    yield from _images(count)


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [extraction]
