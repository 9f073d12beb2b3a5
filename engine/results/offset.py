"""The answer to "is the sound in sync?"."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from engine.results.spans import Spans


@dataclass(frozen=True)
class OffsetPiece:
    """A span of the picture over which the offset is constant or drifts steadily."""

    start_s: float
    end_s: float
    start_offset_ms: float
    end_offset_ms: float

    @property
    def drift(self) -> float:
        """Seconds that the sound falls behind in each second: 0.001 is 0.1%."""
        return (self.end_offset_ms - self.start_offset_ms) / 1000 / (self.end_s - self.start_s)

    def offset_ms_at(self, time_s: float) -> float:
        return self.start_offset_ms + 1000 * self.drift * (time_s - self.start_s)


@dataclass(frozen=True, eq=False)
class Offset:
    """How much later than the picture the sound comes: positive is late, negative is early.

    Attributes
    ----------
    offset_ms : the best guess, or None if there is none.
    confident : the guess beats chance, and no other offset fits nearly as well.
    interval_ms : the offsets that fit about as well as the guess.
    rivals_ms : other offsets that a rhythm fits.
    pieces : the offset over time; more than one piece means jumps.
    lags_ms, curve, chance : the method's score at each offset tried, and its significance threshold.
    window_times_s, window_offsets_ms : the offset of each short window that has a clear one.
    score : −log10 of the chance that an unrelated sound matches so well; None if the method has no such test.
    searched_ms : the earliest and the latest offset that was tried.
    evidence_s : the spans of the picture that bear the offset out. Elsewhere nothing could be measured.
    doubt : the sentence that says why it is not confident.
    recording : the name of the recorder's file whose offset this is; empty for the video's own sound.
    sound_track : the audio track that was measured, from 0, if it is not the clip's own.
    """

    method: str
    offset_ms: float | None
    confident: bool
    interval_ms: tuple[float, float] | None = None
    rivals_ms: tuple[float, ...] = ()
    pieces: tuple[OffsetPiece, ...] = ()
    lags_ms: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    curve: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    chance: float | None = None
    window_times_s: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    window_offsets_ms: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    notes: tuple[str, ...] = ()
    score: float | None = None
    searched_ms: tuple[float, float] | None = None
    evidence_s: Spans = ()
    doubt: str = ""
    recording: str = ""
    sound_track: int | None = None
