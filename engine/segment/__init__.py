"""From where a sound is made, or from a user's strokes, to the whole object in every frame."""

from engine.segment.cue import Cue
from engine.segment.outlines import Memory, Outline, likeness, outline

__all__ = ["Cue", "Memory", "Outline", "likeness", "outline"]
