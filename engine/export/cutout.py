"""The sources on a transparent background: ProRes 4444 with straight alpha, and the sound."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from engine.export.frames import exported_zero_s, write_with_sound
from engine.export.job import Export
from engine.export.matting import Matte
from engine.media.encodings import WITH_ALPHA
from engine.media.inset import Inset


def write(export: Export, target: Path) -> None:
    clip = export.clip
    frames = ((time_s, _cut(frame, export.matte_at(time_s, frame))) for time_s, frame in clip.frames())
    write_with_sound(target, clip, frames, WITH_ALPHA, export.progress, zero_s=exported_zero_s(clip))


def _cut(frame: np.ndarray, matte: Matte) -> Inset:
    """Nothing of what is cut away is kept under the alpha, where anyone could bring it back."""
    colours, alpha = frame[matte.alpha.window], matte.alpha.pixels
    colours[matte.edge] = matte.edge_colours
    return replace(matte.alpha, pixels=cv2.copyTo(cv2.merge([colours, alpha]), alpha))
