"""Which pixels make up the whole object at a head, a click or a sounding part."""

from __future__ import annotations

import cv2
import numpy as np

from engine.segment.geometry import centre_of, ellipse_in, overlap, pieces_with
from engine.segment.prompts import NEGATIVE, POSITIVE, Prompt, Proposal, box_prompt
from engine.segment.segmenter import Part
from engine.segment.views import View

_STABLE = 0.8  # the stability from which SAM's most inclusive mask is taken as it is
# What a mask gains, against its leak, by being like the first, sure, and no smaller. Chosen on 13 pictures.
_LIKENESS_WEIGHT, _CONFIDENCE_WEIGHT, _SIZE_WEIGHT = 2.0, 0.2, 0.3


def person_at(view: View, head: np.ndarray, other_heads: np.ndarray) -> np.ndarray:
    (x, y), height = centre_of(head).tolist(), float(head[3] - head[1])
    face, chest = [(x, y, POSITIVE)], [(x, y + height, POSITIVE)] * (y + height < 1)
    nearest = sorted(centre_of(other_heads).tolist(), key=lambda other: abs(other[0] - x))[:3]
    others = [(x, y, NEGATIVE) for x, y in nearest]
    prompts = [face, face + chest, *[face + chest + others] * bool(others)]
    own = ellipse_in(head, view.size_px, 0.6)

    def merit(each: Proposal) -> float:
        covers, strays = each.mask[own].mean(), _heads_in(each.mask, other_heads)
        return covers * (each.score + each.stability) * each.mask.mean() ** 0.5 * 0.3**strays

    return max(view.propose(prompts), key=merit).mask


def object_at(view: View, points: Prompt, heads: np.ndarray) -> np.ndarray:
    """SAM's own mask if it is sure of it. Else it may be a key of a keyboard, and larger ones are tried."""
    proposals = [each for each in view.propose([points]) if each.mask.any()]
    if not proposals:
        return np.zeros(view.size_px[::-1], bool)
    first, patches = proposals[0], view.patches
    if first.stability >= _STABLE and _heads_in(first.mask, heads) < 2:
        return first.mask
    regions = [pieces_with(each | first.mask, first.mask) for each in patches.regions_around(first.mask, 3)]
    for region in regions or [first.mask]:
        fitting = max(
            view.propose([box_prompt(region) + points]), key=lambda each: overlap(each.mask, region)
        )
        prior = cv2.GaussianBlur(2 * region.astype(np.float32) - 1, (0, 0), np.sqrt(region.size) / 80)
        proposals += [fitting, fitting.leaning(prior)]

    def merit(each: Proposal) -> float:
        alike, sure = patches.likeness(each.mask, first.mask), each.score + each.stability
        crowd = max(_heads_in(each.mask, heads) - 1, 0)
        smaller = min(np.log(each.mask.sum() / first.mask.sum() + 1e-6), 0)
        return (
            _LIKENESS_WEIGHT * alike
            + _CONFIDENCE_WEIGHT * sure
            + _SIZE_WEIGHT * smaller
            - patches.leak(each.mask)
            - crowd
        )

    return max(proposals, key=merit).mask


def played_at(view: View, part: Part, known: np.ndarray | None = None) -> np.ndarray:
    x, y = centre_of(part.box).tolist()
    return object_at(view, [(x, y, POSITIVE)], part.other_heads)


def _heads_in(mask: np.ndarray, heads: np.ndarray) -> int:
    size_px = np.array(mask.shape[::-1])
    columns, rows = np.clip(centre_of(heads) * size_px, 0, size_px - 1).astype(int).T
    return int(mask[rows, columns].sum())
