"""Tiny random models of many architectures, with their stimuli and the truth about their layers."""

import dataclasses
import re
from collections.abc import Callable

import numpy as np
import PIL.Image
import soundfile
import timm
import tokenizers
import torch
import torchvision
import transformers as hf

TEXTS = ["a bad cab", "add", "be a dead bee, ace", "cede bad", "dab a bead", "ebb"]
SIZES = {
    "hidden_size": 8,
    "intermediate_size": 12,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
}
WORDS = SIZES | {"vocab_size": 20, "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
SEQ2SEQ = {"vocab_size": 20, "d_model": 8, "pad_token_id": 0, "decoder_start_token_id": 2} | {
    f"{side}_{key}": size
    for side in ("encoder", "decoder")
    for key, size in (("layers", 2), ("attention_heads", 2), ("ffn_dim", 12))
}
T5 = {"vocab_size": 20, "d_model": 8, "d_kv": 4, "d_ff": 12, "num_layers": 2, "num_heads": 2}
PATCHES = SIZES | {"image_size": 16, "patch_size": 4}
WAVES = SIZES | {"conv_dim": (6, 6), "conv_kernel": (10, 3), "conv_stride": (5, 2)}
WAVES |= {"num_conv_pos_embeddings": 4, "num_conv_pos_embedding_groups": 2}
WHISPER = SEQ2SEQ | {"num_mel_bins": 10, "max_source_positions": 50, "bos_token_id": 2}
WHISPER |= {"eos_token_id": 3, "suppress_tokens": None, "begin_suppress_tokens": None}
TOWERS = {"text_config": WORDS | {"max_position_embeddings": 24}, "vision_config": PATCHES}


def tokenizer(merged=False):
    """By letters; or with `merged` also by some pairs of them, and without special tokens."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *"abcde,", *(f"##{k}" for k in "abcde")]
    pieces += ["ba", "be", "##ad"] * merged
    model = tokenizers.models.WordPiece({k: n for n, k in enumerate(pieces)}, unk_token="[UNK]")
    inner = tokenizers.Tokenizer(model)
    inner.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    if not merged:
        inner.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    names = ["input_ids", "attention_mask"]
    return hf.PreTrainedTokenizerFast(
        tokenizer_object=inner, pad_token="[PAD]", model_input_names=names
    )


def whisper_features():
    return hf.WhisperFeatureExtractor(10, chunk_length=1)


def write_stimuli(folder):
    rng = np.random.default_rng(0)
    for kind in ("images", "audio"):
        (folder / kind).mkdir()
    for k, length in enumerate([900, 2500, 1300, 900, 1777]):
        pixels = rng.integers(0, 256, (32, 32, 3), np.uint8)
        PIL.Image.fromarray(pixels).save(folder / f"images/{k}.png")
        soundfile.write(folder / f"audio/{k}.wav", rng.uniform(-0.5, 0.5, length), 16000)


def pixels(side):
    def prepare(image):
        return torchvision.transforms.functional.to_tensor(image.resize((side, side)))

    return prepare


def from_config(kind, **sizes):
    """With weights large enough that a leak of padding would show."""
    torch.manual_seed(0)
    config = hf.AutoConfig.for_model(kind, **sizes)
    model = hf.AutoModel.from_config(config).eval()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    return model


@dataclasses.dataclass
class Case:
    """`layers` has, for each pattern of default layers, their number and their feature axis."""

    stimuli: str
    build: Callable[[], torch.nn.Module]
    layers: dict[str, tuple[int, int]]
    preprocess: Callable[[], object] = tokenizer
    part: Callable = lambda model: model  # whose names the layers have
    entry: str = "__call__"
    batch_axis: int = 0

    def feature_axis(self, layer):
        return next(v[1] for pattern, v in self.layers.items() if re.fullmatch(pattern, layer))


def text(kind, layers, sizes=WORDS, case=(), **more):
    axes = {pattern: (count, -1) for pattern, count in layers.items()}
    return Case("texts", lambda: from_config(kind, **sizes | more), axes, **dict(case))


def image(kind, layers, sizes=PATCHES, side=16, **case):
    def processor():
        return hf.ViTImageProcessor(size={"height": side, "width": side})

    return Case("images", lambda: from_config(kind, **sizes), layers, processor, **case)


def speech(kind, **more):
    layers = {r"feature_extractor.conv_layers.\d": (2, 1), r"encoder.layers.\d": (2, -1)}
    layers |= {"encoder.layer_norm": (1, -1)} if more.get("do_stable_layer_norm") else {}
    extractor = hf.Wav2Vec2FeatureExtractor
    return Case("audio", lambda: from_config(kind, **WAVES | more), layers, extractor)


def vision(build, layers, side=32):
    return Case("images", build, layers, lambda: pixels(side))


def of_timm(name, layers, side=32, **sizes):
    return vision(lambda: timm.create_model(name, **sizes), layers, side)


ENCODER = {"part": lambda model: model.get_encoder()}
TEXT_TOWER = {r"text_model.encoder.layers.\d": 2, "text_model.final_layer_norm": 1}
IMAGE_TOWER = {r"vision_model.encoder.layers.\d": (2, -1), "vision_model.post_layernorm": (1, -1)}
VIT = {r"(encoder.layer|layers).\d": (2, -1), "layernorm": (1, -1)}
STAGES = {"num_stages": 2, "hidden_sizes": [8, 12], "depths": [2, 1]}
# Several of these have as many channels as their maps are high, so that sizes cannot tell the axes.
SWIN = {"patch_size": 4, "embed_dim": 8, "depths": (2, 2), "num_heads": (2, 2), "window_size": 4}
nets = torchvision.models

CASES = {
    "bert": text("bert", {r"encoder.layer.\d": 2}),
    "roberta": text("roberta", {r"encoder.layer.\d": 2}),
    "albert": text("albert", {r".*albert_layers.0#\d": 2}, embedding_size=4),
    "convbert": text("convbert", {r"encoder.layer.\d": 2}, embedding_size=8, conv_kernel_size=3),
    "longformer": text("longformer", {r"encoder.layer.\d": 2}, attention_window=4),
    "gpt2": text("gpt2", {r"h.\d": 2, "ln_f": 1}),
    "llama": text("llama", {r"layers.\d": 2, "norm": 1}),
    "opt": text(
        "opt",
        {r"decoder.layers.\d": 2, "decoder.final_layer_norm": 1},
        ffn_dim=8,
        word_embed_proj_dim=8,
    ),
    "mamba": text("mamba", {r"layers.\d": 2, "norm_f": 1}, state_size=2),
    "xlnet": text(
        "xlnet",
        {r"layer.\d": 2},
        {"vocab_size": 20, "d_model": 8, "n_layer": 2, "n_head": 2, "d_inner": 8, "d_head": 4},
        {"batch_axis": 1},
    ),
    "t5": text("t5", {r"block.\d": 2, "final_layer_norm": 1}, T5, ENCODER),
    "bart": text("bart", {r"layers.\d": 2}, SEQ2SEQ, ENCODER),
    "clip text": text("clip", TEXT_TOWER, TOWERS, {"entry": "get_text_features"}),
    "siglip text": text("siglip", TEXT_TOWER, TOWERS, {"entry": "get_text_features"}),
    "clip": image("clip", IMAGE_TOWER, TOWERS, entry="get_image_features"),
    "siglip": image("siglip", IMAGE_TOWER, TOWERS, entry="get_image_features"),
    "vit": image("vit", VIT),
    "vit_mae": image("vit_mae", VIT),
    "dinov2": image("dinov2", VIT),
    "swin": image(
        "swin",
        {r"encoder.layers.\d.blocks.\d": (4, -1), "layernorm": (1, -1)},
        SWIN | {"image_size": 32},
        32,
    ),
    "convnext": image(
        "convnext", {r"encoder.stages.\d.layers.\d": (3, 1), "layernorm": (1, 1)}, STAGES, 32
    ),
    "resnet": image(
        "resnet",
        {r"encoder.stages.\d.layers.\d": (3, 1)},
        {"hidden_sizes": [8, 12], "depths": [2, 1], "embedding_size": 8, "layer_type": "basic"},
        32,
    ),
    "wav2vec2": speech("wav2vec2"),
    "hubert": speech("hubert", feat_extract_norm="layer", do_stable_layer_norm=True),
    "whisper": Case(
        "audio",
        lambda: from_config("whisper", **WHISPER),
        {r"layers.\d": (2, -1), "layer_norm": (1, -1)},
        whisper_features,
        **ENCODER,
    ),
    "timm vit": of_timm(
        "vit_tiny_patch16_224",
        {r"blocks.\d": (2, -1), "norm": (1, -1)},
        img_size=32,
        patch_size=8,
        embed_dim=17,
        num_heads=1,
        depth=2,
    ),
    "timm swin": of_timm(
        "swin_tiny_patch4_window7_224",
        {r"layers.\d.blocks.\d": (4, -1), "norm": (1, -1)},
        img_size=32,
        **SWIN,
    ),
    "timm convnext": of_timm(
        "convnext_atto",
        {r"stages.\d.blocks.\d": (5, 1), "head.norm": (1, 1)},
        depths=(2, 1, 1, 1),
        dims=(8, 4, 8, 8),
        conv_mlp=False,
    ),
    "timm mixer": vision(
        lambda: timm.models.MlpMixer(img_size=32, patch_size=8, embed_dim=16, num_blocks=2),
        {r"blocks.\d": (2, -1), "norm": (1, -1)},
    ),
    "timm regnet": vision(
        lambda: timm.models.RegNet(
            timm.models.regnet.RegNetCfg(depth=4, w0=8, wa=16, wm=1.5, group_size=8)
        ),
        {r"s\d.b\d": (4, 1), "stem": (1, 1), "head": (1, 1)},
    ),
    "torchvision resnet": vision(
        lambda: nets.ResNet(nets.resnet.Bottleneck, [2, 1, 1, 1], 2, width_per_group=1),
        {r"layer\d.\d": (5, 1)},
    ),
    "torchvision densenet": vision(
        lambda: nets.DenseNet(8, (2, 2), 8, 1, num_classes=2), {r"features.\w+": (8, 1)}
    ),
    "torchvision vit": vision(
        lambda: nets.VisionTransformer(32, 8, 2, 2, 8, 8),
        {r"encoder.layers.\w+": (2, -1), "encoder.ln": (1, -1)},
    ),
    "torchvision swin": vision(
        lambda: nets.SwinTransformer([4, 4], 8, [2, 2], [2, 2], [4, 4]),
        {r"features.[13].\d": (4, -1), r"features.[02]": (2, -1), "norm": (1, -1)},
    ),
}
