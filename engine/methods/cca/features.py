"""The two sets of series that are correlated: the motion of worms, and the sound's MFCCs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans

from engine.audio.level import SOUND_RATE_HZ
from engine.audio.spectra import mfccs
from engine.methods.cca.flow import motion_fields
from engine.methods.cca.regions import Regions, cut, motion_kinds
from engine.methods.cca.settings import FeatureSettings
from engine.methods.paper_footage import PaperFootage
from engine.parallel import side_by_side
from engine.progress import Progress, Update, between

SPARE_FRAMES = 2  # with no more frames than series, any two sets correlate perfectly
MOST_FITTED_REGIONS = 500_000


class ExampleFrame(NamedTuple):
    """One frame, its two flows in colour, and its regions."""

    picture: np.ndarray
    velocity: np.ndarray
    acceleration: np.ndarray
    regions: np.ndarray


@dataclass(frozen=True, eq=False)
class CcaFeatures:
    """A clip of T frames, as `cca` sees it.

    Attributes
    ----------
    worms : for each frame (H, W) uint8, the worm of each pixel.
    visual : (T, M) the kept series.
    series_worms, series_accelerates : (M,) each series' worm, and whether it is an acceleration.
    audio : (T, 2 × MFCCs)
    example_index, example : the frame that the diagnostics show.
    """

    worms: list[np.ndarray]
    visual: np.ndarray
    series_worms: np.ndarray
    series_accelerates: np.ndarray
    audio: np.ndarray
    example_index: int
    example: ExampleFrame


def kept_series(settings: FeatureSettings) -> list[int]:
    """How many series of each kind of motion in use are kept."""
    wanted = {"velocity": settings.velocity_series, "acceleration": settings.acceleration_series}
    return [min(wanted[kind], settings.worms) for kind in motion_kinds(settings)]


def fewest_frames(settings: FeatureSettings) -> int:
    return sum(kept_series(settings)) + 2 * settings.mfccs + SPARE_FRAMES


def measure(
    footage: PaperFootage, settings: FeatureSettings, progress: Progress, *, fewest: int
) -> CcaFeatures:
    """Raises `AnalysisError` if the clip is still, silent, or has fewer than `fewest` frames."""
    sound = footage.clip.sound(SOUND_RATE_HZ)
    footage.require_sound(np.square(sound))
    regions, shown, example = _segment(footage, settings, progress, fewest)
    progress(Update(0.95, "Joining regions into worms"))
    owners = _join(regions, settings)
    series = np.stack([_worm_motion(*each, settings.worms) for each in zip(regions, owners, strict=True)], -1)
    kept = [
        np.argsort(-each.std(axis=1))[:count]
        for each, count in zip(series, kept_series(settings), strict=True)
    ]
    worms = [owner[each.labels] for each, owner in zip(regions, owners, strict=True)]
    coefficients = mfccs(sound, footage.rate_hz, len(regions), coefficients=settings.mfccs)

    return CcaFeatures(
        worms,
        np.concatenate([each[top] for each, top in zip(series, kept, strict=True)]).T,
        np.concatenate(kept),
        np.repeat(np.array(motion_kinds(settings)) == "acceleration", kept_series(settings)),
        np.hstack([coefficients, np.gradient(coefficients, axis=0)]),
        shown,
        example,
    )


def _segment(
    footage: PaperFootage, settings: FeatureSettings, progress: Progress, fewest: int
) -> tuple[list[Regions], int, ExampleFrame]:
    """Each frame's regions, and the index and pictures of one frame. The bulky frames and flow end here."""
    frames = footage.held(between(progress, 0, 0.05), fewest=fewest)
    fields = motion_fields(frames, between(progress, 0.05, 0.25))
    regions = side_by_side(
        lambda index: cut(frames[index], fields, index, settings),
        range(len(frames)),
        between(progress, 0.25, 0.95),
        "Cutting frames into regions",
    )
    # A lively frame is shown, but not the liveliest, which is often a cut.
    shown = int(np.argsort([each.motion_px.sum() for each in regions])[len(frames) * 9 // 10])
    velocity, acceleration = (
        (255 * fields[kind].colours(shown, settings.saturation)).astype(np.uint8)
        for kind in ("velocity", "acceleration")
    )
    return regions, shown, ExampleFrame(frames[shown], velocity, acceleration, regions[shown].labels)


def _join(regions: list[Regions], settings: FeatureSettings) -> list[np.ndarray]:
    """For each frame, the worm of each of its regions."""
    means = np.concatenate([each.means for each in regions])
    fitted = means[:: 1 + len(means) // MOST_FITTED_REGIONS]
    clusters = KMeans(min(settings.worms, len(fitted)), n_init=1, random_state=settings.seed).fit(fitted)
    return np.split(
        clusters.predict(means).astype(np.uint8), np.cumsum([len(each.means) for each in regions[:-1]])
    )


def _worm_motion(regions: Regions, owner: np.ndarray, worms: int) -> np.ndarray:
    """(kinds, worms) the mean size of each worm's motion in one frame; 0 where it is absent."""
    areas_px = np.maximum(np.bincount(owner, regions.areas_px, worms), 1)
    return np.array([np.bincount(owner, sums, worms) / areas_px for sums in regions.motion_px])
