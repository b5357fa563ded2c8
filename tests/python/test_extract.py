"""From models by name and stimuli in files to a file of layers."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import similis
from similis import models

for needed in ("torch", "transformers", "timm", "torchvision", "soundfile"):
    pytest.importorskip(needed)

import PIL.Image  # noqa: E402
import safetensors.torch  # noqa: E402
import soundfile  # noqa: E402
import torch  # noqa: E402

import tiny_models as tiny  # noqa: E402

pytestmark = pytest.mark.usefixtures("in_empty_folder")
PIXELS = {"model": torch.nn.Sequential(torch.nn.Flatten()), "preprocess": tiny.pixels(4)}


@pytest.fixture
def saved(in_empty_folder):
    """Two language models with different tokenizers, and texts."""
    for kind, merged in (("bert", False), ("gpt2", True)):
        tiny.from_config(kind, **tiny.WORDS, max_position_embeddings=20).save_pretrained(kind)
        tiny.tokenizer(merged).save_pretrained(kind)
    Path("texts.txt").write_text("\n".join(tiny.TEXTS), encoding="utf-8")


def test_words_pair_two_tokenizers_and_tokens_do_not(saved, cli):
    for kind in ("bert", "gpt2"):
        for pool in ("words", "tokens"):
            out = f"{kind}-{pool}.safetensors"
            assert (
                cli("extract", kind, "--texts", "texts.txt", "--pool", pool, "--out", out)[0] == 0
            )
    words, tokens = (similis.load(f"gpt2-{k}.safetensors")["h.1"] for k in ("words", "tokens"))
    assert words.samples[:4] == ["a bad cab/0:a", "a bad cab/1:bad", "a bad cab/2:cab", "add/0:add"]
    assert tokens.samples[1:3] == ["a bad cab/1:ba", "a bad cab/2:##d"]
    assert words.design["group"].tolist() == [k for k in tiny.TEXTS for _ in k.split()]
    assert_allclose(words[1], tokens[1:3].mean(0), atol=1e-6)
    files = "bert-words.safetensors", "gpt2-words.safetensors"
    assert cli("compare", *files, "--resamples", 5, "--report", "r.html")[0] == 0
    ending = Path("r.html").read_text(encoding="utf-8").rpartition("<h2>")[2]
    for said in ("h.0, h.1 and ln_f of gpt2", "of bert on 6 texts", "each word", "cka-", "95%"):
        assert said in ending
    status, _, err = cli("compare", "bert-tokens.safetensors", "gpt2-tokens.safetensors")
    assert (status, "matched by label" in err) == (2, True)


def test_flattened_texts_are_filled_up_to_the_longest(saved):
    how = {"texts": "texts.txt", "pool": "flatten", "layers": "ln_f"}
    whole = models.extract("gpt2", **how)["ln_f"]
    for out in (None, "flat.safetensors"):
        assert_allclose(
            models.extract("gpt2", batch_size=2, out=out, **how)["ln_f"], whole, atol=1e-5
        )
    assert whole.shape == (6, 8 * 11)
    assert np.count_nonzero(whole[1]) == 8 * 3


def test_a_table_gives_labels_and_groups_and_cut_texts_are_counted(saved, cli):
    long = "a " * 17 + "bed"
    Path("t.csv").write_text(
        f'id,topic,sentence\ns1,x,"a bee, a cab"\ns2,x,{long}\ns3,y,{"a " * 18}\n', encoding="utf-8"
    )
    status, out, err = cli("extract", "bert", "--texts", "t.csv", "--out", "t.safetensors")
    assert (status, out) == (0, "t.safetensors: 2 layers of 3 samples\n")
    assert "1 of 3 texts was cut to the model's 20 tokens: 's2'" in err
    rows = similis.load("t.safetensors")["encoder.layer.1"]
    assert (rows.samples, rows.design["topic"].tolist()) == (["s1", "s2", "s3"], ["x", "x", "y"])
    assert_allclose(
        rows[0], models.extract("bert", texts=["a bee, a cab"])["encoder.layer.1"][0], atol=1e-5
    )
    words = models.extract("bert", texts={"long": long}, pool="words")["encoder.layer.1"]
    assert words.samples[-1] == "long/16:a"
    with pytest.raises(ValueError, match="'topic' repeats 'x'"):
        models.extract("bert", texts="t.csv", label_column="topic")
    Path("t.csv").write_text("left,right\na,b\n", encoding="utf-8")
    with pytest.raises(ValueError, match="--text-column"):
        models.extract("bert", texts="t.csv")


def test_layers_are_listed_and_pooled_by_layer_on_the_command_line(saved, cli):
    listed = json.loads(
        cli("extract", "gpt2", "--list-layers", "--texts", "texts.txt", "--json")[1]
    )
    assert {"name": "h.0.mlp.c_fc", "shape": [6, 32], "is_default": False} in listed["layers"]
    lines = cli("extract", "gpt2", "--list-layers")[1].splitlines()
    assert [line.split()[0] for line in lines if line.endswith("yes")] == ["h.0", "h.1", "ln_f"]
    flags = "--texts texts.txt --pool last --pool-layer h.*=first --out o.safetensors"
    assert cli("extract", "gpt2", *flags.split())[0] == 0
    for layer, pool in (("h.1", "first"), ("ln_f", "last")):
        expected = models.extract("gpt2", texts="texts.txt", pool=pool)[layer]
        assert_array_equal(similis.load("o.safetensors")[layer], expected)


def test_images_are_read_undamaged_and_hidden_ones_skipped():
    grey = np.arange(16, dtype=np.uint8).reshape(4, 4) * 17
    for folder in ("in/.cache", "in/sub", "in/folder.png"):
        Path(folder).mkdir(parents=True)
    for name in ("8.png", ".hidden.png", ".cache/old.png"):
        PIL.Image.fromarray(grey).save(f"in/{name}")
    PIL.Image.fromarray(grey.astype(np.uint16) * 257).save("in/16.png")
    PIL.Image.fromarray(grey.astype(np.float32) / 255).save("in/32.tif")
    PIL.Image.fromarray(np.dstack([0 * grey, 255 - grey])).save("in/sub/alpha.png")
    rows = models.extract(images="in", **PIXELS)["0"]
    assert rows.samples == ["8.png", "16.png", "32.tif", "sub/alpha.png"]
    assert_allclose(rows, np.tile(grey.ravel() / 255, (4, 3)), atol=1e-6)


def test_audio_of_any_rate_gives_the_same_and_long_clips_are_counted():
    Path("in").mkdir()
    for rate, seconds in ((16000, 0.5), (44100, 0.5), (48000, 1.5)):
        time = np.arange(int(rate * seconds)) / rate
        tone = np.sin(2 * np.pi * 440 * time) * np.hanning(len(time)) / 2
        soundfile.write(
            f"in/{rate}.wav", np.c_[tone, tone] if rate > 16000 else tone, rate, "FLOAT"
        )
    model = tiny.from_config("whisper", **tiny.WHISPER)
    with pytest.warns(
        similis.SkippedWarning, match="1 of 3 audio clips was cut to the model's 1 s"
    ):
        rows = models.extract(model, audio="in", preprocess=tiny.whisper_features())["layers.1"]
    assert_allclose(rows[1], rows[0], atol=1e-2 * abs(rows[0]).max())
    assert abs(rows[2] - rows[0]).max() > 10 * abs(rows[1] - rows[0]).max()


@pytest.mark.parametrize("library", ["timm", "torchvision"])
def test_a_model_by_name_takes_a_checkpoint_and_its_own_preprocessing(library):
    tiny.write_stimuli(Path())
    if library == "timm":
        name, layer, model = (
            "test_resnet",
            "layer1.0",
            tiny.timm.create_model("test_resnet", num_classes=3),
        )
        prepare = tiny.timm.data.create_transform(**tiny.timm.data.resolve_model_data_config(model))
    else:
        name, layer, model = "squeezenet1_1", "features.3", tiny.nets.squeezenet1_1(num_classes=3)
        prepare = tiny.nets.SqueezeNet1_1_Weights.DEFAULT.transforms()
    torch.save({"state_dict": {f"module.{k}": v for k, v in model.state_dict().items()}}, "w.pt")
    how = {"images": ["images/0.png"], "layers": layer}
    expected = models.extract(model, preprocess=prepare, **how)[layer]
    assert_array_equal(models.extract(f"{library}/{name}", weights="w.pt", **how)[layer], expected)
    with pytest.raises(ValueError, match="takes images, so it cannot read texts"):
        models.extract(f"{library}/{name}", weights="w.pt", texts=["a"])


def test_a_zoo_takes_files_of_weights(saved):
    for seed in range(2):
        model = tiny.from_config("bert", **tiny.WORDS, max_position_embeddings=20)
        torch.nn.init.normal_(model.encoder.layer[1].output.dense.weight, std=5 * seed)
        torch.save({f"bert.{k}": v for k, v in model.state_dict().items()}, f"{seed}.pt")
    found = models.zoo(["0.pt", "1.pt"], architecture="bert", texts="texts.txt")
    same, changed = np.diag(found.layers.values[0], 2)
    assert same == pytest.approx(1)
    assert changed < 0.99
    assert "bert with the weights 0.pt and bert with the weights 1.pt" in found.methods()
    with pytest.raises(ValueError, match="--architecture"):
        models.zoo(["0.pt", "1.pt"], texts="texts.txt")


def test_layers_that_would_be_random_are_refused(saved):
    stored = safetensors.torch.load(Path("bert/model.safetensors").read_bytes())
    kept = {k: v for k, v in stored.items() if "layer.1" not in k}
    safetensors.torch.save_file(kept, "bert/model.safetensors")
    assert models.extract("bert", texts=["a"], layers="encoder.layer.0")
    with pytest.raises(ValueError, match="would be random"):
        models.extract("bert", texts=["a"])


def test_rows_stream_to_the_file_and_a_failure_leaves_none():
    PIL.Image.new("RGB", (4, 4), "red").save("a.png")
    Path("broken.png").write_text("no image", encoding="utf-8")
    how = PIXELS | {"preprocess": tiny.pixels(128), "batch_size": 2, "out": "o.safetensors"}
    with pytest.raises(ValueError, match=r"cannot read broken\.png"):
        models.extract(images=["a.png"] * 4 + ["broken.png"], **how)
    assert sorted(path.name for path in Path().iterdir()) == ["a.png", "broken.png"]
    done = []
    tracemalloc.start()
    try:
        layers = models.extract(images=["a.png"] * 60, progress=done.append, **how)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < Path("o.safetensors").stat().st_size / 4
    assert (len(done), done[-1]) == (30, 1)
    assert_array_equal(safetensors.torch.load_file("o.safetensors")["0"], layers["0"])


def test_a_zoo_runs_its_models(saved, cli):
    status, out, _ = cli("zoo", "bert", "gpt2", "--texts", "texts.txt", "--pool", "words", "--json")
    layers = [models.extract(k, texts="texts.txt", pool="words") for k in ("bert", "gpt2")]
    grid = similis.pairwise(*layers).values[0]
    assert status == 0
    expected = (grid.max(0).mean() + grid.max(1).mean()) / 2
    assert json.loads(out)["values"][0][0][1] == pytest.approx(expected, abs=1e-5)
    assert "of gpt2 on 6 texts" in json.loads(out)["methods"]


@pytest.mark.parametrize("pool", ["mean", "first", "last"])
def test_texts_of_like_length_run_together_and_keep_their_rows(pool):
    transformers = pytest.importorskip("transformers")
    from tokenizers.pre_tokenizers import ByteLevel

    vocabulary = {byte: k for k, byte in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = transformers.GPT2Tokenizer(vocab=vocabulary, merges=[])
    sizes = transformers.GPT2Config(vocab_size=257, n_embd=8, n_head=1, n_layer=1)
    model, shapes = transformers.GPT2Model(sizes).eval(), []
    texts = ["abcdefghi"[:length] for length in (2, 9, 3, 8, 1)]
    with torch.no_grad():
        alone = [model(**tokenizer(t, return_tensors="pt")).last_hidden_state[0] for t in texts]
    expected = [{"mean": x.mean(0), "first": x[0], "last": x[-1]}[pool] for x in alone]
    model.wte.register_forward_pre_hook(lambda _, given: shapes.append(tuple(given[0].shape)))
    layers = similis.models.extract(
        model, texts=texts, preprocess=tokenizer, pool=pool, batch_size=2
    )
    np.testing.assert_allclose(layers["ln_f"], torch.stack(expected), atol=1e-5)
    assert shapes[-3:] == [(2, 9), (2, 3), (1, 1)]


def test_what_extract_cannot_prepare_is_referred_to_capture():
    with pytest.raises(ValueError, match=r"paths of files, not Tensor.*capture"):
        models.extract(images=torch.rand(2, 3, 4, 4), **PIXELS)
    with pytest.raises(ValueError, match=r"must be a Hugging Face tokenizer.*capture"):
        models.extract(texts=["a text"], **PIXELS)
