"""similis rdm group"""

import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray

import similis
from similis.cli.map_files import Places, place_keys, place_of, save_image, spell_place
from similis.cli.options import AsJson, Seed, Threads
from similis.inputs.table import find_name
from similis.io.entries import split_key
from similis.io.files import TABLE_SUFFIXES, check_target
from similis.io.gifti import is_gifti
from similis.io.images import Space, check_image_target, map_names, read_maps
from similis.io.map_tables import MAP_TABLE_SUFFIXES, read_map_table, write_map_table
from similis.present.terminal import print_columns, print_json
from similis.results.phrases import quote_some
from similis.rsa._adjacency import of_places
from similis.rsa.group import GroupTest, sign_flip_test

_MOST_CLUSTERS_SHOWN = 10


class _Subject(NamedTuple):
    """One map. An image has no `places`, since its space implies them."""

    values: NDArray[Any]
    space: Space
    places: Places


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def _read_subject(path: Path, model: str | None, minus: str | None) -> _Subject:
    if _is_table(path):
        places, columns = read_map_table(path)
        maps, names = np.array(list(columns.values())), list(columns)
        space = Space(str(path), maps.shape[1:])
    else:
        (maps, space), places = read_maps(path, "the map"), {}
        names = map_names(space, len(maps))
    if model is None and len(names) > 1:
        raise ValueError(f"{path} holds the maps {quote_some(names, 12)}; choose one with --model")

    def chosen(name: str) -> NDArray[Any]:
        if (position := find_name(name, names)) is None:
            raise ValueError(f"{path} has no map {name!r}; it has {quote_some(names, 12)}")
        return np.array(maps[position], np.float64)

    values = chosen(model or "0")
    return _Subject(values if minus is None else values - chosen(minus), space, places)


def _check_same(first: _Subject, other: _Subject) -> None:
    """Sensors may lie differently on each head."""
    first.space.check_same(other.space)
    keys = place_keys(first.places)
    if keys != place_keys(other.places) or not all(
        _agree(first.places[key], other.places[key]) for key in keys
    ):
        raise ValueError(
            f"{other.space.name} and {first.space.name} must have the same places in one order"
        )


def _agree(a: NDArray[Any], b: NDArray[Any]) -> bool:
    """Files store times rounded."""
    return np.allclose(a, b, atol=1e-6) if a.dtype.kind == "f" else np.array_equal(a, b)


def _find_files(sources: list[str]) -> list[Path]:
    paths: dict[str, Path] = {}
    for source in sources:
        _, found, key = split_key(source)
        if key is not None:
            raise ValueError(f"{source}: choose a map with --model")
        for path in found:
            if paths.setdefault(os.path.realpath(path), path) is not path:
                raise ValueError(f"{path} is given twice, and would count as two subjects")
    if len(paths) < 2:
        raise ValueError("a group test needs a file for each of at least 2 subjects")
    return list(paths.values())


def group(
    maps: Annotated[
        list[str],
        typer.Argument(
            metavar="MAPS",
            help="A file for each subject, as `similis rdm searchlight` writes them, or a glob of "
            "such files.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Save four maps in the format of the inputs: the mean, t, the statistic that was "
            "tested, and the corrected p, in that order.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Which map to test, if each file holds several. Give its name, or its position "
            "from 0.",
        ),
    ] = None,
    minus: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Subtract this map first, to test where --model fits better than it.",
        ),
    ] = None,
    correction: Annotated[
        Literal["max", "cluster", "tfce"],
        typer.Option(
            metavar="max|cluster|tfce",
            help="What to test. max takes each point's own t, and suits strong, narrow effects. "
            "cluster takes the sum of t over connected points, and suits weak, wide ones. tfce "
            "(threshold-free cluster enhancement) takes the clusters at all thresholds.",
        ),
    ] = "max",
    alternative: Annotated[
        Literal["greater", "less", "two-sided"],
        typer.Option(
            metavar="greater|less|two-sided",
            help="Whether to look for values above chance, below it, or on either side.",
        ),
    ] = "greater",
    chance: Annotated[
        float,
        typer.Option(
            metavar="VALUE", help="The value that a point has on average where there is no effect."
        ),
    ] = 0.0,
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="T",
            help="For cluster: the t that a point must exceed to join a cluster. Default: that of "
            "p = 0.05.",
        ),
    ] = None,
    extent_power: Annotated[
        float,
        typer.Option(
            metavar="POWER", help="For tfce: the power to which a cluster's size is raised."
        ),
    ] = 0.5,
    height_power: Annotated[
        float,
        typer.Option(metavar="POWER", help="For tfce: the power to which the threshold is raised."),
    ] = 2.0,
    step: Annotated[
        float,
        typer.Option(
            metavar="T",
            help="For tfce: the step from one threshold to the next. 0 takes all thresholds, "
            "exactly.",
        ),
    ] = 0.0,
    surface: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The surface that says which vertices touch. GIFTI maps need it for cluster and "
            "tfce.",
        ),
    ] = None,
    alpha: Annotated[
        float,
        typer.Option(
            min=0,
            max=1,
            metavar="P",
            help="The summary counts the points whose corrected p is at most this.",
        ),
    ] = 0.05,
    permutations: Annotated[
        int,
        typer.Option(
            min=1,
            metavar="N",
            help="How many times to flip signs. If no more flips exist than this, all are taken.",
        ),
    ] = 9999,
    seed: Seed = 0,
    json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Test where the maps of a group of subjects lie above chance.

    A map has so many points that some look significant by luck. The test allows for that. It flips
    the signs of whole subjects many times, and sets each point against the largest value that each
    flipped map reaches anywhere.

    It prints how many points are significant, and the place with the lowest p or the ten heaviest
    clusters. --out saves the maps.

    It fails if there are fewer than two subjects, their maps lie in different spaces, or a file
    holds several maps and --model does not choose one.

    Examples:
        # Test each voxel
        similis rdm group "subject*.nii"

        # Test clusters of voxels, and save the result
        similis rdm group "subject*.nii" --correction cluster --out group.nii
    """
    paths = _find_files(maps)
    if out is not None and _is_table(paths[0]):
        check_target(out, MAP_TABLE_SUFFIXES)
    elif out is not None:
        check_image_target(out, is_gifti(paths[0]))
    if surface is not None and not is_gifti(paths[0]):
        raise ValueError("--surface goes only with GIFTI maps")
    if surface is None and is_gifti(paths[0]) and correction != "max":
        raise ValueError("clusters on a surface need that surface: give --surface")
    first, *others = subjects = [_read_subject(path, model, minus) for path in paths]
    for other in others:
        _check_same(first, other)
    test = sign_flip_test(
        np.stack([subject.values for subject in subjects]),
        of_places(first.places) if first.places else surface,
        correction=correction,
        alternative=alternative,
        chance=chance,
        threshold=threshold,
        extent_power=extent_power,
        height_power=height_power,
        step=step,
        permutations=permutations,
        seed=seed,
        threads=threads,
        progress=sys.stderr.isatty(),
    )
    names = ["mean", "t", "statistic", "p"]
    results = np.stack([test.means, test.t, test.statistics, test.p_values])
    if out is not None and first.places:
        write_map_table(out, first.places, names, results)
    elif out is not None:
        save_image(out, first.space, results, names, f"mean, t, statistic, p of {correction}")
    about = {"subjects": len(subjects), "alternative": alternative, "alpha": alpha, "seed": seed}
    summary = about | _summarise(test, first.places or _places_in(first.space), alternative, alpha)
    if json:
        print_json(summary)
    else:
        _print_summary(summary)


def _places_in(space: Space) -> Places:
    if len(space.shape) == 1:
        return {"vertex": np.arange(space.shape[0])}
    return {"voxel": np.indices(space.shape).reshape(3, -1).T}


def _summarise(test: GroupTest, places: Places, alternative: str, alpha: float) -> dict[str, Any]:
    t, p = test.t.ravel(), test.p_values.ravel()
    heights = {"greater": t, "less": -t, "two-sided": np.abs(t)}[alternative]

    def peak_of(points: NDArray[np.intp]) -> dict[str, Any]:
        point = points[heights[points].argmax()]
        return {"t": t[point], "p": p[point], "at": place_of(places, point)}

    return {
        "correction": test.correction,
        "permutations": len(test.null),
        "exact": test.exact,
        "threshold": None if np.isnan(test.threshold) else test.threshold,
        "points": int(np.isfinite(p).sum()),
        "significant": int((p <= alpha).sum()),
        "peak": peak_of(np.flatnonzero(p == np.nanmin(p))),
        "clusters": [
            {"points": len(c.points), "mass": c.mass, "p": c.p_value, "peak": peak_of(c.points)}
            for c in test.clusters
        ],
        "version": similis.__version__,
    }


def _print_summary(summary: dict[str, Any]) -> None:
    flips = f"{'all ' * summary['exact']}{summary['permutations']} flips"
    print(f"{summary['subjects']} subjects, {flips}, corrected by {summary['correction']}")
    print(f"{summary['significant']} of {summary['points']} points have p ≤ {summary['alpha']:g}")
    peak, clusters = summary["peak"], summary["clusters"]
    at = f"at {', '.join(peak['at'])}"
    if not clusters:
        cells = [f"{peak['p']:.3g}", f"{peak['t']:.2f}", spell_place(peak["at"])]
        print_columns([["lowest p", "t", at], cells])
        return
    lines = [
        [str(c["points"]), f"{c['mass']:.1f}", f"{c['p']:.3g}", spell_place(c["peak"]["at"])]
        for c in clusters[:_MOST_CLUSTERS_SHOWN]
    ]
    print(f"{len(clusters)} cluster(s) beyond t = {summary['threshold']:.2f}, the heaviest first")
    print_columns([["points", "mass", "p", f"peak {at}"], *lines])
