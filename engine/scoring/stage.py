"""The scoring stage: each chunk's faces and points against the sound, at every lag."""

from __future__ import annotations

from engine.audio.features import AudioFeatures
from engine.scoring.calibration import Kind
from engine.scoring.evidence import Evidence
from engine.scoring.faces import FaceEvidence, project_mouths, project_speech
from engine.scoring.points import PointEvidence
from engine.vision.chunks import Chunk
from engine.vision.identities import IdentityTracker


class ClipEvidence:
    """What is kept of the chunks so far: no more than a few numbers a frame."""

    def __init__(self, audio: AudioFeatures, lags: range) -> None:
        self.audio, self.lags, self.speech = audio, lags, project_speech(audio)
        self.parts: dict[Kind, list[Evidence]] = {"face": [], "object": []}
        self._identify = IdentityTracker()

    def add(self, chunk: Chunk) -> None:
        if chunk.faces:
            faces = list(zip(self._identify(chunk.faces), chunk.faces, strict=True))
            mouths = project_mouths(chunk, faces, self.audio, self.speech)
            self.parts["face"].append(FaceEvidence(mouths, self.audio, self.speech, self.lags))
        for points in chunk.views:
            self.parts["object"].append(
                PointEvidence(points, chunk.change_times_s, chunk.rate_hz, self.audio, self.lags)
            )
