import numpy as np
import pytest

from edge.measure.views import is_large, resize, shrink, tile_grid, tile_views, whole_view


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (240, 320), (1500, 2000)])
def test_any_photo_gives_square_views(shape):
    photo = np.full((*shape, 3), 77, np.uint8)
    rows, columns = tile_grid(*shape)
    assert whole_view(photo, 32).shape == (32, 32, 3)
    assert tile_views(photo, 32).shape == (rows * columns, 32, 32, 3)
    assert (whole_view(photo, 32) == 77).all()


def test_tiles_cover_the_photo_row_by_row():
    photo = np.kron(np.arange(12).reshape(3, 4, 1), np.ones((64, 64, 3))).astype(np.uint8)
    assert [np.unique(tile).tolist() for tile in tile_views(photo, 32)] == [[n] for n in range(12)]


def test_shrinking_averages_fine_detail():
    stripes = np.zeros((900, 900, 3), np.uint8)
    stripes[::2] = 200
    assert np.abs(resize(stripes, 100, 100).astype(int) - 100).max() <= 1


def test_a_small_photo_is_neither_enlarged_nor_tiled():
    photo = np.zeros((200, 300, 3), np.uint8)
    assert shrink(photo, 256).shape == photo.shape
    assert shrink(photo, 100).shape == (100, 150, 3)
    assert is_large(photo, 96)
    assert not is_large(photo, 224)
