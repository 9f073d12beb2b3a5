"""The offset of a separate recorder's file: against the camera's own sound, or else against the picture."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.media import Clip
from engine.media.recording import Recording
from engine.progress import Progress, Update, between
from engine.results import Offset, OffsetPiece
from engine.results.spans import flags_to_spans
from engine.sync.alignment import RATE_HZ, Aligner, Alignment
from engine.sync.plan import moved

_LEAST_MATCHED = 0.25  # of the windows that both recordings cover
_SAME_S = 0.04  # two lags this close are one, heard along two paths
_LEAST_DRIFT_S = 0.0003  # less than this over the whole clip is not worth resampling for
_SAME_PEAK_S = 0.2  # against the picture, leads this far apart are separate chances of a false match
_FALSE_ALARMS = 0.01  # over all of those


def by_camera_sound(clip: Clip, recording: Recording, progress: Progress) -> Offset:
    """Line the recording up with the clip's own audio track."""
    camera = replace(clip, recording=None, sound_delay_s=0.0)
    recorder = replace(clip, start_s=0.0, end_s=recording.length_s, sound_delay_s=0.0)
    aligner = Aligner(
        _samples(camera, between(progress, 0, 0.5)), _samples(recorder, between(progress, 0.5, 0.9))
    )
    progress(Update(0.9, "Lining up"))
    name, found = recording.file.name, aligner.alignments()
    if not found or found[0].matched.mean() < _LEAST_MATCHED:
        doubt = f"{name} does not match the sound of {clip.name}, at any offset."
        return Offset("waveform", None, False, notes=tuple(clip.notes), doubt=doubt, recording=name)
    best, *others = found
    offset = _as_offset(clip, best, name)
    rivals = [
        each for each in others if _apart_s(each, best) > _SAME_S and each.strength > 0.9 * best.strength
    ]
    if rivals:
        rivals_ms = tuple(_as_offset(clip, each, name).offset_ms or 0.0 for each in rivals)
        doubt = f"{name} repeats itself, so it fits {clip.name} in more than one place."
        return replace(offset, confident=False, rivals_ms=rivals_ms, doubt=doubt)
    if (rest := aligner.of_the_rest(best)) and _apart_s(rest, best) > _SAME_S:
        at_s = clip.start_s + np.median(rest.times_s[rest.matched])
        doubt = (
            f"Around {at_s:.0f} s, {name} fits {clip.name} at another offset than elsewhere: "
            "one of them was cut or paused, so line up each part by itself."
        )
        return replace(offset, confident=False, doubt=doubt)
    return offset


def _samples(clip: Clip, progress: Progress) -> np.ndarray:
    """Half precision is enough for timing, and keeps an hour within 60 MB."""
    samples, done = np.zeros(round(clip.duration_s * RATE_HZ) + 1, np.float16), 0
    for block in clip.sound_blocks(RATE_HZ):
        samples[done : done + len(block)] = block
        done += len(block)
        progress(Update(done / len(samples), "Reading the sound"))
    return samples


def _apart_s(one: Alignment, other: Alignment) -> float:
    times_s = one.times_s[one.matched]
    return float(np.abs(one.line.lag_s(times_s) - other.line.lag_s(times_s)).min())


def _as_offset(clip: Clip, found: Alignment, name: str) -> Offset:
    def late_ms(lags_s: np.ndarray) -> np.ndarray:  # lags count from the start of the range
        return 1000 * (lags_s - clip.start_s + clip.sound_delay_s)

    ends_ms = late_ms(found.line.lag_s(np.array([0, clip.duration_s])))
    middle_ms = float(ends_ms.mean())
    ends_ms = ends_ms if np.ptp(ends_ms) > 1000 * _LEAST_DRIFT_S else np.full(2, middle_ms)
    times_s, lags_s = found.times_s[found.matched], found.lags_s[found.matched]
    spread_ms = 1000 * max(float(np.median(np.abs(lags_s - found.line.lag_s(times_s)))), 1 / RATE_HZ)
    first_s = clip.start_s + float(found.times_s[0]) - found.window_s / 2
    return Offset(
        "waveform",
        middle_ms,
        True,
        interval_ms=(middle_ms - spread_ms, middle_ms + spread_ms),
        pieces=(OffsetPiece(clip.start_s, clip.end_s, *ends_ms.tolist()),),
        window_times_s=clip.start_s + times_s,
        window_offsets_ms=late_ms(lags_s),
        notes=tuple(clip.notes),
        evidence_s=flags_to_spans(found.matched, first_s, 1 / found.window_s),
        recording=name,
    )


def by_picture(
    clip: Clip, recording: Recording, measure: Callable[[Clip, Progress], Offset], progress: Progress
) -> Offset:
    """Try the recording against the picture from each lead in turn, as far apart as `measure` searches."""

    def from_lead(lead_s: float, progress: Progress) -> Offset:
        offset = measure(replace(clip, sound_delay_s=-lead_s), progress)
        return replace(_later(offset, 1000 * (lead_s + clip.sound_delay_s)), recording=recording.file.name)

    def from_each(leads_s: Sequence[float], start: float, end: float) -> list[Offset]:
        shares = itertools.pairwise(np.linspace(start, end, len(leads_s) + 1).tolist())
        return [from_lead(s, between(progress, *share)) for s, share in zip(leads_s, shares, strict=True)]

    tries = from_each([-clip.start_s], 0, 0.5)
    step_s = max(float(np.ptp(tries[0].searched_ms or (0, 0))) / 2000, 1.0)
    steps = range(-math.floor(clip.duration_s / 2 / step_s), round(recording.length_s / step_s - 0.5) + 1)
    tries += from_each([step * step_s - clip.start_s for step in steps if step], 0.5, 0.9)
    # Far from a try's own lead, part of the picture has no sound to match, so look again from what it found.
    pieces = (piece for offset in sorted(tries, key=_score)[-2:] for piece in offset.pieces)
    leads_s = {round((p.start_offset_ms + p.end_offset_ms) / 2000 - clip.sound_delay_s, 1) for p in pieces}
    best = max(from_each(sorted(leads_s), 0.9, 1) or tries, key=_score)
    if _score(best) >= math.log10(recording.length_s / _SAME_PEAK_S / _FALSE_ALARMS):
        return best
    doubt = f"Nothing visible in {clip.name} moves with {recording.file.name}, at any offset."
    return replace(best, confident=False, doubt=doubt)


def _score(offset: Offset) -> float:
    return offset.score or 0.0


def _later(offset: Offset, by_ms: float) -> Offset:
    def pair(values_ms: tuple[float, float] | None) -> tuple[float, float] | None:
        return values_ms and (values_ms[0] + by_ms, values_ms[1] + by_ms)

    return replace(
        offset,
        offset_ms=None if offset.offset_ms is None else offset.offset_ms + by_ms,
        interval_ms=pair(offset.interval_ms),
        searched_ms=pair(offset.searched_ms),
        rivals_ms=tuple(ms + by_ms for ms in offset.rivals_ms),
        pieces=moved(offset.pieces, by_ms),
        lags_ms=offset.lags_ms + by_ms,
        window_offsets_ms=offset.window_offsets_ms + by_ms,
    )
