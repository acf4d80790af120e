"""One camera frame to one scan line: unpacking and smile correction."""

from dataclasses import dataclass

import numpy as np
from numba import njit

FULL_SCALE = {"Mono8": 255, "Mono12": 4095, "Mono12Packed": 4095, "Mono16": 65535}
BITS = {"Mono8": 8, "Mono12": 16, "Mono12Packed": 12, "Mono16": 16}


def unpack(data: bytes, pixel_format: str, line: np.ndarray) -> None:
    """Fills a contiguous uint16 line. Bytes after the picture are ignored."""
    flat = line.reshape(-1)
    if pixel_format == "Mono12Packed":
        _unpack_12(np.frombuffer(data, np.uint8, flat.size * 3 // 2), flat)
    else:
        flat[:] = np.frombuffer(data, "u1" if pixel_format == "Mono8" else "<u2", flat.size)


@njit(cache=True, nogil=True)
def _unpack_12(packed: np.ndarray, out: np.ndarray) -> None:
    for pair in range(out.size // 2):
        low_bits = packed[3 * pair + 1]
        out[2 * pair] = (packed[3 * pair] << 4) | (low_bits & 15)
        out[2 * pair + 1] = (packed[3 * pair + 2] << 4) | (low_bits >> 4)


@dataclass(frozen=True)
class Smile:
    """For each band and sample: the sensor row just below its wavelength, and the next's share."""

    rows: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, wavelength_nm: np.ndarray, shift_nm: np.ndarray) -> "Smile":
        """`shift_nm`, bands x samples, is each pixel's true wavelength less its band's."""
        bands = len(wavelength_nm)
        true_nm = wavelength_nm[:, None] + shift_nm
        if (np.diff(true_nm, axis=0) <= 0).any():
            raise ValueError("its shifts put the bands out of order")
        places = np.column_stack([np.interp(wavelength_nm, nm, range(bands)) for nm in true_nm.T])
        rows = np.minimum(places.astype(np.uint16), bands - 2)
        return cls(rows, (places - rows).astype(np.float32))

    def correct(self, line: np.ndarray, full_scale: int, out: np.ndarray) -> None:
        _interpolate(line, self.rows, self.shares, full_scale, out)


@njit(cache=True, nogil=True)
def _interpolate(
    line: np.ndarray, rows: np.ndarray, shares: np.ndarray, full_scale: int, out: np.ndarray
) -> None:
    for band in range(line.shape[0]):
        for sample in range(line.shape[1]):
            row, share = rows[band, sample], shares[band, sample]
            below, above = np.float32(line[row, sample]), np.float32(line[row + 1, sample])
            # Mixing would hide a saturated pixel from the gates.
            if (below >= full_scale and share < 1) or (above >= full_scale and share > 0):
                out[band, sample] = full_scale
            else:
                out[band, sample] = np.uint16(below + share * (above - below) + np.float32(0.5))
