import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from station.imaging.numbering import lay_out


@pytest.mark.parametrize(
    ("rows", "columns", "gaps", "wave", "degrees"),
    [
        (5, 10, 0, 0, 0),
        (5, 10, 0.2, 0, 8),
        (5, 10, 0.1, 0.45, -3),
        (1, 10, 0, 0, 0),
        (2, 2, 0, 0, 0),
        (20, 20, 0.05, 0.2, 4),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_rows_that_tilt_wander_and_have_gaps(rows, columns, gaps, wave, degrees, seed):
    rng = np.random.default_rng(seed)
    row, column = np.divmod(rng.permutation(rows * columns)[int(gaps * rows * columns) :], columns)
    x, y = (index + rng.normal(0, 0.05, len(index)) for index in (column, row + wave * np.sin(0.6 * column + seed)))
    points = (100 * x + 130j * y) * np.exp(1j * np.radians(degrees))
    layout = lay_out(np.column_stack([points.real, points.imag]))
    assert np.array_equal(layout.cells, np.column_stack([row, column]) + 1)
    assert (np.diff((row * columns + column)[layout.order]) > 0).all()


def test_loose_seeds_are_read_like_a_page():
    points = np.array([(310, 20), (40, 45), (170, 0), (520, 160), (110, 190), (260, 150), (20, 330), (400, 300)])
    layout = lay_out(points.astype(float))
    assert layout.cells is None
    assert layout.order.tolist() == [1, 2, 0, 4, 5, 3, 6, 7]


@given(st.lists(st.tuples(st.integers(0, 900), st.integers(0, 900)), max_size=30))
def test_every_seed_gets_one_place(points):
    layout = lay_out(np.array(points, float).reshape(-1, 2))
    assert sorted(layout.order) == list(range(len(points)))
    assert layout.cells is None or len(set(map(tuple, layout.cells))) == len(points)
