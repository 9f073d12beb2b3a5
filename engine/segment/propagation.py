"""From masks on key frames to a mask on every frame, by optical flow.

Each key is carried to the next. Where it arrives unlike that key, the object has changed in a way that flow
cannot follow, and the frame halfway becomes a key too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from engine.segment.footage import Footage
from engine.segment.geometry import moved, overlap, signed_distance, size_of
from engine.segment.segmenter import ReferenceFrame
from engine.segment.template import CERTAIN

_AGREEMENT = 0.9  # the IoU from which a carried key needs no key in between
_BLENDABLE = 0.5  # the IoU below which blending two masks would leave little of either
# The shortest gap between keys that the segmenter still halves, which bounds its cost.
_SHORTEST_GAP_S, _SHORTEST_LOST_GAP_S = 0.75, 0.35
_LOST = 0.7  # the IoU below which the second of those holds
_LONGEST_PULL_PX = 12  # how far one key's edge counts against the other's


def propagate(
    chunk: Footage, keys: dict[int, np.ndarray], segment: Callable[[int], np.ndarray]
) -> Iterator[np.ndarray]:
    """The signed distance on each frame from the first of `keys` to the last. `segment` makes more keys."""
    ordered = sorted(keys.items())
    yield signed_distance(ordered[0][1])
    for (first, before), (last, after) in pairwise(ordered):
        yield from _after(chunk, first, before, last, after, segment)


def _after(
    chunk: Footage,
    first: int,
    before: np.ndarray,
    last: int,
    after: np.ndarray,
    segment: Callable[[int], np.ndarray],
) -> Iterator[np.ndarray]:
    """The frames after `first`, up to and including `last`."""
    start, end, middle = signed_distance(before), signed_distance(after), (first + last) // 2
    if last - first > 1:
        forward = _displacements(chunk, first, last)
        agreement = overlap(_warped(start, forward[last]) > 0, after)
        key = None
        shortest_s = _SHORTEST_GAP_S if agreement >= _LOST else _SHORTEST_LOST_GAP_S
        if agreement < _AGREEMENT and last - first >= shortest_s * chunk.reader.rate_hz:
            key = segment(middle)
        elif agreement < _AGREEMENT:
            key = _matched(chunk, middle, {first: before, last: after})
        if key is not None:
            del forward
            yield from _after(chunk, first, before, middle, key, segment)
            yield from _after(chunk, middle, key, last, after, segment)
            return
        backward = _displacements(chunk, last, first + 1)
        for index in range(first + 1, last):
            share = (index - first) / (last - first)
            share = share if agreement >= _BLENDABLE else round(share)
            earlier, later = _warped(start, forward[index]), _warped(end, backward[index])
            yield cv2.addWeighted(_bounded(earlier), 1 - share, _bounded(later), share, 0)
    yield end


def _matched(chunk: Footage, index: int, keys: dict[int, np.ndarray]) -> np.ndarray | None:
    """A key moved as one piece, for what is too small and fast for flow; None if it has changed its form."""
    best_score, best = CERTAIN, None
    for key, mask in keys.items():
        if mask.any():
            template = ReferenceFrame(chunk.rgb(key), mask).template
            reach = np.minimum(template.size * abs(index - key), 0.05 + 0.03 * abs(index - key))
            match = template.match(chunk.rgb(index), np.zeros(2), reach)
            if match.score > best_score:
                best_score, best = match.score, moved(mask, match.shift)
    return best


def _displacements(chunk: Footage, key: int, until: int) -> dict[int, np.ndarray]:
    """For each frame, how far its pixels are from their places on the key.

    Adding these up, rather than warping the mask step by step, keeps thin things from wearing away.
    """
    step = 1 if until > key else -1
    found = {key + step: chunk.flow(key + step, key)}
    for index in range(key + 2 * step, until + step, step):
        flow = chunk.flow(index, index - step)
        found[index] = flow + sampled(found[index - step], flow)
    return found


def _warped(distance_px: np.ndarray, displacement: np.ndarray) -> np.ndarray:
    scales = np.diag(np.divide(size_of(distance_px), size_of(displacement)))
    return sampled(distance_px, cv2.resize(cv2.transform(displacement, scales), size_of(distance_px)))


def sampled(image: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """The image at each pixel's place plus its flow."""
    places = flow + _places(size_of(image))
    return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _bounded(distance_px: np.ndarray) -> np.ndarray:
    return distance_px.clip(-_LONGEST_PULL_PX, _LONGEST_PULL_PX)


@lru_cache(maxsize=4)
def _places(size_px: tuple[int, int]) -> np.ndarray:
    return np.dstack(np.meshgrid(*map(np.arange, size_px))).astype(np.float32)
