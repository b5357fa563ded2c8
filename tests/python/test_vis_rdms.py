"""Figures of RDMs: matrices, icons, maps, time courses and scatter plots."""

import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image
from scipy.spatial.distance import pdist, squareform

import similis
from similis import rsa
from similis.rsa import vis

FORMULA = r"$\nosuch$ _a"


def some_rdms(count=2, conditions=6, **patterns):
    vectors = 5 + np.random.default_rng(0).random((count, conditions * (conditions - 1) // 2))
    names = {"name": [f"rdm {k}" for k in range(count)]}
    return rsa.rdm.RDMs(vectors, "distance", rdm_descriptors=names, pattern_descriptors=patterns)


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_importing_rsa_does_not_import_matplotlib():
    code = "import sys, similis.rsa; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("nanmask", ["diagonal", None, np.tri(6, k=-1)])
def test_the_diagonal_does_not_count_for_the_scale(nanmask):
    rdms = some_rdms()
    own = vis.show_rdm(rdms, nanmask=nanmask).handles
    shared = vis.show_rdm(rdms, nanmask=nanmask, show_colorbar="figure").handles
    for k, vector in enumerate(rdms.dissimilarities):
        assert own[k]["image"].get_clim() == (vector.min(), vector.max())
        assert shared[k]["image"].get_clim() == shared[-1]["colorbar"].mappable.get_clim()
        np.testing.assert_array_equal(own[k]["image"].get_array().data, squareform(vector))
    assert shared[0]["image"].get_clim() == (rdms.dissimilarities.min(), rdms.dissimilarities.max())
    assert own[0]["image"].get_array().mask[0, 0] == isinstance(nanmask, str)


def test_our_own_plot_is_the_same_drawing():
    rdms = some_rdms(1, icon=[vis.Icon(marker="o")] * 6, word=list("abcdef"))
    figure, ax = pyplot.subplots()
    assert rdms.plot(ax=ax) is figure
    assert ax.images[0].get_clim() == (rdms.dissimilarities.min(), rdms.dissimilarities.max())
    assert (ax.get_title(), texts(ax.get_yticklabels())) == ("rdm 0", list("abcdef"))


def test_a_missing_entry_has_a_colour_that_the_scale_lacks():
    rdms = some_rdms(1)
    rdms.dissimilarities[0, 0] = np.nan
    for cmap in ("bone_r", "viridis", "classic"):
        values, missing = vis.show_rdm(rdms, cmap=cmap).axes[0, 0].images
        assert np.argwhere(missing.get_array()[..., 3]).tolist() == [[0, 1], [1, 0]]
        gaps = values.cmap(np.linspace(0, 1, 256)) - missing.get_array()[0, 1] / 255
        assert np.linalg.norm(gaps, axis=1).min() > 0.12


def test_overlay_contour_and_gridlines_lie_on_their_cells():
    first = np.arange(15) == 1  # conditions 0 and 2
    ax = vis.show_rdm(
        some_rdms(1),
        overlay=first,
        overlay_symmetry="upper",
        contour=first,
        contour_symmetry=vis.rdm_plot.Symmetry.LOWER,
        num_pattern_groups=3,
    ).axes[0, 0]
    assert np.argwhere(ax.images[1].get_array()[..., 3]).tolist() == [[0, 2]]
    lines, _, outline = (np.array(found.get_segments()) for found in ax.collections)
    assert lines[..., 1].tolist() == [[2.5, 2.5]]
    assert len(outline) == 4
    assert outline.mean(axis=(0, 1)).tolist() == [0, 2]


def test_crowded_labels_are_named_by_stretch_or_thinned_in_place():
    rdms = some_rdms(1, 120, kind=["a"] * 20 + ["b"] * 100, word=[f"w{k}" for k in range(120)])
    ax = vis.show_rdm(rdms, "kind").axes[0, 0]
    assert (list(ax.get_yticks()), texts(ax.get_yticklabels())) == ([9.5, 69.5], ["a", "b"])
    ax = vis.show_rdm(rdms, "word", figsize=(3, 3)).axes[0, 0]
    assert 3 < len(ax.get_xticks()) < 40
    assert texts(ax.get_xticklabels()) == [f"w{k}" for k in ax.get_xticks()]


@pytest.mark.parametrize(("count", "groups", "figsize"), [(1, None, None), (3, 4, (7, 4))])
def test_images_stand_at_their_conditions_within_the_figure(count, groups, figsize):
    rdms = some_rdms(count, 12, image=np.random.default_rng(0).random((12, 8, 8, 3)))
    figure, axes, handles = vis.show_rdm(
        rdms, "image", num_pattern_groups=groups, figsize=figsize, show_colorbar="panel"
    )
    figure.draw_without_rendering()
    corner = axes[-1, 0]
    labels = handles[axes.size - axes.shape[1]]
    for k, icons in enumerate(zip(labels["x_labels"], labels["y_labels"], strict=True)):
        below, beside = (icon["image"].get_window_extent() for icon in icons)
        centre = (below.x0 + below.x1) / 2, (beside.y0 + beside.y1) / 2
        np.testing.assert_allclose(centre, corner.transData.transform((k, k)), atol=0.5)
        assert 0 <= below.y0 < below.y1 < corner.bbox.y0
        assert 0 <= beside.x0 < beside.x1 < corner.bbox.x0


def test_icons_are_cut_bordered_and_follow_their_attributes():
    icon = vis.Icon(np.full((20, 30), 0.4), circ_cut="cut")
    assert icon.final_image.getpixel((15, 10)) == (102, 102, 102, 255)
    assert icon.final_image.getpixel((0, 0))[3] == 0
    icon.color, icon.border_type, icon.border_width = (255, 0, 0), "conv", 3
    assert icon.final_image.size == (36, 26)
    assert icon.final_image.getpixel((18, 1)) == (255, 0, 0, 255)
    assert icon.final_image.getpixel((0, 0))[3] == 0
    assert vis.Icon(icon, make_square=True).final_image.size == (30, 30)
    assert vis.Icon(np.ones((2, 2)), cmap="autumn").final_image.getpixel((0, 0))[:3] == (
        255,
        255,
        0,
    )
    assert vis.Icon(some_rdms()).final_image.size == (100, 100)


def test_icons_from_a_folder(tmp_path):
    for name in ("b.png", "a.JPG"):
        Image.new("RGB", (4, 6)).save(tmp_path / name)
    (tmp_path / "notes.txt").touch()
    icons = vis.icons_from_folder(tmp_path, resolution=9)
    assert [(k, v.final_image.size) for k, v in icons.items()] == [
        ("a.JPG", (9, 9)),
        ("b.png", (9, 9)),
    ]
    (tmp_path / "broken.png").touch()
    with pytest.raises(ValueError, match=r"cannot read .*broken\.png"):
        vis.icons_from_folder(tmp_path)


def test_mds_shows_the_distances_despite_gaps_and_weightless_entries():
    distances = pdist(np.random.default_rng(0).normal(size=(9, 2)))
    spoilt, weights = distances.copy(), np.ones(36)
    spoilt[3], spoilt[20], weights[20] = np.nan, 100, 0
    (ax,) = vis.show_MDS(rsa.rdm.RDMs(spoilt), weights, pattern_descriptor="index").axes
    points = ax.collections[0].get_offsets()
    np.testing.assert_allclose(pdist(points), distances, atol=1e-6)
    assert {text.get_text(): text.xy for text in ax.texts}["4"] == tuple(points[4])
    with pytest.warns(similis.InputWarning, match="below 0 as 0; there are 1"):
        vis.show_MDS(rsa.rdm.RDMs([-0.1, 1, 1]))


def test_time_course_averages_subjects_and_groups_of_pairs():
    rdms = some_rdms(6, 4)
    rdms.rdm_descriptors["time"] = [0.2, 0.1, -0.1] * 2
    _, axes = vis.plot_timecourse(rdms, "index", 2, colored_conditions=list("abab"))
    subjects = rdms.dissimilarities.reshape(2, 3, 6)[:, ::-1]
    curves = {line.get_label(): line.get_xydata() for line in axes[0].lines}
    for name, entries in {"within a": [1], "within b": [4], "a vs b": [0, 2, 3, 5]}.items():
        expected = [[-0.1, 0.1, 0.2], subjects[..., entries].mean(axis=(0, 2))]
        np.testing.assert_allclose(curves[name].T, expected)
    band = axes[0].collections[0].get_paths()[0].vertices  # the standard error of two spans them
    assert band[:, 1].max() == pytest.approx(subjects[..., 1].max())
    assert [ax.get_title() for ax in axes[1:]] == ["−100 ms", "200 ms"]
    np.testing.assert_allclose(
        axes[2].images[0].get_array().data, squareform(subjects[:, 2].mean(0))
    )
    assert axes[1].images[0].get_clim() == axes[2].images[0].get_clim()


def test_scatter_plot_matches_conditions_by_label_and_highlights_groups():
    first = some_rdms(1, word=list("abcdef"))
    second = rsa.rdm.transform(first, lambda entries: 2 * entries)
    second.reorder([3, 1, 0, 5, 4, 2])
    (ax,) = vis.rdm_comparison_scatterplot(
        (first, second),
        highlight_selector=[0, 0, 1, 1, 1, 2],
        highlight_categories=[0, 1],
        colors={0: (1, 0, 0), 1: (0, 0, 1)},
        axlim=(4, 13),
    ).axes
    groups = {dots.get_label(): dots for dots in ax.collections}
    counts = [len(groups[name].get_offsets()) for name in ("within 0", "within 1", "0 vs 1")]
    assert counts == [1, 3, 6]
    assert groups["0 vs 1"].get_facecolor()[0, :3].tolist() == [0.5, 0, 0.5]
    x, y = np.concatenate([dots.get_offsets() for dots in ax.collections]).T
    np.testing.assert_array_equal(
        [np.sort(x), np.sort(y / 2)], [np.sort(first.get_vectors()[0])] * 2
    )
    np.testing.assert_array_equal(y, 2 * x)
    assert ax.get_xlim() == ax.get_ylim() == (4, 13)


def test_users_words_stay_text_in_every_figure(tmp_path):
    words = [FORMULA] * 3 + ["_b"] * 3
    rdms = some_rdms(1, word=words, icon=[vis.Icon(string=word) for word in words])
    rdms.dissimilarity_measure = FORMULA
    rdms.rdm_descriptors |= {"name": [FORMULA], "time": [0]}
    figure, axes = pyplot.subplots(1, 5, figsize=(20, 4))
    vis.show_rdm(rdms, "word", rdm_descriptor="name", show_colorbar="panel", ax=axes[0])
    vis.show_rdm(rdms, "icon", ax=axes[1])
    vis.show_iso(rdms, "name", "word", ax=axes[2])
    vis.plot_timecourse(
        rdms, "word", time_formatted=[FORMULA], colored_conditions="word", ax=axes[3]
    )
    vis.rdm_comparison_scatterplot(rdms, highlight_selector="word", ax=axes[4])
    assert pyplot.get_fignums() == [figure.number]
    vis.save_figure(figure, tmp_path / "all.svg")
    assert f">{FORMULA} vs _b</text>" in (tmp_path / "all.svg").read_text(encoding="utf-8")


def test_a_pdf_has_true_type_fonts_and_a_pixel_for_each_cell(tmp_path):
    some_rdms(1, 7).plot(tmp_path / "rdm.pdf")
    written = (tmp_path / "rdm.pdf").read_bytes()
    assert b"/Type3" not in written
    assert b"/CIDFontType2" in written
    assert b"/Width 7 " in written.replace(b"\n", b" ")


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda r: vis.show_rdm(r, "nothing"), "no descriptor 'nothing'"),
        (lambda r: vis.show_rdm(r, n_row=1, n_column=1), "cannot hold 2"),
        (lambda r: vis.show_rdm(r, show_colorbar="both"), "show_colorbar must be one of"),
        (lambda r: vis.show_rdm(r, vmin=2, vmax=1), "vmin must be a number below vmax"),
        (lambda r: vis.show_rdm(r, overlay=[1, 0, 1]), "each of the 15 pairs"),
        (lambda r: vis.show_rdm(r, contour=("name", "none")), "must name one RDM"),
        (lambda r: vis.show_rdm(r, nanmask=np.eye(5)), r"shape \(6, 6\)"),
        (lambda r: vis.show_rdm(r, ax=pyplot.gca()), "must hold 2 Axes"),
        (lambda r: vis.show_rdm(r[0], figsize=(2, 2), ax=pyplot.gca()), "figsize is for a new"),
        (lambda r: vis.show_rdm(r[[0] * 300]), "1 to 256 panels"),
        (lambda r: vis.show_rdm_panel(r), "one RDM, not 2"),
        (lambda r: vis.show_2d(r, "t-SNE", np.ones(15)), "only MDS takes weights"),
        (lambda r: vis.show_MDS(r, np.ones(14)), "weights must have shape"),
        (lambda r: vis.show_scatter(r, np.ones((6, 2))), "coords must have shape"),
        (lambda r: vis.plot_timecourse(r, "index"), "no descriptor 'time'"),
        (lambda r: vis.rdm_comparison_scatterplot((r, some_rdms(1, 5))), "conditions"),
        (lambda r: vis.rdm_comparison_scatterplot(r, highlight_categories=[1]), "needs a highl"),
        (lambda r: vis.Icon(np.ones(4)), "an icon's image"),
        (lambda r: vis.Icon(circ_cut=2), "circ_cut is"),
    ],
)
def test_bad_arguments_are_refused(draw, cause):
    with pytest.raises(ValueError, match=cause):
        draw(some_rdms())


@pytest.mark.parametrize("idle", [{"icon_spacing": 2}, {"overlay_color": "blue"}])
def test_an_argument_with_nothing_to_style_gets_a_warning(idle):
    with pytest.warns(similis.InputWarning, match=f"{next(iter(idle))} had no effect"):
        vis.show_rdm(some_rdms(1), **idle)


def test_saving_all_that_show_rdm_returned_points_to_the_figure(tmp_path):
    with pytest.raises(TypeError, match="the figure is the first"):
        vis.save_figure(vis.show_rdm(rsa.rdm.RDMs([1.0, 2.0, 3.0])), tmp_path / "rdm.png")
