import numpy as np
import pytest

from edge.measure.leaf import find_leaf
from edge.measure.leaf_texture import FEATURE_NAMES, LEVELS, leaf_regions, leaf_texture
from edge.measure.texture import cooccurrence_features, run_length_features, run_length_matrices
from tests.support.leaves import leaf_mask, photograph

PICTURE = np.array([[0, 1, 2, 3], [0, 2, 3, 3], [2, 1, 1, 1], [3, 0, 3, 0]], np.uint8)


def test_run_length_matrices_match_those_counted_on_paper():
    assert run_length_matrices(PICTURE, 4).tolist() == [
        [[4, 0, 0, 0], [1, 0, 1, 0], [3, 0, 0, 0], [3, 1, 0, 0]],
        [[4, 0, 0, 0], [4, 0, 0, 0], [0, 0, 1, 0], [3, 1, 0, 0]],
        [[2, 1, 0, 0], [4, 0, 0, 0], [3, 0, 0, 0], [3, 1, 0, 0]],
        [[4, 0, 0, 0], [4, 0, 0, 0], [3, 0, 0, 0], [5, 0, 0, 0]],
    ]


def test_run_length_features_follow_from_the_matrix():
    # Along the rows: 11 runs of one, 1 of two and 1 of three; 4, 2, 3 and 4 runs by level.
    expected = [(11 + 1 / 4 + 1 / 9) / 13, (11 + 4 + 9) / 13, 45 / 13, 123 / 13, 13 / 16]
    assert run_length_features(PICTURE, 4)[0] == pytest.approx(expected)


def test_cooccurrence_features_follow_from_the_matrix():
    # The pairs (0, 0), (0, 1) and (1, 1) give [[2, 1], [1, 2]] / 6.
    features = cooccurrence_features(np.array([[0, 0, 1, 1]], np.uint8), [1], 2)[0, 0]
    entropy = 2 / 3 * np.log2(3) + 1 / 3 * np.log2(6)
    assert features == pytest.approx([10 / 36, 1 / 3, entropy, 5 / 6, 1 / 3])


@pytest.mark.extra
@pytest.mark.parametrize("distance", [1, 4])
def test_cooccurrence_features_are_scikit_images_where_the_definitions_agree(distance):
    from skimage.feature import graycomatrix, graycoprops

    image = photograph(leaf_mask())[150:330, 200:420, 1] // 4
    ours = cooccurrence_features(image, [distance], LEVELS)[0]
    # Its angles run clockwise, its diagonal distances are Euclidean, and its entropy is in nats.
    for angle, (energy, inertia, entropy, _, correlation) in zip(
        (0, 135, 90, 45), ours, strict=True
    ):
        reach = distance * np.sqrt(2) if angle % 90 else distance
        matrix = graycomatrix(image, [reach], [np.radians(angle)], LEVELS, True, True)
        names = ("ASM", "contrast", "entropy", "correlation")
        theirs = [graycoprops(matrix, name).item() for name in names]
        assert [energy, inertia, entropy * np.log(2), correlation] == pytest.approx(
            theirs, abs=1e-6
        )


def test_pixels_outside_the_leaf_count_for_nothing():
    framed = np.pad(PICTURE, 3, constant_values=4)
    assert run_length_features(framed, 4) == pytest.approx(run_length_features(PICTURE, 4))
    assert cooccurrence_features(framed, [1, 2], 4) == pytest.approx(
        cooccurrence_features(PICTURE, [1, 2], 4)
    )


def test_levels_out_of_range_are_refused():
    with pytest.raises(ValueError, match="up to 2"):
        cooccurrence_features(PICTURE, [1], 2)


@pytest.mark.parametrize("side", [220, 280])
def test_five_different_regions_lie_on_a_narrow_leaf(side):
    rgb = photograph(leaf_mask(length=500, width=70))
    regions = [levels for _, levels in leaf_regions(rgb, find_leaf(rgb), side)]
    assert {region.shape for region in regions} == {(side, side)}
    assert len({region.tobytes() for region in regions}) == 5
    assert min(np.mean(region < LEVELS) for region in regions) > 0.9


@pytest.mark.parametrize(("light", "background"), [(1, (205, 200, 195)), (0.6, (50, 90, 180))])
def test_a_regions_colour_is_the_leafs_in_any_light_and_on_any_background(light, background):
    rgb = photograph(leaf_mask(), light * np.array([60, 110, 30]), background)
    shares = leaf_texture(rgb, find_leaf(rgb), 280)[:, FEATURE_NAMES.index("red_share") :]
    assert shares == pytest.approx(np.tile([0.3, 0.55, 0.15], (5, 1)), abs=0.01)


def test_every_feature_is_named_and_finite_even_on_a_blank():
    blank = np.zeros((60, 80, 3), np.uint8)
    features = leaf_texture(blank, find_leaf(blank), 220)
    assert features.shape == (5, len(set(FEATURE_NAMES))) == (5, 65)
    assert np.isfinite(features).all()
