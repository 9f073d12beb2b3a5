"""Which of these boxes makes the sound?"""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from engine.features.hearing import listen
from engine.features.stretch import Stretch, analysis_rate_hz, stretches
from engine.media import Clip
from engine.methods.synchrony.chance import combined_p
from engine.methods.synchrony.hints import narrowed
from engine.methods.synchrony.search import SHORTEST_SHOT_S, lag_prior, lags_for, search_lags
from engine.methods.synchrony.settings import SynchronySettings
from engine.methods.synchrony.watching import find_places
from engine.progress import Progress, between
from engine.results.regions import Box, RegionScore


def rank_boxes(
    clip: Clip, boxes: Sequence[Box], time_s: float | None, settings: SynchronySettings, progress: Progress
) -> list[RegionScore]:
    """Test each box on its own, best first."""
    rate_hz = analysis_rate_hz(clip)
    hearing = listen(clip, rate_hz, between(progress, 0, 0.05))
    lags_s = lags_for(min(settings.max_offset_s, clip.duration_s / 2), rate_hz)
    surprises: list[list[float]] = [[] for _ in boxes]

    def test(shot: Stretch) -> None:
        places = find_places(shot, hearing)
        drawn_on = None if time_s is None else shot.frame_at(time_s)
        centres_px = np.median(places.paths_px, axis=1) if drawn_on is None else places.paths_px[:, drawn_on]
        centres = centres_px / shot.size_px
        for box, own in zip(boxes, surprises, strict=True):
            if (inside := ((centres >= box[:2]) & (centres <= box[2:])).all(axis=1)).any():
                own.append(search_lags(narrowed(places, inside), hearing, lags_s).surprise(lag_prior(lags_s)))

    for stretch in stretches(clip, between(progress, 0.05, 1)):
        for frames in stretch.shots():
            if frames.stop - frames.start >= SHORTEST_SHOT_S * rate_hz:
                test(stretch[frames])
        del stretch  # so that two are never held at once

    scores = []
    for index, (box, own) in enumerate(zip(boxes, surprises, strict=True)):
        p_value = combined_p(own) if own else 1.0
        score = -NormalDist().inv_cdf(min(max(p_value, math.ulp(0)), 0.5))
        scores.append(RegionScore(index, box, score + 0.0, p_value, p_value <= settings.false_alarm_rate))
    return sorted(scores, key=lambda each: each.p_value)
