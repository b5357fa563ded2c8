"""The finished blocks of a grid, in a folder. docs/files.md describes the format."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from similis import _core
from similis._layers import Layer, room_for
from similis._scores import Remark, Scores
from similis.grid.blocks import Block, Cutting
from similis.grid.job import Job, Outcome, Tally
from similis.io.blocks import tiles
from similis.io.files import PathLike, check_format, is_leftover, reading, replacing

FORMAT_VERSION = 1


def _digest(layer: Layer, memory_limit: int) -> str:
    """Of the content, since a file's name and date say too little."""
    array, bfloat16 = layer.read(room_for(memory_limit))
    kind = getattr(layer.data, "_kind", "features")
    digest = hashlib.sha256(f"{array.shape} {array.dtype.str} {bfloat16} {kind}".encode())
    for index in tiles(array.shape, array.itemsize):
        digest.update(np.ascontiguousarray(array[index]).data)
    return digest.hexdigest()


def _describe(job: Job) -> dict[str, Any]:
    distinct = {layer.identity: layer for layer in job.rows + job.columns}
    digests = {identity: _digest(layer, job.settings.limit) for identity, layer in distinct.items()}
    return {
        "measures": job.measures,
        "permutations": [job.permutations, job.seed if job.permutations else 0],
        "precision": job.settings.precision,
        "groups": job.settings.groups,
        "inputs": [
            [[layer.label, digests[layer.identity]] for layer in side]
            for side in (job.rows, job.columns)
        ],
    }


class Checkpoint:
    """Its `cutting` is the one given, or that of the run which is being resumed."""

    def __init__(self, folder: PathLike, job: Job, cutting: Cutting) -> None:
        self._folder = Path(folder)
        self._folder.mkdir(exist_ok=True)
        manifest, wanted = self._folder / "checkpoint.json", _describe(job)
        if not manifest.exists():
            if not all(map(is_leftover, self._folder.iterdir())):
                raise ValueError(f"{folder} holds other files and no checkpoint; name a new folder")
            stamp = {
                "format": FORMAT_VERSION,
                "version": _core.version(),
                "side": cutting.side,
                "parts": cutting.parts,
            }
            with replacing(manifest) as temporary:
                temporary.write_text(json.dumps(stamp | wanted), encoding="utf-8")
        with reading(manifest):
            saved = json.loads(manifest.read_bytes())
            check_format(saved["format"], FORMAT_VERSION)
            self.cutting = Cutting(int(saved["side"]), int(saved["parts"]))
            differing = [key for key, value in wanted.items() if saved[key] != value]
        if differing:
            raise ValueError(
                f"the checkpoint in {folder} is from other {' and '.join(differing)}; name a "
                "new folder, or delete it"
            )
        for leftover in filter(is_leftover, self._folder.iterdir()):
            leftover.unlink()

    def _path(self, block: Block) -> Path:
        return self._folder / f"block-{block.row}-{block.column}-{block.part}.npz"

    def has(self, block: Block) -> bool:
        return self._path(block).exists()

    def save(self, block: Block, outcome: Outcome) -> None:
        scores, trivial, tally = outcome
        text = json.dumps(
            [
                scores.measures,
                scores.rows,
                scores.columns,
                scores.undefined,
                scores.cautions,
                trivial,
            ]
        )
        with replacing(self._path(block)) as temporary:
            np.savez(
                temporary, values=scores.values, text=text, **(tally._asdict() if tally else {})
            )

    def load(self, block: Block) -> Outcome:
        with reading(self._path(block)), np.load(self._path(block), allow_pickle=False) as saved:
            measures, rows, columns, *lists = json.loads(saved["text"].item())
            undefined, cautions, trivial = (
                [Remark(*remark) for remark in found] for found in lists
            )
            tally = None
            if "reached" in saved:
                tally = Tally(
                    saved["reached"],
                    saved["defined"],
                    saved["extremes"],
                    saved["exact"].item(),
                    saved["rounding"].item(),
                )
            return Outcome(
                Scores(saved["values"], measures, rows, columns, undefined, cautions),
                trivial,
                tally,
            )
