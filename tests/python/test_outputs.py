"""No output destroys an input, and a write that fails leaves one line and the old file."""

import json
import os
import stat
import subprocess
import sys
import threading
from pathlib import Path
from typing import Annotated

import nibabel
import numpy as np
import pytest
import typer
import zarr

import similis
from conftest import on_posix, related_pair
from similis.cli.options import new_app
from similis.io.files import write_bytes
from similis.io.ledger import ClashError

SEARCHLIGHT = "rdm searchlight data.nii mask.nii events.csv model.csv"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    Path("layers").mkdir()
    for name in ("a.csv", "b.csv", "layers/c.csv", "layers/d.csv"):
        np.savetxt(name, rng.normal(size=(8, 3)), delimiter=",")
    for name, count in {"model.csv": 1, "subjects.csv": 3}.items():
        np.savetxt(name, rng.random((count, 28)), delimiter=",")
    Path("events.csv").write_text("condition,run\n" + "".join(f"c{k},{k % 2}\n" for k in range(8)))
    Path("mine.py").write_text("open('ran', 'w').close()\n")
    np.savez("arrays.npz", x=rng.normal(size=(8, 3)))
    nibabel.save(nibabel.Nifti1Image(rng.normal(size=(3, 3, 3, 8)), np.eye(4)), "data.nii")
    nibabel.save(nibabel.Nifti1Image(np.ones((3, 3, 3)), np.eye(4)), "mask.nii")


@pytest.mark.parametrize(
    ("command", "links"),
    [
        ("compare a.csv b.csv --out a.csv", {}),
        ("compare a.csv b.csv --out layers/../b.csv", {}),
        ("compare a.csv b.csv --plot p.png", {"p.png": "b.csv"}),
        ("compare a.csv --report r.html", {"r.html": "a.csv"}),
        ("compare layers -m cka-distance=angular --map m.svg", {"m.svg": "layers/d.csv"}),
        ("compare link.csv --out a.csv", {"link.csv": "a.csv"}),
        ("compare arrays.npz:x --out s.csv", {"s.csv": "arrays.npz"}),
        ("compare layers --out layers/d.csv", {}),
        ("compare layers/*.csv:c --out layers/c.csv", {}),
        ("compare a.csv b.csv --groups events.csv:run --out events.csv", {}),
        ("compare a.csv --groups ev*.csv:run --out events.csv", {}),
        ("compare a.csv --register mine.py --out a.csv", {}),
        ("compare a.csv --register mine.py --out s.csv", {"s.csv": "mine.py"}),
        ("extract model --texts events.csv --out t.safetensors", {"t.safetensors": "events.csv"}),
        ("rdm calc a.csv --out r.h5", {"r.h5": "a.csv"}),
        ("rdm calc a.csv --events events.csv --plot p.pdf", {"p.pdf": "events.csv"}),
        ("rdm compare model.csv --sigma-k a.csv --out a.csv", {}),
        ("rdm compare model.csv --plot-rdms p.png", {"p.png": "model.csv"}),
        ("rdm evaluate model.csv subjects.csv --out subjects.csv", {}),
        (f"{SEARCHLIGHT} --out data.nii", {}),
        (f"{SEARCHLIGHT} --out mask.nii", {}),
    ],
)
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_overwritten(cli, command, links, link):
    for name, target in links.items():
        link(target, name)
    before = contents()
    status, out, err = cli(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "would overwrite the input" in err
    assert contents() == before


def test_a_store_and_a_models_folder_are_inputs(cli):
    zarr.create_array("x.zarr", data=np.eye(4))
    Path("layers/model.safetensors").write_text("weights")
    before = contents()
    assert "would overwrite" in cli("compare", "x.zarr", "--out", "x.zarr/zarr.json")[2]
    extract = "extract layers --texts events.csv --out layers/model.safetensors"
    assert "would overwrite" in cli(*extract.split())[2]
    assert contents() == before


@pytest.mark.parametrize(
    "outputs",
    ["--plot p.png --map ./p.png", "--out s.csv --plot link.png", "--out s.csv --checkpoint s.csv"],
)
def test_two_outputs_are_not_one_file(cli, outputs):
    Path("link.png").symlink_to("s.csv")
    before = contents()
    status, _, err = cli("compare", "layers", "-m", "cka-distance=angular", *outputs.split())
    assert (status, "are one file" in err, contents()) == (2, True, before)


def test_an_old_output_beside_the_inputs_is_replaced(cli):
    Path("layers/p.svg").write_text("old")
    Path("s.csv").write_text("old")
    outputs = "--plot", "layers/p.svg", "--out", "s.csv"
    assert "overwrite" not in cli("compare", "layers", "--columns", "*", *outputs)[2]
    assert cli("compare", "layers", "layers/*", *outputs)[0] == 0
    assert similis.Scores.load("s.csv").rows == ["c", "d"]
    assert "<svg" in Path("layers/p.svg").read_text()


def test_a_new_command_with_a_new_flag_is_covered():
    app = new_app()

    @app.command()
    def copy(source: str, into: Annotated[Path, typer.Option()]):
        similis.load(source)
        write_bytes(into, b"")

    with pytest.raises(ClashError):
        app(["a.csv", "--into", "a.csv"])


@pytest.mark.parametrize("name", ["map.nii", "map.nii.gz"])
def test_a_link_to_a_file_without_a_suffix_gets_the_map(cli, name):
    Path("blob").write_text("old")
    Path(name).symlink_to("blob")
    before = set(contents())
    assert cli(*SEARCHLIGHT.split(), "--out", name)[0] == 0
    assert Path(name).is_symlink()
    assert np.isfinite(nibabel.load(name).get_fdata()[1, 1, 1, 0])
    assert set(contents()) == before


@on_posix
def test_a_pipe_is_written_into_and_not_replaced(cli):
    os.mkfifo("pipe.json")
    received = []
    reader = threading.Thread(
        target=lambda: received.append(Path("pipe.json").read_text()), daemon=True
    )
    reader.start()
    assert cli("compare", "a.csv", "--out", "pipe.json")[0] == 0
    assert stat.S_ISFIFO(Path("pipe.json").stat().st_mode)
    reader.join()
    assert json.loads(received[0])["rows"] == ["a"]


@on_posix
def test_a_write_that_fails_leaves_one_line_and_the_old_file(run_python):
    commands = [
        *(f"compare layers --out old.{suffix}" for suffix in ("csv", "json")),
        *(f"compare layers --plot old.{suffix}" for suffix in ("pdf", "png", "svg")),
        "compare layers --report old.html",
        "rdm calc a.csv --out old.h5",
        *(f"{SEARCHLIGHT} --out old.{suffix}" for suffix in ("nii", "nii.gz")),
    ]
    names = [command.split()[-1] for command in commands]
    for name in [*names, "old.safetensors"]:
        Path(name).write_text("old")
    before = contents()
    script = f"""
        import contextlib, gc, io, json, resource, sys, warnings
        import matplotlib.font_manager, numpy as np
        from similis.cli import main
        from similis.io.formats.safetensors_files import save_layers

        def run(command, limit):
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
            sys.argv, errors = ["similis", *command.split()], io.StringIO()
            with contextlib.redirect_stderr(errors):
                try:
                    main()
                except SystemExit as stop:
                    status = stop.code
                gc.collect(1)
            lines = [line for line in errors.getvalue().splitlines() if line[:5] != "note:"]
            print(json.dumps([status, lines]))

        run("compare a.csv --checkpoint blocks", 600)
        for command in {commands}:
            run(command, 50)
        try:
            save_layers("old.safetensors", dict(x=np.eye(50)), [], dict())
        except OSError as error:
            print(json.dumps([error.filename, "too large" in error.strerror]))
    """
    results = list(map(json.loads, run_python(script, PYTHONDONTWRITEBYTECODE="1").splitlines()))
    assert results == [
        *([1, [f"error: {name}: File too large"]] for name in ["blocks/block-0-0-0.npz", *names]),
        ["old.safetensors", True],
    ]
    Path("blocks/checkpoint.json").unlink()
    assert contents() == before


@on_posix
@pytest.mark.parametrize("command", ["--version", "compare wide.npz --json"])
def test_a_closed_pipe_is_one_line(command):
    np.savez("wide.npz", *(related_pair(200, 2, 2, seed)[0] for seed in range(40)))
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    result = subprocess.run(
        [sys.executable, "-m", "similis", *command.split()],
        stdout=writing_end,
        stderr=subprocess.PIPE,
        text=True,
    )
    os.close(writing_end)
    assert (result.returncode, result.stderr) == (1, "error: standard output: Broken pipe\n")
