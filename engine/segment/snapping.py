"""From a blurred map of where an object is to its edges."""

from __future__ import annotations

import cv2
import numpy as np

from engine.segment.encoding import Encoded
from engine.segment.geometry import distance_to, pieces_with, signed_distance
from engine.segment.prompts import Proposal, box_prompt, points_in

_MOST_PIECES = 4
_SPECK = 0.01  # of the largest piece
_POINTS = 6
_HINT_LOGITS = 3.0
_PRIOR_LOGITS = 3.0
_SURE = 0.6  # a piece of the map that nowhere reaches this is a chance likeness


def snapped(frame: Encoded, likely: np.ndarray) -> np.ndarray:
    """The mask that SAM makes of each piece of a map from 0 to 1."""
    patch_px = np.sqrt(likely.size / frame.patches.attention.size)
    mask = np.zeros(likely.shape, bool)
    for piece in _pieces(pieces_with(likely > 0.45, likely > _SURE), 0.05)[:_MOST_PIECES]:
        away = distance_to(piece) / patch_px
        own = likely * (away < 1.5)
        proposals = frame.propose(
            [box_prompt(piece) + points_in(piece, _POINTS)], _HINT_LOGITS * (2 * own - 1)
        )
        best = max(proposals, key=lambda each: _fit(each, own))
        # The map fills what SAM leaves out well inside, but is too coarse to have a say at the edge.
        say = np.minimum(abs(signed_distance(piece)) / patch_px, 1) ** 2
        mask |= best.leaning(_PRIOR_LOGITS * (2 * own - 1) * say - 4 * (away - 1.5).clip(0, 5)).mask
    return mask


def cleaned(mask: np.ndarray) -> np.ndarray:
    """Without specks and pinholes."""
    if not mask.any():
        return mask
    kept = np.logical_or.reduce(_pieces(mask, _SPECK))
    _, holes, stats, _ = cv2.connectedComponentsWithStats((~kept).view(np.uint8))
    return kept | (stats[:, cv2.CC_STAT_AREA] < 0.2 * _SPECK * kept.sum())[holes]


def _fit(proposal: Proposal, likely: np.ndarray) -> float:
    shared = likely[proposal.mask].sum()
    return shared / (proposal.mask.sum() + likely.sum() - shared) + 0.1 * proposal.score


def _pieces(mask: np.ndarray, least_share: float) -> list[np.ndarray]:
    """Its connected pieces, largest first, down to a share of that."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    return [labels == n + 1 for n in np.argsort(-areas) if areas[n] >= least_share * areas.max()]
