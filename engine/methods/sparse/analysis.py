"""For each interval, the fewest wavelet coefficients of change that reproduce the sound's energy."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from engine.audio.level import frame_energy
from engine.errors import AnalysisError
from engine.media import Clip
from engine.methods.paper_footage import SILENT_RMS, STILL_LEVELS, PaperFootage
from engine.methods.paper_maps import blurred, paper_location, smoothed, source_from_heat, to_heat
from engine.methods.sparse.pursuit import basis_pursuit
from engine.methods.sparse.settings import SparseSettings
from engine.methods.sparse.wavelets import WaveletTransform
from engine.parallel import one_blas_thread
from engine.progress import Progress, between
from engine.results import Location
from engine.results.diagnostics import SparseDiagnostics


@one_blas_thread
def locate(clip: Clip, settings: SparseSettings, progress: Progress) -> Location:
    """The paper's answer. It has no test against chance, so it always names a source."""
    footage = PaperFootage.of(clip, settings.picture_pixels)
    energy = frame_energy(clip, footage.rate_hz, math.ceil(clip.duration_s * footage.rate_hz))
    footage.require_sound(energy)
    width, height = footage.size_px
    transform = WaveletTransform((height, width), settings.wavelet, settings.levels)
    diagnostics: SparseDiagnostics | None = None

    def maps() -> Iterator[np.ndarray]:
        nonlocal diagnostics
        frames = footage.frames(between(progress, 0, 0.9), "Solving", fewest=settings.interval_frames + 1)
        covered, loudest = 0, 0.0
        for first, interval in intervals(frames, settings.interval_frames):
            grey = np.array([cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in interval], np.float32)
            differences = np.diff(grey, axis=0)
            heard = energy.take(first + np.arange(len(differences)), mode="clip")
            pixels = np.zeros((height, width))
            if np.ptp(grey, axis=0).max() > STILL_LEVELS and heard.max() > SILENT_RMS**2:
                weights = basis_pursuit(*problem(differences, heard, transform, settings))
                if weights.any():
                    pixels = transform.inverse(weights / np.linalg.norm(weights))
                if weights.any() and heard.sum() > loudest:
                    loudest = heard.sum()
                    start_s = clip.start_s + first / footage.rate_hz
                    diagnostics = SparseDiagnostics(
                        picture=interval[len(interval) // 2],
                        difference=np.abs(differences).mean(axis=0),
                        solution=pixels.astype(np.float32),
                        coefficients=int(np.count_nonzero(weights)),
                        interval_s=(start_s, start_s + len(heard) / footage.rate_hz),
                    )
            spread = blurred(pixels**2, settings.sigma_px)
            yield from [spread] * (first + len(heard) - covered)
            covered = first + len(heard)
        yield spread  # the last frame has no difference of its own

    heat = to_heat(footage.times_s(), smoothed(maps(), settings.sigma_frames, sigma_px=0))
    if diagnostics is None:
        raise AnalysisError(f"No part of {clip.name} has both motion and a sound that changes.")
    source = source_from_heat(heat, threshold=settings.mask_threshold)
    return paper_location("sparse", clip, heat, (source,), diagnostics)


def problem(
    differences: np.ndarray, energy: np.ndarray, transform: WaveletTransform, settings: SparseSettings
) -> tuple[np.ndarray, np.ndarray]:
    """V and a of one interval, from its (T, H, W) frame differences and (T,) sound energy."""
    features, target = (
        np.array([transform.forward(image) for image in differences], float),
        energy / energy.max(),
    )
    if settings.centre:
        features -= features.mean(axis=0)
        target = target - target.mean()
    if settings.scale_columns:
        features /= np.maximum(np.linalg.norm(features, axis=0), 1e-3)
    return features, target


def intervals(frames: Iterable[np.ndarray], length: int) -> Iterator[tuple[int, list[np.ndarray]]]:
    """Runs of `length` differences, as (first index, `length` + 1 frames). The last two may overlap."""
    recent: deque[np.ndarray] = deque(maxlen=length + 1)
    index = 0
    for index, frame in enumerate(frames):
        recent.append(frame)
        if index and index % length == 0:
            yield index - length, list(recent)
    if index > length and index % length:
        yield index - length, list(recent)
