"""Synchronization: the offset at which the first canonical correlation is largest."""

from __future__ import annotations

import math

import numpy as np

from engine.errors import AnalysisError
from engine.media import Clip
from engine.methods.cca.canonical import orthonormal
from engine.methods.cca.features import fewest_frames, measure
from engine.methods.cca.settings import CcaSyncSettings
from engine.methods.paper_footage import PaperFootage
from engine.parallel import one_blas_thread
from engine.progress import Progress, Update, between
from engine.results import Offset, OffsetPiece

CHANCE_SIGMAS = 5.0
RIVAL_SHARE = 0.7  # of the best peak's height above the usual correlation
_MAD_TO_SIGMA = 1.4826


@one_blas_thread
def measure_offset(clip: Clip, settings: CcaSyncSettings, progress: Progress) -> Offset:
    """The paper's offset, in whole frames. The paper gives no confidence: see `offset_from` for ours."""
    footage = PaperFootage.of(clip, settings.picture_pixels)
    # The sound loses a quarter of the clip at each end at most, and what is left must still be long enough.
    features = measure(footage, settings, between(progress, 0, 0.95), fewest=2 * fewest_frames(settings))
    progress(Update(0.95, "Sliding the sound along the picture"))
    wanted = math.ceil(settings.max_offset_s * footage.rate_hz)
    reach = min(wanted, len(features.audio) // 4)
    curve = sliding_correlation(features.visual, features.audio, reach)
    if not curve.any():
        raise AnalysisError(f"The motion or the sound of {clip.name} varies too little to correlate the two.")
    unrelated = sliding_correlation(features.visual, features.audio[::-1], reach)
    notes = ["cca can be a few frames out even when confident: measure with synchrony before a repair."]
    if reach < wanted:
        notes.append(f"The clip's length limits the search to ±{reach / footage.rate_hz:.1f} s.")
    return offset_from(curve, unrelated, footage, tuple(notes))


def sliding_correlation(visual: np.ndarray, audio: np.ndarray, reach: int) -> np.ndarray:
    """(2 × reach + 1,) the first canonical correlation if the sound is −reach, …, reach frames late."""
    heard, _ = orthonormal(audio[reach : len(audio) - reach])
    products = (
        orthonormal(visual[first : first + len(heard)])[0].T @ heard for first in range(2 * reach, -1, -1)
    )
    return np.array([min(np.linalg.norm(product, 2), 1) if product.size else 0.0 for product in products])


def offset_from(
    curve: np.ndarray, unrelated: np.ndarray, footage: PaperFootage, notes: tuple[str, ...]
) -> Offset:
    """The curve's peak: confident if it stands alone and far above the `unrelated` curve's spread."""
    frame_ms = 1000 / footage.rate_hz
    lags_ms = (np.arange(len(curve)) - len(curve) // 2) * frame_ms
    # Fisher's z makes a correlation's spread the same at any height.
    z, null = (np.arctanh(np.minimum(each, 1 - 1e-9)) for each in (curve, unrelated))
    usual = max(np.median(z), np.median(null))
    spread = _MAD_TO_SIGMA * np.median(np.abs(np.concatenate([z - np.median(z), null - np.median(null)])))
    chance = max(usual + CHANCE_SIGMAS * spread, null.max())
    fitting = (
        np.flatnonzero(z - usual >= RIVAL_SHARE * (z.max() - usual)) if z.max() > usual else z.argmax()[None]
    )
    best, *others = sorted(
        np.split(fitting, 1 + np.flatnonzero(np.diff(fitting) > 2)), key=lambda run: -z[run].max()
    )
    rivals_ms = tuple(float(lags_ms[run[z[run].argmax()]]) for run in others if z[run].max() > chance)
    offset_ms = float(lags_ms[z.argmax()])
    at_the_edge = best[0] == 0 or best[-1] == len(curve) - 1
    return Offset(
        "cca",
        offset_ms,
        confident=bool(z.max() > chance and not others and not at_the_edge),
        interval_ms=(float(lags_ms[best[0]] - frame_ms / 2), float(lags_ms[best[-1]] + frame_ms / 2)),
        rivals_ms=rivals_ms,
        pieces=(OffsetPiece(footage.clip.start_s, footage.clip.end_s, offset_ms, offset_ms),),
        lags_ms=lags_ms,
        curve=curve,
        chance=float(np.tanh(chance)),
        notes=notes,
    )
