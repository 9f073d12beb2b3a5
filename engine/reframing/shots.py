"""What the picture alone says about each shot: its exact frames, bars and panels, and where it is busy."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from engine.media import Clip
from engine.progress import Progress, reported

PIXELS = 384 * 216
SAMPLE_S = 0.2
HOLD_S = 4.0  # how long a window with no one to follow stays in one place
CUT_SLACK_S = 0.07  # the analysis skips frames of a fast video, and then finds its cuts that much late
BLACK = 18  # of 255; a codec's noise in a black bar stays below it
WIDEST_WINDOWBOX = 0.2  # of each side, where bars lie all around
EDGE = 8  # grey levels between two rows


@dataclass(eq=False)
class ShotSummary:
    """The frames between two cuts. Its maps are small and grey.

    Attributes
    ----------
    brightest : each pixel's highest level.
    edge_counts : in how many of the `samples` each pixel differs from the one two rows below.
    saliency : a map of motion and detail for every `HOLD_S`.
    """

    brightest: np.ndarray
    edge_counts: np.ndarray
    times_s: list[float] = field(default_factory=list)
    saliency: list[np.ndarray] = field(default_factory=list)
    samples: int = 0

    @property
    def picture(self) -> np.ndarray:
        """(2, 2) the corners of what lies within any letterbox or pillarbox bars, normalized."""
        lit = self.brightest > BLACK
        bars = np.array([_bar(lit.mean(axis=0)), _bar(lit.mean(axis=1))])
        reaches_sides = lit[:, [0, -1]].any() or lit[[0, -1]].any()
        if not reaches_sides and bars.max() > WIDEST_WINDOWBOX:
            bars[:] = 0  # it is a thing on a black background
        return np.array([bars, 1 - bars])

    def border_between(
        self, top: float, bottom: float, left: float, right: float
    ) -> tuple[float, float] | None:
        """The top and bottom of a straight line that lasts across these columns, as between two panels."""
        height, width = self.edge_counts.shape
        first = max(int(top * height), 0)
        rows = self.edge_counts[
            first : max(int(bottom * height), 0), max(int(left * width), 0) : int(right * width) + 1
        ]
        lines = first + np.flatnonzero((rows > self.samples / 2).sum(axis=1) > 0.75 * rows.shape[1])
        return (lines[0] / height, (lines[-1] + 3) / height) if len(lines) else None

    def busiest(self) -> np.ndarray:
        """(T, 2) the most salient place, nearer the middle if in doubt, for a shot with nobody known."""
        places = []
        for each in self.saliency:
            height, width = each.shape
            middle = cv2.getGaussianKernel(height, height / 2) * cv2.getGaussianKernel(width, width / 3).T
            x, y = cv2.minMaxLoc(
                cv2.GaussianBlur(
                    each * middle, (0, 0), max(height, width) / 14, borderType=cv2.BORDER_CONSTANT
                )
            )[3]
            places.append(((x + 0.5) / width, (y + 0.5) / height) if each.any() else (0.5, 0.5))
        held = ((np.array(self.times_s) - self.times_s[0]) // HOLD_S).astype(int)
        # The last part may be too short for a window of its own.
        last = max(round((self.times_s[-1] - self.times_s[0]) / HOLD_S) - 1, 0)
        return np.array(places)[np.minimum(held, min(last, len(places) - 1))]

    def sample(self, grey: np.ndarray, before: np.ndarray) -> None:
        np.maximum(self.brightest, grey, out=self.brightest)
        self.edge_counts[:-2] += cv2.absdiff(grey[:-2], grey[2:]) > EDGE
        self.samples += 1
        detail = cv2.absdiff(grey, np.roll(grey, 1, axis=1))
        busy = cv2.addWeighted(cv2.absdiff(grey, before), 1, detail, 0.1, 0, dtype=cv2.CV_32F)
        busy = cv2.resize(busy, [-(-side // 8) for side in grey.shape[::-1]], interpolation=cv2.INTER_AREA)
        while len(self.saliency) * HOLD_S <= self.times_s[-1] - self.times_s[0]:
            self.saliency.append(np.zeros_like(busy))
        self.saliency[-1] += busy


def shots_of(clip: Clip, cuts_s: Sequence[float], progress: Progress) -> Iterator[ShotSummary]:
    """Each shot in turn, from one pass over the picture."""
    timed = reported(_needed_frames(clip, cuts_s), clip, progress, "Framing")
    for _, own in itertools.groupby(_numbered(timed, cuts_s), lambda frame: frame[0]):
        shot, sampled_s = None, -np.inf
        for _, time_s, grey in own:
            if shot is None:
                shot, before = ShotSummary(np.zeros_like(grey), np.zeros(grey.shape, np.int32)), grey
            shot.times_s.append(time_s)
            if time_s - sampled_s >= SAMPLE_S:
                shot.sample(grey, before)
                before, sampled_s = grey, time_s
        assert shot
        yield shot


def _needed_frames(clip: Clip, cuts_s: Sequence[float]) -> Iterator[tuple[float, np.ndarray]]:
    """Every frame's time, with the latest picture that is a sample or near a cut. Few others are decoded."""
    times_s = clip.frame_times()
    needed = np.arange(len(times_s)) % max(1, int(SAMPLE_S * clip.fps)) == 0
    for first, stop in np.searchsorted(times_s, np.add.outer(cuts_s, [-CUT_SLACK_S, CUT_SLACK_S])):
        needed[max(first - 1, 0) : stop + 1] = True
    latest_s = times_s[needed][np.cumsum(needed) - 1]
    frames = clip.frames_at(latest_s, clip.size_for(min(PIXELS, clip.width * clip.height)), "gray")
    return zip(times_s.tolist(), frames, strict=True)


def _numbered(
    frames: Iterator[tuple[float, np.ndarray]], cuts_s: Sequence[float]
) -> Iterator[tuple[int, float, np.ndarray]]:
    """Each frame with the number of its shot. A cut moves to the largest change among the frames near it."""
    ahead_s, number, before = deque(sorted(cuts_s)), 0, None
    near: list[tuple[float, float, np.ndarray]] = []
    for time_s, grey in itertools.chain(frames, [(np.inf, np.zeros(0))]):
        while ahead_s and time_s > ahead_s[0] + CUT_SLACK_S:
            cut_s = ahead_s.popleft()
            first = max(range(len(near)), key=lambda k: (near[k][0], -abs(near[k][1] - cut_s)), default=0)
            yield from ((number + (k >= first), *frame[1:]) for k, frame in enumerate(near))
            number, near = number + 1, []
        if ahead_s and time_s >= ahead_s[0] - CUT_SLACK_S:
            near.append((0 if before is None else cv2.norm(grey, before, cv2.NORM_L1), time_s, grey))
        elif grey.size:
            yield number, time_s, grey
        before = grey


def _bar(lit: np.ndarray) -> float:
    """The share that each of a pair of bars takes, from the lit share of each row or column.

    A bar ends in a straight edge, which a dark stage has not. Subtitles or a logo may lie in it.
    """
    sides = np.array([lit, lit[::-1]])
    for inner in range(int(0.4 * len(lit)), 1, -1):
        is_edge = sides[:, inner - 2].max() < 0.1 and sides[:, inner - 1 : inner + 1].max() > 0.4
        if is_edge and sides[:, : inner - 1].mean() < 0.15:
            return inner / len(lit)
    return 0.0
