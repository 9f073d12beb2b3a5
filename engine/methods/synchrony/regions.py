"""`synchrony` asked about one part of the picture only."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from engine.audio.features import extract_audio
from engine.media import Clip
from engine.methods.synchrony.analysis import NAME, score
from engine.methods.synchrony.settings import SynchronySettings
from engine.progress import ignore
from engine.results import Source
from engine.results.regions import Box, RegionScore
from engine.results.spans import merged, spans_to_flags
from engine.sources.constraints import Restricted, by_box, by_track
from engine.sources.stage import attribute
from engine.sync.measure import measure_sync
from engine.vision.chunks import Chunk
from engine.vision.frames import analysis_rate_hz

_SETTINGS = SynchronySettings()


def rank_boxes(
    clip: Clip, chunks: Iterable[Chunk], boxes: Sequence[Box], time_s: float | None
) -> list[RegionScore]:
    """Test each box on its own, best first."""
    audio, scores = extract_audio(clip, analysis_rate_hz(clip), ignore), []
    for index, box in enumerate(boxes):
        evidence = score(Restricted(chunks, by_box(box, time_s)), audio, _SETTINGS)
        measurement = measure_sync(evidence, NAME, _SETTINGS.false_alarm_rate)
        p_value = 10 ** -(measurement.offset.score or 0)
        sigmas = -NormalDist().inv_cdf(min(max(p_value, math.ulp(0)), 0.5))
        scores.append(RegionScore(index, box, sigmas + 0.0, p_value, measurement.is_linked))
    return sorted(scores, key=lambda each: each.p_value)


def time_source(clip: Clip, chunks: Iterable[Chunk], source: Source) -> Source:
    """A source that the user has marked, with the spans and events that the motion in its boxes shows.

    Where nothing in them moves, the user's word is all there is, and it is given whatever is heard.
    """
    audio, chunks = (
        extract_audio(clip, analysis_rate_hz(clip), ignore),
        Restricted(chunks, by_track(source.times_s, source.boxes)),
    )
    evidence = score(chunks, audio, _SETTINGS)
    found = attribute(
        chunks, audio, evidence.speech, measure_sync(evidence, NAME, _SETTINGS.false_alarm_rate), ignore
    )
    spans_s = merged(span for each in found.sources for span in each.spans_s) or found.audible_s
    events_s = tuple(sorted(event for each in found.sources for event in each.events_s))
    activity = spans_to_flags(spans_s, source.times_s + 1e-6).astype(np.float64)
    return replace(source, activity=activity, spans_s=spans_s, events_s=events_s)
