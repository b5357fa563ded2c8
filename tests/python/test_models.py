"""Capturing and comparing PyTorch models."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import similis
from similis import models

torch = pytest.importorskip("torch")
nn = torch.nn


class Tokens(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(9, 4)
        self.blocks = nn.ModuleList(nn.Linear(4, 4) for _ in range(2))

    def forward(self, input_ids, attention_mask):
        return self.blocks[1](self.blocks[0](self.embedding(input_ids)))


def network(seed):
    torch.manual_seed(seed)
    return nn.Sequential(
        nn.Linear(5, 6), nn.ReLU(inplace=True), nn.Dropout(), nn.Linear(6, 3)
    ).double()


def test_layers_are_copied_in_evaluation_mode_and_the_model_is_left_as_it_was():
    model, X = network(0), torch.randn(10, 5, requires_grad=True)
    model[3].eval()
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(X, torch.arange(10)), 4)
    found = models.capture(model, loader)
    np.testing.assert_allclose(found["0"], model[0](X.double()).detach(), atol=1e-15)
    np.testing.assert_array_equal(found["2"], found["0"].clip(0))
    with pytest.raises(RuntimeError):
        models.capture(model, [X[:, :2]])
    assert [module.training for module in model.modules()] == [True] * 4 + [False]
    assert not any(module._forward_hooks for module in model.modules())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_pooling_honours_padding_on_either_side(dtype):
    model = Tokens().to(dtype)
    batch = {
        "input_ids": torch.tensor([[1, 2, 3, 0], [0, 0, 4, 5]]),
        "attention_mask": torch.tensor([[1, 1, 1, 0], [0, 0, 1, 1]]),
    }
    table = model.embedding.weight.detach().float().numpy()
    expected = {
        None: [table[1:4].mean(0), table[4:6].mean(0)],
        "first": table[[1, 4]],
        "last": table[[3, 5]],
        "flatten": [[*table[1:4].flat, 0, 0, 0, 0], [0] * 8 + [*table[4:6].flat]],
    }
    for pool, rows in expected.items():
        np.testing.assert_allclose(
            models.capture(model, [batch], "embedding", pool=pool)["embedding"], rows, atol=1e-6
        )
    assert (
        list(models.capture(model, batch))
        == list(models.capture(model, batch, "blocks.*"))
        == ["blocks.0", "blocks.1"]
    )


def test_images_keep_their_channels():
    model, images = nn.Sequential(nn.Conv2d(3, 5, 2)), torch.randn(4, 3, 6, 6)
    np.testing.assert_allclose(
        models.capture(model, images, pool="mean")["0"],
        model(images).mean((2, 3)).detach(),
        atol=1e-6,
    )
    assert models.capture(model, images)["0"].shape == (4, 125)


def test_a_layer_that_would_capture_nothing_or_twice_is_an_error():
    batch = {"input_ids": torch.ones(2, 3, dtype=int), "attention_mask": torch.ones(2, 3)}
    with pytest.raises(ValueError, match="no layer 'embeding'; the nearest are embedding"):
        models.capture(Tokens(), batch, ["embeding"])
    with pytest.raises(ValueError, match="'blocks' does not run"):
        models.capture(Tokens(), batch, "blocks")
    with pytest.raises(ValueError, match="more than once"):
        models.capture(nn.Sequential(*[nn.ReLU()] * 2), torch.ones(2, 2))


@pytest.mark.parametrize(
    ("measures", "limit"),
    [(["cka-hsic=song", "cca"], None), (["cka", "rsa-rdm=squared_euclidean-compare=cosine"], 3e5)],
    ids=["accumulated", "spilled"],
)
@pytest.mark.parametrize("rows", [66, 1000])
def test_batches_give_the_score_of_all_samples(measures, limit, rows):
    a, b, X = network(0), network(1), torch.randn(rows, 5)
    loader = torch.utils.data.DataLoader(X, 32, shuffle=True)
    found = models.compare(a, b, loader, measures, layers=["1", "3"], memory_limit=limit)
    expected = similis.pairwise(
        *(models.capture(model, X, ["1", "3"]) for model in (a, b)), measures
    )
    assert (found.rows, found.measures) == (expected.rows, expected.measures)
    np.testing.assert_allclose(found.values, expected.values, atol=1e-10)


def test_extract_reads_images_with_a_local_model(cli):
    transformers, image = (pytest.importorskip(name) for name in ("transformers", "PIL.Image"))
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_attention_heads": 1,
        "num_hidden_layers": 11,
    }
    transformers.ViTModel(
        transformers.ViTConfig(image_size=8, patch_size=4, **sizes)
    ).save_pretrained("vit")
    Path("vit/preprocessor_config.json").write_text(
        json.dumps({"image_processor_type": "ViTImageProcessor", "size": {"height": 8, "width": 8}})
    )
    Path("images").mkdir()
    for k in (10, 2, 1):
        image.new("L", (9, 9), 20 * k).save(f"images/{k}.png")
    assert (
        cli("extract", "vit", "--images", "images", "--out", "vit.safetensors", "--pool", "first")[
            0
        ]
        == 0
    )
    assert Path("vit.safetensors").stat().st_mode == Path("images/1.png").stat().st_mode
    layers = similis.load("vit.safetensors")
    assert [name.split(".")[-1] for name in layers] == [*map(str, range(11)), "layernorm"]
    assert {(rows.shape, *rows.samples) for rows in layers.values()} == {
        ((3, 8), "1.png", "2.png", "10.png")
    }
    assert cli("extract", "vit", "--texts", "vit/config.json", "--out", "a.safetensors")[0] == 2


@pytest.mark.skipif(
    not os.environ.get("SIMILIS_MODEL_HUB"), reason="set SIMILIS_MODEL_HUB to download"
)
def test_a_real_model_gives_the_same_layers_however_it_is_batched(cli):
    sentences = (Path(__file__).parents[2] / "examples/sentences.txt").read_text().splitlines()[:24]
    for name, (texts, size) in {"a": (sentences, 1), "b": (sentences[::-1], 24)}.items():
        Path("texts.txt").write_text("\n".join(texts))
        status, _, err = cli(
            "extract",
            "distilbert/distilgpt2",
            "--texts",
            "texts.txt",
            "--out",
            f"{name}.safetensors",
            "--batch-size",
            size,
        )
        assert status == 0, err
    scores = similis.pairwise(
        similis.load("a.safetensors"), similis.load("b.safetensors"), "cosine"
    )
    assert scores.rows == [*(f"h.{k}" for k in range(6)), "ln_f"]
    np.testing.assert_allclose(np.diag(scores["cosine"]), 1, atol=1e-6)
