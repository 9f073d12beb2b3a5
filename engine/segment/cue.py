"""What a method knows about a source before it is outlined."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Cue:
    """Where and when a sound is made in one stretch, in work pixels.

    Attributes
    ----------
    path : (T, 2) x, y of the sounding part. It is trusted only where `weight` is high.
    weight : (T,) how much each frame added to the match with the sound; 0 while the source is silent.
    radius_px : the size of the sounding part.
    face_box : (T, 4) x0, y0, x1, y1 of the face whose mouth the part is, if it is one; NaN where unknown.
    """

    path: np.ndarray
    weight: np.ndarray
    radius_px: float
    face_box: np.ndarray | None = None
