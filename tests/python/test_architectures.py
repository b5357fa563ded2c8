"""Extraction against a plain hook on one sample at a time, for many architectures."""

import collections
import re

import numpy as np
import pytest

import similis

for needed in ("torch", "transformers", "timm", "torchvision", "soundfile"):
    pytest.importorskip(needed)

import PIL.Image  # noqa: E402
import soundfile  # noqa: E402
import torch  # noqa: E402

from tiny_models import CASES, TEXTS, write_stimuli  # noqa: E402

pytestmark = pytest.mark.filterwarnings("error::UserWarning:test_architectures")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_stimuli(found := tmp_path_factory.mktemp("stimuli"))
    return found


def samples(name, case, folder):
    """For each, the model's arguments and keywords, and how many positions are real."""
    prepare = case.preprocess()
    if case.stimuli == "texts":
        for text in TEXTS:
            ids = prepare(text, return_tensors="pt")["input_ids"]
            missing = (24 - ids.shape[1]) * (name == "siglip text")
            yield [torch.nn.functional.pad(ids, (0, missing))], {}, ids.shape[1]
    for path in sorted(folder.glob(f"{case.stimuli}/*")):
        if case.stimuli == "audio":
            sound = soundfile.read(path, dtype="float32")[0]
            real = -(-len(sound) // 320) if name == "whisper" else None
            yield [], prepare(sound, sampling_rate=16000, return_tensors="pt"), real
            continue
        with PIL.Image.open(path) as image:
            if hasattr(prepare, "model_input_names"):
                yield [], prepare(images=image, return_tensors="pt"), None
            else:
                yield [prepare(image)[None]], {}, None


def by_plain_hooks(name, case, model, layers, folder):
    """For each layer and sample, positions × features."""
    model, outputs = case.part(model).eval(), collections.defaultdict(list)
    if name == "vit_mae":
        model.config.mask_ratio = 0.0
    for module in {layer.partition("#")[0] for layer in layers}:
        model.get_submodule(module).register_forward_hook(
            lambda _, __, out, module=module: outputs[module].append(
                (out[0] if isinstance(out, tuple) else out).clone()
            )
        )
    found = collections.defaultdict(list)
    for arguments, keywords, real in samples(name, case, folder):
        outputs.clear()
        in_order = {"noise": torch.arange(16.0)[None]} if name == "vit_mae" else {}
        with torch.no_grad():
            getattr(model, case.entry)(*arguments, **keywords, **in_order)
        for layer in layers:
            module, _, call = layer.partition("#")
            output = outputs[module][int(call or 0)].movedim(case.batch_axis, 0)
            output = output.movedim(case.feature_axis(layer), -1)
            found[layer].append(output.reshape(-1, output.shape[-1])[:real].numpy())
    return found


@pytest.mark.parametrize("name", CASES)
def test_extraction_equals_a_plain_hook(name, folder):
    torch.manual_seed(0)
    case = CASES[name]
    model, prepare = case.build(), case.preprocess()
    stimuli = {case.stimuli: TEXTS if case.stimuli == "texts" else folder / case.stimuli}
    means, again, alone, tokens = (
        similis.models.extract(model, preprocess=prepare, batch_size=size, pool=pool, **stimuli)
        for size, pool in [(4, "mean"), (4, "mean"), (1, "mean"), (8, "tokens")]
    )
    counts = {k: sum(bool(re.fullmatch(k, layer)) for layer in means) for k in case.layers}
    assert counts == {pattern: count for pattern, (count, _) in case.layers.items()}, list(means)
    assert len(means) == sum(counts.values()), list(means)
    for layer, expected in by_plain_hooks(name, case, model, list(means), folder).items():
        close = {"rtol": 0, "atol": 2e-5 * np.abs(np.concatenate(expected)).max(), "err_msg": layer}
        np.testing.assert_array_equal(again[layer], means[layer])
        for found in (means, alone):
            np.testing.assert_allclose(found[layer], [rows.mean(0) for rows in expected], **close)
        np.testing.assert_allclose(tokens[layer], np.concatenate(expected), **close)
