"""The people and things in the scenes, each painted about its own origin."""

from __future__ import annotations

import colorsys
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.scenes.backdrops import grain
from engine.scenes.sprites import Canvas, Colour, Sprite, block, mirrored, oval, rounded

BALL_RADIUS = 0.095
MOUTH_Y = 0.088
_SKINS = ((246, 204, 176), (228, 176, 138), (198, 142, 104), (156, 104, 74), (238, 190, 150))
_HAIRS = ((52, 38, 32), (104, 66, 40), (34, 32, 38), (150, 96, 48), (176, 172, 168))
_WHITE, _INK, _STEEL = (244, 240, 232), (30, 24, 26), (200, 204, 212)


@dataclass
class Studio:
    """Paints sprites at one resolution. With `camouflage`, things take on the backdrop's colour."""

    random: np.random.Generator
    px_per_unit: float
    camouflage: Colour | None = None

    def __post_init__(self) -> None:
        self._hue = self.random.random()

    def fresh_colour(self, saturation: float = 0.72, value: float = 0.92) -> np.ndarray:
        """A colour whose hue is far from the last few."""
        self._hue = (self._hue + 0.382) % 1
        return 255 * np.array(colorsys.hsv_to_rgb(self._hue, saturation, value))

    def skin(self) -> np.ndarray:
        return np.array(_SKINS[self.random.integers(len(_SKINS))], float)

    def head(self, skin: np.ndarray) -> Sprite:
        canvas = self._canvas(-0.135, -0.185, 0.135, 0.175)
        hair = np.array(_HAIRS[self.random.integers(len(_HAIRS))], float)
        for side in (-1, 1):
            canvas.fill(oval(side * 0.112, 0.008, 0.017, 0.03), skin * 0.92, relief=0.006)
        outline = mirrored([(0.07, -0.17), (0.122, -0.09), (0.116, 0.06), (0.085, 0.135), (0.035, 0.174)])
        canvas.fill(rounded(outline), skin * 1.04, relief=0.022)
        for side in (-1, 1):
            flip = np.array([side, 1])
            canvas.tint(oval(side * 0.066, 0.048, 0.026, 0.02), (226, 110, 100), soft=0.012, opacity=0.25)
            canvas.tint(oval(side * 0.047, -0.026, 0.03, 0.018), skin * 0.55, soft=0.008, opacity=0.6)
            canvas.fill(oval(side * 0.047, -0.02, 0.021, 0.0105), (226, 220, 212))
            canvas.fill(oval(side * 0.046, -0.02, 0.0105), (78, 56, 40))
            canvas.fill(oval(side * 0.046, -0.02, 0.005), _INK)
            canvas.line(oval(side * 0.047, -0.019, 0.022, 0.012)[32:], _INK, 0.0035)
            brow = [(0.018, -0.046), (0.05, -0.061), (0.082, -0.046), (0.05, -0.049)]
            canvas.fill(rounded(brow * flip, 1), hair * 0.7)
            canvas.tint(oval(side * 0.011, 0.048, 0.005, 0.003), skin * 0.4, soft=0.002)
        canvas.tint([(0.008, -0.015), (0.025, 0.046), (0, 0.056), (0.011, 0.036)], skin * 0.66, soft=0.004)
        canvas.tint(oval(-0.002, 0.026, 0.007, 0.018), _WHITE, soft=0.005, opacity=0.3)
        parting = self.random.uniform(-0.06, 0.06)
        top = mirrored([(0.06, -0.186), (0.125, -0.13), (0.126, -0.04), (0.11, 0), (0.098, -0.085)])
        canvas.fill(rounded(np.insert(top, 5, (parting, -0.135), 0)), hair * 1.15, relief=0.012)
        return self._finished(canvas, 0.025)

    def hat(self) -> Sprite:
        """Far wider than the head whose origin it shares."""
        canvas, felt = self._canvas(-0.27, -0.34, 0.27, -0.06), self.fresh_colour()
        canvas.fill(oval(0, -0.14, 0.27, 0.075), felt * 0.85, relief=0.015)
        canvas.fill(rounded(mirrored([(0.12, -0.34), (0.14, -0.26), (0.15, -0.1)])), felt, relief=0.02)
        return self._finished(canvas, 0.05)

    def mouth(self, skin: np.ndarray, opening: float) -> Sprite:
        """Lips that are parted by `opening`, from 0 to 1."""
        canvas = self._canvas(-0.05, -0.025, 0.05, 0.06)
        gap, half_width = 0.001 + 0.019 * opening, 0.039 - 0.006 * opening
        canvas.fill(
            oval(0, 0.7 * gap, half_width + 0.003, gap + 0.009), skin * (0.8, 0.5, 0.56), relief=0.003
        )
        inside = self._canvas(-0.05, -0.025, 0.05, 0.06)
        inside.fill(oval(0, 0.7 * gap, half_width - 0.003, gap), (58, 18, 24))
        inside.tint(oval(0, 1.7 * gap + 0.002, 0.02, 0.5 * gap), (190, 84, 92))
        inside.tint(block(-0.024, -0.02, 0.024, 0.05 * gap - 0.001), _WHITE)
        canvas.paint += inside.paint - canvas.paint * inside.paint[..., 3:]
        return canvas.sprite()

    def eyelids(self, skin: np.ndarray) -> Sprite:
        canvas = self._canvas(-0.08, -0.04, 0.08, 0)
        for side in (-1, 1):
            canvas.fill(oval(side * 0.047, -0.021, 0.024, 0.014), skin * 0.74)
            canvas.line(oval(side * 0.047, -0.02, 0.022, 0.008)[:33], _INK, 0.003)
        return canvas.sprite()

    def torso(self, skin: np.ndarray, shirt: np.ndarray) -> Sprite:
        """Neck and body, hanging from the centre of the head."""
        canvas = self._canvas(-0.29, 0.08, 0.29, 1.25)
        outline = mirrored([(0.06, 0.19), (0.23, 0.23), (0.28, 0.36), (0.27, 0.8), (0.24, 1.25), (0.2, 1.25)])
        canvas.fill(rounded(outline), shirt)
        for y in np.arange(0.3, 1.2, 0.085):
            canvas.tint(block(-0.3, y, 0.3, y + 0.022), shirt * 0.78)
        canvas.shade(0.04)
        canvas.roughen(grain(), 0.05)
        canvas.fill(oval(0, 0.215, 0.082, 0.058), shirt * 0.6)
        canvas.fill(rounded(mirrored([(0.05, 0.08), (0.05, 0.19), (0.072, 0.22), (0.03, 0.262)])), skin * 0.7)
        return canvas.sprite()

    def sleeve(self, shirt: np.ndarray) -> Sprite:
        """An arm 0.2 long, pointing right."""
        canvas = self._canvas(-0.04, -0.04, 0.22, 0.04)
        outline = [
            (-0.04, -0.036),
            (0.03, -0.036),
            (0.21, -0.024),
            (0.21, 0.024),
            (0.03, 0.036),
            (-0.04, 0.036),
        ]
        canvas.fill(rounded(outline), shirt * 0.9, relief=0.012)
        canvas.roughen(grain(), 0.05)
        return canvas.sprite()

    def hand(self, skin: np.ndarray) -> Sprite:
        canvas = self._canvas(-0.045, -0.045, 0.07, 0.045)
        canvas.fill(oval(0, 0, 0.038, 0.032), skin, relief=0.008)
        for y in (-0.021, -0.007, 0.007, 0.021):
            canvas.fill(oval(0.036 - 0.3 * abs(y), y, 0.028, 0.008), skin, relief=0.003)
        return self._finished(canvas, 0.03)

    def guitar(self) -> Sprite:
        """Lying with its neck to the right and its sound hole at the origin."""
        canvas = self._canvas(-0.25, -0.165, 0.36, 0.165)
        wood = np.array([232, 158, 72]) * self.random.uniform(0.85, 1.05, 3)
        side = [(0.05, -0.245), (0.165, -0.2), (0.16, -0.07), (0.085, -0.01), (0.135, 0.06), (0.09, 0.145)]
        canvas.fill(rounded(mirrored(side))[:, ::-1], wood, relief=0.02)
        canvas.fill(oval(0, 0, 0.055), wood * 0.55)
        canvas.fill(oval(0, 0, 0.044), (44, 26, 16))
        canvas.fill(block(-0.145, -0.055, -0.12, 0.055), wood * 0.4)
        canvas.fill(block(0.05, -0.032, 0.28, 0.032), wood * 0.72)
        canvas.fill(rounded(block(0.255, -0.05, 0.36, 0.05), 2), wood * 0.9, relief=0.008)
        for x in np.arange(0.07, 0.27, 0.032):
            canvas.line([(x, -0.03), (x, 0.03)], _STEEL, 0.002)
        for y in np.linspace(-0.021, 0.021, 4):
            canvas.line([(-0.13, 1.4 * y), (0.31, y)], _WHITE, 0.0014, opacity=0.8)
        return self._finished(canvas, 0.06)

    def drum(self) -> Sprite:
        """Seen from a little above, with the middle of its skin at the origin."""
        canvas = self._canvas(-0.175, -0.125, 0.175, 0.225)
        shell, foot = self.fresh_colour(), oval(0, 0.11, 0.16, 0.108)[:33]
        canvas.fill(np.vstack([foot, oval(0, 0, 0.168, 0.115)[32:]]), shell, relief=0.025)
        upper = oval(0, 0.004, 0.162, 0.115)[:33:4]
        canvas.line(np.where(np.arange(9)[:, None] % 2, upper, foot[::4] * 0.97), _WHITE, 0.004)
        canvas.line(foot * 0.98, shell * 0.6, 0.012)
        canvas.fill(oval(0, 0, 0.17, 0.118), shell * 0.7)
        canvas.fill(oval(0, -0.002, 0.156, 0.106), (240, 226, 196), relief=0.012)
        return self._finished(canvas, 0.05)

    def ball(self) -> Sprite:
        radius = BALL_RADIUS
        canvas = self._canvas(-radius, -radius, radius, radius)
        colour = self.fresh_colour(0.8, 1)
        canvas.fill(oval(0, 0, radius), colour)
        for turn in np.arange(5) * 2 * np.pi / 5:
            patch = oval(0.82 * radius * np.cos(turn), 0.82 * radius * np.sin(turn), 0.27 * radius)
            canvas.tint(patch, 0.35 * colour + 0.65 * np.array(_WHITE))
        canvas.tint(oval(0, 0, 0.33 * radius)[:60:12], colour * 0.5)
        return self._finished(canvas, 0.06)

    @cached_property
    def ball_light(self) -> Sprite:
        """The shine and shade on a ball, which do not turn with it."""
        radius = BALL_RADIUS
        canvas = self._canvas(-radius, -radius, radius, radius)
        shade = np.vstack([oval(0, 0, radius)[:41], oval(-0.02, -0.02, 0.95 * radius)[36::-1]])
        canvas.fill(shade, (0, 0, 10), soft=0.012, opacity=0.5)
        canvas.fill(oval(-0.035, -0.04, 0.022), (255, 255, 255), soft=0.012, opacity=0.6)
        disc = self._canvas(-radius, -radius, radius, radius)
        disc.fill(oval(0, 0, radius), _INK)
        canvas.paint *= disc.paint[..., 3:]
        return canvas.sprite()

    @cached_property
    def shadow(self) -> Sprite:
        canvas = self._canvas(-0.12, -0.05, 0.12, 0.05)
        canvas.fill(oval(0, 0, 0.085, 0.016), (0, 0, 0), soft=0.01, opacity=0.45)
        return canvas.sprite()

    def screen(self) -> Sprite:
        """A monitor showing a bar chart, different each time."""
        canvas = self._canvas(-0.26, -0.18, 0.26, 0.18)
        canvas.fill(block(-0.26, -0.18, 0.26, 0.18), (26, 28, 32))
        glow = self.random.uniform(0.5, 1.2)
        canvas.fill(block(-0.245, -0.165, 0.245, 0.165), np.array([44, 84, 140]) * glow)
        for x in np.linspace(-0.215, 0.165, 6):
            top = self.random.uniform(-0.14, 0.08)
            canvas.fill(block(x, top, x + 0.05, 0.14), np.array([130, 200, 210]) * glow)
        return canvas.sprite()

    def pinwheel(self) -> Sprite:
        canvas = self._canvas(-0.13, -0.13, 0.13, 0.13)
        colours = self.fresh_colour(), self.fresh_colour()
        for index, turn in enumerate(np.arange(6) * np.pi / 3):
            blade = np.array([0, 0.07 - 0.035j, 0.128, 0.06 + 0.04j]) * np.exp(1j * turn)
            canvas.fill(np.stack([blade.real, blade.imag], 1), colours[index % 2], relief=0.008)
        canvas.fill(oval(0, 0, 0.014), _WHITE, relief=0.004)
        return self._finished(canvas, 0.05)

    def pole(self) -> Sprite:
        canvas = self._canvas(-0.006, 0, 0.006, 0.9)
        canvas.fill(block(-0.006, 0, 0.006, 0.9), _STEEL, relief=0.003)
        return canvas.sprite()

    def board(self) -> Sprite:
        """Planks that are carried past the camera."""
        canvas = self._canvas(-0.2, -0.6, 0.2, 0.6)
        for x in np.arange(-0.2, 0.19, 0.1):
            wood = np.array([128, 104, 84]) * self.random.uniform(0.85, 1.15)
            canvas.fill(block(x, -0.6, x + 0.1, 0.6), wood, relief=0.005)
        canvas.roughen(grain(), 0.1)
        return canvas.sprite()

    def _canvas(self, x0: float, y0: float, x1: float, y1: float) -> Canvas:
        return Canvas((x0, y0, x1, y1), self.px_per_unit)

    def _finished(self, canvas: Canvas, roughness: float) -> Sprite:
        if self.camouflage is not None:
            # One side fades into the backdrop, so that colour alone finds half of the thing.
            x, y = oval(0, 0, 1)[self.random.integers(64)]
            half = [(y, -x), (y + x, y - x), (x - y, y + x), (-y, x)]
            canvas.tint(half, self.camouflage, opacity=0.72)
        canvas.roughen(grain(), roughness)
        return canvas.sprite()
