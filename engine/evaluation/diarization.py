"""The diarization error rate, by pyannote.metrics."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from engine.results import Spans


@dataclass(frozen=True)
class DiarizationErrors:
    """Seconds of each kind of error, and of speech in the reference, where two at once count twice."""

    missed: float
    false_alarm: float
    confusion: float
    speech: float

    @property
    def total(self) -> float:
        return self.missed + self.false_alarm + self.confusion

    @property
    def rate(self) -> float:
        """It can pass 1. Without speech it is 1 if any was claimed, and otherwise 0."""
        return self.total / self.speech if self.speech else float(self.total > 0)


def diarization_errors(
    truth: Iterable[Spans], estimate: Iterable[Spans], range_s: tuple[float, float], *, collar_s: float = 0.0
) -> DiarizationErrors:
    """The errors within a range, under the best pairing of speakers. Each item is one speaker's turns.

    `collar_s` on either side of each of the truth's boundaries is not scored, as in NIST's md-eval.
    """
    from pyannote.core import Annotation, Segment, Timeline
    from pyannote.metrics.diarization import DiarizationErrorRate

    def annotation(speakers: Iterable[Spans]) -> Annotation:
        turns = Annotation()
        for speaker, spans_s in enumerate(speakers):
            for span_s in spans_s:
                turns[Segment(*span_s), speaker] = str(speaker)
        return turns

    metric = DiarizationErrorRate(collar=2 * collar_s)  # pyannote's collar is the whole width
    parts = metric(annotation(truth), annotation(estimate), uem=Timeline([Segment(*range_s)]), detailed=True)
    return DiarizationErrors(*(parts[k] for k in ("missed detection", "false alarm", "confusion", "total")))
