"""Every method, by task. A method's code is imported only when it is used."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.methods.settings import MethodSettings

Task = Literal["locate", "sync", "track"]
DEFAULT_METHOD = "synchrony"


@dataclass(frozen=True)
class Method:
    """One way to do one task.

    `entry` names a function `(clip, settings, progress)` in `engine.methods`. It returns a `Location`,
    or for `sync` an `Offset`. Tasks with the same entry share one analysis.
    A method that `takes_strokes` is built on the vision stage: it has the further arguments `chunks` and
    `strokes`.
    """

    task: Task
    name: str
    summary: str
    entry: str
    settings_entry: str
    longest_s: float | None = None
    takes_strokes: bool = False

    @property
    def run(self) -> Callable[..., Any]:
        return resolve_name(f"engine.methods.{self.entry}")

    @property
    def settings_type(self) -> type[MethodSettings]:
        return resolve_name(f"engine.methods.{self.settings_entry}")

    def settings(self, values: Mapping[str, object]) -> MethodSettings:
        """The defaults with `values` in their place; values may be text, as typed."""
        from pydantic import ValidationError

        try:
            return self.settings_type.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            known = ", ".join(self.settings_type.model_fields) or "none"
            cause = (
                f"its settings are: {known}" if first["type"] == "extra_forbidden" else first["msg"].lower()
            )
            setting = ".".join(map(str, first["loc"]))
            raise InputError(f"{self.name} cannot use the setting {setting}: {cause}.") from None


def _synchrony(task: Task) -> Method:
    summary = "Tests the timing of every face and moving point against the sound, and against chance."
    entry = "synchrony.analysis:measure_offset" if task == "sync" else "synchrony.analysis:locate"
    return Method(
        task, "synchrony", summary, entry, "synchrony.settings:SynchronySettings", takes_strokes=True
    )


METHODS: tuple[Method, ...] = (
    _synchrony("locate"),
    _synchrony("sync"),
    _synchrony("track"),
    Method(
        "locate",
        "cca",
        "Izadinia, Saleemi and Shah (2013): correlates the motion of space-time clusters with MFCCs.",
        "cca.analysis:locate",
        "cca.settings:CcaSettings",
        longest_s=60,
    ),
    Method(
        "sync",
        "cca",
        "Izadinia, Saleemi and Shah (2013): slides the sound to where the canonical correlation peaks.",
        "cca.sliding:measure_offset",
        "cca.settings:CcaSyncSettings",
        longest_s=60,
    ),
    Method(
        "locate",
        "sparse",
        "Kidron, Schechner and Elad (2005): the fewest changing pixels that reproduce the sound's energy.",
        "sparse.analysis:locate",
        "sparse.settings:SparseSettings",
        longest_s=600,
    ),
    Method(
        "locate",
        "motion",
        "A control: marks whatever moves, and ignores the sound.",
        "motion.analysis:locate",
        "paper_settings:MapSettings",
        longest_s=600,
    ),
    Method(
        "track",
        "appearance",
        "Fisher and Darrell (2003): follows the patch whose looks share the most information with the sound.",
        "appearance.analysis:track",
        "appearance.settings:AppearanceSettings",
        longest_s=60,
    ),
)


def methods_for(task: Task) -> dict[str, Method]:
    """A task's methods by name, the default first."""
    return {method.name: method for method in METHODS if method.task == task}


def find_method(task: Task, name: str) -> Method:
    methods = methods_for(task)
    if name not in methods:
        raise InputError(f"There is no {task} method called {name!r}: choose from {', '.join(methods)}.")
    return methods[name]
