"""How an analysis is asked for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from engine.methods.registry import DEFAULT_METHOD, find_method
from engine.strokes import Stroke

AnalysisTask = Literal["locate", "sync", "track", "correct"]


@dataclass(frozen=True)
class MethodChoice:
    """A method, and those of its settings that were changed."""

    name: str = DEFAULT_METHOD
    settings: dict[str, JsonValue] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    """Everything but the clip that decides a result."""

    task: AnalysisTask
    method: str = DEFAULT_METHOD
    settings: dict[str, JsonValue] = field(default_factory=dict)
    strokes: tuple[Stroke, ...] = ()
    sound_delay_s: float = 0.0

    @property
    def choice(self) -> MethodChoice:
        return MethodChoice(self.method, {name: v for name, v in self.settings.items() if name != "way"})

    @property
    def uncorrected(self) -> Request:
        """For a correction, the request for the result that it starts from."""
        return Request("locate", self.method, self.choice.settings) if self.task == "correct" else self

    @property
    def label(self) -> str:
        changed = ", ".join(f"{name} = {value}" for name, value in self.settings.items())
        return f"{self.method} ({changed})" if changed else self.method

    def described(self) -> dict[str, str]:
        """The method and all of its settings, defaults too."""
        task = "locate" if self.task == "correct" else self.task
        fields = find_method(task, self.method).settings_type.model_fields
        settings = {name: field.default for name, field in fields.items()} | self.settings
        strokes = {"Strokes": len(self.strokes)} if self.strokes else {}
        return {name: str(value) for name, value in {"Method": self.method, **settings, **strokes}.items()}
