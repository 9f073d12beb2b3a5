"""Turn decoded frames into upright arrays of a chosen size."""

from __future__ import annotations

import functools
from typing import Any, Literal, NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, ColorTrc, VideoReformatter

from engine.media.decode import Picture

PixelFormat = Literal["rgb24", "gray"]
"""H×W×3 RGB, or H×W full-range grey."""

HDR_CURVES = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
USUAL_FORMATS = ("yuv420p", "yuvj420p", "yuv420p10le")
UNTAGGED = 2  # FFmpeg's code for a colour matrix that the file does not name
WHITE_NITS = 203  # ITU-R BT.2408's reference white
KNEE = 0.6  # light above this share of white is compressed into what is left
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


class Yuv(NamedTuple):
    """The planes of a limited-range picture. U and V may be smaller than Y."""

    y: np.ndarray
    u: np.ndarray
    v: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.y.shape


def plane_arrays(frame: av.VideoFrame) -> list[np.ndarray]:
    """Views of a planar frame's own memory."""
    planes: tuple[Any, ...] = frame.planes  # PyAV's stubs do not say that they are buffers
    dtype = np.uint8 if frame.format.components[0].bits <= 8 else np.uint16
    return [np.frombuffer(plane, dtype).reshape(plane.height, -1)[:, : plane.width] for plane in planes]


class Converter:
    """Scales first and turns afterwards, so that only one step touches every stored pixel."""

    def __init__(self, picture: Picture, size_px: tuple[int, int], pixel_format: PixelFormat) -> None:
        self.picture, self.pixel_format = picture, pixel_format
        self.stored_px = size_px[::-1] if picture.transposed else size_px
        self.scaler = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        if frame.color_trc in HDR_CURVES:
            rgb = self._upright(_tone_mapped(self._scaled(frame, "rgb24").to_ndarray(), frame.color_trc))
            return rgb if self.pixel_format == "rgb24" else cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        scaled = self._scaled(frame, self.pixel_format)
        # An unscaled frame may still be the decoder's, which builds later frames from it.
        return self._upright(np.array(scaled.to_ndarray(), order="C", copy=scaled is frame or None))

    def planes(self, frame: av.VideoFrame) -> Yuv:
        """At 4:2:0, for an even size. They may be the decoder's own memory, and must not be written to."""
        if frame.color_trc in HDR_CURVES:
            stacked = cv2.cvtColor(self(frame), cv2.COLOR_RGB2YUV_I420)
            y, uv = np.split(stacked, [len(stacked) * 2 // 3])
            return Yuv(y, *uv.reshape(2, len(y) // 2, -1))
        return Yuv(*map(self._upright, plane_arrays(self._scaled(frame, "yuv420p"))))

    def native(self, frame: av.VideoFrame) -> np.ndarray | Yuv:
        """A copy of the frame's own planes if they are BT.709, as an export holds; else it is converted."""
        picture = self.picture
        is_plain = (
            (frame.format.name, (frame.width, frame.height)) == ("yuv420p", self.stored_px)
            and not (
                frame.width % 2
                or frame.height % 2
                or picture.transposed
                or picture.flipped_x
                or picture.flipped_y
            )
            and (frame.colorspace == Colorspace.ITU709 or _passes_for_709(frame))
            and frame.color_range != ColorRange.JPEG
            and frame.color_trc not in HDR_CURVES
        )
        return Yuv(*map(np.copy, plane_arrays(frame))) if is_plain else self(frame)

    def _scaled(self, frame: av.VideoFrame, pixel_format: str) -> av.VideoFrame:
        width, height = self.stored_px
        is_709 = _passes_for_709(frame) and pixel_format == "rgb24"
        while (
            frame.format.name in USUAL_FORMATS
            and frame.width >= 2 * width
            and frame.height >= 2 * height
            and not (frame.width % 4 or frame.height % 4)
        ):
            frame = _halved(frame)
        is_ready = (frame.format.name, frame.width, frame.height) == (pixel_format, width, height)
        if is_ready and pixel_format == "yuv420p" and frame.color_range != ColorRange.JPEG:
            return frame  # FFmpeg would copy a frame whose range is not named
        return self.scaler.reformat(
            frame,
            width,
            height,
            pixel_format,
            src_colorspace=Colorspace.ITU709 if is_709 else None,
            dst_colorspace=Colorspace.ITU601 if frame.format.is_rgb else None,
            dst_color_range=ColorRange.MPEG if pixel_format == "yuv420p" else ColorRange.JPEG,
            interpolation="AREA" if width * height < frame.width * frame.height else "BICUBIC",
            threads=1,
        )

    def _upright(self, pixels: np.ndarray) -> np.ndarray:
        if self.picture.transposed:
            pixels = cv2.transpose(pixels)
        if self.picture.flipped_x:
            pixels = cv2.flip(pixels, 1)
        return cv2.flip(pixels, 0) if self.picture.flipped_y else pixels


def _halved(frame: av.VideoFrame) -> av.VideoFrame:
    """OpenCV averages four pixels several times as fast as FFmpeg's general scaler."""
    half = av.VideoFrame(frame.width // 2, frame.height // 2, frame.format.name)
    half.colorspace, half.color_range = frame.colorspace, frame.color_range
    for plane, target in zip(plane_arrays(frame), plane_arrays(half), strict=True):
        cv2.resize(plane, target.shape[::-1], target, interpolation=cv2.INTER_AREA)
    return half


def _passes_for_709(frame: av.VideoFrame) -> bool:
    """Players take an untagged picture for BT.709 if it is high definition."""
    return frame.colorspace == UNTAGGED and (frame.width >= 1280 or frame.height > 576)


def _tone_mapped(rgb: np.ndarray, curve: int) -> np.ndarray:
    """BT.2100 colours as an ordinary screen shows them. Primaries are mixed at a gamma of 2, for speed."""
    light = cv2.transform(cv2.LUT(rgb, _squared_levels(curve)), BT2020_TO_BT709)
    return cv2.convertScaleAbs(cv2.sqrt(np.maximum(light, 0, out=light)), alpha=255)


@functools.cache
def _squared_levels(curve: int) -> np.ndarray:
    signal = np.linspace(0, 1, 256)
    if curve == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (
            1 / 0.1593017578
        )
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    light = nits / WHITE_NITS
    excess = np.maximum(light - KNEE, 0)
    light = np.minimum(light, KNEE) + (1 - KNEE) * excess / (excess + 1 - KNEE)
    return (light ** (2 / 2.4)).astype(np.float32)
