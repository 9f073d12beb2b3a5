"""`synchrony` from end to end: audio and vision, then scoring, sync and sources."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from engine.audio.features import RATE_HZ, AudioFeatures, extract_audio
from engine.media import Clip
from engine.media.sound import is_audible
from engine.methods.synchrony.settings import SynchronySettings
from engine.progress import Progress, Update, between, ignore
from engine.results import Location, Loudness, Offset
from engine.results.spans import difference, merged
from engine.scoring.evidence import searched_lags
from engine.scoring.stage import ClipEvidence
from engine.sources.constraints import under_strokes
from engine.sources.stage import attribute
from engine.strokes import Stroke
from engine.sync.measure import Measurement, measure_sync
from engine.vision.chunks import Chunk
from engine.vision.frames import analysis_rate_hz

NAME = "synchrony"
SHORTEST_OFF_SCREEN_S = 0.4


def measure_offset(
    clip: Clip,
    settings: SynchronySettings,
    progress: Progress,
    chunks: Iterable[Chunk],
    strokes: Sequence[Stroke],
) -> Offset:
    return _best_track(clip, settings, progress, under_strokes(chunks, strokes))[1].offset


def locate(
    clip: Clip,
    settings: SynchronySettings,
    progress: Progress,
    chunks: Iterable[Chunk],
    strokes: Sequence[Stroke],
) -> Location:
    chunks = under_strokes(chunks, strokes)
    evidence, measurement = _best_track(clip, settings, progress, chunks, shows_start=progress is not ignore)
    return as_location(chunks, evidence, measurement, between(progress, 0.9, 1))


def score(
    chunks: Iterable[Chunk],
    audio: AudioFeatures,
    settings: SynchronySettings,
    progress: Progress = ignore,
    *,
    shows_start: bool = False,
) -> ClipEvidence:
    """With `shows_start`, a long clip's first update has the result for its first chunk."""
    duration_s = audio.end_s - audio.start_s
    evidence = ClipEvidence(audio, searched_lags(settings.max_offset_s, duration_s))
    for number, chunk in enumerate(chunks):
        evidence.add(chunk)
        end_s, partial = chunk.times_s[-1] + 1 / chunk.rate_hz, None
        share = min(1.0, (end_s - audio.start_s) / duration_s)
        if shows_start and number == 0 and share < 0.6:
            measurement = measure_sync(evidence, NAME, settings.false_alarm_rate, end_s=end_s)
            partial = as_location([chunk], evidence, measurement)
        progress(Update(share, "Analysing the picture", partial))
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
    *,
    shows_start: bool = False,
) -> tuple[ClipEvidence, Measurement]:
    """The first audio track that has a visible source, or else the clip's own."""
    spares = [replace(clip, sound_track=track) for track in clip.spare_tracks]
    # Each track that is tried makes the test stricter, so a silent one must not count.
    start_s, end_s = clip.start_s - clip.sound_delay_s, clip.end_s - clip.sound_delay_s
    spares = [each for each in spares if is_audible(*each.heard, start_s, end_s)]

    def tried(heard: Clip, progress: Progress, shows_start: bool) -> tuple[ClipEvidence, Measurement]:
        audio = extract_audio(heard, analysis_rate_hz(clip), between(progress, 0, 0.05))
        evidence = score(chunks, audio, settings, between(progress, 0.05, 0.9), shows_start=shows_start)
        return evidence, measure_sync(evidence, NAME, settings.false_alarm_rate, tries=1 + len(spares))

    own = tried(clip, progress, shows_start)
    for heard in () if own[1].is_linked else spares:
        evidence, measurement = tried(heard, between(progress, 0.9, 0.9), False)
        if measurement.is_linked:
            note = f"Audio track {heard.sound_track + 1} was used, as it has a visible source."
            offset = replace(
                measurement.offset, sound_track=heard.sound_track, notes=(note, *measurement.offset.notes)
            )
            return evidence, replace(measurement, offset=offset)
    return own
