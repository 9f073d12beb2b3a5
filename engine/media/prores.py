"""ProRes frames of insets, at the cost of their windows alone.

A frame is a grid of slices that are coded apart. With a fixed quantizer, those of a window can be put
among those of a blank frame, and the bytes are the same as if the whole had been coded.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import pairwise

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from engine.media.encodings import BT709, Encoding, converted, frame_of
from engine.media.inset import Inset

SLICE_SHAPE = (16, 128)  # at the right edge, narrower slices take what is left
_FRAME, _PICTURE = struct.Struct(">I4sH"), struct.Struct(">BIHB")
_TEN_BIT_LUMA = np.linspace(64, 940, 256).round().astype(np.uint16)
_TEN_BIT_NEUTRAL = 512


@dataclass(frozen=True)
class _CodedFrame:
    """`header` is the frame's, and `slice_code` the picture header's word on the usual size of a slice."""

    header: bytes
    slice_code: int
    rows: list[list[bytes]]

    @classmethod
    def parse(cls, packet: bytes, height: int) -> _CodedFrame:
        picture_at = 8 + _FRAME.unpack_from(packet)[2]
        _, _, count, slice_code = _PICTURE.unpack_from(packet, picture_at)
        table_at = picture_at + _PICTURE.size
        edges = np.cumsum([table_at + 2 * count, *struct.unpack_from(f">{count}H", packet, table_at)])
        slices = [packet[start:stop] for start, stop in pairwise(edges.tolist())]
        across = count // -(-height // SLICE_SHAPE[0])
        rows = [slices[first : first + across] for first in range(0, count, across)]
        return cls(packet[8:picture_at], slice_code, rows)

    def packet(self) -> bytes:
        slices = [each for row in self.rows for each in row]
        body = struct.pack(f">{len(slices)}H", *map(len, slices)) + b"".join(slices)
        picture = _PICTURE.pack(8 * _PICTURE.size, _PICTURE.size + len(body), len(slices), self.slice_code)
        size = 8 + len(self.header) + len(picture) + len(body)
        return b"".join([size.to_bytes(4), b"icpf", self.header, picture, body])


class InsetEncoder:
    """Several threads may call it at once."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._blank = cache(lambda shape: self._coded(np.zeros(shape, np.uint8)))

    def __call__(self, inset: Inset) -> bytes:
        rows, columns = (
            slice(own.start // step * step, min(-(-own.stop // step) * step, side))
            for own, step, side in zip(inset.window, SLICE_SHAPE, inset.shape, strict=True)
        )
        blank = self._blank((*inset.shape, *inset.pixels.shape[2:]))
        grid, left = list(map(list, blank.rows)), columns.start // SLICE_SHAPE[1]
        for number, row in enumerate(self._coded(inset.within((rows, columns))).rows):
            grid[rows.start // SLICE_SHAPE[0] + number][left : left + len(row)] = row
        return replace(blank, rows=grid).packet()

    def _coded(self, pixels: np.ndarray) -> _CodedFrame:
        return _CodedFrame.parse(encoded(pixels, self._encoding), len(pixels))


def encoded(pixels: np.ndarray, encoding: Encoding) -> bytes:
    """A grey or RGBA picture as one frame."""
    if pixels.ndim == 2:  # FFmpeg's own conversion is as slow as ProRes
        planes = cv2.LUT(pixels, _TEN_BIT_LUMA), _TEN_BIT_NEUTRAL, _TEN_BIT_NEUTRAL
        frame = frame_of(pixels.shape, planes, encoding.pixel_format)
    else:
        frame = converted(pixels, encoding.pixel_format, VideoReformatter())
    frame.colorspace = BT709  # ProRes names the matrix in each frame
    encoder = av.VideoCodecContext.create(encoding.codec, "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, encoding.pixel_format
    encoder.options, encoder.time_base, encoder.thread_count = dict(encoding.options), Fraction(1), 1
    return bytes(encoder.encode(frame)[0])
