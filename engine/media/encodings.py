"""The kinds of video that are written, and pictures in the pixel formats that their encoders take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from engine.media.pixels import plane_arrays

BT709 = 1  # FFmpeg's code for the matrix, the primaries and the transfer curve alike


@dataclass(frozen=True)
class Encoding:
    """A container and its codecs, by FFmpeg's names."""

    container: str
    codec: str
    pixel_format: str
    options: Mapping[str, str]
    sound_codec: str = "aac"


PREVIEW = Encoding("mp4", "libx264", "yuv420p", {"preset": "ultrafast", "crf": "25", "g": "30"})
"""Quick to write and to seek in. Every browser plays it."""
FINE = Encoding("mp4", "libx264", "yuv420p", {"preset": "superfast", "crf": "17"})
"""Looks like its source. Every browser plays it."""
REVIEW = Encoding("mp4", "libx264", "yuv420p", {"preset": "ultrafast", "crf": "20"})
"""Sharp enough to judge a result by, in less than half the time."""
LOSSLESS_GREY = Encoding("matroska", "ffv1", "gray", {"level": "3"}, "flac")
_PRORES = {"vendor": "apl0", "global_quality": "354"}  # a fixed quantizer of 3: searching for one is slow
PRORES = Encoding("mov", "prores_ks", "yuv422p10le", _PRORES | {"profile": "standard"}, "pcm_s16le")
WITH_ALPHA = Encoding("mov", "prores_ks", "yuva444p10le", _PRORES | {"profile": "4444"}, "pcm_s16le")


def frame_of(shape: tuple[int, ...], planes: Sequence[np.ndarray | int], pixel_format: str) -> av.VideoFrame:
    """Each plane is an array or one level."""
    frame = av.VideoFrame(shape[1], shape[0], pixel_format)
    for own, plane in zip(plane_arrays(frame), planes, strict=True):
        # NumPy repeats a row several times as fast as one number.
        own[:] = np.full(own.shape[1], plane, own.dtype) if isinstance(plane, int) else plane
    return frame


def converted(image: np.ndarray, pixel_format: str, converter: VideoReformatter) -> av.VideoFrame:
    """A grey, RGB or RGBA image as limited-range BT.709."""
    layout = "gray" if image.ndim == 2 else ("rgb24", "rgba")[image.shape[2] - 3]
    return converter.reformat(
        av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(image), layout),
        format=pixel_format,
        dst_colorspace=Colorspace.ITU709,
        dst_color_range=ColorRange.MPEG,
        interpolation="AREA" if pixel_format == "yuv420p" else "POINT",
        threads=1,
    )
