"""`synchrony` from end to end: audio and vision, then scoring, sync and sources."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from engine.audio.features import RATE_HZ, AudioFeatures, extract_audio
from engine.media import Clip
from engine.methods.synchrony.settings import SynchronySettings
from engine.progress import Progress, Update, between, ignore
from engine.results import Location, Loudness, Offset
from engine.results.spans import difference, merged
from engine.scoring.evidence import searched_lags
from engine.scoring.stage import ClipEvidence
from engine.sources.constraints import Restricted, by_strokes
from engine.sources.stage import SHORTEST_OFF_SCREEN_S, attribute
from engine.strokes import Stroke
from engine.sync.measure import Measurement, measure_sync
from engine.vision.chunks import Chunk
from engine.vision.frames import analysis_rate_hz

NAME = "synchrony"


def measure_offset(
    clip: Clip,
    settings: SynchronySettings,
    progress: Progress,
    chunks: Iterable[Chunk],
    strokes: Sequence[Stroke],
) -> Offset:
    with threadpool_limits(1, "blas"):  # its idle threads spin, on a core that the decoder needs
        return _best_track(clip, settings, progress, Restricted(chunks, by_strokes(strokes)))[1].offset


def locate(
    clip: Clip,
    settings: SynchronySettings,
    progress: Progress,
    chunks: Iterable[Chunk],
    strokes: Sequence[Stroke],
) -> Location:
    def show_start(evidence: ClipEvidence, chunk: Chunk) -> None:
        if (share := len(chunk) / chunk.rate_hz / clip.duration_s) < 0.6:
            measurement = measure_sync(evidence, NAME, settings.false_alarm_rate, end_s=chunk.times_s[-1])
            progress(Update(share, "Analysing the picture", as_location([chunk], evidence, measurement)))

    chunks = Restricted(chunks, by_strokes(strokes))
    with threadpool_limits(1, "blas"):
        evidence, measurement = _best_track(
            clip, settings, progress, chunks, None if progress is ignore else show_start
        )
        return as_location(chunks, evidence, measurement, between(progress, 0.9, 1))


def score(
    chunks: Iterable[Chunk],
    audio: AudioFeatures,
    settings: SynchronySettings,
    after_first: Callable[[ClipEvidence, Chunk], None] | None = None,
) -> ClipEvidence:
    evidence = ClipEvidence(audio, searched_lags(settings.max_offset_s, audio.end_s - audio.start_s))
    for number, chunk in enumerate(chunks):
        evidence.add(chunk)
        if after_first and number == 0:
            after_first(evidence, chunk)
    return evidence


def as_location(
    chunks: Iterable[Chunk], evidence: ClipEvidence, measurement: Measurement, progress: Progress = ignore
) -> Location:
    audio, offset = evidence.audio, measurement.offset
    found = attribute(chunks, audio, evidence.speech, measurement, progress)
    sources, guesses = (found.sources, ()) if measurement.is_linked else ((), found.sources[:1])
    unexplained_s = difference(found.audible_s, merged(span for source in sources for span in source.spans_s))
    steps = np.arange(0, len(audio.loudness), max(RATE_HZ // 50, len(audio.loudness) // 4000))
    return Location(
        NAME,
        found.heat,
        sources,
        next(iter(guesses), None),
        offset,
        Loudness(audio.start_s + steps / RATE_HZ, audio.loudness[steps]),
        found.diagnostics,
        offset.notes,
        score=offset.score,
        off_screen_s=tuple(span for span in unexplained_s if span[1] - span[0] >= SHORTEST_OFF_SCREEN_S),
        silent_faces=tuple(face for source_id, face in found.faces if source_id is None or not sources),
        cuts_s=found.cuts_s,
    )


def _best_track(
    clip: Clip,
    settings: SynchronySettings,
    progress: Progress,
    chunks: Iterable[Chunk],
    after_first: Callable[[ClipEvidence, Chunk], None] | None = None,
) -> tuple[ClipEvidence, Measurement]:
    """The first audio track that has a visible source, or else the clip's own."""
    tracks, answers = [clip, *(replace(clip, sound_track=track) for track in clip.spare_tracks)], []
    for heard in tracks:
        audio = extract_audio(
            heard, analysis_rate_hz(clip), between(progress, 0, 0.05) if heard is clip else ignore
        )
        evidence = score(chunks, audio, settings, after_first if heard is clip else None)
        measurement = measure_sync(evidence, NAME, settings.false_alarm_rate, tries=len(tracks))
        if measurement.is_linked and heard is not clip:
            note = f"Audio track {heard.sound_track + 1} was used, as it has a visible source."
            offset = replace(
                measurement.offset, sound_track=heard.sound_track, notes=(note, *measurement.offset.notes)
            )
            return evidence, replace(measurement, offset=offset)
        answers.append((evidence, measurement))
        if measurement.is_linked:
            break
    return answers[0]
