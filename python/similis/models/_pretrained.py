"""Hugging Face models, and the batches that they take."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from similis.io.files import extra, reading
from similis.io.formats.listing import natural_order

_IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp")


def _load(kind: str, name: str) -> Any:
    transformers = extra("transformers", "torch", "similis extract")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with reading(f"the model {name}"):
        return getattr(transformers, kind).from_pretrained(name, trust_remote_code=False)


def load_model(name: str) -> Any:
    """Without its head. Of an encoder and a decoder, the encoder."""
    model = _load("AutoModel", name)
    return model.get_encoder() if model.config.is_encoder_decoder else model


def read_texts(path: Path) -> list[str]:
    with reading(path):
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        texts = [line.strip() for line in lines if line.strip()]
        if not texts:
            raise ValueError("it holds no line of text")
    return texts


def list_images(folder: Path) -> list[str]:
    """Their paths within the folder."""
    if not folder.is_dir():
        raise FileNotFoundError(f"there is no folder {folder}")
    found = (path for path in folder.rglob("[!.]*") if path.suffix.lower() in _IMAGES)
    if not (names := natural_order(path.relative_to(folder).as_posix() for path in found)):
        raise ValueError(f"{folder} holds no image ({', '.join(_IMAGES)})")
    return names


def text_batches(name: str, model: Any, texts: list[str], size: int) -> Iterator[Any]:
    """Padding goes on the right, where it moves no token's position."""
    tokenizer = _load("AutoTokenizer", name)
    tokenizer.padding_side = "right"
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    longest = min(
        tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 2**20)
    )
    for start in range(0, len(texts), size):
        yield tokenizer(
            texts[start : start + size],
            padding=True,
            truncation=True,
            max_length=longest,
            return_tensors="pt",
        )


def image_batches(name: str, folder: Path, images: list[str], size: int) -> Iterator[Any]:
    from PIL import Image, ImageOps

    def read(image: str) -> Any:
        with reading(folder / image), Image.open(folder / image) as opened:
            return ImageOps.exif_transpose(opened).convert("RGB")

    processor = _load("AutoImageProcessor", name)
    for start in range(0, len(images), size):
        yield processor(images=list(map(read, images[start : start + size])), return_tensors="pt")
