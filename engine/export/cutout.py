"""The sources on a transparent background: ProRes 4444 with straight alpha, and the sound."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from engine.export.frames import exported_zero_s, write_with_sound
from engine.export.job import Export
from engine.export.matting import Matte
from engine.media.encode import WITH_ALPHA


def write(export: Export, target: Path) -> None:
    clip = export.clip
    frames = ((time_s, _cut(frame, export.matte_at(time_s, frame))) for time_s, frame in clip.frames())
    write_with_sound(target, clip, frames, WITH_ALPHA, export.progress, zero_s=exported_zero_s(clip))


def _cut(frame: np.ndarray, matte: Matte) -> np.ndarray:
    """Nothing of what is cut away is kept under the alpha, where anyone could bring it back."""
    frame[matte.edge] = matte.edge_colours
    x, y, width, height = cv2.boundingRect(matte.alpha)
    cut, window = np.zeros((*matte.alpha.shape, 4), np.uint8), np.s_[y : y + height + 1, x : x + width + 1]
    alpha = matte.alpha[window]
    cut[window] = cv2.copyTo(cv2.merge([frame[window], alpha]), alpha)
    return cut
