"""The built-in demos."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.scenes.scene import Scene


@dataclass(frozen=True)
class Demo:
    name: str
    title: str
    summary: str
    recipe: dict[str, Any] = field(repr=False, compare=False)

    @property
    def scene(self) -> Scene:
        from engine.scenes.scene import Scene

        return Scene(**self.recipe)


DEMOS = {
    demo.name: demo
    for demo in (
        Demo(
            "talker",
            "Talker and screen",
            "A talker sways beside a flickering screen, which changes far more than the lips do.",
            {"kind": "talker", "seed": 1},
        ),
        Demo(
            "ball",
            "Three balls",
            "Three balls bounce and only one is heard: timing alone tells which.",
            {"kind": "ball", "seed": 1},
        ),
        Demo(
            "duet",
            "Drum and guitar",
            "Two players are heard together, and the pinwheel between them is silent.",
            {"kind": "duet", "seed": 1, "duration_s": 10},
        ),
        Demo(
            "turns",
            "Taking turns",
            "Two talkers take turns, so the source changes mid-clip.",
            {"kind": "turns", "seed": 1, "duration_s": 11},
        ),
        Demo(
            "crossing",
            "Crossing paths",
            "Two balls, both heard, change sides, and one passes behind the other.",
            {"kind": "crossing", "seed": 1, "duration_s": 10},
        ),
        Demo(
            "late",
            "Late sound",
            "The drum is heard well after it is struck, and the guitarist only mimes.",
            {"kind": "drummer", "seed": 1, "offset_ms": 340},
        ),
        Demo(
            "voiceover",
            "Voice-over",
            "Plenty moves, but nothing in the picture makes the sound.",
            {"kind": "voiceover", "seed": 1},
        ),
    )
}
