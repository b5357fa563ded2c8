"""The RDMs of arrangement tasks, as the Meadows platform exports them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from similis.inputs.arrays import as_array
from similis.inputs.table import TableOptions
from similis.io.files import PathLike, reading, suffix_among
from similis.io.formats import list_file
from similis.io.formats.listing import Found, Text
from similis.rsa.rdm._rdms import RDMs
from similis.rsa.rdm.combine import from_partials

__all__ = ["extract_filename_segments", "load_rdms"]

# Meadows calls each participant by two words, such as cuddly-bunny.
_NAME = re.compile(
    r"Meadows_(?P<experiment_name>.+?)_v_v(?P<version>[^_]+)_"
    r"(?:(?P<participant>[a-z]+(?:-[a-z]+)+)(?:_(?P<task_index>\d+))?|(?P<task_name>.+))"
    r"_(?P<structure>[^_]+)\.(?P<filetype>\w+)"
)

# An RDM's entries, the names of its stimuli, and what describes it.
_Arrangement = tuple[Any, list[str], dict[str, Any]]


def extract_filename_segments(fpath: PathLike) -> dict[str, Any]:
    """Read the experiment, participant and task from the name of a file that Meadows exported.

    Args:
        fpath: Its name or path.

    Returns:
        "experiment_name", "version", "structure" and "filetype"; "participant_scope" and
        "task_scope", each "single" or "multiple"; and those of "participant", "task_index" and
        "task_name" that it has.

    Raises:
        ValueError: It is not named as Meadows names its files.

    Examples:
        >>> from similis.rsa.io.meadows import extract_filename_segments
        >>> extract_filename_segments("Meadows_faces_v_v2_calm-otter_3_1D.mat")["participant"]
        'calm-otter'
    """
    match = _NAME.fullmatch(Path(fpath).name)
    if match is None:
        raise ValueError(
            f"{Path(fpath).name} is not named Meadows_EXPERIMENT_v_vN_…_STRUCTURE.TYPE"
        )
    info: dict[str, Any] = {key: text for key, text in match.groupdict().items() if text}
    if "task_index" in info:
        info["task_index"] = int(info["task_index"])
    info["participant_scope"] = "single" if "participant" in info else "multiple"
    info["task_scope"] = "single" if info.keys() & {"task_index", "task_name"} else "multiple"
    return info


def _among(info: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: info[key] for key in keys if key in info}


def _from_mat(path: Path, info: dict[str, Any]) -> Iterator[_Arrangement]:
    listing = list_file(path, TableOptions(), ".mat")
    for key, entry in listing.items():
        if not key.startswith("rdmutv") or not isinstance(entry, Found):
            continue
        owner = key.removeprefix("rdmutv")
        if not isinstance(stimuli := listing.get(f"stimuli{owner}"), Text):
            raise ValueError(f"it has {key!r}, but no names in 'stimuli{owner}'")
        names = [re.sub(r"\.[A-Za-z]\w{1,3}$", "", str(name).strip()) for name in stimuli.values()]
        described = _among(info, "participant", "task_index")
        if owner:  # so the file has several participants, and its name gives the task
            task = info.get("task_name", info.get("participant"))
            described = {"participant": owner[1:].replace("_", "-")} | (
                {"task": task} if task else {}
            )
        yield as_array(entry.read(), key), names, described


def _from_json(path: Path, info: dict[str, Any]) -> Iterator[_Arrangement]:
    tree = json.loads(path.read_text(encoding="utf-8"))
    for position, task in enumerate(tree.get("tasks", [tree])):
        if task.get("rdm"):
            described = _among(info, "participant")
            if "task" in task:
                described["task"] = task["task"]["name"]
            described["task_index"] = info.get("task_index", position)
            yield task["rdm"], [stimulus["name"] for stimulus in task["stimuli"]], described


def load_rdms(fpath: PathLike, sort: bool = True) -> RDMs:
    """Read the RDMs that the Meadows platform exports, as .mat or as one participant's .json.

    In its arrangement tasks, participants place similar stimuli close together on a screen.

    Args:
        fpath: The file. Under the name that Meadows gave it, the RDMs get more descriptors.
        sort: Whether to sort the conditions by name.

    Returns:
        An RDM for each participant or task. The stimuli's names are the descriptor "conds", by
        which the RDMs are matched. An RDM that lacks a stimulus has NaN in its pairs.

    Raises:
        FileNotFoundError: There is no such file.
        ValueError: The file is damaged, or holds no arrangement.

    Examples:
        >>> import json, pathlib
        >>> from similis.rsa.io.meadows import load_rdms
        >>> task = {"stimuli": [{"name": name} for name in "bac"], "rdm": [1, 2, 3]}
        >>> _ = pathlib.Path("tree.json").write_text(json.dumps({"tasks": [task]}))
        >>> load_rdms("tree.json").dissimilarities.tolist()
        [[1.0, 3.0, 2.0]]
    """
    path = Path(fpath)
    read = _from_mat if suffix_among(path, (".mat", ".json")) == ".mat" else _from_json
    info = extract_filename_segments(path) if _NAME.fullmatch(path.name) else {}
    whole = _among(info, "experiment_name")
    with reading(path):
        parts = [
            RDMs(np.ravel(entries), "euclidean", whole, described, {"conds": names})
            for entries, names, described in read(path, info)
        ]
        if not parts:
            raise ValueError("it holds no RDM of an arrangement task")
        rdms = from_partials(parts)
    if sort:
        rdms.sort_by(conds="alpha")
    return rdms
