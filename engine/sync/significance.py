"""Is there a link at all? Faces and points are each tested, and share the false-alarm rate."""

from __future__ import annotations

from dataclasses import dataclass

from engine.audio.features import AudioFeatures
from engine.scoring.calibration import Kind, calibration
from engine.scoring.evidence import Evidence
from engine.scoring.stage import ClipEvidence
from engine.scoring.voice import voice_probability
from engine.sync.fit import OffsetFit, fit_offset

LEAST_SHARE = 0.1  # of the rate, for the kind that the sound speaks against


@dataclass(frozen=True, eq=False)
class LinkTest:
    """One kind of candidate against the sound. `p_value` and `threshold` allow for the other tests."""

    kind: Kind
    parts: list[Evidence]
    fit: OffsetFit
    p_value: float
    threshold: float

    @property
    def lead_s(self) -> float:
        return calibration().leads_s[self.kind]


def link_tests(
    evidence: ClipEvidence, audio: AudioFeatures, false_alarm_rate: float, tries: int
) -> list[LinkTest]:
    """The one that decides comes first: a face that passes, since only a graphic can follow the sound."""
    voice = LEAST_SHARE + (1 - 2 * LEAST_SHARE) * voice_probability(audio, audio.start_s, audio.end_s)
    odds = {kind: voice if kind == "face" else 1 - voice for kind, parts in evidence.parts.items() if parts}
    fitted, duration_s, tests = calibration(), audio.end_s - audio.start_s, list[LinkTest]()
    for kind, own in odds.items():
        is_decided, parts = any(each.p_value <= false_alarm_rate for each in tests), evidence.parts[kind]
        fit = fit_offset(parts, audio, evidence.lags, kind, may_change=not is_decided)
        share, null = own / sum(odds.values()) / tries, fitted.nulls[kind]
        p_value, threshold = (
            null.p_value(fit.evidence, duration_s) / share,
            null.threshold(false_alarm_rate * share, duration_s),
        )
        tests.append(LinkTest(kind, parts, fit, min(1.0, p_value), threshold))
    return sorted(tests, key=lambda each: max(each.p_value, false_alarm_rate))
