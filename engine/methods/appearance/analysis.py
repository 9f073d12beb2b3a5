"""Tracking: align the moving patches, let the sound choose one, and learn its appearance."""

from __future__ import annotations

import itertools

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d

from engine.audio.level import SOUND_RATE_HZ
from engine.errors import AnalysisError
from engine.media import Clip
from engine.methods.appearance.model import AppearanceModel, Learner
from engine.methods.appearance.patches import components, cut
from engine.methods.appearance.paths import motion_paths
from engine.methods.appearance.settings import AppearanceSettings
from engine.methods.paper_maps import paper_location
from engine.parallel import one_blas_thread
from engine.progress import Progress, Update, between
from engine.results import Location, MapSequence, Source
from engine.results.diagnostics import AppearanceDiagnostics
from engine.results.spans import spans_where

SURROGATES = 5
SOUNDING_LEVEL = 0.25  # between the sound's floor and its loud moments
HOLD_S = 0.3


@one_blas_thread
def track(clip: Clip, settings: AppearanceSettings, progress: Progress) -> Location:
    """The paper's track. It always names one source, and notes when that does not beat chance."""
    learner = Learner.of(clip, settings, between(progress, 0, 0.1))
    side_px = learner.side_px
    gathered = motion_paths(learner.frames, side_px, settings.starts)
    first_bases = components(
        np.vstack(
            [learner.rows(poses, side_px)[:: len(gathered)] for poses in gathered] or [np.zeros((1, 1))]
        ),
        settings.dependent_bases + settings.independent_bases,
    )
    if not len(first_bases):
        raise AnalysisError(f"What changes in {clip.name} has no pattern that could be followed.")
    starts = []
    for index, poses in enumerate(gathered):
        progress(Update(0.1 + 0.35 * index / len(gathered), "Aligning patches"))
        aligned = _aligned(learner, learner.detect(poses, first_bases, finely=False))
        starts.append((learner.test_information(learner.rows(aligned, side_px), SURROGATES), poses, aligned))
    evidence, first_poses, poses = max(
        starts, key=lambda start: start[0].information_nats - start[0].null_mean_nats
    )

    model = learner.learn(poses)
    if not len(model.visual.dependent):
        raise AnalysisError(f"The motion or the sound of {clip.name} varies too little to relate the two.")
    for index in range(settings.iterations):
        progress(Update(0.45 + 0.55 * index / settings.iterations, "Learning the appearance"))
        model = learner.learn(learner.detect(model.poses, model.visual.both))

    source = _source(learner, model.poses)
    beats_chance = evidence.information_nats > evidence.chance_nats
    notes = () if beats_chance else ("The tracked patch follows the sound no better than chance.",)
    diagnostics = _diagnostics(learner, first_poses, model)
    assert isinstance(source.masks, MapSequence)
    return paper_location("appearance", clip, source.masks, (source,), diagnostics, *notes)


def _aligned(learner: Learner, poses: np.ndarray) -> np.ndarray:
    """Gathered patches may show several things: bring them all onto that of the most typical."""
    rows = learner.rows(poses, learner.side_px)
    typical = int(np.argmax(rows @ rows.mean(axis=0)))
    return learner.align(poses, learner.side_px, typical, learner.side_px * 5 // 4)


def _source(learner: Learner, poses: np.ndarray) -> Source:
    """The patch as a source: its mask is the disc within it, and all the sound is taken for its own."""
    footage, radius_px = learner.footage, learner.side_px / 2
    times_s = np.fromiter(itertools.islice(footage.times_s(), len(poses)), float)
    y, x = np.indices(footage.size_px[::-1], np.float32)
    discs = (
        255 * np.maximum(1 - ((x - at_x) ** 2 + (y - at_y) ** 2) / (2 * radius_px**2), 0)
        for at_x, at_y, _ in poses.tolist()
    )
    centres = poses[:, :2] + 0.5
    boxes = np.clip(np.hstack([centres - radius_px, centres + radius_px]) / (footage.size_px * 2), 0, 1)
    level = np.square(learner.spectra).sum(axis=1)
    floor, loud = np.percentile(level, (2, 90))
    held = maximum_filter1d(level - floor, round(HOLD_S * footage.rate_hz) + 1)
    activity = np.clip(held / (2 * SOUNDING_LEVEL * (loud - floor) or 1), 0, 1).astype(float)
    return Source(
        1, "Source 1", MapSequence.of(times_s, discs), boxes, activity, spans_where(times_s, activity >= 0.5)
    )


def _diagnostics(learner: Learner, first_poses: np.ndarray, model: AppearanceModel) -> AppearanceDiagnostics:
    frames, side_px = learner.frames, learner.side_px
    mean = sum(frames) / len(frames)
    return AppearanceDiagnostics(
        difference=np.asarray(sum(map(cv2.absdiff, frames[1:], frames)) / len(frames)),
        deviation=np.sqrt(sum((frame - mean) ** 2 for frame in frames) / len(frames)),
        mean_before=cut(frames, first_poses, side_px).mean(axis=0),
        mean_after=cut(frames, model.poses, side_px).mean(axis=0),
        angles_deg=np.degrees(model.poses[:, 2]),
        dependent_bases=model.visual.dependent.reshape(-1, side_px, side_px),
        independent_bases=model.visual.independent.reshape(-1, side_px, side_px),
        audio_bases=model.audio.dependent,
        frequencies_hz=np.linspace(0, SOUND_RATE_HZ / 2, learner.spectra.shape[1]),
        visual_coefficient=model.alpha[:, 0],
        audio_coefficient=model.beta[:, 0],
    )
