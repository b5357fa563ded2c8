"""The finished blocks of a grid, in a folder. docs/files.md describes the format."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from similis import _core
from similis.inputs.arrays import BFLOAT16
from similis.inputs.input import Input
from similis.inputs.pieces import MemoryShare, tiles
from similis.io.files import PathLike, check_format, is_leftover, reading, replacing
from similis.results.scores import Remark, Scores
from similis.run.blocks import Block, Cutting
from similis.run.job import Job, Outcome

FORMAT_VERSION = 1


def _digest(given: Input, memory_limit: int) -> str:
    """Of the content, since a file's name and date say too little."""
    share = MemoryShare.under(memory_limit)
    matrix = given.read(share)
    if is_bfloat16 := matrix.dtype == BFLOAT16:
        matrix = matrix.view(np.uint16)
    heading = f"{matrix.shape} {matrix.dtype.str} {is_bfloat16} {given.source.kind}"
    digest = hashlib.sha256(heading.encode())
    for tile in tiles(matrix.shape, share.piece):
        digest.update(np.ascontiguousarray(matrix[tile]).data)
    return digest.hexdigest()


def _describe(job: Job) -> dict[str, Any]:
    distinct = {given.identity: given for given in job.inputs}
    digests = {identity: _digest(given, job.options.limit) for identity, given in distinct.items()}
    return {
        "measures": job.measures,
        "permutations": [job.permutations, job.seed if job.permutations else 0],
        "precision": job.options.precision,
        "groups": job.options.groups,
        "inputs": [
            [[given.name, digests[given.identity]] for given in side]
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
        counts: dict[str, Any] = {}
        if tally is not None:
            counts = {"reached": tally.reached(), "defined": tally.defined()}
            counts |= {
                "extremes": tally.extremes(),
                "exact": tally.exact,
                "rounding": tally.rounding,
            }
        with replacing(self._path(block)) as temporary:
            np.savez(temporary, values=scores.values, text=text, **counts)

    def load(self, block: Block) -> Outcome:
        with reading(self._path(block)), np.load(self._path(block), allow_pickle=False) as saved:
            measures, rows, columns, *lists = json.loads(saved["text"].item())
            undefined, cautions, trivial = (
                [Remark(*remark) for remark in found] for found in lists
            )
            tally = None
            if "reached" in saved:
                tally = _core.NullTally(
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
