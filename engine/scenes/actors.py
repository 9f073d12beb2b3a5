"""How each person and thing moves. Movement and sound come from the same performance."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.scenes.artwork import BALL_RADIUS, MOUTH_Y, Studio
from engine.scenes.backdrops import FLOOR_Y
from engine.scenes.sounds import Performance
from engine.scenes.sprites import Sprite, pose

_GRAVITY = 4.5  # picture heights per second squared
_MOUTH_SHAPES = 24
_PLAYER_SCALE = 0.62


class Layer(NamedTuple):
    """A sprite in place. `core` layers make up the object that is said to sound."""

    sprite: Sprite
    pose: np.ndarray
    core: bool = False
    solid: bool = True


Motion: TypeAlias = Callable[[float], list[Layer]]
Place: TypeAlias = Callable[[float], float]


@dataclass(frozen=True, eq=False)
class Actor:
    """The layers at each time, back to front, and the performance that is heard, if any."""

    layers_at: Motion
    heard: Performance | None = None


def wobble(random: np.random.Generator, size: float, hertz: float) -> Place:
    """A smooth wandering about zero that never repeats, and never passes `size`."""
    rates = 2 * np.pi * hertz * np.array([0.6, 1, 1.7]) * random.uniform(0.8, 1.25, 3)
    waves = list(zip((0.45, 0.35, 0.2), rates.tolist(), random.uniform(0, 7, 3).tolist(), strict=True))
    return lambda time_s: size * sum(share * math.sin(rate * time_s + phase) for share, rate, phase in waves)


def ball(studio: Studio, performance: Performance, x_at: Place, scale: float = 1) -> Motion:
    """Hits the floor at each onset, and lies there through a pause."""
    skin, radius = studio.ball(), BALL_RADIUS * scale

    def layers_at(time_s: float) -> list[Layer]:
        _, since_s, until_s = performance.around(time_s)
        if since_s + until_s > performance.timbre.gaps_s[1] + 0.01:
            since_s = max(0.4 - until_s, 0)
        height, x = _GRAVITY / 2 * since_s * until_s, x_at(time_s)
        y = FLOOR_Y - radius - height
        return [
            Layer(studio.shadow, pose(x, FLOOR_Y - 0.004, wide=scale * (1 - height)), solid=False),
            Layer(skin, pose(x, y, x / radius, scale), core=True),
            Layer(studio.ball_light, pose(x, y, wide=scale), solid=False),
        ]

    return layers_at


class _Person:
    """A head and body that sway, and eyes that blink."""

    def __init__(self, studio: Studio, x: float, y: float, scale: float, sway: float) -> None:
        self.skin, self.shirt = studio.skin(), studio.fresh_colour(0.5, 0.6)
        self.head, self.eyelids = studio.head(self.skin), studio.eyelids(self.skin)
        self.torso = studio.torso(self.skin, self.shirt)
        self.hat = None if studio.camouflage is None else studio.hat()
        self.place = pose(x, y, wide=scale)
        random = studio.random
        self.slide, self.nod = wobble(random, sway, 0.25), wobble(random, 0.012, 0.5)
        self.tilt, self.turn = wobble(random, 0.14, 0.3), wobble(random, 0.02, 0.4)
        self.blink_every_s = random.uniform(2.6, 4.2)

    def body_pose(self, time_s: float) -> np.ndarray:
        return self.place @ pose(0.6 * self.slide(time_s))

    def layers(self, time_s: float, mouth: Sprite, *, core: bool) -> list[Layer]:
        neck = pose(self.slide(time_s) * 0.6 + self.turn(time_s), 0.14 + self.nod(time_s), self.tilt(time_s))
        head = self.place @ neck @ pose(0, -0.14)
        layers = [Layer(self.torso, self.body_pose(time_s)), Layer(self.head, head, core)]
        layers.append(Layer(mouth, head @ pose(0, MOUTH_Y), solid=False))
        if (time_s + 1) % self.blink_every_s < 0.12:
            layers.append(Layer(self.eyelids, head, solid=False))
        return [*layers, Layer(self.hat, head, core)] if self.hat else layers


def talker(
    studio: Studio, performance: Performance, x: float, scale: float = 1.15, sway: float = 0.1
) -> Motion:
    person = _Person(studio, x, 0.42, scale, sway)
    mouths = [studio.mouth(person.skin, opening) for opening in np.linspace(0, 1, _MOUTH_SHAPES)]
    return lambda time_s: person.layers(
        time_s, mouths[round(performance.opening(time_s) * (_MOUTH_SHAPES - 1))], core=True
    )


def _player(
    studio: Studio,
    x: float,
    instrument: list[tuple[Sprite, np.ndarray]],
    play: Callable[[float], tuple[np.ndarray, np.ndarray]],
) -> Motion:
    """A person behind an instrument. `play` gives its pose about the person, and the hand's pose on it."""
    person = _Person(studio, x, 0.25, _PLAYER_SCALE, 0.04)
    mouth, sleeve, hand = studio.mouth(person.skin, 0), studio.sleeve(person.shirt), studio.hand(person.skin)
    swing, drift = wobble(studio.random, 0.09, 0.35), wobble(studio.random, 0.03, 0.3)

    def layers_at(time_s: float) -> list[Layer]:
        held, fingers = play(time_s)
        held = pose(x + drift(time_s), 0.66, swing(time_s)) @ held
        fingers = held @ fingers
        shoulder = (person.body_pose(time_s) @ (-0.22, 0.3, 1))[:2]
        elbow, wrist = np.array([shoulder[0] - 0.07, shoulder[1] + 0.13]), (fingers @ (-0.02, 0, 1))[:2]
        return [
            *person.layers(time_s, mouth, core=False),
            Layer(sleeve, _reaching(shoulder, elbow)),
            *(Layer(part, held @ place, core=True) for part, place in instrument),
            Layer(sleeve, _reaching(elbow, wrist)),
            Layer(hand, fingers, core=True),
        ]

    return layers_at


def _reaching(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    across, down = end - start
    return pose(start[0], start[1], math.atan2(down, across), math.hypot(across, down) / 0.2, 0.85)


def drummer(studio: Studio, performance: Performance, x: float) -> Motion:
    """The hand lands on the skin at each onset, and the drum gives a little."""
    places = [pose()] if studio.camouflage is None else [pose(0.3, -0.03, wide=0.9), pose()]

    def play(time_s: float) -> tuple[np.ndarray, np.ndarray]:
        _, since_s, until_s = performance.around(time_s)
        lift = 0.13 * (1 - math.exp(-since_s / 0.12)) * (1 - math.exp(-until_s / 0.12))
        jolt = 0.012 * math.exp(-since_s / 0.07)
        return pose(0, jolt), pose(-0.03, 0.045 - lift, 0.3 - 5 * lift, 1.15)

    return _player(studio, x, [(studio.drum(), place) for place in places], play)


def guitarist(studio: Studio, performance: Performance, x: float) -> Motion:
    """The hand sweeps down across the strings at each onset, and comes back slowly."""

    def play(time_s: float) -> tuple[np.ndarray, np.ndarray]:
        _, since_s, until_s = performance.around(time_s)
        returning = min(since_s / min(since_s + until_s, 0.7), 1)
        sweep = math.tanh(since_s / 0.04) + math.tanh(-until_s / 0.04) + math.cos(math.pi * returning)
        return pose(0, 0.04, -0.3), pose(-0.055, 0.055 * sweep, 0.6 + 0.2 * sweep, 1.1)

    return _player(studio, x - 0.03, [(studio.guitar(), pose())], play)


def screen(studio: Studio, x: float, y: float) -> Motion:
    """Shows another picture at uneven times, several a second."""
    pictures = [studio.screen() for _ in range(7)]
    shown = np.repeat(studio.random.integers(7, size=2000), studio.random.integers(2, 12, 2000))
    return lambda time_s: [Layer(pictures[shown[int(time_s * 30) % len(shown)]], pose(x, y))]


def pinwheel(studio: Studio, x: float, y: float) -> Motion:
    """Spins in gusts."""
    wheel, pole, gust = studio.pinwheel(), studio.pole(), wobble(studio.random, 1.2, 0.5)
    return lambda time_s: [Layer(pole, pose(x, y)), Layer(wheel, pose(x, y, 3 * time_s + gust(time_s)))]
