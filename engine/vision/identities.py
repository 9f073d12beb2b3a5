"""Who is who, from shot to shot and from chunk to chunk."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.vision.appearance import SAME_DISTANCE, distance
from engine.vision.faces import FaceTracklet

REMEMBERED = 64  # identities, the most recently seen
SAME_PLACE_BONUS = 0.08


@dataclass(eq=False)
class _Identity:
    appearance: np.ndarray
    weight: float
    box: np.ndarray


class IdentityTracker:
    """Gives each face tracklet the number of a person. Two faces that are seen together are two people."""

    def __init__(self) -> None:
        self._identities: dict[int, _Identity] = {}
        self._followed: dict[int, int] = {}
        self._count = 0

    def __call__(self, faces: tuple[FaceTracklet, ...]) -> list[int]:
        """For the tracklets of the next chunk."""
        assigned = {face: self._followed[face.number] for face in faces if face.number in self._followed}
        for face, person in assigned.items():
            self._update(person, face)
        for start in sorted({face.first_frame for face in faces}):
            # Those that appear together choose together, the clearest match first.
            new = [face for face in faces if face.first_frame == start and face not in assigned]
            pairs = [
                (self._distance(face, each), face, n) for face in new for n, each in self._identities.items()
            ]
            for apart, face, person in sorted(pairs, key=lambda pair: pair[0]):
                if (
                    apart < SAME_DISTANCE
                    and face not in assigned
                    and not _is_elsewhere(person, face, assigned)
                ):
                    assigned[face] = person
            for face in new:
                if face not in assigned:
                    assigned[face], self._count = self._count, self._count + 1
                self._update(assigned[face], face)
        self._followed = {face.number: person for face, person in assigned.items()}
        self._identities = dict(list(self._identities.items())[-REMEMBERED:])
        return [assigned[face] for face in faces]

    @staticmethod
    def _distance(face: FaceTracklet, identity: _Identity) -> float:
        same_place = np.abs(face.boxes[0] - identity.box).max() < 0.5 * (identity.box[3] - identity.box[1])
        return distance(face.appearance, identity.appearance) - SAME_PLACE_BONUS * same_place

    def _update(self, person: int, face: FaceTracklet) -> None:
        known, weight = self._identities.pop(person, None), float(len(face.boxes))
        share = weight / (weight + known.weight) if known else 1.0
        appearance = share * face.appearance + (1 - share) * (known.appearance if known else 0)
        self._identities[person] = _Identity(appearance, weight / share, face.boxes[-1])


def _is_elsewhere(person: int, face: FaceTracklet, assigned: dict[FaceTracklet, int]) -> bool:
    return any(
        number == person and other.first_frame < face.frames.stop and face.first_frame < other.frames.stop
        for other, number in assigned.items()
    )
