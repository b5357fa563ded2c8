"""Masks, axes, pairing and pooling of a user's own batches, and recording during training."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose

import similis
from conftest import notes
from similis import models

for needed in ("torch", "transformers", "timm", "torchvision", "soundfile"):
    pytest.importorskip(needed)

import torch  # noqa: E402
from torch import nn  # noqa: E402
from torch.utils.checkpoint import checkpoint  # noqa: E402
from torch.utils.data import DataLoader, TensorDataset  # noqa: E402

import tiny_models as tiny  # noqa: E402


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture
def bert():
    return tiny.from_config("bert", **tiny.WORDS)


@pytest.fixture
def tokens():
    return tiny.tokenizer()(tiny.TEXTS, padding=True, return_tensors="pt")


def hooked(model, layer, *arguments, **keywords):
    seen = []
    with model.get_submodule(layer).register_forward_hook(lambda *call: seen.append(call[2])):
        model(*arguments, **keywords)
    return (seen[0][0] if isinstance(seen[0], tuple) else seen[0]).detach()


def alone(model, layer, ids, mask):
    return [
        hooked(model, layer, row[real.bool()][None])[0] for row, real in zip(ids, mask, strict=True)
    ]


def recorded(model, batch, layers, **how):
    with models.record(model, layers, **how) as found:
        model(**batch)
    return found


@pytest.mark.parametrize("take", [models.capture, recorded])
@pytest.mark.parametrize("given", ["mask", "labels"])
def test_a_decoder_is_pooled_over_its_own_positions_even_of_the_same_length(take, given):
    config = tiny.hf.T5Config(**tiny.T5, decoder_start_token_id=0)
    model = tiny.hf.T5ForConditionalGeneration(config).eval()
    ids, labels = torch.randint(1, 20, (2, 3, 5))
    lengths = [(5, 2), (2, 5), (3, 4)]
    mask, own = (
        torch.arange(5) < torch.tensor(side)[:, None] for side in zip(*lengths, strict=True)
    )
    shifted = model._shift_right(labels)
    batch = {"input_ids": ids, "attention_mask": mask} | (
        {"decoder_input_ids": shifted, "decoder_attention_mask": own}
        if given == "mask"
        else {"labels": labels.masked_fill(~own, -100)}
    )
    found = take(model, batch, None)
    assert len(found) == 6
    for layer in found:
        for k, (a, b) in enumerate(lengths):
            one = {"input_ids": ids[k : k + 1, :a], "decoder_input_ids": shifted[k : k + 1, :b]}
            assert_allclose(found[layer][k], hooked(model, layer, **one)[0].mean(0), atol=1e-4)
    encoder = models.capture(model, {"input_ids": ids, "attention_mask": mask})
    assert list(encoder) == ["encoder.block.0", "encoder.block.1", "encoder.final_layer_norm"]


def test_a_tuple_may_hold_the_mask_but_labels_are_none(bert, tokens):
    ids, mask = tokens["input_ids"], tokens["attention_mask"]
    expected = [rows.mean(0) for rows in alone(bert, "encoder.layer.1", ids, mask)]
    loader = DataLoader(TensorDataset(ids, mask, torch.arange(len(ids))), 4)
    assert_allclose(models.capture(bert, loader)["encoder.layer.1"], expected, atol=1e-5)
    tags = torch.randint(0, 2, ids.shape)
    assert models.capture(bert, [(ids, tags)])["encoder.layer.1"].shape == (6, 8 * ids.shape[1])


def test_other_masks_and_labels_are_not_taken_for_padding():
    class Tagger(nn.Linear):
        def forward(self, x, loss_mask=None):
            return super().forward(x)

    model, x = Tagger(2, 3), torch.randn(3, 4, 2)
    late = torch.arange(4) >= torch.tensor([0, 1, 2])[:, None]
    for batch in ({"x": x, "loss_mask": late}, [(x, late)]):
        assert_allclose(
            models.capture(model, batch, pool="mean")[""], model(x).detach().mean(1), atol=1e-6
        )
    assert_allclose(recorded(model, {"x": x}, None)[""], model(x).detach().flatten(1))


def test_padding_on_the_left_changes_nothing():
    model = tiny.from_config("gpt2", **tiny.WORDS)
    batch = tiny.tokenizer()(tiny.TEXTS, padding=True, padding_side="left", return_tensors="pt")
    expected = [rows[-1] for rows in alone(model, "h.1", *batch.values())]
    assert_allclose(models.capture(model, batch, pool="last")["h.1"], expected, atol=1e-5)


def test_pytorchs_own_encoder_and_its_inverted_mask():
    layer = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)
    model, x = nn.TransformerEncoder(layer, 2).eval(), torch.randn(4, 4, 4)
    padding = torch.arange(4) >= torch.tensor([4, 1, 3, 2])[:, None]
    expected = [rows.mean(0) for rows in alone(model, "layers.1", x, ~padding)]
    for batch in ({"src": x, "src_key_padding_mask": padding}, [(x, padding)]):
        assert_allclose(models.capture(model, batch)["layers.1"], expected, atol=1e-5)


@pytest.mark.parametrize("has_mask", [True, False])
def test_whole_whisper_leaves_out_the_padding_of_short_clips(has_mask):
    model = tiny.from_config("whisper", **tiny.WHISPER)
    clips = [np.random.default_rng(0).normal(size=n) for n in (3200, 6400)]
    how = {"sampling_rate": 16000, "return_tensors": "pt", "return_attention_mask": has_mask}
    batch = tiny.whisper_features()(clips, **how)
    with notes() as said:
        found = models.capture(model, batch, pool="tokens")
    whole = hooked(model.encoder, "layers.1", batch["input_features"])
    extra = 0 if has_mask else 1  # the frames whose windows reach back into the sound
    assert_allclose(
        found["encoder.layers.1"],
        torch.cat([whole[0, : 10 + extra], whole[1, : 20 + extra]]),
        atol=1e-6,
    )
    assert len(said) == extra


@pytest.mark.parametrize("take", [models.capture, recorded])
def test_wav2vec2_with_its_mask(take):
    model = tiny.from_config("wav2vec2", **tiny.WAVES, feat_extract_norm="layer")
    sound, mask = torch.randn(3, 400), torch.arange(400) < torch.tensor([400, 123, 250])[:, None]
    found = take(model, {"input_values": sound, "attention_mask": mask}, None)
    for layer, axis in (("feature_extractor.conv_layers.0", 1), ("encoder.layers.1", 0)):
        expected = [rows.mean(axis) for rows in alone(model, layer, sound, mask)]
        assert_allclose(found[layer], expected, atol=1e-4)


class SequenceFirst(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn, self.folded = nn.GRU(5, 3), nn.Linear(3, 3)

    def forward(self, x):
        return self.folded(self.rnn(x.transpose(0, 1))[0].transpose(0, 1).flatten(0, 1))


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.filterwarnings("error::similis.InputWarning")
def test_axes_are_found_where_length_width_and_batch_size_are_equal(size):
    model, x = SequenceFirst(), torch.randn(6, 3, 5)
    found = models.capture(model, x.split(size), pool="mean")
    assert_allclose(found["rnn"], hooked(model, "rnn", x).mean(0), atol=1e-6)
    assert_allclose(found["folded"], model(x).detach().view(6, 3, 3).mean(1), atol=1e-6)
    stated = models.capture(model, x.split(size), "rnn", pool="mean", feature_axis={"rnn": 0})
    assert_allclose(stated["rnn"], hooked(model, "rnn", x).mean(2).T, atol=1e-6)


def test_what_a_probe_cannot_settle_is_said():
    with pytest.warns(similis.InputWarning, match="feature_axis settles it"):
        models.capture(nn.Sequential(nn.ReLU()), torch.randn(4, 3, 5), pool="mean")
    with pytest.warns(UserWarning, match="depends on the rest of its batch"):
        models.capture(nn.Sequential(nn.GRU(5, 3)), torch.randn(4, 3, 5))


def test_a_random_model_repeats_itself_and_leaves_the_generator_alone():
    class Noisy(nn.Module):
        def forward(self, x):
            return x + torch.randn_like(x)

    x = torch.zeros(4, 3).split(2)
    before = torch.get_rng_state()
    with pytest.warns(UserWarning, match="or on chance"):
        a, b, c = (models.capture(Noisy(), x, seed=seed)[""] for seed in (0, 0, 5))
    assert (a == b).all()
    assert (a != c).all()
    assert (a[:2] != a[2:]).all()
    assert torch.equal(before, torch.get_rng_state())


def test_shuffling_loaders_pair_their_rows_or_are_refused():
    model, x = nn.Sequential(nn.Linear(5, 4)), torch.randn(50, 5)
    a, b = (DataLoader(x, 8, shuffle=True) for _ in range(2))
    assert models.compare(model, model, a, batches_b=b).values.item() == pytest.approx(1)
    assert_allclose(models.capture(model, a)["0"], model(x).detach(), atol=1e-6)
    with pytest.raises(ValueError, match="different orders"):
        models.compare(model, model, iter(a), batches_b=iter(b))


def test_ids_go_only_to_models_of_one_vocabulary(bert, tokens, tmp_path):
    larger = tiny.from_config("bert", **tiny.WORDS | {"vocab_size": 30})
    with pytest.raises(ValueError, match="vocabularies differ"):
        models.compare(bert, larger, tokens)
    assert models.compare(bert, larger, tokens, batches_b=tokens).values.shape == (1, 2, 2)
    twin = copy.deepcopy(bert)
    for model, merged in ((bert, False), (twin, True)):
        model.name_or_path = str(tmp_path / str(merged))
        tiny.tokenizer(merged).save_pretrained(model.name_or_path)
    with pytest.raises(ValueError, match="vocabularies differ"):
        models.compare(bert, twin, tokens)


@pytest.mark.parametrize("wrap", ["whole", "blocks", "in place", "parallel"])
def test_wrappers_change_neither_names_nor_rows(bert, tokens, wrap):
    expected = models.capture(bert, tokens)
    if wrap == "blocks":
        bert.encoder.layer[1] = torch.compile(bert.encoder.layer[1], backend="eager")
    if wrap == "in place":
        bert.compile(backend="eager")
    wrapped = {
        "whole": lambda: torch.compile(bert, backend="eager"),
        "parallel": lambda: nn.DataParallel(bert),
    }
    model = wrapped.get(wrap, lambda: bert)()
    for found in (models.capture(model, tokens), recorded(model, tokens, None)):
        assert list(found) == list(expected)
        assert_allclose(found["encoder.layer.1"], expected["encoder.layer.1"], atol=1e-6)
    if wrap == "parallel":
        assert list(models.capture(model, tokens, "module.encoder.layer.0")) == [
            "module.encoder.layer.0"
        ]


def test_pooling_by_layer_by_function_and_without_special_tokens(bert, tokens):
    first, second = (alone(bert, f"encoder.layer.{k}", *tokens.values()) for k in range(2))
    pool = {"encoder.layer.*": lambda x: x.amax(1), "encoder.layer.0": "first"}
    found = models.capture(bert, tokens, pool=pool, special_tokens=False)
    assert_allclose(found["encoder.layer.0"], [rows[1] for rows in first], atol=1e-5)
    assert_allclose(found["encoder.layer.1"], [rows[1:-1].amax(0) for rows in second], atol=1e-5)
    summed = models.capture(bert, tokens, pool=lambda x, mask: (x * mask[..., None]).sum(1))
    assert_allclose(summed["encoder.layer.1"], [rows.sum(0) for rows in second], atol=1e-4)
    scores = models.compare(bert, bert, tokens, "cosine", pool_a="first", pool_b="last")
    ends = [torch.stack([rows[k] for rows in second]) for k in (0, -1)]
    assert scores.values[0, 1, 1] == pytest.approx(similis.compare(*ends, "cosine"), abs=1e-5)
    with pytest.raises(ValueError, match="return_special_tokens_mask"):
        models.capture(bert, dict(tokens), special_tokens=False)
    with pytest.raises(ValueError, match=r"'encoder\.lyr' is none of the layers"):
        models.capture(bert, tokens, pool={"encoder.lyr": "mean"})


def test_class_and_register_tokens_are_special():
    sizes = {"img_size": 16, "patch_size": 8, "embed_dim": 8, "num_heads": 1, "depth": 1}
    model, x = (
        tiny.timm.models.VisionTransformer(**sizes, reg_tokens=2).eval(),
        torch.randn(3, 3, 16, 16),
    )
    found = models.capture(model, x, ["patch_embed", "norm"], pool="mean", special_tokens=False)
    assert_allclose(found["norm"], hooked(model, "norm", x)[:, 3:].mean(1), atol=1e-6)
    assert_allclose(found["patch_embed"], hooked(model, "patch_embed", x).mean(1), atol=1e-6)


def test_tokens_are_grouped_by_their_text_in_every_test(bert, tokens):
    layers = models.capture(bert, tokens, pool="tokens")
    groups = np.arange(6).repeat(tokens["attention_mask"].sum(1))
    a, b = layers.values()
    assert a.design["group"].tolist() == list(map(str, groups))
    expected = similis.interval(np.asarray(a), np.asarray(b), groups=groups, resamples=9)
    assert similis.interval(a, b, resamples=9).low == expected.low
    assert models.compare(bert, bert, tokens, pool="tokens", resamples=9).low[
        0, 0, 1
    ] == pytest.approx(expected.low)


def train(model, batches):
    torch.manual_seed(1)
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    outputs = []
    for x in batches:
        with torch.autocast("cpu", torch.bfloat16):
            outputs.append(model(x))
        outputs[-1].float().square().mean().backward()
        optimizer.step()
    return torch.cat(outputs).detach().float()


def test_recording_sees_the_users_passes_and_changes_nothing():
    model = nn.Sequential(nn.Linear(4, 6), nn.BatchNorm1d(6), nn.Dropout(), nn.Linear(6, 2))
    twin, batches = copy.deepcopy(model), torch.randn(3, 5, 4)
    with models.record(model) as layers:
        outputs = train(model, batches[:2])
        assert layers["0"].shape == (10, 6)
        last = model(batches[2]).detach()
    assert torch.equal(train(twin, batches[:2]), outputs)
    assert torch.equal(twin(batches[2]), last)
    assert_allclose(layers.take()["3"], torch.cat([outputs, last]))
    assert not any(m._forward_hooks or m._forward_pre_hooks for m in model.modules())
    with pytest.raises(ValueError, match="no pass has been recorded"):
        layers.take()


def test_recorded_tensors_can_carry_a_loss_through_a_checkpoint(bert, tokens):
    plain = bert.encoder.forward
    bert.encoder.forward = lambda *given, **more: checkpoint(
        plain, *given, use_reentrant=False, **more
    )
    with models.record(bert, "encoder.layer.0", gradients=True) as layers:
        bert(**tokens)
        layers.take()["encoder.layer.0"][:, 0].sum().backward()
        assert not layers
    assert bert.embeddings.word_embeddings.weight.grad.abs().sum() > 0


@pytest.mark.parametrize("rows", [20, 400], ids=["kept", "accumulated"])
def test_a_diverged_layer_of_a_model_gives_nan_cells(rows):
    model, x = nn.Sequential(nn.Linear(4, 3), nn.Linear(3, 2)), torch.randn(rows, 4).split(10)
    broken = copy.deepcopy(model)
    nn.init.constant_(broken[1].weight, float("inf"))
    with pytest.raises(ValueError, match="holds"):
        models.compare(model, broken, x)
    with pytest.warns(similis.UndefinedWarning, match="'1' has diverged"):
        scores = models.compare(model, broken, x, diverged="nan")
    assert np.isnan(scores.values[0]).tolist() == [[False, True]] * 2
    assert scores.values[0, 0, 0] == pytest.approx(1)


@pytest.mark.parametrize(
    ("layer", "shape"),
    [(nn.Linear(8, 8), (8,)), (nn.Conv1d(3, 3, 3), (3, 8)), (nn.Conv2d(3, 3, 3), (3, 8, 8))],
)
def test_single_samples_do_not_pass_for_batches(layer, shape):
    """These layers keep the size of the first axis, so each channel would make a row."""
    model, samples = nn.Sequential(layer, nn.ReLU()), torch.randn(20, *shape)
    for lone in (TensorDataset(samples, torch.arange(20)), list(samples)):
        with pytest.raises(ValueError, match=r"as a single sample.*DataLoader"):
            models.capture(model, lone)
    with pytest.raises(ValueError, match="as a single sample"), models.record(model):
        model(samples[0])
    assert len(models.capture(model, samples.split(1))["1"]) == 20


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"layers": 0}, "by its name.*not as int"),
        ({"layers": ["0", nn.ReLU()]}, "by its name.*not as ReLU"),
        ({"batches": "photos"}, "not 'photos'; similis.models.extract reads"),
    ],
)
def test_a_wrong_kind_of_argument_is_explained(given, message):
    with pytest.raises(ValueError, match=message):
        models.capture(nn.Sequential(nn.Linear(4, 3)), **{"batches": torch.rand(5, 4)} | given)
