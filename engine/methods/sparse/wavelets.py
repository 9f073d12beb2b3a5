"""Pictures to rows of wavelet coefficients, and back."""

from __future__ import annotations

import numpy as np
import pywt


class WaveletTransform:
    """An orthogonal wavelet transform of pictures of one (height, width)."""

    def __init__(self, shape: tuple[int, int], wavelet: str, levels: int) -> None:
        self._shape, self._wavelet, self._levels = shape, wavelet, levels
        _, self._slices, self._shapes = pywt.ravel_coeffs(self._bands(np.zeros(shape)))

    def forward(self, picture: np.ndarray) -> np.ndarray:
        return pywt.ravel_coeffs(self._bands(picture))[0]

    def inverse(self, row: np.ndarray) -> np.ndarray:
        bands = pywt.unravel_coeffs(row, self._slices, self._shapes, output_format="wavedec2")
        return pywt.waverec2(bands, self._wavelet, mode="periodization")[: self._shape[0], : self._shape[1]]

    def _bands(self, picture: np.ndarray) -> list:
        # Sides that halve evenly keep the transform orthogonal.
        padded = np.pad(picture, [(0, -side % 2**self._levels) for side in self._shape])
        details = []
        for _ in range(self._levels):  # `wavedec2` would warn of a thin picture, which does no harm here
            padded, detail = pywt.dwt2(padded, self._wavelet, mode="periodization")
            details.append(detail)
        return [padded, *reversed(details)]
