"""A scene made ready to film: its cast, backdrops, camera and mishaps."""

from __future__ import annotations

import math
import zlib
from typing import TYPE_CHECKING

import cv2
import numpy as np

from engine.scenes.actors import Actor, Layer, wobble
from engine.scenes.artwork import Studio
from engine.scenes.backdrops import backdrop
from engine.scenes.casts import KINDS, Director
from engine.scenes.sprites import pose

if TYPE_CHECKING:
    from engine.scenes.scene import Scene

PAUSE_S, OCCLUSION_S, ABSENCE_S = 3.0, 1.0, 2.5
_ENTRANCE_S = 0.7  # how long it takes to leave the picture, or to come back
_SENSOR_NOISE = 2.0  # grey levels
_NOISE_SLACK_PX = 64


class Stage:
    """Everything in a scene that is drawn or decided once."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        width, height = scene.size_px
        self.aspect = width / height
        # Narrow pictures show the same set as wide ones, from further away.
        self.set_width = max(self.aspect, 4 / 3)
        px_per_unit = width / self.set_width
        # Separate streams, so that changing one option leaves the rest of the scene as it was.
        casting, scenery, filming = np.random.default_rng(
            [scene.seed, zlib.crc32(scene.kind.encode())]
        ).spawn(3)
        kind = KINDS[scene.kind]
        shots = 1 if scene.cut_s is None else 2
        self.backdrops = [
            backdrop(scenery, self.set_width, px_per_unit, floor=kind.floor) for _ in range(shots)
        ]
        camouflage = self.backdrops[0].pixels[..., :3].mean((0, 1)) if scene.hard else None
        silences_s = tuple(
            (start_s, start_s + length_s)
            for start_s, length_s in ((scene.pause_s, PAUSE_S), (scene.absence_s, ABSENCE_S))
            if start_s is not None
        )
        studio = Studio(casting, 1.3 * px_per_unit, camouflage)
        self.cast = kind.cast(Director(studio, self.set_width, scene.duration_s, silences_s, scene.rhythm))
        self.sources = [actor for actor in self.cast.actors if actor.heard]
        self.board = None if scene.occlusion_s is None else studio.board()
        self._shake = [wobble(filming, size * scene.shake, 1.1) for size in (0.006, 0.006, 0.003)]
        noise = filming.standard_normal((height + _NOISE_SLACK_PX, width + _NOISE_SLACK_PX), np.float32)
        levels = (noise * _SENSOR_NOISE * scene.noise).round()
        # As two unsigned layers, which OpenCV adds several times faster than a signed one.
        self._noise = [cv2.merge([part.clip(0, 255).astype(np.uint8)] * 3) for part in (levels, -levels)]

    def camera(self, time_s: float, size_px: tuple[int, int]) -> np.ndarray:
        """The pose that takes the set to the pixels of a picture of that size."""
        scene, (width, height) = self.scene, size_px
        x, y, roll = (wander(time_s) for wander in self._shake)
        x += 0.13 * scene.pan * math.sin(0.8 * time_s)
        zoom = 1 + 0.15 * scene.zoom * (1 - math.cos(0.7 * time_s))
        view = pose(x, y, roll, zoom)
        if self._shot(time_s):
            view = view @ pose(0, -0.02, 0, -1.08, 1.08)
        to_pixels = pose(
            (width - 1) / 2,
            (height - 1) / 2,
            0,
            width / self.set_width,
            height * self.aspect / self.set_width,
        )
        return to_pixels @ view @ pose(-self.set_width / 2, -0.5)

    def layers(self, time_s: float) -> list[tuple[Actor | None, Layer]]:
        """Everything before the backdrop, from back to front, with its owner."""
        layers: list[tuple[Actor | None, Layer]] = []
        for actor in self.cast.actors:
            own = actor.layers_at(time_s)
            if actor in self.sources[:1] and (away := self._way_out(time_s)):
                own = [layer._replace(pose=pose(away) @ layer.pose) for layer in own]
            layers += [(actor, layer) for layer in own]
        if self.board and self.scene.occlusion_s is not None and self.sources:
            middle_s = self.scene.occlusion_s + OCCLUSION_S / 2
            # It rushes in, crawls across the source for the length of the occlusion, and rushes out.
            phase = (time_s - middle_s) / (OCCLUSION_S / 2)
            if abs(phase) < 5:
                x = self._first_source_x(middle_s) + 0.07 * phase + 0.03 * phase**3
                layers.append((None, Layer(self.board, pose(x, 0.5))))
        return layers

    def film(self, time_s: float) -> np.ndarray:
        """The (H, W, 3) RGB picture."""
        width, height = size_px = self.scene.size_px
        camera, behind = self.camera(time_s, size_px), self.backdrops[self._shot(time_s)]
        matrix = (camera @ behind.from_pixels)[:2]
        picture = cv2.warpAffine(behind.pixels, matrix, size_px, borderMode=cv2.BORDER_REFLECT)
        for _, layer in self.layers(time_s):
            layer.sprite.paste(picture, camera @ layer.pose)
        y, x = np.random.default_rng(abs(round(time_s * 1e4))).integers(_NOISE_SLACK_PX, size=2)
        lighter, darker = (part[y : y + height, x : x + width] for part in self._noise)
        picture = cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB)
        return cv2.subtract(cv2.add(picture, lighter, picture), darker, picture)

    def masks(self, time_s: float, size_px: tuple[int, int], *, visible: bool) -> np.ndarray:
        """(sources, H, W) bool: the pixels of each source that are `visible`, or covered too."""
        masks = np.zeros((len(self.sources), size_px[1], size_px[0]), bool)
        camera = self.camera(time_s, size_px)
        for actor, layer in self.layers(time_s):
            if layer.solid and (placed := layer.sprite.placed(camera @ layer.pose, size_px)):
                (rows, columns), covered = placed[0], placed[1][..., 3] >= 128
                if visible:
                    masks[:, rows, columns] &= ~covered
                if layer.core and actor in self.sources:
                    masks[self.sources.index(actor), rows, columns] |= covered
        return masks

    def _shot(self, time_s: float) -> int:
        return int(self.scene.cut_s is not None and time_s >= self.scene.cut_s)

    def _first_source_x(self, time_s: float) -> float:
        return next(layer.pose[0, 2] for layer in self.sources[0].layers_at(time_s) if layer.core)

    def _way_out(self, time_s: float) -> float:
        """How far the first source has gone towards the nearer side, and past it."""
        start_s = self.scene.absence_s
        if start_s is None or not start_s < time_s < start_s + ABSENCE_S:
            return 0
        share = min(time_s - start_s, start_s + ABSENCE_S - time_s, _ENTRANCE_S) / _ENTRANCE_S
        x = self._first_source_x(start_s)
        distance = -x - 0.5 if x < self.set_width / 2 else self.set_width - x + 0.5
        return distance * share**2 * (3 - 2 * share)
