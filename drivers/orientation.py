"""The orientation tag that TIFF and Exif share: how the stored rows and columns lie in the picture as it is shown."""

import numpy as np

TAG = 274
_ROWS_ARE_COLUMNS = (5, 6, 7, 8)
_LEFT_IS_RIGHT = (2, 3, 6, 7)
_TOP_IS_BOTTOM = (3, 4, 7, 8)


def swaps_sides(orientation: object) -> bool:
    return orientation in _ROWS_ARE_COLUMNS


def upright(pixels: np.ndarray, orientation: object, rows_axis: int = 0) -> np.ndarray:
    """The pixels as they are shown. Columns are on the axis after the rows, and an unknown value changes nothing."""
    columns_axis = rows_axis + 1
    if swaps_sides(orientation):
        pixels = pixels.swapaxes(rows_axis, columns_axis)
    if orientation in _LEFT_IS_RIGHT:
        pixels = np.flip(pixels, columns_axis)
    if orientation in _TOP_IS_BOTTOM:
        pixels = np.flip(pixels, rows_axis)
    return np.ascontiguousarray(pixels)
