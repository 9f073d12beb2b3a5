"""What a page asks about a clip."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import engine
from engine.media import Clip
from engine.methods.registry import DEFAULT_METHOD, find_method, methods_for
from engine.strokes import Stroke

_CALLS = {"locate": "locate", "sync": "measure_offset", "track": "track", "correct": "correct"}


@dataclass(frozen=True)
class Question:
    """`settings` holds only those that differ from the method's defaults."""

    task: Literal["locate", "sync", "track", "correct"]
    method: str = DEFAULT_METHOD
    settings: dict[str, Any] = field(default_factory=dict)
    strokes: tuple[Stroke, ...] = ()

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

    def plainest(self) -> Question:
        """`locate`, where its one analysis answers this question too."""
        locating = methods_for("locate").get(self.method)
        if self.task == "correct" or self.strokes or locating is None:
            return self
        return (
            replace(self, task="locate")
            if locating.entry == find_method(self.task, self.method).entry
            else self
        )

    def call(self, clip: Clip) -> Callable[..., Any]:
        strokes = {"strokes": self.strokes} if self.strokes else {}
        return partial(
            getattr(engine, _CALLS[self.task]), clip, method=self.method, **strokes, **self.settings
        )
