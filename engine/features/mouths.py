"""The close look: a face is cut out, steadied, and measured around its mouth."""

from __future__ import annotations

import cv2
import numpy as np

from engine.features.evening import smooth
from engine.features.faces import Face
from engine.features.patches import SHIFT_X, SHIFT_Y, patch_changes
from engine.features.stretch import Stretch, halved

# Places on a face, in sides from its centre. A turned head has its mouth to one side.
BROW = (0.0, -0.12)
MOUTH = (0.0, 0.33)
AROUND_MOUTH = [(across, down) for down in (0.3, 0.4) for across in (-0.15, 0.0, 0.15)]
FACE_PX = 36


def watch_mouth(shot: Stretch, face: Face) -> tuple[np.ndarray, np.ndarray]:
    """The face's steadied (T, 3) track, and (T, 6, 10) patch changes at its mouth, less the head's shift."""
    track = face.track.copy()
    track[:, 2] = smooth(track[:, 2], shot.rate_hz)
    # The coarse flow lets a small face slip. The slip of the brow, measured small, takes that out.
    slip = _changes_at(shot, track, [BROW], FACE_PX // 2)[:, 0, : SHIFT_Y + 1].cumsum(axis=0)
    slip *= track[:, 2:] / (FACE_PX // 2)
    track[:, :2] += slip - smooth(slip, 0.7 * shot.rate_hz)
    changes = _changes_at(shot, track, [BROW, *AROUND_MOUTH], FACE_PX)
    changes[:, 1:, [SHIFT_X, SHIFT_Y]] -= changes[:, :1, [SHIFT_X, SHIFT_Y]]
    return track, changes[:, 1:]


def _changes_at(
    shot: Stretch, track: np.ndarray, places: list[tuple[float, float]], face_px: int
) -> np.ndarray:
    cut_px = 2 * round(0.75 * face_px)
    side_px = np.median(track[:, 2])
    frames, scale = (shot.detail, 2) if side_px < face_px else (shot.grey, 1)
    halvings = max(0, round(np.log2(side_px * scale / face_px)))  # a large face is averaged down, not sampled
    size_px = cut_px << halvings
    cuts = np.empty((len(track), cut_px, cut_px), np.uint8)
    for t, (x, y, side) in enumerate(track * scale):
        step = side / (face_px << halvings)
        to_frame = np.array([[step, 0, x - step * size_px / 2], [0, step, y - step * size_px / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(frames[t], to_frame, (size_px, size_px), None, flags, cv2.BORDER_REPLICATE)
        for _ in range(halvings):
            cut = halved(cut)
        cuts[t] = cut
    points_px = cut_px / 2 + face_px * np.array(places)
    return patch_changes(cuts, np.broadcast_to(points_px, (len(track), *points_px.shape)))
