"""`synchrony` from end to end: one pass over the clip, a shot at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from engine.features.evening import smooth
from engine.features.hearing import RATE_HZ, Hearing, listen
from engine.features.stretch import Stretch, analysis_rate_hz, stretches
from engine.media import Clip
from engine.methods.synchrony.chance import surprise
from engine.methods.synchrony.focus import focus_on, motion_maps
from engine.methods.synchrony.heat import Layer, heat_maps
from engine.methods.synchrony.hints import heed_strokes, sources_meant
from engine.methods.synchrony.identities import Cast, Sighting, as_source
from engine.methods.synchrony.search import SHORTEST_SHOT_S
from engine.methods.synchrony.settings import SynchronySettings
from engine.methods.synchrony.sounding import audible
from engine.methods.synchrony.suspects import Suspect, find_suspects
from engine.methods.synchrony.trial import Trial
from engine.methods.synchrony.watching import find_places
from engine.progress import Progress, Update, between
from engine.results import Location, Loudness, MapSequence
from engine.results.diagnostics import SynchronyDiagnostics
from engine.strokes import Stroke

NAME = "synchrony"
LATER_TRY = 0.9  # what a suspect's surprise loses for not being the first that was tried
LATER_TURN = 0.2  # and for being the first only in a turn whose ends were chosen to fit
MOST_OUTLINED = 4
LONG_S = 300  # from this length, heat maps are fewer and smaller


def analyse(
    clip: Clip, settings: SynchronySettings, progress: Progress, strokes: Sequence[Stroke]
) -> Location:
    """Find every source, outline and follow it, and time the sound."""
    with threadpool_limits(1, "blas"):  # its idle threads spin, on a core that the decoder needs
        hearing = listen(clip, analysis_rate_hz(clip), between(progress, 0, 0.05))
        analysis = _Analysis(clip, hearing, settings, strokes)
        for stretch in stretches(clip, between(progress, 0.05, 1)):
            is_first = not analysis.times_s
            for frames in stretch.shots():
                analysis.add(stretch[frames])
            share = (stretch.times_s[-1] - clip.start_s) / clip.duration_s
            del stretch  # so that two are never held at once
            if is_first and share < 0.6:
                progress(Update(0.05 + 0.9 * share, "Watching and listening", analysis.result()))
        return analysis.result()


class _Analysis:
    """What is kept of the shots seen so far: nothing that grows faster than a few numbers a frame."""

    def __init__(
        self, clip: Clip, hearing: Hearing, settings: SynchronySettings, strokes: Sequence[Stroke]
    ) -> None:
        self.hearing, self.settings, self.strokes = hearing, settings, strokes
        self.rate_hz = analysis_rate_hz(clip)
        self.trial = Trial(hearing, min(settings.max_offset_s, clip.duration_s / 2), self.rate_hz)
        heat_hz, self.heat_shrink = (16, 2) if clip.duration_s < LONG_S else (5, 4)
        self.heat_step = math.ceil(self.rate_hz / heat_hz)
        self.cast = Cast()
        self.times_s: list[np.ndarray] = []
        self.heat: list[MapSequence] = []
        self.diagnostics: SynchronyDiagnostics | None = None

    def add(self, shot: Stretch) -> None:
        suspects, lag_s = self._suspects(shot) if len(shot) >= SHORTEST_SHOT_S * shot.rate_hz else ([], 0.0)
        heard = audible(self.hearing.loudness_at(shot.times_s + lag_s), shot.rate_hz)
        motion = motion_maps(shot)
        focuses = [focus_on(suspect, motion) for suspect in suspects]
        surprises = [
            float(surprise(each.evidence, each.places.duration_s)) - (LATER_TURN if each.leads else LATER_TRY)
            for each in suspects
        ]
        surprises[:1] = self.trial.surprises[-1:] if suspects else []
        outlined = self._worth_outlining(suspects, surprises, shot.rate_hz)
        sightings = [
            Sighting(focuses[i].cue, suspects[i].on * heard, max(0.0, surprises[i])) for i in outlined
        ]
        masks = dict(zip(outlined, self.cast.meet(shot, sightings), strict=True))

        layers = [Layer(each.belief, focuses[i].field, masks.get(i)) for i, each in enumerate(suspects)]
        frames = np.arange(0, len(shot), self.heat_step)
        size_px = shot.size_px[0] // self.heat_shrink, shot.size_px[1] // self.heat_shrink
        maps = heat_maps(layers, smooth(heard, 0.1 * shot.rate_hz), frames, size_px)
        self.heat.append(MapSequence.of(shot.times_s[frames], maps))
        self.times_s.append(shot.times_s)
        if suspects and self.trial.surprises[-1] == max(self.trial.surprises):
            middle = len(shot) // 2
            picture = cv2.cvtColor(np.dstack([shot.grey[middle], shot.chroma[middle]]), cv2.COLOR_YUV2RGB)
            evidence = np.max(
                [max(s.evidence, 0) * f.field[middle] for s, f in zip(suspects, focuses, strict=True)], 0
            )
            self.diagnostics = SynchronyDiagnostics(picture, evidence)

    def _suspects(self, shot: Stretch) -> tuple[list[Suspect], float]:
        """The shot's suspects, and the lag at which its sound fits best."""
        places = heed_strokes(find_places(shot, self.hearing), shot, self.strokes)
        turns, lag_s = self.trial.examine(places)
        suspects = find_suspects(places, turns, self.hearing, lag_s)
        return suspects[: sources_meant(shot, self.strokes) or None], lag_s

    def _worth_outlining(self, suspects: list[Suspect], surprises: list[float], rate_hz: float) -> list[int]:
        """Those that beat chance, and those that are the best guess for a second or more."""
        if not suspects:
            return []
        leading = np.bincount(np.argmax([each.belief for each in suspects], axis=0), minlength=len(suspects))
        wanted = (leading >= rate_hz) | (np.array(surprises) > -math.log(self.settings.false_alarm_rate))
        return sorted({0, *np.flatnonzero(wanted).tolist()})[:MOST_OUTLINED]

    def result(self) -> Location:
        rate = self.settings.false_alarm_rate
        found, offset = self.trial.verdict(rate)
        times_s = np.concatenate(self.times_s)
        chosen = self.cast.sources(rate) if found else self.cast.ranked()[:1]
        tracks = tuple(
            as_source(each, number, times_s, self.rate_hz) for number, each in enumerate(chosen, 1)
        )
        sources, guess = (tracks, None) if found else ((), next(iter(tracks), None))
        step = max(RATE_HZ // 50, len(self.hearing.loudness) // 4000)
        loudness = Loudness(self.hearing.times_s[::step], self.hearing.loudness[::step])
        heat = MapSequence.joined(self.heat)
        return Location(NAME, heat, sources, guess, offset, loudness, self.diagnostics)
