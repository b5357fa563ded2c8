"""similis extract"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from similis.io.files import check_target


def extract(
    model: Annotated[
        str, typer.Argument(help="A Hugging Face model's name, or a folder with one.")
    ],
    out: Annotated[Path, typer.Option(help="The .safetensors file to write.")],
    texts: Annotated[Path | None, typer.Option(help="A file with a sample on each line.")] = None,
    images: Annotated[Path | None, typer.Option(help="A folder of images.")] = None,
    layers: Annotated[
        list[str] | None,
        typer.Option("--layer", help="A name or glob; repeat for several. Default: the blocks."),
    ] = None,
    pool: Annotated[
        Literal["mean", "first", "last", "flatten"],
        typer.Option(help="What becomes of tokens or positions."),
    ] = "mean",
    batch_size: Annotated[int, typer.Option(min=1, help="Samples in a batch.")] = 16,
    device: Annotated[str, typer.Option(help="Such as cuda.")] = "cpu",
) -> None:
    """Save a pretrained model's layers on some texts or images."""
    from similis import __version__, models
    from similis.io.formats.safetensors_files import save_layers
    from similis.models import _pretrained
    from similis.run.options import reporter

    check_target(out, [".safetensors"])
    source = texts or images
    if source is None or (texts and images):
        raise ValueError("give either --texts or --images")
    samples = _pretrained.read_texts(source) if texts else _pretrained.list_images(source)
    network = _pretrained.load_model(model)
    if (network.main_input_name == "input_ids") != bool(texts):
        raise ValueError(
            f"{model} takes {network.main_input_name}, so it cannot read "
            f"{'texts' if texts else 'images'}"
        )
    try:
        network.to(device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"the device {device} cannot be used: {error}") from error
    batches = (
        _pretrained.text_batches(model, network, samples, batch_size)
        if texts
        else _pretrained.image_batches(model, source, samples, batch_size)
    )
    with reporter(sys.stderr.isatty()) as report:

        def reported() -> Iterator[Any]:
            for done, batch in enumerate(batches, start=1):
                yield batch
                if report:
                    report(done / math.ceil(len(samples) / batch_size))

        captured = models.capture(network, reported(), layers, pool=pool)
    save_layers(
        out, captured, samples, {"model": model, "pool": pool, "similis_version": __version__}
    )
    print(f"{out}: {len(captured)} layers of {len(samples)} samples")
