"""The appearance model, and the round of three steps that improves it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.audio.level import SOUND_RATE_HZ
from engine.audio.spectra import periodograms
from engine.media import Clip
from engine.methods.appearance.detection import refined, shifted
from engine.methods.appearance.information import (
    AUDIO_COMPONENTS,
    VISUAL_COMPONENTS,
    Samples,
    dependent_projections,
)
from engine.methods.appearance.patches import components, cut, vectors
from engine.methods.appearance.settings import PAPER_PIXELS, AppearanceSettings
from engine.methods.paper_footage import PaperFootage, greys
from engine.progress import Progress

FEWEST_FRAMES = 48
ALIGNMENT_ROUNDS = 2
CHANCE_SIGMAS = 3.5
LEAST_SPREAD_NATS = 0.02


class InformationTest(NamedTuple):
    """The mutual information that is found, and its mean and spread with the sound far out of step."""

    information_nats: float
    null_mean_nats: float
    null_spread_nats: float

    @property
    def chance_nats(self) -> float:
        """A level that chance seldom passes."""
        return max(self.null_mean_nats, 0.0) + CHANCE_SIGMAS * self.null_spread_nats


@dataclass(frozen=True, eq=False)
class Bases:
    """Orthonormal rows for one sense: only the `dependent` ones follow the other sense."""

    dependent: np.ndarray
    independent: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, projections: np.ndarray, independent_count: int) -> Bases:
        """Step 3, from (T, D) vectors and (K, D) projections, whose pseudo-inverse has the same span."""
        dependent = np.linalg.qr(projections.T.astype(np.float32))[0].T
        return cls(dependent, components(rows - (rows @ dependent.T) @ dependent, independent_count))

    @property
    def both(self) -> np.ndarray:
        return np.vstack([self.dependent, self.independent])


@dataclass(frozen=True, eq=False)
class AppearanceModel:
    """What is learned from the patches at (T, 3) `poses`: Φ, Θ, and the (T, K) coefficients α and β."""

    poses: np.ndarray
    visual: Bases
    audio: Bases
    alpha: np.ndarray
    beta: np.ndarray


@dataclass(frozen=True, eq=False)
class Learner:
    """A clip's grey float32 frames and (T, bins) periodograms, and the steps that are run on them."""

    footage: PaperFootage
    frames: Sequence[np.ndarray]
    spectra: np.ndarray
    sound: Samples
    settings: AppearanceSettings

    @classmethod
    def of(cls, clip: Clip, settings: AppearanceSettings, progress: Progress) -> Learner:
        """Raises `AnalysisError` if the clip is still, silent or too short."""
        footage = PaperFootage.of(clip, settings.picture_pixels)
        sound = clip.sound(SOUND_RATE_HZ)
        footage.require_sound(np.square(sound))
        frames = [grey - np.float32(128) for grey in greys(footage.held(progress, fewest=FEWEST_FRAMES))]
        # Raw power would leave all to the loudest few frames.
        spectra = periodograms(sound, footage.rate_hz, len(frames)) ** 0.25
        return cls(footage, frames, spectra, Samples.of(spectra, AUDIO_COMPONENTS), settings)

    @property
    def side_px(self) -> int:
        scale = math.sqrt(math.prod(self.footage.size_px) / PAPER_PIXELS)
        return min(round(self.settings.patch_px * scale), *self.footage.size_px)

    def rows(self, poses: np.ndarray, side_px: int) -> np.ndarray:
        return vectors(cut(self.frames, poses, side_px))

    def detect(self, poses: np.ndarray, bases: np.ndarray, *, finely: bool = True) -> np.ndarray:
        """Step 1: by FFT and then, if `finely`, by simplex."""
        reach_px = max(1, round(self.settings.search_share * math.isqrt(bases.shape[1])))
        poses = shifted(self.frames, poses, bases, reach_px)
        return refined(self.frames, poses, bases, rotation=self.settings.rotation) if finely else poses

    def align(self, poses: np.ndarray, side_px: int, example: int, reach_px: int) -> np.ndarray:
        """Bring patches onto the thing that the one in frame `example` shows, from up to `reach_px` away.

        These rounds use the leading component alone: while patches are apart, others only model the blur.
        """
        appearance = components(vectors(cut([self.frames[example]], poses[[example]], side_px)), 1)
        if not len(appearance):
            return poses
        poses = shifted(self.frames, poses, appearance, reach_px)
        for left in reversed(range(ALIGNMENT_ROUNDS)):
            poses = self.detect(poses, components(self.rows(poses, side_px), 1), finely=not left)
        return poses

    def learn(self, poses: np.ndarray) -> AppearanceModel:
        """Steps 2 and 3."""
        rows = self.rows(poses, self.side_px)
        appearance = Samples.of(rows, VISUAL_COMPONENTS)
        found = dependent_projections(appearance.scores, self.sound.scores, self.settings)
        count = self.settings.independent_bases
        return AppearanceModel(
            poses,
            Bases.of(rows, found.visual.T @ appearance.axes, count),
            Bases.of(self.spectra, found.audio.T @ self.sound.axes, count),
            appearance.scores @ found.visual,
            self.sound.scores @ found.audio,
        )

    def test_information(self, rows: np.ndarray, tries: int) -> InformationTest:
        """What (T, D) vectors share with the sound, against `tries` with the sound far out of step."""
        appearance, sound = Samples.of(rows, VISUAL_COMPONENTS).scores, self.sound.scores
        found, *by_chance = (
            dependent_projections(
                appearance, np.roll(sound, int(turn * len(sound)), axis=0), self.settings
            ).information_nats
            for turn in (0, *np.linspace(0.15, 0.85, tries))
        )
        usual = float(np.mean(by_chance))
        spread = max(float(np.std(by_chance, ddof=1)), LEAST_SPREAD_NATS)
        return InformationTest(max(found, 0.0), usual, spread)
