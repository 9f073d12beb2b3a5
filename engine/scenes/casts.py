"""Who is in each kind of scene, where they stand, and when each is heard."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.scenes import actors
from engine.scenes.actors import Actor, Place, wobble
from engine.scenes.artwork import Studio
from engine.scenes.sounds import BOUNCE, DRUM, GUITAR, VOICE, Performance, Spans, Timbre

_TURN_S = 4.0


class Cast(NamedTuple):
    """Actors from back to front, and a performance that is heard from nobody in the picture."""

    actors: list[Actor]
    unseen: Performance | None = None


@dataclass(frozen=True)
class Director:
    """Hands out places and parts. Nobody is heard during `silences_s`."""

    studio: Studio
    aspect: float
    duration_s: float
    silences_s: Spans
    rhythm: bool

    def places(self, *shares: float) -> list[float]:
        """The places at those shares of the width, in a random order."""
        random = self.studio.random
        return (
            (random.permutation(shares) + random.uniform(-0.02, 0.02, len(shares))) * self.aspect
        ).tolist()

    def part(self, timbre: Timbre, spans_s: Spans | None = None, pitch: float = 1) -> Performance:
        """A heard performance in the spans, or throughout."""
        spans_s = ((0.15, self.duration_s),) if spans_s is None else spans_s
        for quiet_start_s, quiet_end_s in self.silences_s:
            pieces = [p for a, b in spans_s for p in ((a, min(b, quiet_start_s)), (max(a, quiet_end_s), b))]
            spans_s = tuple((a, b) for a, b in pieces if b - a > 0.3)
        random = self.studio.random
        pitch *= random.uniform(0.92, 1.08)
        return Performance.improvised(timbre, spans_s, random, pitch=pitch, rhythm=self.rhythm)

    def mime(self, timbre: Timbre) -> Performance:
        """A performance that is only seen."""
        spans_s = ((-self.studio.random.random(), self.duration_s + 1),)
        return Performance.improvised(timbre, spans_s, self.studio.random, pitch=1, rhythm=False)

    def turns(self, count: int) -> list[Spans]:
        """For each of `count` players, the spans in which it is their turn."""
        total = max(count, round(self.duration_s / _TURN_S))
        edges = np.arange(total + 1.0)
        edges[1:-1] += self.studio.random.uniform(-0.12, 0.12, total - 1)
        edges_s = (edges * self.duration_s / total).tolist()
        return [
            tuple((edges_s[i] + 0.15, edges_s[i + 1]) for i in range(k, total, count)) for k in range(count)
        ]

    def near(self, x: float, reach: float) -> Place:
        wander = wobble(self.studio.random, reach, 0.15)
        return lambda time_s: x + wander(time_s)


def _ball(director: Director) -> Cast:
    studio, (x, *others) = director.studio, director.places(0.2, 0.5, 0.8)
    heard = director.part(BOUNCE)
    silent = [actors.ball(studio, director.mime(BOUNCE), director.near(x, 0.16), 1.1) for x in others]
    return Cast([*map(Actor, silent), Actor(actors.ball(studio, heard, director.near(x, 0.1)), heard)])


def _talker(director: Director) -> Cast:
    studio, (x, screen_x) = director.studio, director.places(0.31, 0.69)
    heard = director.part(VOICE, pitch=studio.random.uniform(0.8, 1.4))
    return Cast([Actor(actors.screen(studio, screen_x, 0.36)), Actor(actors.talker(studio, heard, x), heard)])


def _drummer(director: Director) -> Cast:
    studio, (x, silent_x) = director.studio, director.places(0.28, 0.72)
    heard = director.part(DRUM)
    silent = actors.guitarist(studio, director.mime(GUITAR), silent_x)
    return Cast([Actor(silent), Actor(actors.drummer(studio, heard, x), heard)])


def _duet(director: Director) -> Cast:
    studio, (drum_x, guitar_x) = director.studio, director.places(0.22, 0.78)
    drum, guitar = director.part(DRUM), director.part(GUITAR)
    return Cast(
        [
            Actor(actors.pinwheel(studio, director.aspect / 2, 0.27)),
            Actor(actors.drummer(studio, drum, drum_x), drum),
            Actor(actors.guitarist(studio, guitar, guitar_x), guitar),
        ]
    )


def _turns(director: Director) -> Cast:
    studio = director.studio
    cast = [Actor(actors.pinwheel(studio, director.aspect / 2, 0.25))]
    for x, spans_s, pitch in zip(director.places(0.23, 0.77), director.turns(2), (0.8, 1.4), strict=True):
        heard = director.part(VOICE, spans_s, pitch)
        cast.append(Actor(actors.talker(studio, heard, x, 1.05, 0.06), heard))
    return Cast(cast)


def _crossing(director: Director) -> Cast:
    studio, middle = director.studio, director.aspect / 2
    rate = math.pi / min(director.duration_s, 10)

    def crosser(start_x: float, pitch: float) -> Actor:
        heard = director.part(BOUNCE, pitch=pitch)
        return Actor(
            actors.ball(studio, heard, lambda t: middle + (start_x - middle) * math.cos(rate * t)), heard
        )

    return Cast(
        [crosser(x, pitch) for x, pitch in zip(director.places(0.18, 0.82), (0.85, 1.9), strict=True)]
    )


def _trio(director: Director) -> Cast:
    studio, places = director.studio, director.places(0.17, 0.5, 0.82)
    voice, drum, guitar = map(director.part, (VOICE, DRUM, GUITAR), director.turns(3))
    return Cast(
        [
            Actor(actors.talker(studio, voice, places[0], 0.95, 0.05), voice),
            Actor(actors.drummer(studio, drum, places[1]), drum),
            Actor(actors.guitarist(studio, guitar, places[2]), guitar),
        ]
    )


def _voiceover(director: Director) -> Cast:
    studio, (wheel_x, *others) = director.studio, director.places(0.2, 0.5, 0.8)
    silent = [actors.ball(studio, director.mime(BOUNCE), director.near(x, 0.14)) for x in others]
    return Cast([Actor(actors.pinwheel(studio, wheel_x, 0.35)), *map(Actor, silent)], director.part(VOICE))


class Kind(NamedTuple):
    cast: Callable[[Director], Cast]
    source_count: int
    floor: bool


KINDS = {
    "ball": Kind(_ball, 1, floor=True),
    "talker": Kind(_talker, 1, floor=False),
    "drummer": Kind(_drummer, 1, floor=False),
    "duet": Kind(_duet, 2, floor=False),
    "turns": Kind(_turns, 2, floor=False),
    "crossing": Kind(_crossing, 2, floor=True),
    "trio": Kind(_trio, 3, floor=False),
    "voiceover": Kind(_voiceover, 0, floor=True),
}
