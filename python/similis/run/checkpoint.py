"""The finished blocks of a grid, in a folder. docs/files.md describes the format."""

import hashlib
import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from similis import _core
from similis.inputs.arrays import BFLOAT16
from similis.inputs.input import Input
from similis.inputs.pieces import MemoryShare, tiles
from similis.io.files import PathLike, check_format, is_leftover, reading, replacing, write_bytes
from similis.results.remarks import Cause, GridLabels, Reason, Remark, causes_of
from similis.results.scores import Scores
from similis.results.warnings import warn
from similis.run import user_functions
from similis.run.blocks import Block, Cutting
from similis.run.job import Job, Outcome

FORMAT_VERSION = 2

# The earlier versions whose numbers differ from today's only as each measure's revision says.
_REVISED_VERSIONS = ("0.1.0",)


def _digest(given: Input, memory_limit: int) -> str:
    """Of the content, since a file's name and date say too little."""
    share = MemoryShare.under(memory_limit)
    matrix = given.read(share)
    if is_bfloat16 := matrix.dtype == BFLOAT16:
        matrix = matrix.view(np.uint16)
    heading = f"{matrix.shape} {matrix.dtype.str} {is_bfloat16} {given.source.kind}"
    digest = hashlib.sha256(f"{heading}{given.runs or ''}".encode())
    for tile in tiles(matrix.shape, share.piece):
        digest.update(np.ascontiguousarray(matrix[tile]).data)
    return digest.hexdigest()


def _describe(job: Job) -> dict[str, Any]:
    distinct = {given.identity: given for given in (*job.inputs, *job.controls)}
    digests = {identity: _digest(given, job.options.limit) for identity, given in distinct.items()}
    return {
        "measures": job.measures,
        "permutations": [job.permutations, job.seed if job.permutations else 0],
        "precision": job.options.precision,
        "groups": job.options.groups,
        "controls": [[given.name, digests[given.identity]] for given in job.controls],
        "inputs": [
            [[given.name, digests[given.identity]] for given in side]
            for side in (job.rows, job.columns)
        ],
    }


def _origin(measures: list[str]) -> dict[str, Any]:
    """What a block's numbers depend on, beyond the job."""
    every = (name for family in _core.families() for name in family.examples)
    described = map(_core.describe, every if "all" in measures else measures)
    # Blocks from before a family was added would have fewer measures.
    families = {"families": [f.name for f in _core.families()]} if "all" in measures else {}
    return families | {
        "revisions": {measure.name: measure.revision for measure in described if measure.revision},
        "functions": user_functions.fingerprints(measures),
    }


def _causes_in_format_1(labels: GridLabels, lists: list[list[list[str]]]) -> list[Cause]:
    undefined, cautions, trivial = ([Remark(*remark) for remark in found] for found in lists)
    others = set(cautions).difference(trivial)
    return [
        *causes_of(undefined, labels, _core.RemarkKind.undefined),
        *causes_of(trivial, labels, _core.RemarkKind.trivial),
        *causes_of(others, labels, _core.RemarkKind.caution),
    ]


class Checkpoint:
    """Its `cutting` is the one given, or that of the run which is being resumed.

    A block that an edited function or other numerics produced counts as missing.
    """

    def __init__(self, folder: PathLike, job: Job, cutting: Cutting) -> None:
        self._folder = Path(folder)
        if not self._folder.parent.is_dir():
            raise FileNotFoundError(f"{folder}: there is no folder {self._folder.parent}")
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
            saved = {"controls": []} | json.loads(manifest.read_bytes())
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
        self._manifest, self._saved = manifest, saved
        self._origin = _origin(job.measures)
        self._current = {
            path for path in self._folder.glob("block-*.npz") if self._is_current(path)
        }
        if stale := len(list(self._folder.glob("block-*.npz"))) - len(self._current):
            warn(
                f"{stale} blocks in {folder} are from other code, either a registered function's "
                "or another version of similis, and are computed again",
                UserWarning,
            )

    def _is_current(self, path: Path) -> bool:
        with reading(path), np.load(path, allow_pickle=False) as saved:
            if "origin" in saved:
                version, origin = json.loads(saved["origin"].item())
            else:
                version, origin = self._saved["version"], {"revisions": {}, "functions": {}}
        known = (_core.version(), *_REVISED_VERSIONS)
        return version in known and origin == self._origin

    def _path(self, block: Block) -> Path:
        return self._folder / f"block-{block.row}-{block.column}-{block.part}.npz"

    def has(self, block: Block) -> bool:
        return self._path(block) in self._current

    def save(self, block: Block, outcome: Outcome) -> None:
        if self._saved["format"] < FORMAT_VERSION:
            self._saved["format"] = FORMAT_VERSION
            with replacing(self._manifest) as temporary:
                temporary.write_text(json.dumps(self._saved), encoding="utf-8")
        scores, causes, tally = outcome
        listed = [[measure, why, why.kind.name, len(cells)] for measure, why, cells in causes]
        parts: dict[str, Any] = {
            "values": scores.values,
            "text": json.dumps([scores.measures, scores.rows, scores.columns, listed]),
            "cells": np.concatenate([np.empty(0, np.uint32), *(cause.cells for cause in causes)]),
            "origin": json.dumps([_core.version(), self._origin]),
        }
        counts: dict[str, Any] = {}
        if tally is not None:
            counts = {"reached": tally.reached(), "defined": tally.defined()}
            counts |= {
                "extremes": tally.extremes(),
                "exact": tally.exact,
                "rounding": tally.rounding,
            }
        np.savez(content := io.BytesIO(), **parts, **counts)
        write_bytes(self._path(block), content.getbuffer())

    def load(self, block: Block) -> Outcome:
        with reading(self._path(block)), np.load(self._path(block), allow_pickle=False) as saved:
            measures, rows, columns, *lists = json.loads(saved["text"].item())
            if "cells" in saved:
                (listed,) = lists
                pieces = np.split(saved["cells"], np.cumsum([n for *_, n in listed], dtype=int))
                causes = [
                    Cause(measure, Reason.of(text, _core.RemarkKind[kind]), cells)
                    for (measure, text, kind, _), cells in zip(listed, pieces, strict=False)
                ]
            else:
                causes = _causes_in_format_1(GridLabels(measures, rows, columns), lists)
            tally = None
            if "reached" in saved:
                tally = _core.NullTally(
                    saved["reached"],
                    saved["defined"],
                    saved["extremes"],
                    saved["exact"].item(),
                    saved["rounding"].item(),
                )
            return Outcome(Scores(saved["values"], measures, rows, columns), causes, tally)
