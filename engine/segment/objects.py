"""Which pixels make up the whole object at a head, a click or a sounding part."""

from __future__ import annotations

import cv2
import numpy as np

from engine.segment.encoding import Encoded
from engine.segment.geometry import (
    bell,
    centre_of,
    distance_to,
    ellipse_in,
    overlap,
    pieces_with,
    radii_from,
    size_of,
)
from engine.segment.prompts import NEGATIVE, POSITIVE, Prompt, Proposal, box_prompt
from engine.segment.segmenter import Part
from engine.segment.snapping import cleaned

_STABLE = 0.8  # the stability from which SAM's most inclusive mask is taken as it is
# What a mask gains, against its leak, by being like the first, sure, and no smaller. Chosen on 13 pictures.
_LIKENESS_WEIGHT, _CONFIDENCE_WEIGHT, _SIZE_WEIGHT = 2.0, 0.2, 0.3
_REACH, _RIM = 0.13, 0.03  # of the picture's size: how far hands play, and how far attention spills over
_ATTENDED, _SALIENT = (
    2.0,
    1.2,
)  # multiples of the mean attention: at a played object's peak, and over all of it
_MOST_PLAYED = 2


def person_at(frame: Encoded, head: np.ndarray, other_heads: np.ndarray) -> np.ndarray:
    """The largest mask that SAM is fairly sure of, with this head in it and no other."""
    (x, y), height = centre_of(head).tolist(), float(head[3] - head[1])
    face, chest = [(x, y, POSITIVE)], [(x, y + height, POSITIVE)] * (y + height < 1)
    nearest = sorted(centre_of(other_heads).tolist(), key=lambda other: abs(other[0] - x))[:3]
    others = [(x, y, NEGATIVE) for x, y in nearest]
    prompts = [face, face + chest, *[face + chest + others] * bool(others)]
    own = ellipse_in(head, frame.size_px, 0.6)

    def merit(each: Proposal) -> float:
        covers, strays = each.mask[own].mean(), _heads_in(each.mask, other_heads)
        return covers * (each.score + each.stability) * each.mask.mean() ** 0.5 * 0.3**strays

    return max(frame.propose(prompts), key=merit).mask


def object_at(frame: Encoded, points: Prompt, heads: np.ndarray) -> np.ndarray:
    """SAM's own mask if it is sure of it. Else it may be a key of a keyboard, and larger ones are tried."""
    proposals = [each for each in frame.propose([points]) if each.mask.any()]
    if not proposals:
        return np.zeros(frame.size_px[::-1], bool)
    first, patches = proposals[0], frame.patches
    if first.stability >= _STABLE and _heads_in(first.mask, heads) < 2:
        return first.mask
    regions = [pieces_with(each | first.mask, first.mask) for each in patches.regions_around(first.mask, 3)]
    for region in regions or [first.mask]:
        fitting = max(
            frame.propose([box_prompt(region) + points]), key=lambda each: overlap(each.mask, region)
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


def played_at(frame: Encoded, part: Part) -> np.ndarray:
    """The object at a sounding part, and what that plays: DINOv2 attends to a drum more than to the hand."""
    near = bell(radii_from(part.box, frame.size_px) / 0.7)
    first = object_at(frame, [_peak(frame.patches.attention_map(frame.size_px) * near)], part.heads)
    played = played_by(frame, first, ellipse_in(part.box, frame.size_px), part.heads)
    is_only_the_player = played.any() and _heads_in(first, part.heads) and frame.patches.salience(first) < 1
    return played if is_only_the_player else first | played


def played_by(frame: Encoded, player: np.ndarray, hands: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """The salient objects within reach of the hands, but for other people."""
    side_px, played = np.sqrt(player.size), np.zeros_like(player)
    attention = frame.patches.attention_map(frame.size_px) * bell(distance_to(hands) / (_REACH * side_px))
    for _ in range(_MOST_PLAYED):
        attention *= distance_to(player | played) > _RIM * side_px
        if attention.max() < _ATTENDED:
            break
        new = cleaned(object_at(frame, [_peak(attention)], heads)) & ~player & ~played
        if frame.patches.salience(new) < _SALIENT or (_heads_in(new, heads) and _heads_in(player, heads)):
            break
        played |= new
    return played


def with_player(frame: Encoded, mask: np.ndarray, part: Part) -> np.ndarray:
    """A person with what they play, or an instrument with the person nearest to it."""
    heads, away_px = part.heads, distance_to(mask)
    if _heads_in(mask, heads):
        return mask | played_by(frame, mask, mask, heads)
    players = []
    if len(heads):
        nearest = int(away_px[_pixels_at(heads, mask)].argmin())
        players.append(person_at(frame, heads[nearest], np.delete(heads, nearest, 0)))
    if np.isfinite(part.box).all():  # the player's face may be out of the picture, but not their hands
        hands = bell(radii_from(part.box, frame.size_px)) * (away_px > _RIM * np.sqrt(mask.size))
        players.append(object_at(frame, [_peak(hands * frame.patches.attention_map(frame.size_px))], heads))
    touching = (each for each in players if (away_px[each] < _RIM * np.sqrt(mask.size)).any())
    return mask | next(touching, False)


def _peak(levels: np.ndarray) -> tuple[float, float, int]:
    row, column = np.unravel_index(levels.argmax(), levels.shape)
    return (int(column) + 0.5) / levels.shape[1], (int(row) + 0.5) / levels.shape[0], POSITIVE


def _heads_in(mask: np.ndarray, heads: np.ndarray) -> int:
    return int(mask[_pixels_at(heads, mask)].sum())


def _pixels_at(boxes: np.ndarray, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of their centres."""
    size_px = np.array(size_of(image))
    columns, rows = np.clip(centre_of(boxes) * size_px, 0, size_px - 1).astype(int).T
    return rows, columns
