"""The sources on a transparent ground: ProRes 4444 with straight alpha, and the sound."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from engine.export.frames import write_with_sound
from engine.export.job import Export
from engine.media.encode import WITH_ALPHA


def write(export: Export, target: Path) -> None:
    frames = ((time_s, _cut(frame, export.matte_at(time_s))) for time_s, frame in export.clip.frames())
    write_with_sound(target, export.clip, frames, WITH_ALPHA, export.progress)


def _cut(frame: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """What is cut away is not kept under the alpha, but for a rim that an editor may want to feather into."""
    rim = cv2.dilate(alpha, np.ones((17, 17), np.uint8))
    return cv2.merge([cv2.bitwise_and(frame, frame, mask=rim), alpha])
